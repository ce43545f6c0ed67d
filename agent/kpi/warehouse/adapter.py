"""Any other warehouse, through the connection manager of the user's own dbt adapter."""

import math
import multiprocessing
import re
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import replace
from threading import Event, Lock
from types import SimpleNamespace
from typing import Any

from kpi.errors import KpiError
from kpi.project import Project
from kpi.warehouse.credentials import adapter_credentials, adapter_plugin, first_line, whole_message
from kpi.warehouse.dialects import dialect_of
from kpi.warehouse.engine import BUILD_FIRST, QueryCancelledError, QueryTimeout, WarehouseError
from kpi.warehouse.profile import Profile
from kpi.warehouse.table import Arrays, Table, arrays_of

# How long the server's own time limit gets to act before the query is cancelled from here.
_GRACE_SECONDS = 1
_ADVICE = {
    r"(?i)(relation|table|object|schema) .*not exist|unknown table|table_or_view_not_found": BUILD_FIRST,
    r"(?i)connection": "Check the network and the server, then try again.",
}


class Adapter:
    bytes_billed = None

    def __init__(self, project: Project, profile: Profile, spent: int) -> None:
        settings = project.settings
        self._profile, self._syntax = profile, dialect_of(profile.adapter)
        self._seconds = settings.limits.query_seconds
        self._session_setup = [
            each.format(
                seconds=math.ceil(self._seconds),
                milliseconds=math.ceil(self._seconds * 1000),
                zone=self._syntax.literal(settings.timezone),
            )
            for each in self._syntax.session_setup
        ]
        self._credentials = adapter_credentials(profile, project.root)
        config = SimpleNamespace(
            credentials=self._credentials,
            profile_name=profile.name,
            target_name=profile.target,
            project_name=project.definition.get("name"),
            threads=1,
            query_comment=None,
            cli_vars={},
            target_path=str(project.artifacts_dir),
            log_cache_events=False,
            flags=project.definition.get("flags") or {},
        )
        # The connection manager is made through the adapter, because Trino's can't connect without that set-up.
        self._manager = adapter_plugin(profile).adapter(config, multiprocessing.get_context("spawn")).connections
        # dbt keeps a connection for each thread, so one thread runs everything and the caller is free to cancel.
        self._worker = ThreadPoolExecutor(1, thread_name_prefix="kpi-adapter")
        self._busy, self._stop = Lock(), Event()
        self._handle: Any = None

    def run(self, statements: Sequence[str], max_rows: int | None) -> list[Table]:
        with self._busy:
            self._stop.clear()
            return [self._run_with_deadline(sql, max_rows) for sql in statements]

    def arrays(self, sql: str) -> tuple[Arrays, Table]:
        table = self.run([sql], None)[0]
        return arrays_of(table), replace(table, rows=[])

    def estimate(self, sql: str) -> None:
        return None

    def preview(self, relation: str, rows: int) -> None:
        return None

    def column_types(self, relation: str) -> dict[str, str] | None:
        return None

    def cancel(self) -> None:
        self._stop.set()

    def close(self) -> None:
        self.cancel()
        with self._busy, suppress(Exception):
            self._worker.submit(self._disconnect).result(timeout=5)
        self._worker.shutdown(wait=False, cancel_futures=True)

    def _run_with_deadline(self, sql: str, max_rows: int | None) -> Table:
        if self._handle is None:
            self._handle = self._worker.submit(self._connect).result()
        started = time.perf_counter()
        future = self._worker.submit(self._fetch, sql, max_rows)
        try:
            while not wait([future], timeout=0.1).done:
                if self._stop.is_set():
                    raise QueryCancelledError
                if time.perf_counter() - started > self._seconds + _GRACE_SECONDS:
                    raise QueryTimeout(self._seconds)
        except BaseException:
            self._interrupt()
            raise
        try:
            columns, fetched = future.result()
        except Exception as error:
            if time.perf_counter() - started >= self._seconds:
                raise QueryTimeout(self._seconds) from None
            said = whole_message(error)
            advice = next((text for pattern, text in _ADVICE.items() if re.search(pattern, said)), "")
            self._recover()
            raise WarehouseError(self._syntax.title, f"{said}.", advice) from None
        return Table.of(columns, fetched, max_rows, sql, time.perf_counter() - started)

    def _connect(self) -> Any:
        try:
            return self._open()
        except Exception as error:
            raise KpiError(
                f"Can't connect to {self._syntax.title}: {first_line(error)}. "
                f"Check the target {self._profile.target} with `dbt debug`."
            ) from None

    def _open(self) -> Any:
        return self._manager.set_connection_name("kpi").handle

    def _disconnect(self) -> None:
        self._manager.cleanup_all()

    def _recover(self) -> None:
        """After a failed query, connect afresh: the failure may have been the connection's."""
        self._worker.submit(self._manager.release)
        self._handle = None

    def _fetch(self, sql: str, max_rows: int | None) -> tuple[list[str], list[Any]]:
        try:
            for statement in self._session_setup:
                self._execute(statement)
            if self._profile.adapter == "postgres" and max_rows is not None:
                # Its driver would otherwise hold the whole result in memory.
                self._execute(f"DECLARE kpi_rows NO SCROLL CURSOR FOR {sql}")
                sql = f"FETCH {max_rows + 1} FROM kpi_rows"
            cursor = self._execute(sql)
            columns = [str(column[0]) for column in cursor.description]
            if self._syntax.upper_case_names:
                columns = [name.lower() if name.isupper() else name for name in columns]
            return columns, list(cursor.fetchall() if max_rows is None else cursor.fetchmany(max_rows + 1))
        finally:
            if "BEGIN READ ONLY" in self._session_setup:
                with suppress(Exception):
                    self._execute("ROLLBACK")

    def _execute(self, sql: str) -> Any:
        return self._manager.add_query(sql, auto_begin=False)[1]

    def _interrupt(self) -> None:
        # Whatever goes wrong here, the server's time limit is still there, and the caller has the real error.
        with suppress(Exception):
            if hasattr(self._handle, "cancel"):
                self._handle.cancel()
            else:
                self._manager.set_connection_name("kpi_cancel")
                self._manager.cancel_open()
                self._handle = None
