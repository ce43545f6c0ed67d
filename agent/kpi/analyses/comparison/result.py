"""How two segments differ."""

from datetime import date
from typing import Literal

from pydantic import Field

from kpi.period import Period
from kpi.record import Record
from kpi.result import Result
from kpi.segment import Value
from kpi.units import Unit


class Side(Record):
    """`segment` is empty for all other rows. `units` is how many an experiment's arm got."""

    segment: dict[str, Value]
    label: str
    value: float
    units: int | None = None


class Point(Record):
    day: date
    first: float | None
    second: float | None


class DimensionMix(Record):
    """With this dimension alone held equal. `mix` and `like_for_like` add up to the gap."""

    dimension: str
    label: str
    mix: float
    like_for_like: float


class Stratum(Record):
    """One value of the dimension with the most mix. Each pair is of the first side and the second."""

    segment: dict[str, Value]
    label: str
    weights: tuple[float, float]
    values: tuple[float | None, float | None]


class Experiment(Record):
    """`planned_share` is the first arm's in the design that the counts fit, and None if they fit none."""

    entity: str
    planned_share: float | None
    in_both_arms: int


class Comparison(Result):
    analysis: str = "comparison"
    metric: str
    unit: Unit
    good_direction: Literal["up", "down"] | None = None
    period: Period
    dimension: str
    sides: tuple[Side, Side]
    per_unit: bool = False
    """Whether the values and the gap are an amount's means over an experiment's units."""
    gap: float
    """The first side less the second."""
    relative: float | None
    interval: tuple[float, float] | None
    interval_from: Literal["units", "days"]
    verdict: Literal["different", "alike", "inconclusive", "invalid"]
    mix: float | None = None
    like_for_like: float | None = None
    """The gap with the dimensions in `held_equal` mixed alike on both sides."""
    held_equal: tuple[str, ...] = ()
    mixes: tuple[DimensionMix, ...] = ()
    strata: tuple[Stratum, ...] = ()
    experiment: Experiment | None = None
    series: tuple[Point, ...] = ()
    messages: dict[str, str] = Field(default_factory=dict)
    """What some sections of the report come to, by their keys."""
