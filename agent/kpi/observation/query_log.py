"""Every query of an analysis goes through here, and gets the id by which claims cite it."""

from collections.abc import Iterable, Sequence
from datetime import date
from typing import Any

from pydantic import JsonValue

from kpi.result import Query
from kpi.warehouse import Warehouse
from kpi.warehouse.table import Arrays, Table, plain

KEPT_ROWS = 35


class QueryLog:
    def __init__(self, warehouse: Warehouse) -> None:
        self._warehouse = warehouse
        self._tables: dict[str, tuple[Table, str]] = {}
        self.queries: list[Query] = []

    def run(self, sql: str, purpose: str) -> tuple[Table, str]:
        return self.run_many([(sql, purpose)])[0]

    def run_many(self, wanted: Sequence[tuple[str, str]]) -> list[tuple[Table, str]]:
        """Run the statements that have not run yet, at once where the warehouse can."""
        new = {sql: purpose for sql, purpose in wanted if sql not in self._tables}
        for sql, table in zip(new, self._warehouse.run_many(list(new)) if new else (), strict=True):
            self._tables[sql] = table, self.record(table, new[sql])
        return [self._tables[sql] for sql, _ in wanted]

    def arrays(self, sql: str, purpose: str) -> tuple[Arrays, str]:
        """For results too large to hold as rows. Only their size is recorded."""
        arrays, facts = self._warehouse.arrays(sql)
        return arrays, self.record(facts, purpose, len(next(iter(arrays.values()))))

    def record(self, table: Table, purpose: str, row_count: int | None = None) -> str:
        query = Query(
            id=f"q{len(self.queries) + 1}",
            sql=table.sql,
            purpose=purpose,
            columns=table.columns,
            rows=tuple(tuple(map(as_json, row)) for row in table.rows[:KEPT_ROWS]),
            row_count=len(table.rows) if row_count is None else row_count,
            seconds=round(table.seconds, 4),
            bytes_billed=table.bytes_billed,
        )
        self.queries.append(query)
        return query.id


def cite(*groups: Iterable[str]) -> tuple[str, ...]:
    """Query ids, each once, in the order that they ran."""
    return tuple(sorted({each for group in groups for each in group}, key=lambda each: int(each[1:])))


def as_json(value: Any) -> JsonValue:
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, list):
        return [as_json(each) for each in value]
    if isinstance(value, dict):
        return {key: as_json(each) for key, each in value.items()}
    simple: JsonValue = plain(value)
    return simple
