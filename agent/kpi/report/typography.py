"""Text as a report shows it: harmless, measured, and with dates in the reader's language."""

import re
import unicodedata
from datetime import date

from kpi.language import Language
from kpi.period import Period
from kpi.units import Unit
from kpi.wording import Wording

# Terminal escapes, what XML can't hold, and the overrides that make text read in another order than it is stored.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("", text)


def one_line(text: str) -> str:
    return re.sub(r"[ \t]*[\n\t\u2028\u2029]\s*", " ", text)


def ems(text: str) -> float:
    """About how wide the text is, in multiples of its font size."""
    return sum(_em(character) for character in text)


def _em(character: str) -> float:
    if character.isascii():
        return 0.32 if character in " .,:;'|!iljtf()" else 0.72 if character.isupper() or character in "mw%" else 0.6
    return 1.0 if unicodedata.east_asian_width(character) in "WF" else 0.7


def shortened(text: str, room: float) -> str:
    """The text within `room` ems. Its middle gives way, since labels that are alike tend to differ at an end."""
    if ems(text) <= room:
        return text
    kept = min(len(text), int(room * 4))
    while kept > 2 and ems(text[: kept - kept // 3] + text[len(text) - kept // 3 :]) + 1 > room:
        kept -= 1
    return f"{text[: kept - kept // 3].rstrip()}…{text[len(text) - kept // 3 :].lstrip()}"


def aligned_gap(gap: float, largest: float, unit: Unit, language: Language) -> str:
    """A difference to as many places as the largest in its column, unless that would hide one that counts."""
    if abs(gap) <= abs(largest) / 1000:
        return "0"
    decimal = re.search(r"^\D*[\d,]+\.(\d+)", unit.gap(largest))
    digits = f"{abs(gap) * (100 if unit.kind == 'percent' else 1):,.{len(decimal[1]) if decimal else 0}f}"
    text = unit.gap(gap, language)
    return re.sub(r"\d[\d,.]*", digits, text, count=1) if digits.strip("0.") else text


def day_in(text: str) -> date | None:
    """The day, if the text is one as a warehouse writes it."""
    try:
        return date.fromisoformat(text) if re.fullmatch(r"(19|2\d)\d\d-\d\d-\d\d", text) else None
    except ValueError:
        return None


def day_text(day: date, language: Language, form: str = "full") -> str:
    """`full`, `weekday`, `month`, a `day` with no year, or the `short` form for an axis."""
    return Wording(language).day(day, {"day": "short", "short": "axis"}.get(form, form))


def period_text(period: Period, language: Language) -> str:
    """As a heading, where a single day has its weekday."""
    return day_text(period.start, language, "weekday") if period.days == 1 else Wording(language).period(period)


def with_firm_signs(text: str) -> str:
    """Office breaks a line after the hyphen of -¥5, which leaves a gain on the next. It never does after a minus sign.

    >>> with_firm_signs("fell (-¥5, -3%)")
    'fell (−¥5, -3%)'
    """
    return re.sub(r"(?<![A-Za-z0-9])-(?=[$¥€£]\d)", "−", text)
