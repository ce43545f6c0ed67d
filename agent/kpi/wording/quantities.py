"""Numbers that know what they are of and where they came from. Each becomes a Figure of the result."""

from dataclasses import dataclass, field, replace

from kpi.period import Period
from kpi.result import Form, Operation
from kpi.segment import Segment
from kpi.units import Unit, relative_change

_TIMES_FROM = 2
"""From this relative change on, 44.8× is easier to grasp than +4,377%."""


@dataclass(frozen=True)
class Topic:
    """What some figures are about, and the queries behind them."""

    metric: str
    unit: Unit
    period: Period | None = None
    where: str | None = None
    segment: Segment = field(default_factory=dict)
    queries: tuple[str, ...] = ()

    def value(self, role: str, value: float | None) -> "Quantity":
        return Quantity(self, role, value)

    def gap(self, role: str, value: float | None) -> "Quantity":
        return Quantity(self, role, value, "gap")

    def share(self, role: str, value: float | None) -> "Quantity":
        return Quantity(self, role, value, "share")

    def change(self, role: str, value: float | None) -> "Quantity":
        return Quantity(self, role, value, "change")

    def count(self, role: str, value: float | None) -> "Quantity":
        return Quantity(self, role, value, "count")


@dataclass(frozen=True)
class Quantity:
    topic: Topic
    role: str
    value: float | None
    form: Form = "value"
    operation: Operation | None = None
    operands: tuple["Quantity", ...] = ()

    def made_by(self, operation: Operation, *operands: "Quantity") -> "Quantity":
        return replace(self, operation=operation, operands=operands)

    def minus(self, other: "Quantity", role: str = "gap") -> "Quantity":
        gap = None if self.value is None or other.value is None else self.value - other.value
        return self.topic.gap(role, gap).made_by("difference", self, other)

    def share_of(self, whole: "Quantity", role: str = "share") -> "Quantity":
        share = self.value / whole.value if self.value is not None and whole.value else None
        return self.topic.share(role, share).made_by("quotient", self, whole)

    def change_from(self, other: "Quantity") -> "Quantity":
        """`-12%`, or the plain difference where a relative change would mislead."""
        relative = relative_change(self.value, other.value)
        if self.value is None or other.value is None or relative is None or min(self.value, other.value) < 0:
            return self.minus(other)
        if relative < _TIMES_FROM:
            return self.topic.change("change", relative).made_by("relative_change", self, other)
        if self.topic.unit.kind == "percent":
            return self.minus(other)
        return Quantity(self.topic, "ratio", relative + 1, "times", "quotient", (self, other))
