"""How a diagnosis writes days, segments and changes in its language."""

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import date

from kpi.catalog import Metric
from kpi.language import Language, Phrases, language_of
from kpi.metrics import Dimension
from kpi.period import Period
from kpi.segment import Segment, Value
from kpi.units import Unit, percent, relative_change

_LONGEST_VALUE = 60
_BARE_NAMES = ("name", "id", "type", "code", "label", "key", "status", "title")


class Wording(Phrases):
    def __init__(self, language: Language) -> None:
        super().__init__("kpi.diagnosis", language)
        self.dimensions: dict[str, Dimension] = {}

    def __call__(self, key: str, /, **values: object) -> str:
        """A name such as Acme Inc. at the end of a sentence lends it its own full stop."""
        return re.sub(r"(?<=[^.])\.\.$", ".", super().__call__(key, **values))

    def label(self, metric: Metric) -> str:
        """The metric's label, or an alias in the reader's language when the label is in the other."""
        names = [name for name in (metric.label, *metric.aliases) if name]
        fitting = [name for name in names if language_of(name) == self.language or name.isupper()]
        return (fitting or names or [metric.name])[0]

    def day(self, day: date, form: str = "full") -> str:
        return self(f"date.{form}", year=day.year, month=self.entry("date.months")[day.month - 1], day=day.day)

    def period(self, period: Period) -> str:
        first, last = period.start, period.end
        if first == last:
            return self.day(first)
        form = "years" if first.year != last.year else "months" if first.month != last.month else "days"
        opening, closing = self.entry(f"date.range.{form}")
        return self(f"date.range.{form}_joined", first=self.day(first, opening), last=self.day(last, closing))

    def during(self, period: Period) -> str:
        return self("date.on" if period.days == 1 else "date.in", period=self.period(period))

    def days(self, days: Sequence[date]) -> str:
        if (days[-1] - days[0]).days == len(days) - 1:
            return self.period(Period(days[0], days[-1]))
        return self.listed([self.day(day, "short") for day in days], most=4)

    def listed(self, items: Iterable[str], most: int = 6) -> str:
        names = list(dict.fromkeys(items))
        if len(names) > most:
            names[most - 1 :] = [self("list.more", count=len(names) - most + 1)]
        if len(names) < 2:
            return "".join(names)
        return self("list.last", first=self("list.comma").join(names[:-1]), last=names[-1])

    def dimension(self, name: str) -> str:
        known = self.dimensions.get(name)
        if known and known.label and known.label != known.short_name.replace("_", " "):
            return known.label
        entity, _, short = name.rpartition("__")
        entity = entity.rpartition("__")[2]
        short = (
            entity if short in ("name", f"{entity}_name") else f"{entity} {short}" if short in _BARE_NAMES else short
        )
        return short.replace("_", " ").strip() or name

    def value(self, value: Value) -> str:
        if value is None:
            return self("segment.missing")
        text = str(value).lower() if isinstance(value, bool) else re.sub(r"\s+", " ", str(value)).strip() or '""'
        return shortened(text, _LONGEST_VALUE)

    def segment(self, segment: Segment) -> str:
        pairs = (self("segment.pair", name=self.dimension(name), value=self.value(segment[name])) for name in segment)
        return self("segment.comma").join(pairs)

    def change(self, actual: float | None, expected: float | None, unit: Unit) -> str:
        """`-12%`, or the plain difference where a relative one would mislead."""
        relative = relative_change(actual, expected)
        if actual is None or expected is None or relative is None or expected < 0 or actual < 0:
            return unit.gap(None if actual is None or expected is None else actual - expected, self.language)
        if relative < 2:
            return percent(relative, signed=True)
        times = self("change.times", times=f"{relative + 1:,.1f}")
        return unit.gap(actual - expected, self.language) if unit.kind == "percent" else times

    def figures(self, actual: float | None, expected: float | None, unit: Unit) -> Mapping[str, str]:
        return {
            "actual": unit.value(actual),
            "expected": unit.value(expected),
            "change": self.change(actual, expected, unit),
            "went": self("change.fell" if (actual or 0) < (expected or 0) else "change.rose"),
        }

    def sentences(self, *sentences: str) -> str:
        return self("list.space").join(filter(None, sentences))


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1].rstrip() + "…"
