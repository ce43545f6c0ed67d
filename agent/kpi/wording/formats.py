"""How days, segments, lists and figures are written in one language."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date
from typing import TYPE_CHECKING, Any

from kpi.catalog import Metric
from kpi.hours import Hours
from kpi.language import Language, Phrases, language_of
from kpi.metrics import Dimension
from kpi.period import Period
from kpi.segment import Segment, Value
from kpi.text.synonyms import same_terms
from kpi.units import Unit, percent
from kpi.wording.phrases import is_a_month
from kpi.wording.quantities import Quantity, Topic

if TYPE_CHECKING:
    from kpi.context import Area

_LONGEST_VALUE = 60
_BARE_NAMES = ("name", "id", "type", "code", "label", "key", "status", "title")
_CODE = re.compile(r"[\W\d_]*|[A-Z]{1,4}|\S*\d\S*")
"""A value such as 104, JFK or t_1, which means nothing without its dimension."""


class Wording(Phrases):
    """A key is looked for in the text catalogs of `packages`, then in the one that all analyses share.

    Dimensions go by their labels if they are among `dimensions`, and otherwise by their names, tidied.
    """

    def __init__(self, language: Language, *packages: str, dimensions: Iterable[Dimension] = ()) -> None:
        super().__init__("kpi.wording", language)
        self._catalogs = [Phrases(package, language) for package in packages]
        self._dimensions = {each.name: each for each in dimensions}

    def __call__(self, key: str, /, **values: object) -> str:
        """A name such as Acme Inc. at the end of a sentence lends it its own full stop."""
        return re.sub(r"(?<=[^.])\.\.$", ".", super().__call__(key, **values))

    def entry(self, key: str) -> Any:
        for catalog in self._catalogs:
            with suppress(KeyError):
                return catalog.entry(key)
        return super().entry(key)

    def label(self, named: "Metric | Area") -> str:
        """Its label, or an alias in the reader's language when the label is in the other."""
        names = [name for name in (named.label, *named.aliases) if name]
        fitting = [name for name in names if language_of(name) == self.language or name.isupper()]
        return (fitting or names or [named.name])[0]

    def day(self, day: date, form: str = "full") -> str:
        """`form` names a pattern under `date` in the catalog."""
        month, weekday = self.entry("date.months")[day.month - 1], self.entry("date.weekdays")[day.weekday()]
        return self(f"date.{form}", year=day.year, month=month, day=day.day, weekday=weekday)

    def period(self, period: Period) -> str:
        """`Mar 9–15, 2026`, `Feb 2026`, `2026年3月9日〜15日`: nothing that both ends share is said twice."""
        first, last = period.start, period.end
        if first == last:
            return self.day(first)
        form = "years" if first.year != last.year else "months" if first.month != last.month else "days"
        if is_a_month(period):
            return self.day(first, "month")
        opening, closing = self.entry(f"date.range.{form}")
        return self(f"date.range.{form}_joined", first=self.day(first, opening), last=self.day(last, closing))

    def hours(self, hours: Hours) -> str:
        """`14:00–17:00 on Mar 9`."""
        first, last = f"{hours.start.hour}:00", f"{hours.end.hour or 24}:00"
        days = {"day": self.day(hours.period.start, "short"), "last_day": self.day(hours.period.end, "short")}
        return self("date.hours_across_days" if hours.period.days > 1 else "date.hours", first=first, last=last, **days)

    def listed(self, items: Iterable[str], most: int = 6) -> str:
        names = list(dict.fromkeys(items))
        if len(names) > most:
            names[most - 1 :] = [self("list.more", count=len(names) - most + 1)]
        if len(names) < 2:
            return "".join(names)
        return self("list.last", first=self("list.comma").join(names[:-1]), last=names[-1])

    def dimension(self, name: str) -> str:
        known = self._dimensions.get(name)
        if known and self.language == "ja" and (japanese := _in_japanese(known)):
            return japanese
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
        return shortened(value_label(text), _LONGEST_VALUE)

    def segment(self, segment: Segment) -> str:
        """On its own, as in a table: `Channel: organic, Category: skin care`."""
        pairs = (self("segment.pair", name=self.dimension(name), value=self.value(segment[name])) for name in segment)
        return self("segment.comma").join(pairs)

    def place(self, segment: Segment) -> str:
        """Inside a sentence: `the kanto region`, `store 104` or `organic × skin care`."""
        parts = (self._part_of_place(name, value, is_alone=len(segment) == 1) for name, value in segment.items())
        return self("segment.cross").join(parts)

    def _part_of_place(self, name: str, value: Value, *, is_alone: bool) -> str:
        text, dimension = self.value(value), re.sub(r"\b[A-Z](?=[a-z])", lambda at: at[0].lower(), self.dimension(name))
        if value is None:
            return self("segment.without", name=dimension)
        if isinstance(value, bool) or text.lower() in self.entry("segment.vague"):
            return self("segment.pair", name=dimension, value=text)
        if dimension.lower() in text.lower() or re.fullmatch(r"[A-Z][a-z]+ [A-Z]", text):
            return text
        if _CODE.fullmatch(text):
            return self("segment.coded", name=dimension, value=text)
        return self("segment.named", name=dimension, value=text) if is_alone else text

    def quantity(self, quantity: Quantity) -> str:
        value, unit = quantity.value, quantity.topic.unit
        match quantity.form:
            case "value":
                return unit.value(value)
            case "gap":
                return unit.gap(value, self.language)
            case "share" | "change":
                return percent(value, signed=quantity.form == "change")
            case "times":
                return self("change.times", times=f"{value:,.1f}")
            case "count":
                return Unit().value(value)

    def change(self, actual: float | None, expected: float | None, unit: Unit) -> str:
        topic = Topic("", unit)
        return self.quantity(topic.value("actual", actual).change_from(topic.value("expected", expected)))

    def sentences(self, *sentences: str) -> str:
        return self("list.space").join(filter(None, sentences))


def _in_japanese(dimension: Dimension) -> str | None:
    """Its own label or alias, or else the usual word for such a dimension."""
    word, terms = dimension.label.lower(), same_terms()
    usual = terms.get(word) or next((each for each in terms.values() if word in each), ())
    names = (dimension.label, *dimension.aliases, *usual)
    return next((name for name in names if language_of(name) == "ja"), None)


def value_label(text: str) -> str:
    """Words that a warehouse joins with underscores, as people write them. Codes and ids stay as they are.

    >>> [value_label(each) for each in ("skin_care", "variant_b", "sku_104", "EN_us")]
    ['skin care', 'Variant B', 'sku_104', 'EN_us']
    """
    if re.fullmatch(r"[a-z]{2,}_[a-z]", text):
        return text.replace("_", " ").title()
    return text.replace("_", " ") if re.fullmatch(r"[a-z]+(_[a-z]+)+", text) else text


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1].rstrip() + "…"
