"""Where a period will land."""

from datetime import date
from typing import Literal

from pydantic import Field

from kpi.period import Period
from kpi.record import Record
from kpi.result import Result
from kpi.segment import Value
from kpi.units import Unit


class Point(Record):
    """The metric from the period's start to this day. The last known day has both an `actual` and a `forecast`."""

    day: date
    actual: float | None = None
    forecast: float | None = None
    low: float | None = None
    high: float | None = None


class SegmentForecast(Record):
    segment: dict[str, Value]
    label: str
    so_far: float | None
    forecast: float | None
    reference: float | None
    gap: float | None


class Trial(Record):
    """An earlier period, forecast from the same point in it."""

    period: Period
    forecast: float
    actual: float


class Forecast(Result):
    analysis: str = "forecast"
    metric: str
    unit: Unit
    good_direction: Literal["up", "down"] | None = None
    period: Period
    through: date
    """The last complete day of data."""
    grain: str
    so_far: float | None
    forecast: float
    interval: tuple[float, float]
    target: float | None = None
    target_source: Literal["plan", "target"] | None = None
    chance: float | None = None
    """Of reaching the target or, where less is better, of staying within it."""
    verdict: Literal["likely", "open", "unlikely", "met", "missed"] | None = None
    pace_needed: float | None = None
    """What each remaining step must bring to reach the target or, for a ratio, the ratio over them."""
    pace_expected: float | None = None
    backtest_error: float | None = None
    run_rate_error: float | None = None
    backtest: str = ""
    trials: tuple[Trial, ...] = ()
    series: tuple[Point, ...] = ()
    segments: tuple[SegmentForecast, ...] = ()
    """The furthest behind first."""
    segments_against: Literal["plan", "expected"] = "expected"
    messages: dict[str, str] = Field(default_factory=dict)
    """What some sections of the report come to, by their keys."""
