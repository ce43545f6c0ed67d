"""A value axis with round ticks."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from kpi.language import Language, Phrases
from kpi.units import Unit


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    step: float

    @classmethod
    def around(cls, values: Iterable[float | None], steps: int = 5) -> "Axis":
        known = [value for value in values if value is not None] or [0.0]
        low, high = min(known), max(known)
        if math.isclose(low, high):
            low, high = (low - abs(low) / 10, high + abs(high) / 10) if low else (0.0, 1.0)
        power = 10 ** math.floor(math.log10((high - low) / steps))
        step = next(size * power for size in (1, 2, 2.5, 5, 10, 20) if size * power * steps >= high - low)
        return cls(math.floor(low / step + 1e-9) * step, math.ceil(high / step - 1e-9) * step, step)

    @property
    def ticks(self) -> list[float]:
        first = round(self.low / self.step)
        return [(first + count) * self.step for count in range(round((self.high - self.low) / self.step) + 1)]

    def place(self, value: float, start: float, end: float) -> float:
        return start + (value - self.low) / (self.high - self.low) * (end - start)

    def labels(self, unit: Unit, language: Language) -> list[str]:
        """The ticks, all to the same places and in the same multiple: `2.5M` in English, `250万` in Japanese."""
        size, suffix = (0.01, "%") if unit.kind == "percent" else (1.0, "")
        if unit.kind != "percent":
            for multiple, name in Phrases("kpi.report", language).entry("chart.multiples"):
                if max(-self.low, self.high) >= max(multiple, 100_000) and self.step >= multiple / 20:
                    size, suffix = multiple, name
        places = decimals(self.step / size)
        return [
            f"{'-' * (tick < 0)}{unit.symbol}{abs(tick) / size:,.{places}f}{suffix}" if tick else "0"
            for tick in self.ticks
        ]


def decimals(step: float) -> int:
    """The places that it takes to write multiples of `step`."""
    return next((places for places in range(9) if math.isclose(round(step, places), step)), 9)
