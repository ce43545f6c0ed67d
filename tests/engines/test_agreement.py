"""PostgreSQL, BigQuery and Snowflake give the same values and the same analyses as DuckDB."""

import json
import shlex
from functools import cache

import pytest
from typer.testing import CliRunner

from kpi.adoption.marts.survey import survey
from kpi.analyses import ANALYSES
from kpi.cli import build_app
from kpi.metrics import MetricQuery
from kpi.observation import cube
from kpi.period import Period
from kpi.project import Project
from kpi.workspace import Workspace

pytestmark = pytest.mark.engines

# Each analysis, with the arguments of its command. A new analysis needs a line here.
WEEK = "--period 2026-03-09..2026-03-15"
COMMANDS = {
    "release": "diagnosis 'why is CVR down in project A?' --engine builtin",
    "dropped day": "diagnosis --metric conversions --period 2025-07-16 --engine builtin",
    "against the plan": "diagnosis --metric revenue --period 2026-02 --against plan --engine builtin",
    "by channel": f"values cvr visits --by channel --order -visits {WEEK}",
    "impact": f"impact --metric visits --where \"channel = 'organic'\" {WEEK}",
    "forecast": "forecast --metric visits --period 2026-03",
    "comparison": f"comparison --metric bounce_rate --by device --between ios,android {WEEK}",
    "cohort": "cohort unique_users --by visitor --by device --grain week --period 2026-02-16..2026-03-15",
    "funnel": f"funnel visits conversions --by device {WEEK}",
    "review": "review ad_cost --period 2026-02-16..2026-02-22",
}
CASES = {name: tuple(shlex.split(command)) for name, command in COMMANDS.items()}
# These differ from run to run, or with the warehouse's SQL.
VARYING = {"id", "created_at", "sql", "seconds", "bytes_billed", "definitions"}
MARCH = Period.parse("2026-03-04..2026-03-12")


@pytest.fixture(params=["postgres", "snowflake", "bigquery"], scope="session")
def other(request):
    return request.getfixturevalue(request.param)


def kpi(project, *arguments):
    flags = ["--json", "--project-dir", str(project.root), "--target", project.target]
    done = CliRunner().invoke(build_app(arguments[:1]), [*arguments, *flags], catch_exceptions=False)
    return json.loads(done.stdout, parse_float=lambda text: float(f"{float(text):.9g}"))


@cache
def result(project, analysis, *arguments):
    unsaved = () if analysis == "values" else ("--no-save",)
    return lasting(kpi(project, ANALYSES[analysis].command, *arguments, *unsaved))


def lasting(value):
    if isinstance(value, dict):
        # A recorded query keeps its first rows, in whatever order the warehouse gave them.
        dropped = VARYING | {"rows"} if "sql" in value and "purpose" in value else VARYING
        return {key: lasting(each) for key, each in value.items() if key not in dropped}
    return [lasting(each) for each in value] if isinstance(value, list) else value


def test_every_analysis_has_a_case():
    assert {analysis for analysis, *_ in CASES.values()} == set(ANALYSES)


def test_the_diagnoses_that_are_compared_find_their_causes(duckdb):
    assert [result(duckdb, *CASES[name])["verdict"] for name in ("release", "dropped day")] == [
        "localized",
        "data_issue",
    ]


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_an_analysis_gives_the_same_result(duckdb, other, case):
    assert result(other, *case) == result(duckdb, *case)


def test_a_cube_that_is_too_large_is_pooled_alike(duckdb, other, monkeypatch):
    case = ("diagnosis", "--metric", "visits", "--period", "2026-01-26..2026-02-01", "--engine", "builtin")
    monkeypatch.setattr(cube, "MAX_LEAVES", 300)
    ours, theirs = (result(each, *case) for each in (duckdb, other))
    assert any("large or moved" in query["purpose"] for query in ours["queries"])
    assert ours["drivers"][0]["segment"] == {"category__category_name": "cold_and_flu"}
    assert theirs == ours


@cache
def weekly_values(project):
    """Weeks begin on Sunday here, which takes our own SQL. The diagnoses have MetricFlow's Monday."""
    sundays = Project(project.root, target=project.target)
    vars(sundays)["settings"] = project.settings.model_copy(update={"week_start": "sunday"})
    with Workspace(sundays) as workspace:
        layer, by = workspace.metrics, ("metric_time__week",)
        # A plan is monthly, and is compared among the analyses.
        weekly = [name for name in layer.metric_names if "week" in layer.grains(name)]
        return {name: layer.query(MetricQuery((name,), by, MARCH, order=by)).rows for name in weekly}


def test_every_metric_has_the_same_values(duckdb, other):
    for metric, rows in weekly_values(duckdb).items():
        assert [week.isoformat() for week, _ in rows] == ["2026-03-01", "2026-03-08"]
        # MetricFlow's only median on BigQuery is an approximate one.
        tolerance = 0.03 if (other.target, metric) == ("bigquery", "median_visit_seconds") else 1e-6
        assert dict(weekly_values(other)[metric]) == pytest.approx(dict(rows), rel=tolerance), metric


def test_metric_sql_gives_the_same_rows(duckdb, other):
    sql = """
        with daily as (
            select metric_time__day, visit__channel, cvr from metrics
            where metric_time__day >= :since and (visit__channel = 'organic' or visit__channel = :awkward)
        )
        select *, cvr - lag(cvr) over (order by metric_time__day) as gain from daily order by metric_time__day
    """
    arguments = ("sql", sql, "--param", "since=2026-03-07", "--param", "awkward=\\' or '{{ 春 }}")
    assert len(kpi(duckdb, *arguments)) == 9
    assert kpi(other, *arguments) == kpi(duckdb, *arguments)


def test_whatever_spells_a_number_is_read_as_one(duckdb, other):
    for project in (duckdb, other):
        with Workspace(project) as workspace:
            columns = ", ".join(map(workspace.warehouse.syntax.number, ("7", "2.5", "'-060'", "'18..25'", "''")))
            assert workspace.warehouse.run(f"select {columns}").rows == [(7, 2.5, -60, None, None)]


def test_a_range_of_an_entity_keeps_the_same_rows(duckdb, other):
    def visits(project, **narrowed):
        with Workspace(project) as workspace:
            return workspace.metrics.query(MetricQuery(("visits",), period=MARCH, **narrowed)).rows

    assert visits(other, segment={"category": "2..4"}) == visits(duckdb, where="category in (2, 3, 4)") != [(0,)]


def test_a_sample_is_masked(other):
    assert [row["postal_code"] for row in kpi(other, "sample", "fct_visits")] == ["***"] * 10


def test_a_mart_is_surveyed_alike(duckdb, other):
    def surveyed(project):
        with Workspace(project) as workspace:
            mart = survey(workspace, workspace.catalog.node("fct_conversions"), connect=True)
        assert mart.is_built
        return [(field.name, field.kind) for field in mart.fields]

    assert surveyed(other) == surveyed(duckdb)
