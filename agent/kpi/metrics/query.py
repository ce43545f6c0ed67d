"""A request for metric values, and the pieces that it is compiled from."""

from dataclasses import dataclass, field
from datetime import date
from typing import Any

from kpi.metrics.dimensions import Dimension, GroupBys
from kpi.period import Period
from kpi.segment import Segment


@dataclass(frozen=True)
class MetricQuery:
    metrics: tuple[str, ...]
    by: tuple[str, ...] = ()
    period: Period | None = None
    where: str | None = None
    """A person's or a model's SQL condition on dimensions. It is guarded."""
    segment: Segment = field(default_factory=dict)
    order: tuple[str, ...] = ()
    """Names from `by` and `metrics`. A leading `-` puts the largest first."""
    limit: int | None = None


@dataclass(frozen=True)
class Condition:
    """Safe SQL with dimensions in it: `texts[0] + dimensions[0] + texts[1] + ... + texts[-1]`.

    The two are kept apart so that MetricFlow, which renders a filter as Jinja, is never shown the text.
    """

    texts: tuple[str, ...]
    dimensions: tuple[Dimension, ...]
    first_day: date | None = None
    last_day: date | None = None
    """Days of `metric_time` outside these can't meet the condition."""

    def as_json(self) -> list[Any]:
        days = [day and day.isoformat() for day in (self.first_day, self.last_day)]
        return [self.texts, [each.name for each in self.dimensions], *days]

    @classmethod
    def from_json(cls, stored: list[Any], names: GroupBys) -> "Condition":
        texts, dimensions, *days = stored
        return cls(
            tuple(texts), tuple(map(names.resolve, dimensions)), *(day and date.fromisoformat(day) for day in days)
        )
