from datetime import UTC, datetime

import pytest

from kpi.catalog import open_catalog
from kpi.project import Project
from tests.catalog.manifests import data_test, manifest, model, source, write

ORDERS, DAILY, TEST = "model.shop.orders", "model.shop.daily", "test.shop.unique_orders_id"
RAW = "source.shop.app.raw"
METADATA = {"generated_at": "2026-03-01T06:00:00Z"}


@pytest.fixture
def after(root):
    """The pipeline's status after a dbt command with these results."""
    entries = source("raw"), model("orders", RAW), model("daily", "orders"), data_test("unique", "orders", "id")
    write(root / "target/manifest.json", manifest(*entries))

    def status(command, results, **arguments):
        rows = [{"unique_id": key, "status": each, "message": "Got\n3"} for key, each in results.items()]
        write(
            root / "target/run_results.json",
            {"metadata": METADATA, "args": {"which": command} | arguments, "results": rows},
        )
        return open_catalog(Project(root)).pipeline_status()

    return status


def failed(status):
    return [(each.kind, each.name, each.status) for each in status.failures]


def test_failures_are_listed_most_upstream_first(after):
    status = after("build", {DAILY: "skipped", TEST: "fail", ORDERS: "success", "model.shop.gone": "error"})
    assert failed(status) == [("test", "unique_orders_id", "fail"), ("model", "daily", "skipped")]
    assert (status.failures[0].nodes, status.failures[0].message) == ((ORDERS,), "Got 3")
    assert (status.built_at, status.from_build) == (datetime(2026, 3, 1, 6, tzinfo=UTC), True)


def test_a_command_that_builds_nothing_clears_nothing(after):
    after("build", {ORDERS: "error"})
    status = after("show", {ORDERS: "success"})
    assert failed(status) == [("model", "orders", "error")]
    assert not status.from_build


def test_a_failure_stays_until_that_node_does_better(after):
    after("build", {TEST: "fail"})
    assert failed(after("run", {DAILY: "success", TEST: "skipped"})) == [("test", "unique_orders_id", "fail")]
    assert failed(after("test", {TEST: "pass"})) == []


def test_another_target_s_build_is_not_ours(after):
    status = after("build", {ORDERS: "error"}, target="prod")
    assert (status.failures, status.built_at) == ((), None)


def test_a_late_source_is_shown_on_what_is_built_from_it(after, root):
    late = {"unique_id": RAW, "status": "warn", "max_loaded_at": "2026-02-27", "max_loaded_at_time_ago_in_s": 180_000}
    write(root / "target/sources.json", {"metadata": METADATA, "results": [late]})
    assert failed(after("build", {})) == [("freshness", "raw", "warn")]
    assert "50 hours" in open_catalog(Project(root)).describe("daily")["failures"][0]


def test_results_that_are_cut_short_prove_nothing(root):
    write(root / "target/run_results.json", '{"results": [')
    assert open_catalog(Project(root)).pipeline_status().built_at is None
