"""Hours, fiscal periods and coarse grains, on a project over one table of timestamps."""

import json
from datetime import datetime

import duckdb
import pytest
import yaml

import kpi
from kpi.analyses.diagnosis import ANALYSIS
from kpi.analyses.diagnosis.investigator import diagnose
from kpi.analyses.diagnosis.plan import estimate_cost
from kpi.analyses.values.look_up import look_up
from kpi.hours import Hours
from kpi.period import Period
from kpi.project import Project
from kpi.request import Request
from kpi.warehouse import Warehouse
from kpi.workspace import Workspace
from tests.projects import built, copy_of

DAY, HOURS = "2024-06-05", "2024-06-05T14:00..2024-06-05T17:00"
LOCAL = "(moment at time zone 'Asia/Tokyo')"
INSIDE = f"{LOCAL} >= '2024-06-05 14:00' and {LOCAL} < '2024-06-05 17:00'"


def _files():
    def model(name, grain, **measures):
        time = {"name": "happened", "expr": "moment", "type": "time", "type_params": {"time_granularity": grain}}
        return {
            "name": name,
            "model": f"ref('{name}')",
            "primary_entity": name[:-1],
            "defaults": {"agg_time_dimension": "happened"},
            "dimensions": [time, {"name": "device", "type": "categorical"}, {"name": "region", "type": "categorical"}],
            "measures": [{"name": measure, "agg": "sum", "expr": expr} for measure, expr in measures.items()],
        }

    def spine(grain, *custom):
        own = {"standard_granularity_column": "moment", "custom_granularities": [{"name": each} for each in custom]}
        columns = [{"name": "moment", "granularity": grain}, *({"name": each} for each in custom)]
        return {"name": f"{grain}s", "time_spine": own, "columns": columns}

    coarse = ("week", "quarter", "year")
    models = [model("hits", "hour", visits="1", orders="paid")]
    models += [model(f"{grain}_totals", grain, **{f"per_{grain}": "amount"}) for grain in coarse]
    simple = [measure["name"] for each in models for measure in each["measures"]]
    metrics = [{"name": name, "label": name, "type": "simple", "type_params": {"measure": name}} for name in simple]
    metrics.append(
        {
            "name": "cvr",
            "label": "cvr",
            "type": "ratio",
            "type_params": {"numerator": "orders", "denominator": "visits"},
        }
    )
    output = {"type": "duckdb", "path": "shop.duckdb", "config_options": {"autoinstall_known_extensions": False}}
    create = "create table if not exists raw (id bigint, moment timestamptz, device text, region text, paid int)"
    totals = """select range::date as moment, device, 'all' as region,
        round(1000 * (1 + hash(range, device) % 100 / 2000))
            * if(device = 'ios' and range >= '2024-01-01', 0.4, 1) as amount
        from range(date '{first}', date '2024-01-02', interval 1 {grain}),
            (values ('ios'), ('web'), ('app')) as t(device)"""
    return {
        "dbt_project.yml": json.dumps({"name": "shop", "profile": "shop", "on-run-start": [create]}),
        "profiles.yml": json.dumps({"shop": {"target": "dev", "outputs": {"dev": output}}}),
        "kpi.yml": "timezone: Asia/Tokyo",
        "models/schema.yml": yaml.safe_dump(
            {"models": [spine("day", "fiscal_quarter"), spine("hour")], "semantic_models": models, "metrics": metrics}
        ),
        "models/hits.sql": "select * from raw",
        "models/hours.sql": "select range as moment from range(date '2024-01-01', date '2025-01-01', interval 1 hour)",
        "models/days.sql": """select range::date as moment, strftime(range - interval 1 month, 'FY%Y-Q')
            || quarter(range - interval 1 month) as fiscal_quarter
            from range(date '2005-01-01', date '2026-01-01', interval 1 day)""",
        **{
            f"models/{grain}_totals.sql": totals.format(
                grain=grain, first="2007-01-01" if grain != "week" else "2023-01-02"
            )
            for grain in coarse
        },
    }


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return copy_of(built(_files()), tmp_path_factory.mktemp("hours") / "shop")


def run(folder, *statements):
    with duckdb.connect(folder / "shop.duckdb") as database:
        return [database.execute(each).fetchall() for each in statements][-1]


def fill(folder, *changes):
    """Nine weeks of visits between 8:00 and 22:00, Tokyo time."""
    run(
        folder,
        "create or replace macro chance(id, salt) as hash(id, salt) % 1000003 / 1000003",
        """create or replace table raw as select range as id, timestamptz '2024-04-08 08:00+09'
            + to_days(floor(63 * chance(range, 1))::int) + to_minutes(floor(840 * chance(range, 2))::int) as moment,
            ['ios', 'web', 'app'][1 + floor(3 * chance(range, 3))::int] as device,
            ['east', 'west'][1 + floor(2 * chance(range, 4))::int] as region, (chance(range, 5) < 0.4)::int as paid
        from range(190000)""",
        *changes,
    )
    return folder


@pytest.mark.parametrize(
    ("metric", "change", "segment", "verdict"),
    [
        ("visits", "delete from raw where device = 'ios' and", {"hit__device": "ios"}, "localized"),
        ("cvr", "update raw set paid = 0 where device = 'web' and", {"hit__device": "web"}, "localized"),
        (
            "visits",
            "delete from raw where device = 'app' and region = 'west' and",
            {"hit__device": "app", "hit__region": "west"},
            "localized",
        ),
        ("visits", "delete from raw where", None, "broad"),
    ],
)
def test_an_outage_is_found_with_its_hours(folder, metric, change, segment, verdict):
    answer = kpi.diagnose(metric=metric, period=DAY, project_dir=fill(folder, f"{change} {INSIDE}"))
    assert (answer.verdict, str(answer.window)) == (verdict, HOURS)
    assert json.loads(answer.model_dump_json())["window"] == {
        "start": "2024-06-05T14:00:00",
        "end": "2024-06-05T17:00:00",
    }
    assert "14:00–17:00" in answer.conclusion
    if segment:
        assert (answer.drivers[0].segment, answer.drivers[0].contribution < 0) == (segment, True)
    assert sum(each.contribution for each in answer.drivers) + answer.unexplained == pytest.approx(
        answer.actual - answer.expected
    )


def test_an_ordinary_day_and_a_day_that_is_still_loading_have_no_window(folder):
    assert kpi.diagnose(metric="visits", period=DAY, project_dir=fill(folder)).window is None
    fill(folder, f"delete from raw where {LOCAL} >= '2024-06-05 19:00'")
    assert kpi.diagnose(metric="visits", period=DAY, project_dir=folder).window is None


@pytest.mark.parametrize("text", [HOURS, "2024-06-04T20:00..2024-06-05T10:00"])
def test_a_period_of_hours_is_exactly_those_hours_against_the_same_hours(folder, text):
    hours = Hours.parse(text)
    [(visits,)] = run(
        fill(folder), f"select count(*) from raw where {LOCAL} >= '{hours.start}' and {LOCAL} < '{hours.end}'"
    )
    request = Request(metric="visits", period=hours.period, hours=hours)
    with Workspace(Project(folder)) as workspace:
        answer, values = diagnose(workspace, request), look_up(workspace, request)
        by_hour = look_up(workspace, request.changed(by=("metric_time__hour",)))
    assert (answer.actual, values.rows, answer.verdict) == (visits, ((visits,),), "no_change")
    assert answer.expected == pytest.approx(visits, rel=0.15)
    assert datetime.fromisoformat(by_hour.rows[0][0]).hour == hours.start.hour


def test_the_time_spine_gives_fiscal_periods_and_grains(folder):
    with Workspace(Project(folder)) as workspace:
        assert workspace.calendar.parse("FY2024 Q2") == Period.parse("2024-05..2024-07")
        assert workspace.metrics.grains("cvr") == ("hour", "day", "week", "month", "quarter", "year", "fiscal_quarter")
        assert workspace.metrics.grains("per_quarter") == ("quarter", "year")


def test_a_relative_fiscal_period_counts_from_the_end_of_the_data(folder):
    with Workspace(Project(fill(folder))) as workspace:
        request = ANALYSIS.arguments(metric="visits", period="last fiscal quarter").request("diagnosis", workspace)
    assert request.period == Period.parse("2024-02..2024-04")


def test_a_dry_run_prices_the_hours_of_a_day_and_not_of_a_week(folder, monkeypatch):
    monkeypatch.setattr(Warehouse, "estimate", lambda self, sql: 1)
    with Workspace(Project(folder)) as workspace:
        day, week = (
            estimate_cost(workspace, Request(metric="visits", period=Period.parse(days))).further
            for days in ("2024-06-05", "2024-06-03..2024-06-09")
        )
    assert set(day) - set(week) == {"The hours of each day"}


@pytest.mark.parametrize(
    ("grain", "period"), [("week", "2024-01-01..2024-01-07"), ("quarter", "2024-01..2024-03"), ("year", "2024")]
)
def test_coarse_data_is_diagnosed_at_its_own_grain(folder, grain, period):
    answer = kpi.diagnose(metric=f"per_{grain}", project_dir=folder)
    assert (answer.grain, answer.period, answer.verdict) == (grain, Period.parse(period), "localized")
    assert list(answer.drivers[0].segment.values()) == ["ios"]
