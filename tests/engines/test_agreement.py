"""PostgreSQL, BigQuery and Snowflake give the same values and the same analyses as DuckDB."""

import json
from functools import cache

import pytest
from typer.testing import CliRunner

from kpi.adoption.marts.survey import survey
from kpi.cli import build_app
from kpi.metrics import MetricQuery
from kpi.observation import cube
from kpi.period import Period
from kpi.project import Project
from kpi.wording import Wording
from kpi.workspace import Workspace

pytestmark = pytest.mark.engines

STORIES = {
    "release": (("why is project A's CVR down?",), "localized"),
    "dropped day": (("--metric", "conversions", "--period", "2025-07-16"), "data_issue"),
}
MARCH = Period.parse("2026-03-04..2026-03-12")


@pytest.fixture(params=["postgres", "snowflake", "bigquery"], scope="session")
def other(request):
    return request.getfixturevalue(request.param)


def kpi(project, *arguments):
    flags = ["--json", "--project-dir", str(project.root), "--target", project.target]
    done = CliRunner().invoke(build_app(arguments[:1]), [*arguments, *flags], catch_exceptions=False)
    return json.loads(done.stdout, parse_float=lambda text: float(f"{float(text):.9g}"))


@cache
def diagnosis(project, *arguments):
    found = kpi(project, "diagnose", *arguments, "--engine", "builtin", "--no-save")
    kept = ("metric", "period", "actual", "expected", "verdict", "conclusion", "drivers", "events", "warnings")
    return {key: found[key] for key in kept} | {
        "hypotheses": [(each["statement"], each["status"]) for each in found["hypotheses"]],
        "queries": [each["purpose"] for each in found["queries"]],
    }


@pytest.mark.parametrize(("arguments", "verdict"), STORIES.values(), ids=STORIES)
def test_a_story_gets_the_same_diagnosis(duckdb, other, arguments, verdict):
    assert diagnosis(duckdb, *arguments)["verdict"] == verdict
    assert diagnosis(other, *arguments) == diagnosis(duckdb, *arguments)


def test_a_cube_that_is_too_large_is_pooled_alike(duckdb, other, monkeypatch):
    arguments = ("--metric", "visits", "--period", "2026-01-26..2026-02-01")
    monkeypatch.setattr(cube, "MAX_LEAVES", 300)
    ours, theirs = (diagnosis(each, *arguments) for each in (duckdb, other))
    assert Wording("en")("purpose.margins") in ours["queries"]
    assert ours["drivers"][0]["segment"] == {"category__category_name": "cold_and_flu"}
    assert theirs == ours


@cache
def weekly_values(project):
    """Weeks begin on Sunday here, which takes our own SQL. The diagnoses have MetricFlow's Monday."""
    sundays = Project(project.root, target=project.target)
    vars(sundays)["settings"] = project.settings.model_copy(update={"week_start": "sunday"})
    with Workspace(sundays) as workspace:
        layer, by = workspace.metrics, ("metric_time__week",)
        return {name: layer.query(MetricQuery((name,), by, MARCH, order=by)).rows for name in layer.metric_names}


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


def test_a_sample_is_masked(other):
    assert [row["postal_code"] for row in kpi(other, "sample", "fct_visits")] == ["***"] * 10


def test_a_mart_is_surveyed_alike(duckdb, other):
    def surveyed(project):
        with Workspace(project) as workspace:
            mart = survey(workspace, workspace.catalog.node("fct_conversions"), connect=True)
        assert mart.is_built
        return [(field.name, field.kind) for field in mart.fields]

    assert surveyed(other) == surveyed(duckdb)
