"""The bridge and the reference, as a diagnosis holds them."""

from typing import Literal

from pydantic import Field

from kpi.period import Period
from kpi.record import Record
from kpi.reference import Kind
from kpi.segment import Value
from kpi.units import Unit

BridgeEffect = Literal["days", "volume", "price", "rate", "mix", "new", "lost", "grew", "shrank", "rest"]
Method = Literal["drivers", "segments", "rate_mix", "price_volume", "inputs", "movements", "whole", "none"]


class BridgeRow(Record):
    """The rows add up to `actual - expected`. `beyond_noise` is None where that was not tested."""

    label: str
    effect: BridgeEffect
    segment: dict[str, Value] = Field(default_factory=dict)
    amount: float
    beyond_noise: bool | None = None


class Mover(Record):
    """One of the entities that moved most."""

    name: str
    segment: dict[str, Value]
    before: float
    after: float


class BridgeLine(Record):
    """A segment with all its effects, as a table shows it. It has none if the metric can't be bridged."""

    label: str
    segment: dict[str, Value] = Field(default_factory=dict)
    effects: dict[BridgeEffect, float] = Field(default_factory=dict)
    before: float | None = None
    after: float | None = None
    unit: Unit | None = None
    """That of `before` and `after`, where they are an input's and not the metric's."""
    beyond_noise: bool | None = None
    count: int | None = None
    largest: tuple[Mover, ...] = ()

    @property
    def amount(self) -> float:
        return sum(self.effects.values())


class Comparison(Record):
    """What `expected` is, and how the bridge from it was made."""

    kind: Kind
    label: str
    """A few words for it, as the heading of a column."""
    period: Period | None = None
    """The earlier days that were read: the reference's, or else those of the period before."""
    reported: float | None = None
    """The metric over those days, never scaled."""
    metric: str | None = None
    """The plan, or the other metric."""
    covered: Period
    """The days of the period that were compared. An unfinished period ends with the data."""
    steps: tuple[float | None, ...] = ()
    """The reference day by day, from its first."""
    method: Method
    by: tuple[str, ...] = ()
    before_label: str = ""
    """What the lines' `before` are."""
    lines: tuple[BridgeLine, ...] = ()
    effects: dict[BridgeEffect, float] = Field(default_factory=dict)
    """Each effect over all segments, also those in the rest."""
    note: str = ""
    """The method in a sentence or two, or why there is no bridge."""
    evidence: tuple[str, ...] = ()
