"""A table of metric values."""

from pydantic import Field, JsonValue

from kpi.result import Result
from kpi.units import Unit


class Values(Result):
    """The columns are those of the request's `by`, then its metrics. `subject` is the table's title."""

    analysis: str = "values"
    columns: tuple[str, ...]
    rows: tuple[tuple[JsonValue, ...], ...]
    truncated: bool = False
    """Whether there were more rows than `limits.rows` lets through."""
    units: dict[str, Unit] = Field(default_factory=dict)
    labels: dict[str, str] = Field(default_factory=dict)
    """What people call the columns."""

    def records(self) -> list[dict[str, JsonValue]]:
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]
