"""A diagnosis, as it is printed by `--json`, saved, and drawn in reports."""

from datetime import date
from typing import Literal

from pydantic import Field

from kpi.analyses.diagnosis.bridge.result import BridgeRow, Comparison
from kpi.analyses.diagnosis.hours.result import HourPoint
from kpi.hours import Hours
from kpi.period import Period
from kpi.policy import changes
from kpi.record import Record
from kpi.result import Result
from kpi.segment import Value
from kpi.units import Unit

Verdict = Literal["no_change", "localized", "broad", "seasonal", "data_issue"]
Effect = Literal["rate", "mix", "volume"]
Status = Literal["supported", "rejected", "untested"]
Level = Literal["high", "medium", "low"]
State = Literal["moved", "steady", "inconclusive", "unknown"]
Role = Literal["input", "companion", "correction", "same_segment", "check_with", "cross_check"]
StepName = Literal["clarify", "plan", "sample", "run", "sanity", "cross_check", "arithmetic", "assumptions", "conclude"]


def state_of(actual: float | None, expected: float | None, moved: bool) -> State:
    if actual is None or expected is None:
        return "unknown"
    if moved:
        return "moved"
    return "inconclusive" if abs(actual - expected) > changes.STEADY_WITHIN * abs(expected) else "steady"


class Point(Record):
    """One day, or one week or month for a coarser metric, with the band that ordinary ones fall in."""

    day: date
    actual: float | None
    expected: float | None = None
    low: float | None = None
    high: float | None = None


class DrillStep(Record):
    """One level of the path from the whole metric down to a driver."""

    segment: dict[str, Value]
    label: str = ""
    contribution: float
    share: float | None


class Driver(Record):
    """A segment that moved beyond its own usual variation. `actual` and `expected` are the metric within it."""

    segment: dict[str, Value]
    label: str = ""
    effect: Effect
    contribution: float
    share: float | None
    actual: float | None = None
    expected: float | None = None
    rate_part: float | None = None
    mix_part: float | None = None
    weight: float | None = None
    expected_weight: float | None = None
    presence: Literal["new", "vanished"] | None = None
    path: tuple[DrillStep, ...] = ()
    evidence: tuple[str, ...] = ()


class RelatedMetric(Record):
    """Another metric over the same period, within `segment`."""

    metric: str
    label: str
    unit: Unit
    role: Role
    segment: dict[str, Value] = Field(default_factory=dict)
    segment_label: str = ""
    actual: float | None
    expected: float | None
    moved: bool
    contribution: float | None = None
    evidence: tuple[str, ...] = ()

    @property
    def state(self) -> State:
        return state_of(self.actual, self.expected, self.moved)


class Hypothesis(Record):
    """`finding` is what the test showed or, when it is untested, the reason."""

    kind: str
    statement: str
    status: Status
    finding: str
    evidence: tuple[str, ...] = ()
    raised_by: str | None = None


class Event(Record):
    """Something that happened near the onset: a coincidence in time, not a proven cause."""

    date: date
    text: str
    source: str
    url: str | None = None
    area: str | None = None
    lag_days: int = 0
    reason: str = ""


class EarlierFinding(Record):
    """A conclusion recalled from memory. It is not evidence for this diagnosis."""

    id: str
    date: date
    text: str


class LineageNode(Record):
    name: str
    resource_type: str
    parents: tuple[str, ...] = ()
    risks: tuple[str, ...] = ()
    broken: bool = False


class Step(Record):
    name: StepName
    status: Literal["done", "flagged", "skipped"]
    notes: tuple[str, ...] = ()
    evidence: tuple[str, ...] = ()


class Alternative(Record):
    """What the answer would be under another assumption, and the flags that choose it."""

    assumption: str
    flags: str
    actual: float | None
    expected: float | None


class Diagnosis(Result):
    analysis: str = "diagnosis"
    metric: str
    label: str
    unit: Unit
    good_direction: Literal["up", "down"] | None = None
    period: Period
    grain: str = "day"
    actual: float | None
    expected: float | None
    interval: tuple[float, float] | None = None
    """The range that holds 95% of ordinary periods."""
    onset: date | None = None
    window: Hours | None = None
    """Set when the change is confined to some hours."""
    window_label: str = ""
    hourly: tuple[HourPoint, ...] = ()
    verdict: Verdict
    judged: bool = True
    """False where `no_change` means only that the metric is too wild, or too new, to tell."""
    confidence: Level | None = None
    confidence_reason: str = ""

    facts: tuple[str, ...] = ()
    series: tuple[Point, ...] = ()
    drivers: tuple[Driver, ...] = ()
    unexplained: float | None = None
    """With the drivers' contributions, this adds up to `actual - expected`."""
    bridge: tuple[BridgeRow, ...] = ()
    comparison: Comparison | None = None
    related: tuple[RelatedMetric, ...] = ()
    hypotheses: tuple[Hypothesis, ...] = ()
    events: tuple[Event, ...] = ()
    timeline: tuple[Event, ...] = ()
    """Every event near the onset in date order, whether or not it fits."""
    earlier_findings: tuple[EarlierFinding, ...] = ()
    lineage: tuple[LineageNode, ...] = ()
    alternatives: tuple[Alternative, ...] = ()
    arithmetic: tuple[str, ...] = ()
    next_steps: tuple[str, ...] = ()
    steps: tuple[Step, ...] = ()
    evidence: tuple[str, ...] = ()
    """The queries behind `actual` and `expected`."""
