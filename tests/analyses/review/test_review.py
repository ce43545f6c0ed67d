"""Reviews of a site with planted changes, and of the demo."""

import duckdb
import pytest
from pptx import Presentation

from kpi.analyses.forecast.outlook import forecast
from kpi.analyses.review.outline import outline
from kpi.analyses.review.reviewer import review
from kpi.errors import InputError
from kpi.period import Period
from kpi.project import Project
from kpi.report import write_document
from kpi.request import Request
from kpi.workspace import Workspace
from tests.analyses.diagnosis.site import IN_WEEK

WEEK_BEFORE = "day between '2024-05-27' and '2024-06-02'"
SINCE = "2024-03-18"


def mail_stops_paying(days):
    return f"update raw_visits set paid = 0 where {days} and channel = 'mail' and id % 10 < 9"


def review_of(folder, *metrics, **request):
    with Workspace(Project(folder)) as workspace:
        return review(workspace, Request(**request).changed(metrics=metrics))


def test_metrics_with_one_cause_are_one_story_and_another_cause_is_another(site):
    doubled = f"update raw_visits set amount = amount * 1.8 where {IN_WEEK} and channel = 'ads'"
    site.fill(mail_stops_paying(IN_WEEK), doubled, first=SINCE)
    result = review_of(site.folder, "cvr", "payments", "profit", "net_profit", "profit_to_date", "visits")
    assert [(each.metrics, each.segment) for each in result.stories] == [
        (("cvr", "payments"), {"visit__channel": "mail"}),
        (("profit", "net_profit", "profit_to_date"), {"visit__channel": "ads"}),
    ]
    assert [each.title for each in result.points[:2]] == [each.title for each in result.stories]
    diagnosis, standing = site.diagnose("cvr"), result.standings[0]
    assert (standing.actual, standing.expected) == pytest.approx((diagnosis.actual, diagnosis.expected))
    cited = {query for figure in result.figures for query in figure.queries}
    assert cited
    assert cited <= {each.id for each in result.queries}


def test_a_change_that_is_everywhere_does_not_join_a_segment_s_story(site):
    dearer = f"update raw_visits set amount = amount * 1.3 where {IN_WEEK}"
    site.fill(mail_stops_paying(IN_WEEK), dearer, first=SINCE)
    stories = review_of(site.folder, "cvr", "mean_amount").stories
    assert [(each.metrics, each.verdict) for each in stories] == [(("cvr",), "localized"), (("mean_amount",), "broad")]


@pytest.mark.parametrize(("days", "status"), [(WEEK_BEFORE, "over"), ("day >= '2024-05-27'", "continues")])
def test_last_week_s_finding_is_followed_up(site, days, status):
    site.fill(mail_stops_paying(days), first=SINCE)
    (follow_up,) = review_of(site.folder, "cvr").follow_ups
    assert (follow_up.segment, follow_up.status) == ({"visit__channel": "mail"}, status)


def test_a_distinct_count_is_read_over_whole_periods(site):
    site.fill(first=SINCE)
    (users,) = review_of(site.folder, "users", language="ja").standings
    count = "select count(distinct user_id) from raw_visits where "
    assert [(users.previous,)] == site.run(count + WEEK_BEFORE)
    assert [(users.months[-1].actual,)] == site.run(count + "month(day) = 5")
    assert ([each.day.month for each in users.months], users.last_year) == ([4, 5], None)
    with pytest.raises(InputError, match="complete up to 2024-06-09"):
        review_of(site.folder, "users", period=Period.parse("2024-06"))


def test_broken_data_comes_first_and_gets_no_forecast(site):
    site.fill("delete from raw_visits where day in ('2024-06-04', '2024-06-05')", first=SINCE)
    result = review_of(site.folder, "visits", "profit")
    assert (result.points[0].tone, result.stories[0].metrics) == ("warning", ("visits", "profit"))
    assert [each.outlook for each in result.standings] == [None, None]


def test_the_demo_s_revenue_stands_against_last_year_and_plan_on_a_slide_each(demo, tmp_path):
    result = review_of(demo, "revenue")
    (revenue,) = result.standings
    with duckdb.connect(demo / "demo.duckdb", read_only=True) as warehouse:
        sold = "select sum(revenue_yen) from fct_conversions where conversion_date between ? and ?"
        (last_year,) = warehouse.execute(sold, ["2025-03-10", "2025-03-16"]).fetchone()
        (so_far,) = warehouse.execute(sold, ["2026-03-01", "2026-03-15"]).fetchone()
    assert (revenue.last_year, revenue.outlook.so_far) == (last_year, so_far)
    with Workspace(Project(demo)) as workspace:
        alone = forecast(workspace, Request(analysis="forecast", metric="revenue"))
    assert (revenue.outlook.forecast, result.figure("at_latest").value) == (
        alone.forecast,
        alone.figure("at_latest").value,
    )
    assert result.figure("at_latest").value == pytest.approx(so_far + revenue.actual / 7 * 16, rel=0.02)
    assert "below plan" in result.points[1].title
    write_document(outline(result), tmp_path / "review.pptx")
    titles = [slide.shapes.title.text for slide in Presentation(tmp_path / "review.pptx").slides]
    assert {result.stories[0].title, result.outlook.title, revenue.title} <= set(titles)


def test_an_open_conversion_window_is_no_part_of_another_metric_s_story(demo):
    result = review_of(demo, "visitor_cvr_7d", "cvr", period=Period.parse("2026-03-09..2026-03-15"))
    assert (result.stories[0].metrics, result.stories[0].verdict) == (("cvr",), "localized")


def test_a_metric_whose_rows_end_early_is_not_told_as_a_fall(demo_copy):
    with duckdb.connect(demo_copy / "demo.duckdb") as warehouse:
        warehouse.execute("delete from fct_search where search_date > '2026-03-05'")
    result = review_of(demo_copy, "search_clicks", "ad_cost")
    assert (result.points[0].tone, [each.is_sound for each in result.standings]) == ("warning", [False, True])
    assert any("Mar 5" in each for each in result.data_problems)


def test_a_value_that_is_no_number_stands_out_as_it_does_in_a_diagnosis(site):
    site.fill("update raw_visits set amount = 'nan' where id = (select max(id) from raw_visits)", first=SINCE, daily=50)
    assert [(each.metrics, each.verdict) for each in review_of(site.folder, "profit").stories] == [
        (("profit",), "data_issue")
    ]
