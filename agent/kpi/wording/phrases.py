"""What is to be said, in no language yet: a key of a text catalog, with the values that fill it in."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING, TypeAlias

from kpi.period import Period
from kpi.segment import Segment, Value
from kpi.wording.quantities import Quantity

if TYPE_CHECKING:
    from kpi.catalog import Metric
    from kpi.context import Area
    from kpi.hours import Hours
    from kpi.metrics import Dimension

Words: TypeAlias = "str | int | Phrase | Listed | Joined | Quantity | Named"
Named: TypeAlias = "Values | Day | date | Period | Hours | Segment | Metric | Area | Dimension"
"""A string stands as it is. A metric, an area, a dimension and a segment are called by their labels."""


@dataclass(frozen=True)
class Phrase:
    key: str
    values: Mapping[str, Words]


@dataclass(frozen=True)
class Day:
    """A day without its year."""

    day: date


@dataclass(frozen=True)
class Values:
    """Values of dimensions, without the dimensions' names."""

    values: Sequence[Value]


@dataclass(frozen=True)
class Listed:
    """`a, b and c`, each once. Past `most`, the rest are counted."""

    items: Sequence[Words]
    most: int = 6


@dataclass(frozen=True)
class Joined:
    """The items that aren't empty, one after another. `separator` is a key of the catalog, or empty for none."""

    items: Sequence[Words]
    separator: str = "list.space"


def phrase(key: str, /, **values: Words) -> Phrase:
    return Phrase(key, values)


def sentence(*clauses: Words) -> Phrase:
    return phrase("sentence", clause=Joined(clauses, "list.semicolon"))


def during(period: Period) -> Phrase:
    return phrase(
        "date.on" if period.days == 1 else "date.in_month" if is_a_month(period) else "date.in", period=period
    )


def is_a_month(period: Period) -> bool:
    return period.start.day == 1 and period.end.day == period.days and period.shifted(1).end.day == 1


def within(segment: Segment) -> Words:
    return phrase("segment.within", segment=segment) if segment else ""


def days(some: Iterable[date]) -> Words:
    """A range if they follow one another, and otherwise a list."""
    ordered = sorted(some)
    period = Period(ordered[0], ordered[-1])
    return period if period.days == len(ordered) else Listed([*map(Day, ordered)], most=4)


def went(now: float | None, before: float | None) -> Phrase:
    return phrase("change.fell" if (now or 0) < (before or 0) else "change.rose")


def compared(actual: Quantity, expected: Quantity) -> dict[str, Words]:
    """The values of a phrase that sets two figures against each other."""
    change, way = actual.change_from(expected), went(actual.value, expected.value)
    return {"actual": actual, "expected": expected, "change": change, "went": way}
