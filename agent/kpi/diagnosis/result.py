"""A diagnosis, as it is printed by `--json`, saved, and drawn in reports. Its sentences are in its `language`."""

from datetime import date, datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict, JsonValue

from kpi.language import Language
from kpi.period import Period
from kpi.segment import Value
from kpi.units import Unit

_MOST_FOR_STEADY = 0.25

FORMAT_VERSION = 1

Verdict = Literal["no_change", "localized", "broad", "seasonal", "data_issue"]
Effect = Literal["rate", "mix", "volume"]
Status = Literal["supported", "rejected", "untested"]
Role = Literal["input", "companion", "correction", "same_segment", "check_with", "cross_check"]
StepName = Literal["clarify", "plan", "sample", "run", "sanity", "cross_check", "arithmetic", "assumptions", "conclude"]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Request(Record):
    """What to diagnose. Whatever is left out is read from the question, or chosen and declared."""

    question: str | None = None
    metric: str | None = None
    period: Period | None = None
    baseline: Period | None = None
    where: str | None = None
    area: str | None = None
    deep: bool = False
    language: Language | None = None


class Query(Record):
    """A query that was run. `rows` holds the first of its `row_count` rows."""

    id: str
    sql: str
    purpose: str = ""
    columns: tuple[str, ...] = ()
    rows: tuple[tuple[JsonValue, ...], ...] = ()
    row_count: int = 0
    seconds: float = 0.0
    bytes_billed: int | None = None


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
    label: str
    contribution: float
    share: float | None


class Driver(Record):
    """A segment that moved beyond its own usual variation. `actual` and `expected` are the metric within it."""

    segment: dict[str, Value]
    label: str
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
    segment: dict[str, Value] = {}
    segment_label: str = ""
    actual: float | None
    expected: float | None
    moved: bool
    contribution: float | None = None
    evidence: tuple[str, ...] = ()

    @property
    def state(self) -> Literal["moved", "steady", "inconclusive", "unknown"]:
        """A wild metric can double within its usual variation, which doesn't make it steady."""
        if self.actual is None or self.expected is None:
            return "unknown"
        if self.moved:
            return "moved"
        return "inconclusive" if abs(self.actual - self.expected) > _MOST_FOR_STEADY * abs(self.expected) else "steady"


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


class Diagnosis(Record):
    format_version: int = FORMAT_VERSION
    id: str
    created_at: datetime
    engine: Literal["builtin", "claude"] = "builtin"
    language: Language = "en"
    question: str | None = None
    reading: str = ""
    request: Request
    """The request with every choice filled in, so that it can be run again."""

    metric: str
    label: str
    subject: str = ""
    """The label with whatever narrows it."""
    unit: Unit
    good_direction: Literal["up", "down"] | None = None
    period: Period
    grain: str = "day"
    actual: float | None
    expected: float | None
    interval: tuple[float, float] | None = None
    """The range that holds 95% of ordinary periods."""
    onset: date | None = None
    verdict: Verdict
    conclusion: str
    narrative: str = ""
    """Claude's answer in Markdown, when Claude investigated."""

    facts: tuple[str, ...] = ()
    series: tuple[Point, ...] = ()
    drivers: tuple[Driver, ...] = ()
    unexplained: float | None = None
    """With the drivers' contributions, this adds up to `actual - expected`."""
    related: tuple[RelatedMetric, ...] = ()
    hypotheses: tuple[Hypothesis, ...] = ()
    events: tuple[Event, ...] = ()
    timeline: tuple[Event, ...] = ()
    """Every event near the onset in date order, whether or not it fits."""
    earlier_findings: tuple[EarlierFinding, ...] = ()
    lineage: tuple[LineageNode, ...] = ()
    warnings: tuple[str, ...] = ()
    assumptions: tuple[str, ...] = ()
    alternatives: tuple[Alternative, ...] = ()
    arithmetic: tuple[str, ...] = ()
    next_steps: tuple[str, ...] = ()
    steps: tuple[Step, ...] = ()
    unverified: tuple[str, ...] = ()
    evidence: tuple[str, ...] = ()
    """The queries behind `actual` and `expected`."""
    queries: tuple[Query, ...] = ()
    definitions: dict[str, str] = {}
    """A fingerprint of each metric's definition, by which a replay sees that one has changed."""
    bytes_billed: int | None = None
