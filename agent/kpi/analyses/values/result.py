"""A table of metric values."""

from typing import Literal

from pydantic import Field, JsonValue

from kpi.result import Result
from kpi.units import Unit


class Values(Result):
    """The columns are those of the request's `by`, its metrics, and whatever is worked out from them.

    `subject` is the table's title.
    """

    analysis: str = "values"
    columns: tuple[str, ...]
    rows: tuple[tuple[JsonValue, ...], ...]
    truncated: bool = False
    """Whether there were more rows than `limits.rows` lets through."""
    units: dict[str, Unit] = Field(default_factory=dict)
    forms: dict[str, Literal["gap", "change", "share"]] = Field(default_factory=dict)
    """The columns that are written with a sign, or as a rounded percentage."""
    drawn: tuple[str, ...] = ()
    """The columns that a chart shows."""
    labels: dict[str, str] = Field(default_factory=dict)
    """What people call the columns."""

    def records(self) -> list[dict[str, JsonValue]]:
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]
