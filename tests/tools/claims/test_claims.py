"""What a text may claim of recorded figures. The results are written out here, so no warehouse is needed."""

import random

import pytest

from kpi.tools.casefile import Casefile, figure_faults
from kpi.tools.evidence import Output
from kpi.tools.scopes import sql_scope
from kpi.units import Unit

UNITS = {"revenue": Unit("currency", "JPY"), "visits": Unit(), "bounce_rate": Unit("percent")}
BY_DEVICE = (
    ("2026-01-01", "ios", 1_440_000, 20_100, 0.4072),
    ("2026-01-01", "android", 930_500, 12_840, 0.4031),
    ("2026-02-01", "ios", 1_285_000, 18_450, 0.4184),
    ("2026-02-01", "android", 952_300, 11_530, 0.3990),
)


def faults(text, question=""):
    """e1 is a table as the first release stored it, with no typed figures. e2 came from metric SQL."""
    casefile, measured = Casefile(), {"basis": "measured", "definitions": dict.fromkeys(UNITS, "")}
    columns = ("metric_time__month", "visit__device", *UNITS)
    casefile.file("query_metrics", {}, Output(columns=columns, rows=BY_DEVICE, units=UNITS, **measured))
    where = "visit__region = 'kanto' and metric_time__day >= '2026-03-01' and metric_time__day < '2026-03-08'"
    scope = sql_scope(f"select visits from metrics where {where}", {})
    casefile.file("metric_sql", {}, Output(columns=("visits",), rows=((3_777,),), units=UNITS, scope=scope, **measured))
    casefile.file("calculate", {}, Output(text="1285000 / 18450 = 69.6477\n1440000 - 1285000 = 155000"))
    casefile.checker.names.good_directions = {"revenue": 1, "bounce_rate": -1}
    casefile.checker.names.adds_up = {"visits": True}
    return " ".join(figure_faults(casefile.check(text, question, words=True)))


@pytest.mark.parametrize(
    "text",
    [
        "iOS revenue fell from ¥1.44M in January to ¥1,285,000 in February [e1].",
        "Revenue on iOS fell 10.8% in February, or ¥155,000 [e3].",
        "January's iOS revenue was 12.1% higher than February's.",
        "In February iOS and Android had 18,450 and 11,530 visits respectively.",
        "iOS had 1.6 times the visits of Android in February.",
        "The bounce rate on iOS was 1.94 pp higher than on Android in February.",
        "## February\n\n| Device | Bounce rate (%) | Revenue (¥M) |\n|---|---|---|\n| iOS | 41.8 | 1.29 |",
        "iOS had 18,450 visits in February. Of them 41.8% bounced.",
        "Kanto had 3,777 visits over Mar 1–7 [e2].",
        "Revenue per visit on iOS was ¥69.6 in February [e3].",
        "iOSの売上は1月の144万円から2月の128.5万円に10.8%減りました。",
        "## February\n- iOS visits: 18,450 (was 20,100 in January)",
        "On visits, Android finished February behind iOS, 11,530 to 18,450.",
        "The figure to remember is 18,450. It counts the visits on iOS in February.",
        "Over January and February, iOS had 38,550 visits.",
        "In February revenue was ¥1,285,000 with 18,450 visits on iOS, and ¥952,300 with 11,530 on Android.",
        "### 2.1 February\n\n**Table 1.** ①iOS had 18,450 visits.",
        "With z = 1.96, p < 0.05 and a 95% CI, 3 checks on 2 devices.",
    ],
)
def test_a_true_claim_passes(text):
    assert faults(text) == ""


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (
            "iOS revenue in January was ¥1,285,000.",
            "2026-02-28 [e1], but the text gives it as of 'January'",
        ),
        ("Android had 18,450 visits in February.", "for device = ios"),
        ("iOS revenue in February was 18,450.", "is visits"),
        ("There were 18,450 visits in February.", "only of ios"),
        ("iOS revenue rose 10.8% in February.", "gives it as a rise"),
        ("iOS revenue rose by ¥155,000 in February [e3].", "gives it as a rise"),
        ("iOS revenue rose to ¥1,285,000 in February.", "the end of a rise"),
        ("iOS revenue went from ¥1,285,000 to ¥1,440,000.", "coming after"),
        ("The iOS bounce rate fell 41.8% in February.", "as a change"),
        ("In February iOS and Android had 11,530 and 18,450 visits respectively.", "as of 'iOS'"),
        ("## Android\n\n- February visits: 18,450", "as of 'Android'"),
        ("iOS had 18,450 visits in February [e2].", "cites e2"),
        ("Kanto had 3,777 visits over Mar 8–14.", "2026-03-01..2026-03-07"),
        ("There were 3,777 visits over Mar 1–7.", "only of kanto"),
        ("Android revenue per visit was ¥69.6 in February.", "as of 'Android'"),
        ("1月のiOSの売上は128.5万円です。", "as of '1月'"),
        ("2月のiOSの売上は前月比10.8%増です。", "gives it as a rise"),
        ("## 2.1 million visits", "No result supports 2.1 million"),
        ("iOS revenue fell 23% in February.", "No result supports 23%"),
    ],
)
def test_a_false_claim_is_told_what_the_figure_is(text, said):
    assert said in faults(text)


@pytest.mark.parametrize(
    ("text", "true", "false"),
    [
        ("iOS revenue {} in February.", "fell", "rose"),
        ("In February iOS revenue fell and its bounce rate {}.", "rose", "dropped"),
        ("iOS revenue was {} in January than in February.", "higher", "lower"),
        ("iOS had {} visits than Android in February.", "more", "fewer"),
        ("The iOS bounce rate got {} in February.", "worse", "better"),
        ("Android revenue {} by 2.3% in February.", "improved", "worsened"),
        ("iOS had 20,100 visits in January. They have since {}, reaching 18,450 in February.", "fallen", "risen"),
        ("iOS revenue {} every month from January to February.", "fell", "rose"),
        ("2月のiOSのrevenueは{}しました。", "減少", "増加"),
        ("2月のiOSのvisitsはAndroidを{}ました。", "上回り", "下回り"),
    ],
)
def test_a_word_of_direction_is_checked_with_or_without_a_number(text, true, false):
    assert faults(text.format(true)) == ""
    assert "The text says" in faults(text.format(false))


@pytest.mark.parametrize(
    "text",
    [
        "iOS revenue did not rise in February.",
        "If iOS revenue rose in February, all is well.",
        "iOS revenue per day rose in February.",
        "The iOS revenue gap grew in February.",
        "iOS revenue is up on last year.",
        "iOS revenue was above plan in February.",
        "Ruled out:\n- iOS revenue rose in February",
    ],
)
def test_a_direction_that_is_not_asserted_or_not_measured_is_let_be(text):
    assert faults(text) == ""


def test_the_question_says_what_a_bare_answer_is_of_and_its_own_numbers_stand():
    assert faults("¥1,285,000, short of your 2 million.", "Did February iOS revenue reach 2 million?") == ""
    assert "as of 'January'" in faults("¥1,285,000.", "What was iOS revenue in January?")


def test_any_text_is_checked_without_an_error():
    draw = random.Random(5)
    pieces = [
        *"|\n\n  -*#:()[]{}%。、のはが→/０",
        "1. ",
        "18,450",
        "41.8%",
        "¥1.44M",
        "0",
        "[e1]",
        "[e9",
        "{e1:visits}",
        "\r",
    ]
    pieces += ["iOS", "visits", " from ", " to ", " vs ", "Feb 30", "13月", "2026-02-31", "February", " rose ", " and "]
    for _ in range(60):
        text = "".join(draw.choices(pieces, k=draw.randrange(1, 25)))
        assert "987,654" in faults(f"{text}\n\nIt was 987,654.")
