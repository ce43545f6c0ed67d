"""The two segments that are compared: their dimension, their values, and queries that fetch both at once."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from kpi.errors import InputError, UnclearError, suggest
from kpi.metrics import Dimension, MetricQuery
from kpi.observation.history import Subject
from kpi.observation.observer import Observer
from kpi.period import Period
from kpi.segment import Value, as_value
from kpi.text.words import words

_MOST_VALUES = 2_000
_MOST_DIMENSIONS = 20
_EXPERIMENT = re.compile(r"experiment|treatment|holdout|(?<![a-z])(arm|a.?b.?test|test.group)(?![a-z])|実験|テスト群")
_GROUPING = re.compile("variant|variation|bucket|パターン")
_CONTROL = re.compile(r"control|ctrl|holdout|baseline|対照群?|コントロール")


@dataclass(frozen=True)
class Sides:
    """With one value, the second side is all other rows."""

    dimension: Dimension
    values: tuple[Value, ...]
    subjects: tuple[Subject, Subject]

    @property
    def is_experiment(self) -> bool:
        """By their names. A variant may be a product's, so its values must look like arms too."""
        name, values = f"{self.dimension.short_name} {self.dimension.label}".lower(), [*map(_text, self.values)]
        are_letters = all(re.fullmatch(r"(variant[ _-]?)?[a-e0-4]", each) for each in values)
        has_control = any(_CONTROL.fullmatch(each) for each in values)
        return bool(
            _EXPERIMENT.search(name) or (has_control and len(values) > 1) or (_GROUPING.search(name) and are_letters)
        )

    def sql(self, observer: Observer, metrics: tuple[str, ...], period: Period, by: tuple[str, ...]) -> str:
        """Its columns are `side`, which is 0 or 1, then `by` and the metrics."""
        compiled = (observer.workspace.metrics.compile(each.query(metrics, period, by)) for each in self.subjects)
        return "\nunion all\n".join(
            f"select {at} as side, side_{at}.* from (\n{sql}\n) as side_{at}" for at, sql in enumerate(compiled)
        )


def find_sides(observer: Observer, subject: Subject, by: str | None, typed: Sequence[str], period: Period) -> Sides:
    """A missing dimension is the one that has the values, and missing values are the dimension's two largest."""
    if len(typed) > 2 or not (by or typed):
        raise InputError("Name two segments to compare, as in --by device --between ios,android.")
    layer = observer.workspace.metrics
    dimensions = [layer.dimension(by, subject.metric)] if by else list(observer.dimensions(subject.metric).values())
    if any(each.kind == "time" for each in dimensions):
        raise InputError(f"{by} is a time. To compare two periods, use `kpi diagnose --against`.")
    known = _values(observer, subject, dimensions[:_MOST_DIMENSIONS], period)
    matches = {each: [_matching(text, values) for text in typed] for each, values in known.items()}
    fitting = [each for each, found in matches.items() if all(found)]
    if not fitting:
        missing = min(
            ([text for text, hit in zip(typed, found, strict=True) if not hit] for found in matches.values()),
            key=len,
            default=list(typed),
        )
        hint = suggest(missing[0], [str(value) for values in known.values() for value in values])
        holder = dimensions[0].name if by else f"No one dimension of {subject.metric}"
        raise InputError(f"{holder} has {'no' if by else 'the'} value {missing[0][:80]!r} in {period}.{hint}")
    if len(fitting) > 1:
        names = [each.name for each in fitting]
        raise UnclearError(f"Those are values of {' and of '.join(names)}. Choose one with --by.", names)
    dimension = fitting[0]
    values = [found[0] for found in matches[dimension]]
    if not typed:
        largest = [each for each in known[dimension] if each is not None][:2]
        values = sorted(largest, key=lambda each: bool(_CONTROL.fullmatch(_text(each))))
    if len(set(values)) < (len(typed) or 2):
        raise InputError(f"Two different values of {dimension.name} are needed, and each with rows in {period}.")
    first, *second = (replace(subject, segment={dimension.name: each}) for each in values)
    return Sides(dimension, tuple(values), (first, second[0] if second else _others(observer, first)))


def _values(
    observer: Observer, subject: Subject, dimensions: Sequence[Dimension], period: Period
) -> dict[Dimension, list[Value]]:
    """The commonest first."""
    formula, layer = subject.formula, observer.workspace.metrics
    rows = (formula.ratio[1] if formula.ratio else formula.parts[0]).rows
    wanted = []
    for each in dimensions:
        query = MetricQuery(
            (rows,), (each.name,), period, subject.where, order=(f"-{rows}", each.name), limit=_MOST_VALUES
        )
        wanted.append((layer.compile(query), observer.say("purpose.values", dimension=each.name)))
    tables = observer.log.run_many(wanted)
    return {each: [as_value(row[0]) for row in table.rows] for each, (table, _) in zip(dimensions, tables, strict=True)}


def _matching(typed: str, values: Sequence[Value]) -> list[Value]:
    """As typed or, failing that, in any letter case and spacing."""
    exact = [each for each in values if str(each) == typed]
    return exact or [each for each in values if words(typed) and words(_text(each)) == words(typed)]


def _text(value: Value) -> str:
    return "null" if value is None else str(value).lower()


def _others(observer: Observer, first: Subject) -> Subject:
    ((name, value),) = first.segment.items()
    literal = observer.workspace.warehouse.syntax.literal(value)
    other = f"{name} is not null" if value is None else f"{name} is null or {name} <> {literal}"
    return replace(first, segment={}, where=f"({first.where}\n) and ({other})" if first.where else other)
