"""What commands send to BigQuery: filters that prune partitions, and a diagnosis within its budget."""

import json
import shutil
from pathlib import Path

import pytest
import sqlglot
from sqlglot import exp
from typer.testing import CliRunner

from kpi.cli import build_app
from kpi.metrics import MetricQuery
from kpi.period import Period
from kpi.project import Project
from kpi.warehouse import OverBudgetError
from kpi.workspace import Workspace
from tests.projects import built, copy_of, files_under
from tests.warehouse.bigquery_server import GB, serving

PROFILES = """
shop:
  target: dev
  outputs:
    dev:
      type: bigquery
      method: oauth-secrets
      token: dummy
      project: shop
      dataset: main
      api_endpoint: "{{ env_var('SHOP_ENDPOINT', 'http://127.0.0.1') }}"
"""
TIMES = {"visits": "visited_at", "orders": "ordered_at"}
MARCH = Period.parse("2025-03-05..2025-03-18")
DIAGNOSE = ("diagnose", "--metric", "visits", "--period", str(MARCH), "--engine", "builtin", "--no-save")


@pytest.fixture(scope="module")
def server(shop, tmp_path_factory):
    database = shutil.copy(shop / "shop.duckdb", tmp_path_factory.mktemp("service"))
    with serving(database) as server, pytest.MonkeyPatch.context() as patch:
        server.database.execute("set file_search_path = ?", [str(shop)])
        patch.setenv("SHOP_ENDPOINT", server.url)
        yield server


@pytest.fixture(scope="module")
def parsed(server, tmp_path_factory):
    folder = built(files_under(Path(__file__).parent / "shop") | {"profiles.yml": PROFILES}, "parse")
    return copy_of(folder, tmp_path_factory.mktemp("bigquery") / "shop")


@pytest.fixture
def service(server):
    server.reset()
    return server


@pytest.fixture
def kpi(parsed, service):
    def kpi(*arguments, limits="{}"):
        (parsed / "kpi.yml").write_text(f"limits: {limits}")
        arguments = [*arguments, "--project-dir", str(parsed)]
        return CliRunner().invoke(build_app(arguments[:1]), arguments, catch_exceptions=False)

    return kpi


def filters_on_partitions(sql):
    """For each read of a partitioned table, the comparisons of its bare time column in that SELECT's own WHERE."""
    for table in sqlglot.parse_one(sql, "bigquery").find_all(exp.Table):
        if table.name in TIMES:
            where = table.parent_select.args.get("where") or exp.Where()
            tests = [each for each in where.find_all(exp.GTE, exp.LT) if isinstance(each.this, exp.Column)]
            yield sorted(each.expression.name for each in tests if each.this.name == TIMES[table.name])


@pytest.mark.parametrize(
    ("metric", "bounds"),
    [
        ("order_rate", ["2025-03-05", "2025-03-19"]),
        ("revenue_7d", ["2025-02-25", "2025-03-20"]),
        ("weekly_growth", ["2025-02-25", "2025-03-20"]),
        ("visit_to_order", ["2025-03-05", "2025-03-22"]),
        ("revenue_ever", ["2025-03-20"]),
    ],
)
def test_each_read_of_a_table_is_bounded_on_its_bare_time_column(parsed, metric, bounds):
    with Workspace(Project(parsed)) as workspace:
        sql = workspace.metrics.compile(MetricQuery((metric,), ("metric_time__day", "tier"), MARCH))
    assert {tuple(each) for each in filters_on_partitions(sql)} == {tuple(bounds)}


def add_dimension(folder, model, **dimension):
    manifest = folder / "target" / "semantic_manifest.json"
    content = json.loads(manifest.read_text())
    next(each for each in content["semantic_models"] if each["name"] == model)["dimensions"].append(dimension)
    manifest.write_text(json.dumps(content))


def test_a_joined_table_keeps_every_row_by_a_filter_that_is_valid_in_any_time_zone(parsed, tmp_path):
    folder = copy_of(parsed, tmp_path / "shop")
    add_dimension(
        folder, "customers", name="at", type="time", is_partition=True, type_params={"time_granularity": "day"}
    )
    with Workspace(Project(folder)) as workspace:
        sql = workspace.metrics.compile(MetricQuery(("revenue",), ("tier",), MARCH))
    [table] = [each for each in sqlglot.parse_one(sql, "bigquery").find_all(exp.Table) if each.name == "customers"]
    kept = table.parent_select.args["where"].sql().replace(f"{table.alias}.", "")
    assert kept == "WHERE (at >= '1970-01-01' OR at < '1970-01-01' OR at IS NULL)"


def test_a_window_function_in_a_dimension_still_sees_the_rows_outside_the_period(shop_copy):
    add_dimension(
        shop_copy, "visits", name="is_first", type="categorical", expr="rank() over (order by visited_at) = 1"
    )
    with Workspace(Project(shop_copy)) as workspace:
        table = workspace.metrics.query(MetricQuery(("visits",), ("is_first",), MARCH))
        assert workspace.warehouse.run(f"select min(visited_at) < '{MARCH.start}' from visits").rows == [(True,)]
    assert table.column("is_first") == [False]


def test_dates_in_metric_sql_prune_too(kpi, service):
    done = kpi("sql", "select visits from metrics where metric_time__day = '2025-03-05'", "--explain", "--json")
    plan = json.loads(done.stdout)
    assert list(filters_on_partitions(plan["sql"])) == [["2025-03-05", "2025-03-06"]]
    assert (plan["estimated_bytes"], service.jobs) == (GB, [])


def test_a_query_reports_its_bill(kpi):
    done = kpi("query", "visits", "--json")
    assert (json.loads(done.stdout), done.stderr) == ([{"visits": 3600}], "Billed: 1 GB.\n")


def test_a_sample_starts_no_job(kpi, service):
    assert [row["contact"] for row in json.loads(kpi("sample", "orders", "--json").stdout)] == ["***"] * 10
    assert service.jobs == []


def test_a_dry_run_of_a_diagnosis_gives_its_cost_and_starts_no_job(kpi, service):
    estimate = json.loads(kpi(*DIAGNOSE, "--dry-run", "--json").stdout)
    assert 0 < estimate["bytes"] == len(estimate["scans"]) * GB
    assert estimate["most_bytes"] == estimate["bytes"] + sum(estimate["further_scans"].values()) > estimate["bytes"]
    assert "kpi.yml stops it at 4 GB" in kpi(*DIAGNOSE, "--dry-run", limits="{bytes_per_diagnosis: 4 GB}").stdout
    assert f"{len(estimate['scans'])} GB" in kpi(*DIAGNOSE, "--dry-run").stdout
    service.has_row_security = lambda sql: "orders" in sql
    assert "The total is not known" in kpi(*DIAGNOSE, "--dry-run").stdout
    assert service.jobs == []


def test_a_diagnosis_reports_its_bill_and_bounds_every_read(kpi, service):
    diagnosis = json.loads(kpi(*DIAGNOSE, "--json").stdout)
    assert diagnosis["bytes_billed"] == len(service.jobs) * GB > 0
    assert len({job["labels"]["kpi_run"] for job in service.jobs}) == 1
    reads = [each for job in service.jobs for each in filters_on_partitions(job["query"]["query"])]
    assert {len(each) for each in reads} == {2}


def test_a_diagnosis_stops_at_its_budget(kpi, service):
    with pytest.raises(OverBudgetError, match="bytes_per_diagnosis"):
        kpi(*DIAGNOSE, limits="{bytes_per_diagnosis: 1.5 GB}")
    assert len(service.jobs) == 1
