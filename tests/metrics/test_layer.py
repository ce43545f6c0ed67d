"""Personal data, samples and the cache."""

import subprocess
import sys

import pytest

from kpi.errors import InputError
from kpi.metrics import MetricQuery
from kpi.period import Period
from kpi.project import Project
from kpi.workspace import Workspace


@pytest.fixture(scope="module")
def private(shop):
    with Workspace(Project(shop)) as workspace:
        workspace.metrics.hide_pii()
        yield workspace.metrics


@pytest.mark.parametrize(
    "sql",
    [
        "select customer__address, orders from metrics",
        "select orders from metrics where customer__address like 'person1%'",
        "select mailbox, orders from metrics",
        "select last_contact from metrics",
    ],
)
def test_personal_data_is_kept_from_a_model(layer, private, sql):
    assert layer.sql(sql).rows
    with pytest.raises(InputError, match="personal data"):
        private.sql(sql)


def test_personal_data_can_still_be_counted(private):
    assert private.sql("select contacts from metrics").rows == [(19,)]
    assert "customer__address" not in [each.name for each in private.dimensions("orders")]


def test_a_sample_keeps_to_its_period(layer):
    table = layer.sample("orders", 100, period=Period.parse("2025-03-05"))
    assert {str(each.date()) for each in table.column("ordered_at")} == {"2025-03-05"}


def test_a_repeated_query_needs_neither_metricflow_nor_sqlglot(shop_copy):
    script = "import sys; from kpi.cli import main\ntry: main()\nfinally: print(*sys.modules, file=sys.stderr)"

    def imported(day):
        arguments = ["query", "order_rate", "--by", "channel", "--period", day, "--where", "tier = 'gold'"]
        done = subprocess.run([sys.executable, "-c", script, *arguments], cwd=shop_copy, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return {"duckdb", "metricflow", "sqlglot", "dbt"} & set(done.stderr.split())

    assert imported("2025-03-05") == {"duckdb", "metricflow", "sqlglot"}
    assert imported("2025-04-01") == {"duckdb"}


def revenue(folder):
    with Workspace(Project(folder)) as workspace:
        return workspace.metrics.query(MetricQuery(("revenue",))).rows


def test_a_damaged_cache_is_computed_again(shop_copy):
    before = revenue(shop_copy)
    entries = list((shop_copy / ".kpi" / "metrics").iterdir())
    assert entries
    for entry in entries:
        entry.write_bytes(entry.read_bytes()[:10])
    assert revenue(shop_copy) == before


def test_a_changed_definition_is_not_served_from_the_cache(shop_copy, raw):
    assert revenue(shop_copy) == raw("select sum(amount) from orders")
    path = shop_copy / "models" / "semantic.yml"
    path.write_text(path.read_text().replace("{name: amount, agg: sum}", "{name: amount, agg: min}"))
    assert revenue(shop_copy) == raw("select min(amount) from orders")
