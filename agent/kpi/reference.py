"""What a period is set against."""

from typing import Literal

from kpi.period import Period
from kpi.record import Record


class Reference(Record):
    """`usual` is what ordinary days would have shown, and `baseline` is the range `period`, scaled to as many days.

    The others are figures as reported, never scaled: the period before, the same one a year earlier, the range
    `period`, the metric's plan, or another `metric`.
    """

    kind: Literal["usual", "baseline", "previous", "last_year", "range", "plan", "metric"] = "usual"
    period: Period | None = None
    metric: str | None = None

    @classmethod
    def baseline(cls, period: Period | None) -> "Reference":
        return cls(kind="baseline", period=period) if period else USUAL


USUAL = Reference.model_construct()
