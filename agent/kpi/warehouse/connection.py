"""The project's warehouse, connected when the first query needs it."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cached_property
from importlib import import_module
from threading import Lock

from kpi.project import Project
from kpi.warehouse.credentials import adapter_plugin
from kpi.warehouse.dialects import Dialect, dialect_of
from kpi.warehouse.engine import Engine, WarehouseError
from kpi.warehouse.profile import Profile, read_profile
from kpi.warehouse.stdout import printing_to_stderr
from kpi.warehouse.table import Arrays, Table

# Drivers read these for themselves. Nothing else in a project's `.env` enters our own environment.
_DRIVER_VARIABLES = ("AWS_", "AZURE_", "CLOUDSDK_", "DATABRICKS_", "GOOGLE_", "MOTHERDUCK_", "PG", "SNOWFLAKE_")


class Warehouse:
    """Runs trusted SQL. What a person or a model wrote goes through `kpi.metrics` first.

    All queries through one object share the byte budget of one diagnosis.
    """

    def __init__(self, project: Project) -> None:
        self.project = project
        self.hide_values_in_errors = False
        self._engine: Engine | None = None
        self._billed_before: int | None = None
        self._connecting = Lock()

    @cached_property
    def profile(self) -> Profile:
        return read_profile(self.project)

    @property
    def syntax(self) -> Dialect:
        return dialect_of(self.profile.adapter)

    @property
    def dialect(self) -> str:
        """sqlglot's name for the warehouse's SQL."""
        return self.syntax.sqlglot

    @property
    def bytes_billed(self) -> int | None:
        """The total so far, or None where the warehouse doesn't charge by the byte."""
        return self._engine.bytes_billed if self._engine else self._billed_before

    def run(self, sql: str, *, max_rows: int | None = None) -> Table:
        return self.run_many([sql], max_rows=max_rows)[0]

    def run_many(self, statements: Sequence[str], *, max_rows: int | None = None) -> list[Table]:
        """On BigQuery they run at once, and none starts unless all fit the budget."""
        with self._connected() as engine:
            tables = engine.run(list(statements), max_rows)
        self._report(tables)
        return tables

    def arrays(self, sql: str) -> tuple[Arrays, Table]:
        """The result by column, and a table without rows that holds the SQL, time and bytes billed.

        A missing value is NaN among floats and NaT among days. Text, and integers or booleans with
        a missing value, are object arrays that hold None.
        """
        with self._connected() as engine:
            arrays, facts = engine.arrays(sql)
        self._report([facts])
        return arrays, facts

    def estimate(self, sql: str) -> int | None:
        """The bytes that a query would scan, at no cost. None where the warehouse can't say."""
        if self.profile.adapter != "bigquery":
            return None
        with self._connected() as engine:
            return engine.estimate(sql)

    def estimate_many(self, statements: Sequence[str], *, refused: int | None = None) -> list[int | None]:
        """`estimate` for several at once. If `refused` is given, it stands for one that the warehouse can't run."""
        from concurrent.futures import ThreadPoolExecutor

        def estimate(sql: str) -> int | None:
            try:
                return self.estimate(sql)
            except WarehouseError:
                if refused is None:
                    raise
                return refused

        with ThreadPoolExecutor(self.project.settings.limits.concurrent_queries) as pool:
            return list(pool.map(estimate, statements))

    def preview(self, relation: str, rows: int) -> Table | None:
        """The first rows of a table at no cost, where a query would be billed for the whole of it."""
        with self._connected() as engine:
            return engine.preview(relation, rows)

    def column_types(self, relation: str) -> dict[str, str]:
        """The warehouse's own list, which is empty for a table that has not been built."""
        with self._connected() as engine:
            listed = engine.column_types(relation)
        return dict(self.run(self.syntax.columns_sql(relation)).rows) if listed is None else listed

    def cancel(self) -> None:
        """Stop the queries that are running in other threads, which then raise QueryCancelledError."""
        if engine := self._engine:
            engine.cancel()

    def close(self) -> None:
        with self._connecting:
            engine, self._engine = self._engine, None
        if engine:
            self._billed_before = engine.bytes_billed
            with self._quiet():
                engine.close()

    def _report(self, tables: Sequence[Table]) -> None:
        if self.project.server:
            for table in tables:
                self.project.server.queried(self.project.who, table.sql, table.bytes_billed)

    @contextmanager
    def _connected(self) -> Iterator[Engine]:
        if self.project.server:
            self.project.server.check_budget(self.project.who)
        try:
            with self._quiet():
                with self._connecting:
                    engine = self._engine = self._engine or self._connect()
                yield engine
        except WarehouseError as error:
            if not self.hide_values_in_errors:
                raise
            raise WarehouseError(error.engine, _without_values(error.said), error.advice) from None

    def _quiet(self) -> AbstractContextManager[None]:
        return nullcontext() if self.profile.adapter == "duckdb" else printing_to_stderr()

    def _connect(self) -> Engine:
        module, _, name = self.syntax.engine.partition(".")
        for variable, value in self.project.environment.items():
            if variable.upper().startswith(_DRIVER_VARIABLES):
                os.environ.setdefault(variable, value)
        if self.profile.adapter != "duckdb":
            # An engine's module imports its driver. This explains a missing one first.
            adapter_plugin(self.profile)
        kind: type[Engine] = getattr(import_module(f"kpi.warehouse.{module}"), name)
        return kind(self.project, self.profile, self._billed_before or 0)


def open_warehouse(project: Project) -> Warehouse:
    return Warehouse(project)


def _without_values(said: str) -> str:
    """The opening words of a message. Warehouses quote the value at fault after them, in no dependable form."""
    words = re.match(r"(?:\w+ Error: )?[A-Za-z ]{0,80}", said)
    start = words[0].rpartition(" ")[0] if words else ""
    return f"{start} ... (the rest is hidden, since it may quote personal data; `kpi sql` shows it)."
