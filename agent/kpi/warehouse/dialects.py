"""The warehouses that MetricFlow writes SQL for, and how each one spells a name and a value."""

import math
import re
from dataclasses import dataclass
from datetime import date, datetime

from kpi.errors import InputError

_NUMERAL = "'^ *[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9][0-9]?)? *$'"


@dataclass(frozen=True)
class Dialect:
    title: str
    sqlglot: str
    renderer: str
    """The module and class in `metricflow.sql.render`."""
    backslash_escapes: bool = False
    name_quote: str = '"'
    typed_dates: bool = False
    """Whether text must be made a date before it is compared with one."""
    upper_case_names: bool = False
    """Whether a name without quotes, as MetricFlow writes them, is stored in upper case."""
    engine: str = "adapter.Adapter"
    """The module and class in `kpi.warehouse` that runs its queries."""
    session_setup: tuple[str, ...] = ()
    """What the adapter sends before each query. Where it opens a transaction, that is rolled back afterwards."""

    def name(self, name: str) -> str:
        quote = self.name_quote
        if self.upper_case_names and re.fullmatch(r"[a-z_][a-z0-9_]*", name):
            name = name.upper()
        if self.sqlglot in ("bigquery", "clickhouse"):
            return quote + name.replace("\\", "\\\\").replace(quote, f"\\{quote}") + quote
        return quote + name.replace(quote, quote * 2) + quote

    def literal(self, value: str | bool | int | float | date | None) -> str:
        if value is None:
            return "NULL"
        if isinstance(value, bool):
            return "TRUE" if value else "FALSE"
        if isinstance(value, date):
            # Left as text, a day compares with a DATE, a DATETIME and a TIMESTAMP alike.
            kind = "TIMESTAMP" if isinstance(value, datetime) else "DATE"
            return f"{kind} '{value}'" if self.typed_dates else f"'{value}'"
        if isinstance(value, str):
            return self._quoted(value)
        if not math.isfinite(value):
            raise InputError(f"{value} is not a number that SQL can compare with.")
        return str(value)

    def text(self, sql: str) -> str:
        """An expression of any type as text."""
        kinds = {"bigquery": "STRING", "databricks": "STRING", "clickhouse": "Nullable(String)"}
        return f"CAST({sql} AS {kinds.get(self.sqlglot, 'VARCHAR')})"

    def number(self, sql: str) -> str:
        """An expression of any type as a floating-point number, which is NULL where it doesn't spell one."""
        text = self.text(sql)
        if self.sqlglot in ("postgres", "redshift"):
            matches = f"REGEXP_LIKE({text}, {_NUMERAL})" if self.title == "Vertica" else f"{text} ~ {_NUMERAL}"
            return f"CASE WHEN {matches} THEN CAST({text} AS DOUBLE PRECISION) END"
        spellings = {"bigquery": f"SAFE_CAST({text} AS FLOAT64)", "clickhouse": f"toFloat64OrNull({text})"}
        return spellings.get(self.sqlglot, f"TRY_CAST({text} AS DOUBLE)")

    def columns_sql(self, relation: str, type_sql: str = "data_type") -> str:
        """SQL for the name and the type of each column of a table."""
        from sqlglot import exp

        table = exp.to_table(relation, dialect=self.sqlglot)
        parts = {"name": table.name, "schema": table.db, "catalog": table.catalog}
        conditions = [f"LOWER(table_{key}) = {self.literal(part.lower())}" for key, part in parts.items() if part]
        is_by_database = table.catalog and self.sqlglot in ("snowflake", "databricks", "trino")
        database = f"{table.args['catalog'].sql(self.sqlglot)}." if is_by_database else ""
        source = f"{database}INFORMATION_SCHEMA.COLUMNS WHERE {' AND '.join(conditions)}"
        return f"SELECT column_name, {type_sql} FROM {source} ORDER BY ordinal_position"

    def _quoted(self, text: str) -> str:
        if "\0" in text:
            raise InputError("A value holds a NUL character, which SQL can't carry. Remove it.")
        if not self.backslash_escapes:
            return "'" + text.replace("'", "''") + "'"
        return "'" + text.translate({ord("\\"): r"\\", ord("'"): r"\'", ord("\n"): r"\n", ord("\r"): r"\r"}) + "'"


DIALECTS = {
    "duckdb": Dialect("DuckDB", "duckdb", "duckdb_renderer.DuckDbSqlPlanRenderer", engine="duckdb.DuckDB"),
    "bigquery": Dialect(
        "BigQuery",
        "bigquery",
        "big_query.BigQuerySqlPlanRenderer",
        backslash_escapes=True,
        name_quote="`",
        engine="bigquery.BigQuery",
    ),
    "postgres": Dialect(
        "Postgres",
        "postgres",
        "postgres.PostgresSQLSqlPlanRenderer",
        session_setup=(
            "BEGIN READ ONLY",
            "SET LOCAL statement_timeout = {milliseconds}",
            "SET LOCAL TIME ZONE {zone}",
            "SET LOCAL standard_conforming_strings = on",
        ),
    ),
    "redshift": Dialect(
        "Redshift",
        "redshift",
        "redshift.RedshiftSqlPlanRenderer",
        backslash_escapes=True,
        session_setup=("BEGIN READ ONLY", "SET statement_timeout = {milliseconds}", "SET timezone = {zone}"),
    ),
    "snowflake": Dialect(
        "Snowflake",
        "snowflake",
        "snowflake.SnowflakeSqlPlanRenderer",
        backslash_escapes=True,
        upper_case_names=True,
        engine="snowflake.Snowflake",
    ),
    "databricks": Dialect(
        "Databricks", "databricks", "databricks.DatabricksSqlPlanRenderer", backslash_escapes=True, name_quote="`"
    ),
    "trino": Dialect(
        "Trino",
        "trino",
        "trino.TrinoSqlPlanRenderer",
        typed_dates=True,
        session_setup=("SET SESSION query_max_run_time = '{seconds}s'", "SET TIME ZONE {zone}"),
    ),
    "athena": Dialect("Athena", "trino", "athena.AthenaSqlPlanRenderer", typed_dates=True),
    "clickhouse": Dialect(
        "ClickHouse",
        "clickhouse",
        "clickhouse.ClickHouseSqlPlanRenderer",
        backslash_escapes=True,
        engine="clickhouse.ClickHouse",
    ),
    "vertica": Dialect(
        "Vertica",
        "postgres",
        "vertica.VerticaSqlPlanRenderer",
        session_setup=("SET SESSION RUNTIMECAP '{seconds} seconds'", "SET TIME ZONE TO {zone}"),
    ),
}
"""By dbt adapter type. A title is MetricFlow's name for the engine."""


def dialect_of(adapter: str) -> Dialect:
    if adapter not in DIALECTS:
        raise InputError(
            f"MetricFlow writes no SQL for {adapter}. Choose a --target of one of these types: {', '.join(DIALECTS)}."
        )
    return DIALECTS[adapter]
