"""What a question was understood to ask."""

from dataclasses import dataclass, field
from typing import Literal

from kpi.language import Language
from kpi.period import Period
from kpi.segment import Segment, Value


@dataclass(frozen=True)
class Filter:
    """The values of one dimension that a question keeps, or leaves out."""

    dimension: str
    values: tuple[Value, ...]
    excluded: bool = False


@dataclass(frozen=True)
class Reading:
    """`where` holds the filters of all the areas and `filters`.

    `area` is set when exactly one area is kept, and `segment` repeats the filters that keep a single value.
    """

    intent: Literal["why", "what"]
    metric: str
    metrics: tuple[str, ...] = ()
    period: Period | None = None
    baseline: Period | None = None
    area: str | None = None
    segment: Segment = field(default_factory=dict)
    where: str | None = None
    by: tuple[str, ...] = ()
    direction: Literal[1, -1] | None = None
    language: Language = "en"
    notes: tuple[str, ...] = ()
    filters: tuple[Filter, ...] = ()
    areas: tuple[str, ...] = ()
    excluded_areas: tuple[str, ...] = ()
    ignored: tuple[str, ...] = ()
    """Words that could not be placed. `notes` says so too."""
