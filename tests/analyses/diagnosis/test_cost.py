"""`--dry-run` against what a diagnosis then runs, both priced as BigQuery prices: by the columns and days read."""

from datetime import date

import pytest
import sqlglot
from sqlglot import exp

from kpi.analyses.diagnosis.investigator import diagnose
from kpi.analyses.diagnosis.plan import estimate_cost
from kpi.period import Period
from kpi.project import Project
from kpi.reference import Reference
from kpi.request import Request
from kpi.warehouse import Warehouse
from kpi.workspace import Workspace

FIRST, LAST = date(2024, 1, 1), date(2026, 12, 31)


def price(sql):
    total = 0
    for table in sqlglot.parse_one(sql, "duckdb").find_all(exp.Table):
        if table.name.startswith("fct_"):
            select = table.parent_select
            own = [each for each in select.find_all(exp.Column) if each.parent_select is select]
            columns = {each.name for each in own if each.table in ("", table.alias)}
            where = select.args.get("where") or exp.Where()
            first, last = (
                [date.fromisoformat(each.expression.name) for each in where.find_all(kind) if each.expression.is_string]
                for kind in (exp.GTE, exp.LT)
            )
            total += len(columns) * max((min([*last, LAST]) - max([*first, FIRST])).days, 0)
    return total


@pytest.mark.parametrize(
    "fields",
    [
        {"metric": "cvr", "deep": True},
        {"metric": "revenue", "reference": Reference(kind="plan")},
        {"metric": "revenue", "reference": Reference(kind="last_year"), "by": ("category",)},
    ],
)
def test_a_dry_run_covers_every_query_of_the_diagnosis(demo, monkeypatch, fields):
    request = Request(period=Period.parse("2026-03-09..2026-03-15"), **fields)
    with Workspace(Project(demo)) as workspace:
        billed = sum(price(each.sql) for each in diagnose(workspace, request).queries)
        monkeypatch.setattr(Warehouse, "estimate", lambda self, sql: price(sql))
        estimate = estimate_cost(workspace, request)
    assert estimate.total < billed <= estimate.most
    assert estimate.further["The parts of the difference"] > 0
    assert "With every follow-up" in estimate.lines[-1]
