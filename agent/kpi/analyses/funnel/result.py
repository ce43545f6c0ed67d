"""A funnel over a period, beside its reference."""

from typing import Literal

from kpi.period import Period
from kpi.record import Record
from kpi.result import Result
from kpi.segment import Value
from kpi.units import Unit


class FunnelStep(Record):
    """`rate` is from the step before, so the first has none.

    `effect` is what the change in its rate, or in the first step's size, did to the last step. The effects add up to
    the last step's `actual - expected`. `moved` says that this change is beyond its usual variation.
    """

    metric: str
    label: str
    unit: Unit
    actual: float | None
    expected: float | None
    rate: float | None = None
    expected_rate: float | None = None
    effect: float | None = None
    moved: bool = False


class FunnelSegment(Record):
    """The funnel within a segment: each step's size, and its rate from the one before."""

    segment: dict[str, Value]
    label: str
    counts: tuple[float | None, ...]
    rates: tuple[float | None, ...]


class Funnel(Result):
    analysis: str = "funnel"
    period: Period
    verdict: Literal["no_change", "lost", "gained", "seasonal", "data_issue"]
    steps: tuple[FunnelStep, ...]
    step: str | None = None
    """The metric of the step that lost most or, if none lost, that gained most."""
    segment: dict[str, Value] | None = None
    """Where it did, if that was in one place."""
    segment_label: str = ""
    segment_steps: tuple[FunnelStep, ...] = ()
    split: tuple[FunnelSegment, ...] = ()
    """By the request's `by`, the largest first."""
