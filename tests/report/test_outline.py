import tomllib
from datetime import date
from importlib.resources import files

import pytest

from kpi.analyses.diagnosis.outline import outline
from kpi.analyses.diagnosis.result import DrillStep, Event, Hypothesis, LineageNode, Point
from kpi.language import Phrases
from kpi.period import Period
from kpi.report.document import plain
from kpi.report.typography import period_text
from kpi.units import Unit
from tests.report.samples import bare, crowded, localized, monthly


def blocks(diagnosis, title):
    return next(section.blocks for section in outline(diagnosis).sections if section.title.text == title)


def rows(table):
    return [[plain(cell.text) for cell in row] for row in table.rows]


def difference(diagnosis):
    return outline(diagnosis).headlines[2].value


@pytest.mark.parametrize(
    ("diagnosis", "figure", "note"),
    [
        (localized(), "-0.79 pp", "-20% relative · worse"),
        (localized("ja"), "-0.79ポイント", "想定比 -20% · 悪化"),
        (localized(good_direction="down"), "-0.79 pp", "-20% relative · better"),
        (localized(good_direction=None), "-0.79 pp", "-20% relative"),
        (localized(expected=0.0), "+3.12 pp", "better"),
        (crowded(), "+¥11,491,983", "+3.7% relative · worse"),
        (monthly(), "+1.50 min", "+1.8% relative"),
        (bare(), "–", ""),
        (localized(actual=0.536, expected=0.012), "+52.4 pp", "44.7× expected · better"),
        (localized(unit=Unit(), actual=1207, expected=1203.65), "+3", "+0.3% relative · better"),
    ],
)
def test_the_difference_is_in_the_metrics_unit_and_judged_by_its_good_direction(diagnosis, figure, note):
    assert (plain(difference(diagnosis).text), plain(difference(diagnosis).note)) == (figure, note)


@pytest.mark.parametrize("verdict", ["no_change", "seasonal", "data_issue"])
def test_noise_the_calendar_and_missing_rows_are_not_bad_news(verdict):
    assert difference(localized(verdict=verdict)).text[0].tone is None


def test_the_driver_table_adds_up_in_aligned_places():
    assert rows(blocks(localized(), "Drivers")[1]) == [
        ["organic × ios q2", "rate", "4.25%", "1.42%", "-0.62 pp", "78%"],
        ["display q2", "mix", "1.18%", "1.31%", "-0.13 pp", "16%"],
        ["Unexplained rest", "", "", "", "-0.04 pp", "5.1%"],
        ["Whole metric", "", "3.91%", "3.12%", "-0.79 pp", "100%"],
    ]


def test_a_steady_total_has_no_shares():
    diagnosis = localized(verdict="no_change")
    _, table, note = blocks(diagnosis, "Drivers")
    for each in (table, *blocks(diagnosis, "Drill-down")):
        assert plain(each.columns[-1].text) == "Contribution"
    assert "within its usual variation" in plain(note.text)


def test_a_share_above_the_whole_is_explained():
    driver = localized().drivers[0].model_copy(update={"contribution": -0.009, "share": 1.14})
    *_, note = blocks(localized(drivers=(driver,), unexplained=0.0011), "Drivers")
    assert "exceeds 100%" in plain(note.text)


def test_the_rest_of_a_broad_change_is_not_called_unexplained():
    _, table, note = blocks(localized(verdict="broad"), "Drivers")
    assert rows(table)[-2][0] == "Everything else"
    assert "none of these segments explains it" in plain(note.text)


@pytest.mark.parametrize(("status", "badge"), [("supported", "Broad change"), ("rejected", "No segment explains it")])
def test_a_change_is_called_broad_only_if_it_was_seen_everywhere(status, badge):
    everywhere = Hypothesis(kind="everywhere", statement="It moved nearly everywhere", status=status, finding="")
    assert outline(localized(verdict="broad", hypotheses=(everywhere,))).verdict.text == badge


@pytest.mark.parametrize(
    ("language", "main", "asides"),
    [
        ("en", "CVR fell on iOS; ", "CTR fell there too; the timing coincides with “a; b” (Mar 7)."),
        ("en", "CVR fell around “a; b”.", ""),
        (
            "ja",
            "CVR（Project A）はiOSで低下したことによるものです",
            "（時期は3月7日の「新しいページ（改）」と重なります）。",
        ),
        ("ja", "例年この時期に見られる動きです（2024年 -34%）。", ""),
    ],
)
def test_the_conclusion_is_kept_whole_with_its_asides_set_apart(language, main, asides):
    statement = outline(localized(language, conclusion=main + asides)).statement
    assert (plain(statement.text), plain(statement.note)) == (main, asides)


def test_the_title_says_what_narrows_the_metric():
    assert outline(localized(subject="CVR for Project A")).name == "CVR for Project A · Mar 9–15, 2026"


def test_no_part_of_claudes_conclusion_is_played_down():
    assert not outline(localized(engine="claude", conclusion="CVR fell; the cause is the new page.")).statement.note


def test_dust_in_a_column_is_written_as_zero():
    driver = localized().drivers[0].model_copy(update={"mix_part": 1e-6})
    table, _ = blocks(localized(drivers=(driver,)), "Mix and rate")
    assert rows(table)[0][2] == "0"


@pytest.mark.parametrize("language", ["en", "ja"])
def test_facts_that_repeat_the_headlines_are_left_out(language):
    say = Phrases("kpi.analyses.diagnosis", language)
    repeats = (
        say("facts.actual", label="CVR", actual="3.12%", when="today"),
        say("facts.expected", expected="3.91%", gap="-0.79 pp"),
        say("facts.interval", low="3.78%", high="4.04%"),
        say("facts.onset", day="2026-03-09"),
    )
    further = (
        say("facts.recovered", day="2026-03-16"),
        say("facts.actual", label="Visits", actual="70,000", when="today"),
    )
    facts = outline(localized(language, facts=repeats + further)).opening[0]
    assert tuple(plain(item.text) for item in facts.items) == further


def test_related_metrics_stand_once_under_their_segment():
    orders, cost = localized().related
    ios = orders.model_copy(update={"segment": {"device": "ios"}, "segment_label": "ios"})
    again = ios.model_copy(update={"segment": {"device": "ios", "shop": "a"}, "segment_label": "ios, a"})
    web = orders.model_copy(update={"segment": {"device": "web"}, "segment_label": "web"})
    (table,) = blocks(localized(related=(again, ios, web, cost)), "Related metrics")
    assert [row[0].text[0].text for row in table.rows] == ["Overall", "Ad cost", "ios", "Orders", "web", "Orders"]
    assert plain(table.rows[3][0].note) == "accounts for -0.76 pp of the segment's change"


def test_the_waterfall_parts_mix_from_rate_where_both_matter():
    steps = blocks(localized(), "Drivers")[0].chart.steps()
    assert [(step.label, step.size, step.colour) for step in steps] == [
        ("organic × ios (rate)", "-0.62 pp", "bad"),
        ("display (rate)", "+0.03 pp", "good"),
        ("display (mix)", "-0.16 pp", "bad"),
        ("Unexplained rest", "-0.04 pp", "rest"),
        ("Total change", "-0.79 pp", "total"),
    ]


def test_a_waterfall_of_many_drivers_gathers_the_small_ones_and_still_ends_at_the_gap():
    diagnosis = crowded()
    *_, others, total = blocks(diagnosis, "Drivers")[0].chart.steps()
    assert others.label == "6 smaller drivers"
    assert total.end == pytest.approx(diagnosis.actual - diagnosis.expected)


def test_a_level_that_drivers_share_stands_once_in_the_drill_down():
    first = localized().drivers[0]
    android = DrillStep(segment={"device": "android"}, label="organic × android", contribution=-0.0003, share=0.04)
    second = first.model_copy(update={"path": (first.path[0], android)})
    (table,) = blocks(localized(drivers=(first, second)), "Drill-down")
    assert [(plain(row[0].text), row[0].depth) for row in table.rows] == [
        ("Whole metric", 0),
        ("organic", 1),
        ("organic × ios", 2),
        ("organic × android", 2),
    ]


def test_a_related_rate_changes_in_points_and_anything_else_in_percent():
    orders = localized().related[0]
    rate = orders.model_copy(update={"unit": localized().unit, "actual": 0.525, "expected": 0.4})
    (table,) = blocks(localized(related=(orders, rate)), "Related metrics")
    assert [row[3] for row in rows(table)] == ["-19%", "+12.5 pp"]


def test_the_trend_marks_the_period_the_onset_and_events_by_their_number():
    long_ago = Event(date=date(2020, 1, 1), text="Launch", source="slack")
    chart = blocks(localized(events=(long_ago, *localized().events)), "Trend")[0].chart
    assert [(chart.x[mark.at], mark.label) for mark in chart.marks] == [("2026-03-07", "2"), ("2026-03-09", "Began")]
    assert [chart.x[at] for at in chart.focus] == ["2026-03-09", "2026-03-15"]


def test_an_event_is_marked_on_its_month():
    event = Event(date=date(2026, 2, 17), text="Price change", source="slack")
    chart = blocks(monthly().model_copy(update={"events": (event,)}), "Trend")[0].chart
    assert chart.labels()[chart.marks[0].at] == "Feb 2026"


def test_sections_with_nothing_to_say_are_left_out():
    assert outline(bare(series=(Point(day=date(2026, 3, 9), actual=float("nan")),))).sections == ()


def test_a_long_lineage_keeps_every_risk():
    nodes = [LineageNode(name=f"m{n}", resource_type="model", risks=("Late.",) * (n == 0)) for n in range(200)]
    table, note = blocks(localized(lineage=tuple(nodes)), "Lineage and risks")
    assert (rows(table)[0][0], rows(table)[-1][0], len(table.rows)) == ("m0 · model", "m199 · model", 25)
    assert "175 more" in plain(note.text)


@pytest.mark.parametrize(
    ("period", "english", "japanese"),
    [
        ("2026-03-15", "Sun, Mar 15, 2026", "2026年3月15日（日）"),
        ("2026-03-09..2026-03-15", "Mar 9–15, 2026", "2026年3月9日〜15日"),
        ("2026-02", "Feb 2026", "2026年2月"),
        ("2026-02-23..2026-03-01", "Feb 23 – Mar 1, 2026", "2026年2月23日〜3月1日"),
        ("2025-12-29..2026-01-04", "Dec 29, 2025 – Jan 4, 2026", "2025年12月29日〜2026年1月4日"),
    ],
)
def test_periods(period, english, japanese):
    assert [period_text(Period.parse(period), language) for language in ("en", "ja")] == [english, japanese]


def test_both_catalogs_have_the_same_keys():
    def keys(table):
        return {key: keys(value) if isinstance(value, dict) else None for key, value in table.items()}

    english, japanese = (
        tomllib.loads((files("kpi.report") / "text" / f"{name}.toml").read_text("utf-8")) for name in ("en", "ja")
    )
    assert keys(english) == keys(japanese)
