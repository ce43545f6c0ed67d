"""A query's result, in plain Python values that are the same on every warehouse."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    from numpy.typing import NDArray

Arrays: TypeAlias = "dict[str, NDArray[Any]]"


@dataclass(frozen=True)
class Table:
    columns: tuple[str, ...]
    rows: list[tuple[Any, ...]]
    truncated: bool = False
    sql: str = ""
    seconds: float = 0.0
    bytes_billed: int | None = None

    @classmethod
    def of(
        cls,
        columns: Iterable[str],
        fetched: Sequence[Iterable[Any]],
        max_rows: int | None,
        sql: str,
        seconds: float,
        bytes_billed: int | None = None,
    ) -> "Table":
        """The table of a driver's rows. Fetch one more than `max_rows`, to show whether any were left out."""
        rows = [tuple(map(plain, row)) for row in fetched[:max_rows]]
        return cls(tuple(columns), rows, len(fetched) > len(rows), sql, seconds, bytes_billed)

    def column(self, name: str) -> list[Any]:
        position = self.columns.index(name)
        return [row[position] for row in self.rows]

    def records(self) -> list[dict[str, Any]]:
        """Each row keyed by column. A repeated column name gets a number, so that no value is lost."""
        keys: list[str] = []
        for name in self.columns:
            key, copy = name, 1
            while key in keys or (copy > 1 and key in self.columns):
                copy += 1
                key = f"{name}_{copy}"
            keys.append(key)
        return [dict(zip(keys, row, strict=True)) for row in self.rows]


def plain(value: Any) -> Any:
    """A driver's value as one that JSON can carry. What is not a finite number is missing."""
    if value is None or isinstance(value, str | int | date):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, Decimal):
        return int(value) if value.as_tuple().exponent == 0 else plain(float(value))
    if isinstance(value, list | tuple):
        return [plain(each) for each in value]
    if isinstance(value, Mapping):
        return {str(key): plain(each) for key, each in value.items()}
    return value.hex() if isinstance(value, bytes | memoryview) else str(value)


def arrays_of(table: Table) -> Arrays:
    """The columns of a table as `Warehouse.arrays` gives them."""
    import numpy as np

    arrays = {}
    for name in table.columns:
        values = table.column(name)
        kinds = set(map(type, values))
        missing = type(None) in kinds
        kinds.discard(type(None))
        if kinds == {date}:
            arrays[name] = np.array(values, dtype="datetime64[D]")
        elif kinds == {datetime}:
            arrays[name] = np.array([each and each.replace(tzinfo=None) for each in values], dtype="datetime64[us]")
        elif kinds in ({float}, {int, float}):
            arrays[name] = np.array(values, dtype=float)
        elif kinds in ({int}, {bool}) and not missing:
            arrays[name] = np.array(values)
        else:
            arrays[name] = np.fromiter(values, dtype=object, count=len(values))
    return arrays
