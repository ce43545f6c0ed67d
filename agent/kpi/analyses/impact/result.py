"""What an action did."""

from datetime import date
from typing import Literal

from pydantic import Field

from kpi.period import Period
from kpi.record import Record
from kpi.result import Result
from kpi.segment import Value
from kpi.units import Unit


class Point(Record):
    """`cumulative` is the effect from the action's start to this day, and `low` and `high` are its interval."""

    day: date
    actual: float | None
    counterfactual: float | None
    cumulative: float | None = None
    low: float | None = None
    high: float | None = None


class Donor(Record):
    """The segment is empty for the untouched rows taken together, and for the treated segment's own pattern."""

    segment: dict[str, Value]
    label: str
    weight: float


class OtherEvent(Record):
    date: date
    text: str
    source: str
    url: str | None = None


class Money(Record):
    """The same study of a revenue metric."""

    metric: str
    label: str
    unit: Unit
    effect: float
    interval: tuple[float, float]
    verdict: Literal["effect", "no_effect", "inconclusive"]


class Impact(Result):
    analysis: str = "impact"
    metric: str
    unit: Unit
    good_direction: Literal["up", "down"] | None = None
    period: Period
    """The days that were measured: those of the request that have data."""
    method: Literal["synthetic_control", "history"]
    actual: float
    counterfactual: float
    effect: float
    relative: float | None
    interval: tuple[float, float]
    verdict: Literal["effect", "no_effect", "inconclusive"]
    detectable: float
    """The smallest effect that would have been found four times in five."""
    money: Money | None = None
    fit: str = ""
    placebos: str = ""
    series: tuple[Point, ...] = ()
    donors: tuple[Donor, ...] = ()
    other_events: tuple[OtherEvent, ...] = ()
    messages: dict[str, str] = Field(default_factory=dict)
    """What some sections of the report come to, by their keys."""
