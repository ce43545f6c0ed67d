"""Questions that name what to compare with, against SQL on the demo's marts."""

import pytest

import kpi
from kpi.project import Project
from kpi.workspace import Workspace


def rows(demo, sql):
    with Workspace(Project(demo)) as workspace:
        return workspace.warehouse.run(sql).rows


def test_february_against_december_is_the_ledgers_difference(demo):
    found = kpi.diagnose("why was ad cost lower in February than in December?", project_dir=demo)
    months = "select sum(cost_yen) from fct_ad_spend where strftime(spend_date, '%Y-%m') = '{}'"
    assert [(found.actual,), (found.expected,)] == [
        rows(demo, months.format(each))[0] for each in ("2026-02", "2025-12")
    ]
    assert found.bridge[0].label == "3 fewer days"
    assert found.bridge[0].amount < found.actual - found.expected < 0


@pytest.mark.parametrize("question", ["why is revenue below plan in February?", "2月の売上が計画未達なのはなぜ？"])
def test_below_plan_is_against_the_sheet(demo, question):
    found = kpi.diagnose(question, project_dir=demo)
    assert [(found.expected,)] == rows(demo, "select sum(feb) * 1000 from revenue_budget_fy2025")
    assert found.bridge[0].segment == {"visit__region": "kanto"}


def test_a_breakdown_by_region_has_each_regions_change(demo):
    week = {"metric": "conversions", "period": "2026-03-09..2026-03-15", "project_dir": demo}
    changes = rows(
        demo,
        """select region, sum(if(conversion_date >= '2026-03-09', 1, -1))
        from fct_conversions join fct_visits using (visit_id) where conversion_date >= '2026-03-02' group by 1""",
    )
    found = kpi.diagnose(against="previous", by="region", **week)
    assert {row.segment["visit__region"]: row.amount for row in found.bridge} == pytest.approx(dict(changes))
    asked = kpi.diagnose("break down the change in conversions last week by region", project_dir=demo)
    assert {row.segment["visit__region"] for row in asked.bridge} == set(dict(changes))
    assert sum(row.amount for row in asked.bridge) == pytest.approx(asked.actual - asked.expected)
