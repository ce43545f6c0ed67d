"""Conversations with no key."""

import duckdb
import pytest
from pptx import Presentation

from kpi.errors import InputError
from kpi.units import percent
from tests.conversing import WEEK, events_of, until


def test_a_why_is_followed_up_and_corrected(talk, root):
    conversation = talk()
    first = conversation.ask("Why is project A's conversion rate down?")
    assert (first.engine, "organic" in first.text) == ("builtin", True)
    assert "CVR for Project A by Region" in conversation.ask("Now show that by region").text
    corrected = conversation.ask("No, I meant project B")
    assert conversation.evidence(corrected.evidence[0]).input == {
        "metrics": ["cvr"],
        "by": ["visit__region"],
        "period": WEEK,
        "where": "product__product_name = 'project_b'",
        "area": "project_b",
        "order": ["-cvr"],
    }
    (name,) = conversation.ask("Write a report in Markdown").files
    assert "skin" in (root / ".kpi" / "reports" / name).read_text()
    with pytest.raises(InputError, match="differs from the last question"):
        conversation.ask("OK, and so?")


def test_a_comparison_gives_both_values_and_links_each_to_its_query(talk, root):
    with duckdb.connect(root / "demo.duckdb", read_only=True) as warehouse:
        before, after = warehouse.execute(
            """select count_if(visit_date < '2026-03-09'), count_if(visit_date >= '2026-03-09')
            from fct_visits where visit_date between '2026-03-02' and '2026-03-15'"""
        ).fetchone()
    answer = talk().ask("What were visits last week compared with the week before?")
    assert [(each.text, each.evidence) for each in answer.figures[:2]] == [(f"{after:,}", "e1"), (f"{before:,}", "e1")]
    assert f"({after - before:+,}," in answer.text


def test_totals_of_unequal_periods_are_compared_by_the_day(talk, root):
    with duckdb.connect(root / "demo.duckdb", read_only=True) as warehouse:
        before, after = warehouse.execute(
            """select count_if(month(visit_date) = 1), count_if(month(visit_date) = 2)
            from fct_visits where visit_date between '2026-01-01' and '2026-02-28' and device = 'ios'"""
        ).fetchone()
    conversation = talk()
    text = conversation.ask("Compare iOS visits, January vs February").text
    assert "31 days and 28 days" in text
    assert f"({percent((after / 28) / (before / 31) - 1, signed=True)})" in text
    assert "differ in length" not in conversation.ask("What was CVR in February compared with January?").text


def test_it_answers_and_refuses_in_japanese(talk):
    conversation = talk()
    with pytest.raises(InputError, match="グラフにする結果がまだありません"):
        conversation.ask("グラフにして")
    assert "2026年3月9日〜15日の売上は¥" in conversation.ask("先週の売上はいくら?").text
    assert "最初の週は、一部の日しか" in conversation.ask("今月の売上を週ごとに見せて").text
    assert "棒グラフにして" not in conversation.ask("棒グラフにして").follow_ups


@pytest.mark.parametrize(
    ("question", "said"),
    [
        ("Why did last night's build fail?", "Nothing failed in the last build, but it gave warnings."),
        ("What metrics are there?", "cvr: Conversions per visit."),
        ("What were visits by week in February?", "only part of its first and last week"),
        ("What was revenue by quarter?", "Jan 1, 2025 – Mar 15, 2026"),
        ("What was revenue_7d last week?", "by Day, Mar 9–15, 2026"),
        ("What was visitor_cvr_7d by week in February?", "last days can read higher"),
        ("What was revenue in 2026-03-09..2026-03-22 compared with 2026-02-23..2026-03-08?", "data up to Mar 15"),
        ("Help!", "Ask what a metric was"),
        ("ありがとう", "質問してください"),
        ("Show cvr by device last week as a pie chart", "drawn as bars instead"),
    ],
)
def test_other_questions(talk, question, said):
    assert said in talk().ask(question).text


def test_results_are_charted_and_gathered_into_a_deck_that_later_messages_revise(talk, root):
    def slides(message):
        name = next(name for name in conversation.ask(message).files if name.endswith(".pptx"))
        _, *rest = Presentation(root / ".kpi" / "reports" / name).slides
        return [
            (slide.shapes.title.text.partition(":")[0], *(s.chart.chart_type.name for s in slide.shapes if s.has_chart))
            for slide in rest
        ]

    conversation = talk()
    conversation.ask("What was revenue in January 2030?")
    conversation.ask("What was revenue by device last week?")
    conversation.ask("What were visits by channel by day last week?")
    (chart,) = conversation.ask("Make it a stacked bar").files
    assert "organic" in (root / ".kpi" / "reports" / chart).read_text()
    revenue, visits = "Revenue by Device, Mar 9–15, 2026", "Visits by Day and Channel, Mar 9–15, 2026"
    assert slides("Put these in a deck") == [(revenue,), (visits, "COLUMN_STACKED")]
    assert slides("Remove the first slide") == [(visits, "COLUMN_STACKED")]
    assert slides('Rename slide 1 "Traffic"') == [("Traffic", "COLUMN_STACKED")]
    assert slides("Make it a line chart")[0][1].startswith("LINE")
    assert slides("Add a slide with cvr by region last week")[1:] == [("CVR by Region, Mar 9–15, 2026",)]
    conversation.ask("What was revenue in January?")
    conversation.ask("And in February?")
    assert slides("Add it to the deck")[2:] == [("Revenue, Feb 2026",)]
    assert conversation.ask("For the deck: why the drop in CVR last week?").diagnosis
    with pytest.raises(InputError, match="There is no slide 4"):
        conversation.ask("Remove slide 4")


def test_a_revised_chart_is_drawn_over_the_first_and_a_deck_needs_no_more_words(talk):
    conversation = talk()
    assert not conversation.ask("Revenue by region in February, for the board deck").files
    first, second = conversation.ask("Chart it"), conversation.ask("Make it a pie chart")
    assert conversation.evidence(second.evidence[-1]).input["id"] == first.evidence[-1]
    assert second.files == first.files
    assert any(name.endswith("deck.html") for name in conversation.ask("Make a deck").files)


def test_a_report_is_of_what_its_message_names(talk):
    conversation = talk()
    conversation.ask("What was CVR last week?")
    answer = conversation.ask("Give me an iOS revenue report for February")
    assert (answer.request.metric, answer.request.filters[0].values) == ("revenue", ("ios",))
    assert answer.files[0].startswith("revenue-")


def test_a_plan_can_be_changed_and_a_refused_one_runs_nothing(talk):
    conversation = talk()
    conversation.send("What was revenue last week?", plan=True)
    first = until(conversation, "plan")
    conversation.reject("by device")
    assert "Group by: Device" in until(conversation, "plan", first.number).steps
    conversation.reject()
    assert until(conversation, "done").status == "stopped"
    assert not events_of(conversation, "tool_call")
