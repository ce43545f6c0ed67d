import json
from difflib import SequenceMatcher

import pytest
import yaml

from kpi.adoption.init import propose
from kpi.errors import InputError
from kpi.metrics import MetricQuery
from kpi.project import Project
from kpi.workspace import Workspace
from tests.adoption.conftest import SCHEMA
from tests.projects import copy_of, files_under, kpi


@pytest.fixture(scope="module")
def initialised(bare, tmp_path_factory):
    folder = copy_of(bare, tmp_path_factory.mktemp("init") / "bare")
    done = kpi("init", "--yes", "--json", "--country", "JP", cwd=folder)
    assert done.returncode == 0, done.stderr
    with Workspace(Project(folder)) as workspace:
        yield workspace, json.loads(done.stdout)


def test_it_reports_a_ready_project(initialised):
    workspace, report = initialised
    assert (report["written"], report["ready"]) == (True, True)
    assert [each["name"] for each in report["readiness"]][:4] == ["adapter", "connection", "artifacts", "time spine"]
    assert set(report["metrics"]) == set(workspace.catalog.metric_names())
    assert workspace.project.settings.country == "JP"
    assert report["diagnosis"]["metric"] == "order_amount"
    assert "knowledge/memory.md" in report["files"]


@pytest.mark.parametrize(
    ("metric", "by", "sql"),
    [
        ("orders", "sales_channel", 'select "Sales Channel", count(*) from fct_orders'),
        ("order_amount", "tier", "select tier, sum(amount) from fct_orders join dim_customers on customer_id = id"),
        ("refund_rate", "is_gift", "select is_gift, avg(is_refunded::int) from fct_orders"),
        ("distinct_customers", "day", "select ordered_at::date, count(distinct customer_id) from fct_orders"),
        ("average_discount_rate", "is_gift", "select is_gift, avg(discount_rate) from fct_orders"),
        ("費用", "day", "select strptime(ymd::text, '%Y%m%d')::date, sum(費用) from daily_spend"),
    ],
)
def test_a_drafted_metric_equals_its_own_sql(initialised, metric, by, sql):
    workspace, _ = initialised
    found = workspace.metrics.query(MetricQuery((metric,), (by,))).rows
    expected = workspace.warehouse.run(f"{sql} group by 1").rows
    assert {key: float(value) for key, value in found} == pytest.approx({key: float(value) for key, value in expected})


def test_outcomes_free_text_and_personal_data_are_not_dimensions(initialised):
    workspace, _ = initialised
    names = {each.short_name for each in workspace.metrics.dimensions("orders")}
    assert names == {"metric_time", "ordered_at", "sales_channel", "is_gift", "tier"}
    assert workspace.catalog.pii_columns("dim_customers") == {"email"}


def test_existing_yaml_keeps_every_character(initialised):
    workspace, _ = initialised
    after = (workspace.project.root / "models" / "schema.yml").read_text(encoding="utf-8")
    assert {edit for edit, *_ in SequenceMatcher(None, SCHEMA, after, False).get_opcodes()} == {"equal", "insert"}
    orders = workspace.catalog.node("fct_orders")
    assert (orders.grain, orders.grain_inferred) == (("order_id",), False)
    assert [(key.columns, key.to_columns) for key in orders.join_keys] == [(("customer_id",), ("id",))]


def test_the_workflow_runs_the_check_with_a_profile_of_its_own(initialised):
    workflow = yaml.safe_load((initialised[0].project.root / ".github/workflows/kpi.yml").read_text())
    *_, install, check = workflow["jobs"]["check"]["steps"]
    assert "dbt-duckdb" in install["run"]
    assert check["run"].splitlines()[-1] == "kpi check"
    assert yaml.safe_load(check["run"].split("END")[1].lstrip("'"))["bare"]["outputs"]["dev"]["type"] == "duckdb"


def test_a_second_run_adds_nothing(initialised):
    proposal = propose(initialised[0], [], {"country": "US"})
    assert proposal.changes == []
    assert "kpi.yml exists" in proposal.notes[0]


@pytest.mark.parametrize(
    ("models", "settings", "said"),
    [
        (["fct_order"], {}, "Did you mean fct_orders"),
        (["fct_orders"], {}, "has the semantic model orders already"),
        ([], {"timezone": "Tokyo"}, "--timezone"),
        ([], {"country": "Atlantis"}, "(?i)country|atlantis"),
    ],
)
def test_bad_input_is_refused(initialised, models, settings, said):
    with pytest.raises(InputError, match=said):
        propose(initialised[0], models, settings)


def test_without_a_warehouse_it_says_so_and_writes_nothing_unasked(bare_copy):
    (bare_copy / "bare.duckdb").unlink()
    parts = ("models", "kpi.yml", "knowledge", ".github")
    before = files_under(bare_copy, parts)
    done = kpi("init", cwd=bare_copy, input="")
    assert done.returncode == 1
    assert "missing  connection" in done.stdout
    assert "+++ b/kpi.yml" in done.stdout
    assert "Nothing was written" in done.stdout
    assert files_under(bare_copy, parts) == before
