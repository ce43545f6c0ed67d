"""What a period is set against."""

import unicodedata
from collections.abc import Callable
from typing import Literal

from kpi.errors import InputError
from kpi.period import Period
from kpi.record import Record

Kind = Literal["usual", "baseline", "previous", "last_year", "range", "plan", "metric"]
_WORDS: dict[str, Kind] = {"usual": "usual", "previous": "previous", "last-year": "last_year", "plan": "plan"}


class Reference(Record):
    """`usual` is what ordinary days would have shown, and `baseline` is the range `period`, scaled to as many days.

    The others are figures as reported, never scaled: the period before, the same one a year earlier, the range
    `period`, the metric's plan, or another `metric`.
    """

    kind: Kind = "usual"
    period: Period | None = None
    metric: str | None = None

    @classmethod
    def baseline(cls, period: Period | None) -> "Reference":
        return cls(kind="baseline", period=period) if period else USUAL

    @classmethod
    def parse(cls, text: str, read_period: Callable[[str], Period] = Period.parse) -> "Reference":
        """As `--against` takes it. What is neither one of its words nor a period is the name of a metric.

        >>> [Reference.parse(each).kind for each in ("Last year", "2026-02", "revenue_forecast")]
        ['last_year', 'range', 'metric']
        """
        text = unicodedata.normalize("NFKC", text).strip()
        if not text:
            raise InputError(f"--against is empty. Give {', '.join(_WORDS)}, a metric or a range of days.")
        if kind := _WORDS.get(text.lower().replace("_", "-").replace(" ", "-")):
            return cls(kind=kind)
        try:
            return cls(kind="range", period=read_period(text))
        except InputError:
            if ".." in text or text[:4].isdigit():
                raise
        return cls(kind="metric", metric=text)

    @property
    def is_reported(self) -> bool:
        return self.kind not in ("usual", "baseline")

    @property
    def typed(self) -> str | None:
        """What `--against` takes for it."""
        if not self.is_reported:
            return None
        return {"range": str(self.period), "metric": self.metric}.get(self.kind, self.kind.replace("_", "-"))


USUAL = Reference.model_construct()
