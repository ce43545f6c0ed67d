"""The requests that Google's own client sends for kpi, and what kpi makes of the answers."""

import re
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest

from kpi.errors import KpiError
from kpi.warehouse import OverBudgetError, QueryCancelledError, QueryTimeout
from tests.warehouse.bigquery_server import GB, serving

THREE = ["select 1", "select 2", "select 3"]


@pytest.fixture
def service():
    with serving() as service:
        yield service


@pytest.fixture
def bigquery(connect, service):
    def bigquery(profile=None, timezone="UTC", **limits):
        output = {"type": "bigquery", "method": "oauth-secrets", "token": "dummy", "project": "shop", "dataset": "main"}
        return connect(output | {"api_endpoint": service.url} | (profile or {}), timezone=timezone, limits=limits)

    return bigquery


def caps(service):
    return [int(job["query"]["maximumBytesBilled"]) for job in service.jobs]


def test_a_query_is_dry_run_and_then_run_with_limits_and_labels(bigquery, service):
    warehouse = bigquery(timezone="Asia/Tokyo", query_seconds=30)
    table = warehouse.run("select 7 as n, date '2025-03-05' as d, cast(null as string) as s")
    assert (table.columns, table.rows) == (("n", "d", "s"), [(7, date(2025, 3, 5), None)])
    assert table.bytes_billed == warehouse.bytes_billed == GB

    [dry_run], [job] = service.dry_runs, service.jobs
    assert dry_run["query"]["useQueryCache"] is False
    assert dry_run["query"]["query"] == job["query"]["query"]
    assert caps(service) == [20 * GB]
    assert job["jobTimeoutMs"] == "30000"
    assert job["query"]["useLegacySql"] is False
    assert job["query"]["connectionProperties"] == [{"key": "time_zone", "value": "Asia/Tokyo"}]
    assert job["labels"].items() >= {"app": "kpi", "kpi_project": "our_shop"}.items()
    assert all(re.fullmatch(r"[a-z0-9_-]{1,63}", text) for label in job["labels"].items() for text in label)


def test_jobs_are_billed_to_the_profiles_execution_project(bigquery, service):
    bigquery({"execution_project": "analysts"}).run("select 1")
    assert all("/projects/analysts/" in path for _, path in service.requests)


def test_an_estimate_starts_no_job(bigquery, service):
    assert bigquery().estimate("select 1") == GB
    assert service.jobs == []


@pytest.mark.parametrize(
    ("profile", "limits", "setting"),
    [
        ({}, {"bytes_per_query": "2 GB"}, "limits.bytes_per_query"),
        ({"maximum_bytes_billed": 2 * GB}, {}, "maximum_bytes_billed"),
        ({}, {"bytes_per_diagnosis": "4 GB"}, "limits.bytes_per_diagnosis"),
    ],
)
def test_a_refusal_starts_no_job(bigquery, service, profile, limits, setting):
    service.scan = lambda sql: 3 * GB if sql == THREE[-1] else GB
    warehouse = bigquery(profile, **limits)
    with pytest.raises(OverBudgetError, match=setting):
        warehouse.run_many(THREE)
    assert (len(service.dry_runs), service.jobs, warehouse.bytes_billed) == (3, [], 0)


def test_the_budget_spans_queries_and_connections(bigquery, service):
    warehouse = bigquery(bytes_per_diagnosis="2.5 GB")
    warehouse.run("select 1")
    warehouse.close()
    warehouse.run("select 2")
    with pytest.raises(OverBudgetError, match=r"500 MB is left of the 2\.5 GB"):
        warehouse.run("select 3")
    assert (len(service.jobs), warehouse.bytes_billed) == (2, 2 * GB)


def test_the_limits_of_jobs_that_run_together_fit_the_budget(bigquery, service):
    bigquery(bytes_per_diagnosis="5 GB").run_many(THREE)
    assert min(caps(service)) >= GB
    assert sum(caps(service)) <= 5 * GB


def test_an_estimate_that_was_too_low_is_stopped_by_the_jobs_limit(bigquery, service):
    service.bill = lambda sql: 500 * GB
    warehouse = bigquery()
    with pytest.raises(OverBudgetError, match="free of charge"):
        warehouse.run("select 1")
    assert (len(service.jobs), warehouse.bytes_billed) == (1, 0)


def test_bytes_that_row_level_security_hides_still_count_against_the_budget(bigquery, service):
    service.has_row_security = lambda sql: sql != THREE[1]
    warehouse = bigquery(bytes_per_diagnosis="8 GB")
    assert warehouse.estimate(THREE[0]) is None
    assert [table.rows for table in warehouse.run_many(THREE)] == [[(1,)], [(2,)], [(3,)]]
    assert 3 * GB <= warehouse.bytes_billed <= 7 * GB
    with pytest.raises(OverBudgetError, match=r"row-level security.*bytes_per_diagnosis"):
        warehouse.run_many([f"select {number}" for number in range(4, 10)])
    assert sum(cap >= GB for cap in caps(service)) * GB <= warehouse.bytes_billed <= 8 * GB


def test_a_query_with_hidden_bytes_never_passes_the_limit_for_one(bigquery, service):
    service.has_row_security, service.scan = lambda sql: True, lambda sql: 21 * GB
    warehouse = bigquery()
    with pytest.raises(OverBudgetError, match=r"more than the 20 GB.*bytes_per_query"):
        warehouse.run("select 1")
    assert (max(caps(service)), warehouse.bytes_billed) == (20 * GB, 0)


def test_jobs_use_the_profiles_reservation(bigquery, service):
    bigquery({"reservation": "projects/p/locations/US/reservations/bi"}).run("select 1")
    assert service.jobs[0]["reservation"].endswith("/bi")


def test_only_a_select_is_run(bigquery, service):
    service.statement_type = "DROP_TABLE"
    with pytest.raises(KpiError, match="only reads"):
        bigquery().run("drop table orders")
    assert service.jobs == []


def test_independent_queries_run_at_once(bigquery, service):
    service.is_running = lambda sql: len(service.jobs) < 3
    assert [table.rows for table in bigquery(query_seconds=20).run_many(THREE)] == [[(1,)], [(2,)], [(3,)]]


def test_ctrl_c_cancels_the_running_jobs_and_starts_no_more(bigquery, service):
    service.is_running = lambda sql: True

    def press():
        service.wait_for_jobs(2)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    warehouse, before = bigquery(concurrent_queries=2), signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        threading.Thread(target=press).start()
        with pytest.raises(KeyboardInterrupt):
            warehouse.run_many(THREE)
    finally:
        signal.signal(signal.SIGINT, before)
    assert sorted(service.cancelled) == sorted(service.created)
    assert len(service.cancelled) == 2


def test_another_thread_can_cancel(bigquery, service):
    service.is_running = lambda sql: True
    warehouse = bigquery()
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(warehouse.run, "select 1")
        service.wait_for_jobs(1)
        warehouse.cancel()
        assert isinstance(running.exception(), QueryCancelledError)
    assert service.cancelled == list(service.created)


def test_a_slow_job_is_cancelled_and_counted_as_billed(bigquery, service):
    service.is_running = lambda sql: True
    warehouse = bigquery(query_seconds=1)
    with pytest.raises(QueryTimeout):
        warehouse.run("select 1")
    assert (service.cancelled, warehouse.bytes_billed) == (list(service.created), GB)


def test_a_dropped_connection_does_not_start_the_job_twice(bigquery, service):
    service.lose_answers = 1
    assert bigquery().run("select 1").rows == [(1,)]
    assert len(service.jobs) == 1


def test_rows_are_read_over_pages_and_up_to_the_limit(bigquery, service):
    service.page_size = 4
    sql, warehouse = "select n from unnest(generate_array(1, 10)) as n", bigquery()
    whole, cut = warehouse.run(sql, max_rows=10), warehouse.run(sql, max_rows=6)
    assert (whole.column("n"), whole.truncated) == (list(range(1, 11)), False)
    assert (cut.column("n"), cut.truncated) == (list(range(1, 7)), True)


@pytest.mark.parametrize(
    ("refusal", "advice"),
    [
        ((404, "notFound", "Not found: Table shop:main.orders was not found in location US"), "main.orders.*dbt build"),
        ((403, "accessDenied", "Access Denied: Project shop"), "BigQuery Job User"),
        ((400, "invalidQuery", "Cannot query over table 'a' without a filter over column(s) 'b'"), "give a period"),
        ((400, "invalidQuery", "No matching signature for operator <= for argument types: TIMESTAMP, DATE"), "expr:"),
        ((401, "authError", "Request had invalid authentication credentials."), "Can't sign in"),
        ((503, "backendError", "Try again later."), "did not answer"),
    ],
)
def test_a_failure_names_its_cause_and_its_fix(bigquery, service, refusal, advice):
    service.refusal = refusal
    with pytest.raises(KpiError, match=advice):
        bigquery(query_seconds=0.5 if refusal[0] == 503 else 20).run("select 1")


def test_a_missing_key_file_is_explained(bigquery, service):
    with pytest.raises(KpiError, match=r"Can't sign in to BigQuery.*missing\.json"):
        bigquery({"method": "service-account", "keyfile": "missing.json"}).run("select 1")
    assert service.requests == []


def test_columns_are_listed_without_a_job_and_a_missing_dataset_has_none(bigquery, service):
    service.database.execute("create table visits (day date, pages bigint, source varchar)")
    warehouse = bigquery()
    assert warehouse.column_types("`shop`.`main`.`visits`") == {"day": "DATE", "pages": "INTEGER", "source": "STRING"}
    assert service.jobs == service.dry_runs == []
    service.refusal = 404, "notFound", "Not found: Dataset shop:main"
    assert warehouse.column_types("`shop`.`main`.`visits`") == {}
    service.refusal = 403, "accessDenied", "Access Denied: Table shop:main.visits"
    with pytest.raises(KpiError, match="Data Viewer"):
        warehouse.column_types("`shop`.`main`.`visits`")
