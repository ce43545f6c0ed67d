"""A business review."""

from datetime import date
from typing import Literal

from kpi.analyses.diagnosis.result import Point, Verdict
from kpi.period import Period
from kpi.record import Record
from kpi.result import Result
from kpi.segment import Value
from kpi.units import Unit

Tone = Literal["good", "bad", "warning"]
Grain = Literal["week", "month", "period"]

LEAST_CHANCE = 0.01
"""A chance nearer than this to none or to certainty is written as a bound."""


class Message(Record):
    """One thing to say: a title that says it, and the lines that bear it out."""

    title: str
    lines: tuple[str, ...] = ()
    tone: Tone | None = None


class TrendPoint(Record):
    """A week or a month, by its first day."""

    day: date
    actual: float | None
    last_year: float | None


class Outlook(Record):
    """Where a month will land, from the data up to `through`."""

    period: Period
    through: date
    so_far: float | None
    forecast: float
    interval: tuple[float, float]
    plan: float | None
    chance: float | None


class Standing(Record):
    """A metric against its references. `moved` is beyond what chance gives among this many metrics."""

    metric: str
    label: str
    unit: Unit
    good_direction: Literal["up", "down"] | None
    period: Period
    actual: float | None
    expected: float | None
    previous: float | None
    last_year: float | None
    plan: float | None
    moved: bool
    is_sound: bool
    """False while its data is at fault or incomplete."""
    can_judge: bool
    """False for a metric that is far from usual, yet varies too much for that to mean anything."""
    verdict: Verdict | None
    """Of the diagnosis that accounts for it, if it is part of a story."""
    title: str
    outlook: Outlook | None
    weeks: tuple[TrendPoint, ...]
    months: tuple[TrendPoint, ...]


class ToldStory(Message):
    """Metrics that moved for one reason. The first was diagnosed, and `series` is its recent days in the segment."""

    metrics: tuple[str, ...]
    verdict: Verdict
    segment: dict[str, Value]
    onset: date | None
    series: tuple[Point, ...]
    series_name: str


class Happening(Record):
    date: date
    text: str
    source: str
    url: str | None = None


class FollowUp(Message):
    """What became of a story of the period before."""

    metric: str
    segment: dict[str, Value]
    status: Literal["over", "continues", "unclear"]


class Review(Result):
    analysis: str = "review"
    period: Period
    grain: Grain
    points: tuple[Message, ...]
    """What matters most, first things first."""
    standings: tuple[Standing, ...]
    stories: tuple[ToldStory, ...]
    outlook: Message | None = None
    """Of the first metric that has a plan."""
    data_problems: tuple[str, ...] = ()
    events: tuple[Happening, ...] = ()
    event_count: int = 0
    """How many there were, of which `events` are the latest."""
    follow_ups: tuple[FollowUp, ...] = ()
