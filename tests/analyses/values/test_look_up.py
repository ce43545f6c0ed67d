"""What is worked out from values, against SQL written separately."""

import duckdb
import pytest

from kpi.analyses.values import ANALYSIS
from kpi.errors import InputError
from kpi.period import Period
from kpi.project import Project
from kpi.reference import Reference
from kpi.request import Filter, Request
from kpi.workspace import Workspace

FEBRUARY = "visit_date between '2026-02-01' and '2026-02-28'"
IOS = Filter(dimension="visit__device", values=("ios",))


@pytest.fixture(scope="module")
def look_up(demo):
    with Workspace(Project(demo)) as workspace:
        defaults = {"analysis": "values", "metric": "visits", "period": Period.parse("2026-02")}
        yield lambda **fields: ANALYSIS.run(workspace, Request(**defaults | fields))


@pytest.fixture(scope="module")
def sql(demo, tmp_path_factory):
    copy = tmp_path_factory.mktemp("values") / "demo.duckdb"
    copy.write_bytes((demo / "demo.duckdb").read_bytes())
    with duckdb.connect(copy, read_only=True) as warehouse:
        yield lambda text: [pytest.approx(row) for row in warehouse.execute(text).fetchall()]


def test_a_share_is_of_the_whole_that_the_other_filters_leave(look_up, sql):
    kanto = Filter(dimension="visit__region", values=("kanto",))
    values = look_up(filters=(IOS, kanto), share=("visit__device",))
    assert list(values.rows) == sql(
        f"""select count_if(device = 'ios'), avg((device = 'ios')::int) from fct_visits
        where region = 'kanto' and {FEBRUARY}"""
    )
    figures = {each.id: each for each in values.figures}
    share = figures[values.sentences[values.conclusion][0].figure]
    assert [figures[each].role for each in share.operands] == ["actual", "whole"]


def test_a_share_against_a_reference_keeps_the_metric_beside_it(look_up):
    split = {"by": ("visit__device",), "share": ("visit__device",)}
    compared = look_up(**split, reference=Reference(kind="previous"))
    assert compared.columns[:4] == ("visit__device", "visits", "visits_share", "visits_share_before")
    assert {row[:3] for row in compared.rows} == set(look_up(**split).rows)


def test_the_top_rows_keep_their_share_of_all_rows(look_up, sql):
    values = look_up(by=("visit__channel",), share=("visit__channel",), order=("-visits",), limit=2)
    assert list(values.rows) == sql(
        f"""select channel, count(*), count(*) / sum(count(*)) over () from fct_visits
        where {FEBRUARY} group by 1 order by 2 desc limit 2"""
    )


@pytest.mark.parametrize(("metric", "daily"), [("visits", "count(*)"), ("unique_users", "count(distinct visitor_id)")])
def test_weekdays_and_weekends_are_averaged_over_their_own_days(look_up, sql, metric, daily):
    values = look_up(metric=metric, by=("weekend",), per="day")
    assert [row[2:] for row in values.rows] == sql(
        f"""select avg(n) from (select visit_date, {daily} as n from fct_visits where {FEBRUARY} group by 1)
        group by isodow(visit_date) > 5 order by isodow(visit_date) > 5"""
    )


def test_an_average_leaves_out_the_days_after_the_data(look_up, sql):
    values = look_up(period=Period.parse("2026-03"), per="day")
    assert [values.rows[0][1:]] == sql("select count(*) / 15 from fct_visits where visit_date >= '2026-03-01'")


def test_one_metric_per_another(look_up, sql):
    values = look_up(per="unique_users", filters=(IOS,))
    assert [values.rows[0][1:]] == sql(
        f"select count(*) / count(distinct visitor_id) from fct_visits where device = 'ios' and {FEBRUARY}"
    )


def test_the_largest_fall_is_against_the_same_part_of_last_month(look_up, sql):
    values = look_up(
        period=Period.parse("2026-03"),
        reference=Reference(kind="previous"),
        by=("visit__region",),
        order=("change",),
        limit=2,
    )
    assert [row[:4] for row in values.rows] == sql(
        """select region, count_if(month(visit_date) = 3) as a, count_if(month(visit_date) = 2) as b, a - b
        from fct_visits where visit_date >= '2026-02-01' and day(visit_date) <= 15 group by 1 order by 4 limit 2"""
    )
    assert "same part" in values.warnings[0]


def test_two_months_by_day_are_both_shown(look_up):
    january = Reference(kind="range", period=Period.parse("2026-01"))
    days = [row[0] for row in look_up(by=("metric_time__day",), reference=january).rows]
    assert days == [*map(str, Period.parse("2026-01..2026-02"))]


def test_a_year_earlier_stands_beside_each_month(look_up, sql):
    values = look_up(
        period=Period.parse("2026-01..2026-02"), by=("metric_time__month",), reference=Reference(kind="last_year")
    )
    assert [row[1:3] for row in values.rows] == sql(
        """select count_if(year(visit_date) = 2026), count_if(year(visit_date) = 2025) from fct_visits
        where month(visit_date) < 3 group by month(visit_date) order by month(visit_date)"""
    )


def test_the_plan_by_region_adds_up_to_the_plans_own_figure(look_up):
    values = look_up(metric="revenue", by=("visit__region",), reference=Reference(kind="plan"))
    assert sum(row[2] for row in values.rows) == pytest.approx(look_up(metric="revenue_budget").rows[0][0])


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"metric": "cvr", "by": ("visit__device",), "share": ("visit__device",)}, "no total"),
        ({"share": ("visit__device",)}, "needs a part"),
        ({"by": ("visit__device",), "order": ("change",)}, "against a reference"),
        ({"period": None, "per": "day"}, "need a period"),
        ({"weekdays": ("someday",)}, "days of the week are"),
        ({"reference": Reference(kind="plan")}, "has no plan"),
    ],
)
def test_what_cannot_be_worked_out_is_refused(look_up, fields, said):
    with pytest.raises(InputError, match=said):
        look_up(**fields)
