"""Funnels, against SQL on the raw rows."""

import duckdb
import pytest

from kpi.analyses.funnel.outline import outline
from kpi.analyses.funnel.trace import trace_funnel
from kpi.errors import InputError
from kpi.project import Project
from kpi.reference import Reference
from kpi.report.formats.markdown import render
from kpi.request import Request
from kpi.workspace import Workspace
from tests.analyses.diagnosis.site import IN_WEEK, Site


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return Site(tmp_path_factory.mktemp("site") / "site")


def trace(folder, *metrics, **request):
    with Workspace(Project(folder)) as workspace:
        return trace_funnel(workspace, Request(**request).changed(metrics=metrics))


def test_the_step_and_segment_that_lost_are_found_and_match_sql(site):
    site.fill(
        f"update raw_visits set paid = 0 where {IN_WEEK} and channel = 'mail' and id % 10 < 8", first="2024-03-25"
    )
    funnel = trace(site.folder, "visits", "users", "payments", by=("channel",))
    counts = "count(*), count(distinct user_id), sum(paid)"
    (whole,) = site.run(f"select {counts} from raw_visits where {IN_WEEK}")
    channels = {
        name: rest for name, *rest in site.run(f"select channel, {counts} from raw_visits where {IN_WEEK} group by 1")
    }
    assert (funnel.verdict, funnel.step, funnel.segment) == ("lost", "payments", {"visit__channel": "mail"})
    assert [(each.actual, each.rate) for each in funnel.steps] == [
        (whole[0], None),
        (whole[1], whole[1] / whole[0]),
        (whole[2], whole[2] / whole[1]),
    ]
    assert sum(each.effect for each in funnel.steps) == pytest.approx(whole[2] - funnel.steps[-1].expected)
    assert [each.actual for each in funnel.segment_steps] == channels["mail"]
    assert {each.label: list(each.counts) for each in funnel.split} == channels
    assert "mail" in render(outline(funnel))


def test_a_ratio_is_its_two_sides_and_an_earlier_period_is_as_reported(site):
    site.fill(first="2024-03-25")
    funnel = trace(site.folder, "cvr", reference=Reference(kind="previous"), language="ja")
    (before,) = site.run("select count(*), sum(paid) from raw_visits where day between '2024-05-27' and '2024-06-02'")
    assert [(each.metric, each.expected) for each in funnel.steps] == [("visits", before[0]), ("payments", before[1])]
    assert (funnel.verdict, funnel.warnings) == ("no_change", ())
    assert "in order" in trace(site.folder, "payments", "visits").warnings[0]


def test_missing_rows_are_not_blamed_on_a_step(site):
    site.fill("delete from raw_visits where day in ('2024-06-04', '2024-06-05')", first="2024-03-25")
    funnel = trace(site.folder, "visits", "payments")
    assert (funnel.verdict, funnel.segment) == ("data_issue", None)


@pytest.mark.parametrize(("metrics", "cause"), [((), "No funnel is declared"), (("visits", "cvr"), "is no count")])
def test_what_is_no_funnel_is_refused(site, metrics, cause):
    with pytest.raises(InputError, match=cause):
        trace(site.folder, *metrics)


def test_the_demo_s_declared_funnel_is_found_from_any_step(demo):
    funnel = trace(demo, "search_clicks")
    with duckdb.connect(demo / "demo.duckdb", read_only=True) as warehouse:
        search = warehouse.execute(
            "select sum(impressions), sum(clicks) from fct_search where search_date >= '2026-03-09'"
        )
        assert tuple(each.actual for each in funnel.steps[:2]) == search.fetchone()
    assert (funnel.step, funnel.segment["category__category_name"]) == ("organic_conversions", "skin_care")
