"""How a metric's values are written."""

import math
from dataclasses import dataclass
from typing import Literal

from kpi.language import Language

_SYMBOLS = {"JPY": "¥", "USD": "$", "EUR": "€", "GBP": "£"}
_POINTS = {"en": " pp", "ja": "ポイント"}
NO_VALUE = "–"


@dataclass(frozen=True)
class Unit:
    """`name` is a currency's ISO code, or a word such as `min` that follows a number."""

    kind: Literal["number", "percent", "currency"] = "number"
    name: str = ""

    @classmethod
    def named(cls, text: str) -> "Unit":
        """The unit that `meta.unit` gives: `percent`, a currency code, or any other word."""
        text = text.strip()
        if text.lower() in ("%", "percent", "percentage"):
            return cls("percent")
        code = {"円": "JPY", "YEN": "JPY", **{symbol: code for code, symbol in _SYMBOLS.items()}}.get(text.upper())
        if code or text.upper() in _SYMBOLS:
            return cls("currency", code or text.upper())
        return cls("number", "" if text.lower() in ("number", "count", "ratio") else text)

    @property
    def symbol(self) -> str:
        return _SYMBOLS.get(self.name, "") if self.kind == "currency" else ""

    def value(self, value: float | None) -> str:
        """`3.12%`, `¥1,240`, `83.5 min`."""
        if value is None:
            return NO_VALUE
        sign = "-" if value < 0 else ""
        if self.kind == "percent":
            return f"{sign}{_digits(value * 100)}%"
        return f"{sign}{self.symbol}{_digits(value)}{f' {self.name}' if self.name and not self.symbol else ''}"

    def gap(self, gap: float | None, language: Language = "en") -> str:
        """A signed difference. That of two percentages is in points: `-0.79 pp`."""
        if gap is None:
            return NO_VALUE
        size = _digits(gap * 100) + _POINTS[language] if self.kind == "percent" else self.value(abs(gap))
        return ("-" if gap < 0 else "+") + size


def relative_change(actual: float | None, expected: float | None) -> float | None:
    return (actual - expected) / abs(expected) if actual is not None and expected else None


def percent(share: float | None, *, signed: bool = False) -> str:
    """A share or a relative change: `90%`, `-4.2%`."""
    if share is None:
        return NO_VALUE
    return f"{share:{'+' if signed else ''}z,.{1 if 0 < abs(share) < 0.0995 else 0}%}"


def _digits(value: float) -> str:
    """The size of a number to three significant digits, never rounding its whole part, and to four places at most."""
    size = abs(value)
    rounded = float(f"{size:.3g}")
    if size == int(size) or rounded >= 100:
        return f"{size:,.0f}"
    places = max(2, 1 - math.floor(math.log10(rounded))) if rounded < 10 else 1
    return f"{size:.{min(places, 4)}f}"
