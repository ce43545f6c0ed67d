"""A change in a metric, in the terms by which events are matched with it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime

from kpi.context.areas import Area
from kpi.period import Period
from kpi.segment import Segment, Value


@dataclass(frozen=True)
class Change:
    onset: date
    period: Period
    direction: int
    """1 for a rise, -1 for a fall."""
    metric_terms: Sequence[str] = ()
    """The metric's name, label and aliases."""
    segments: Sequence[Segment] = ()
    """Those that moved, largest first. None for a change that is everywhere."""
    other_values: Mapping[str, Collection[Value]] = field(default_factory=dict)
    """Each dimension's values. Those that moved may be among them."""
    related_terms: Sequence[str] = ()
    """Names of the metrics that moved with it."""
    area: str | None = None
    areas: Sequence[Area] = ()
    """By default, those in the project's knowledge."""
    upstream: Collection[str] = ()
    """Names of the models and metrics that the metric is built from, and its own."""
    data_issue: bool = False
    volume: int = 0
    """1 or -1 when the first segment's traffic rose or fell, and 0 when it held or is unknown."""
    slack_days: int = 1
    """How much later than `onset` the change may really have begun."""
    start_time: datetime | None = None
    """When it began, on the business's clock and with no zone, if that is known to the hour."""
