"""The limits and failures of a warehouse that is reached through its dbt adapter."""

import shutil
import socket
from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from kpi.errors import KpiError
from kpi.project import Project
from kpi.warehouse import QueryCancelledError, QueryTimeout, WarehouseError, open_warehouse
from tests.engines import servers
from tests.projects import ROOT

pytestmark = pytest.mark.engines

SLEEP = "select pg_sleep(60)"
SLEEPERS = "select count(*) from pg_stat_activity where wait_event = 'PgSleep'"


@pytest.fixture(scope="module")
def postgres(tmp_path_factory):
    """The demo's profile and an empty server: these tests need nothing built."""
    folder = tmp_path_factory.mktemp("empty")
    for name in ("dbt_project.yml", "profiles.yml"):
        shutil.copy(ROOT / name, folder)
    with servers.postgres() as variables, pytest.MonkeyPatch.context() as patch:
        for name, value in variables.items():
            patch.setenv(name, value)
        yield Project(folder, target="postgres")


@pytest.fixture
def connect(postgres):
    opened = []

    def connect(**limits):
        project, settings = Project(postgres.root, target="postgres"), postgres.settings
        vars(project)["settings"] = settings.model_copy(update={"limits": settings.limits.model_copy(update=limits)})
        opened.append(open_warehouse(project))
        return opened[-1]

    yield connect
    for warehouse in opened:
        warehouse.close()


def test_nothing_can_be_written(connect):
    with pytest.raises(WarehouseError, match="read-only"):
        connect().run("create table notes (id int)")


def test_rows_past_the_limit_are_never_computed(connect):
    table = connect().run("select generate_series(1, 1000000000000) as n", max_rows=3)
    assert (table.rows, table.truncated) == ([(1,), (2,), (3,)], True)


def test_a_missing_table_is_named_and_the_next_query_runs(connect):
    warehouse = connect()
    with pytest.raises(WarehouseError, match=r"gone.* does not exist.*dbt build"):
        warehouse.run("select * from gone")
    assert warehouse.run("select '100%'").rows == [("100%",)]


def test_a_slow_query_is_stopped_on_the_server(connect):
    warehouse = connect(query_seconds=0.5)
    with pytest.raises(QueryTimeout):
        warehouse.run(SLEEP)
    assert warehouse.run(SLEEPERS).rows == [(0,)]


def test_another_thread_can_cancel(connect):
    warehouse, onlooker = connect(), connect()
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(warehouse.run, SLEEP)
        while not (wait([running], 0.05).done or onlooker.run(SLEEPERS).rows[0][0]):
            pass
        warehouse.cancel()
    assert isinstance(running.exception(), QueryCancelledError)
    assert warehouse.run(SLEEPERS).rows == [(0,)]


def test_a_dropped_connection_is_reported_and_then_made_again(connect):
    warehouse = connect()
    with pytest.raises(WarehouseError, match=r"connection.*[Tt]ry again"):
        warehouse.run("select pg_terminate_backend(pg_backend_pid())")
    assert warehouse.run("select 1").rows == [(1,)]


def test_a_server_that_is_down_is_explained(connect, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("KPI_DEMO_PG_PORT", str(deaf.getsockname()[1]))
        with pytest.raises(KpiError, match=r"Can't connect to Postgres.*refused.*dbt debug"):
            connect().run("select 1")
