"""Single records, such as one order or one customer, that are far larger than those of other periods."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median
from typing import NamedTuple

import numpy as np

from kpi.analyses.diagnosis.result import Driver
from kpi.metrics import Dimension
from kpi.observation.history import Subject
from kpi.observation.movement import Movement, known
from kpi.observation.observer import Observer
from kpi.observation.query_log import cite
from kpi.period import Period
from kpi.policy import outliers, verdicts
from kpi.segment import Segment, Value, as_value

_DAYS_OF_SLACK = 3
"""By which months differ."""


@dataclass(frozen=True)
class Records:
    """`names` is empty where they are personal data. `effects` are what each adds to the metric, largest first."""

    entity: Dimension
    names: tuple[Segment, ...]
    effects: tuple[float, ...]
    without: float
    """The metric over the period without them."""
    times_largest: float
    """The first of them against the largest of a usual period."""
    evidence: tuple[str, ...]
    is_absent: bool = False
    """Whether they are missing from the period. `without` is then the metric with them."""

    @property
    def effect(self) -> float:
        return sum(self.effects)


@dataclass(frozen=True)
class RecordSearch:
    entities: tuple[Dimension, ...]
    found: Records | None
    evidence: tuple[str, ...]


class _Record(NamedTuple):
    key: Value
    among: int
    parts: np.ndarray
    size: float
    """About what it adds to the metric."""


def has_records(subject: Subject) -> bool:
    """Whether the metric is made of sums over records: over the period, or for a plain balance on one day."""
    return subject.adds_up or bool(subject.snapshot and subject.formula.type == "simple")


def entities_of(observer: Observer, subject: Subject) -> list[Dimension]:
    """The kinds of record, with the model's own key first. That is of no use where each row only counts as one."""
    if not has_records(subject) or subject.formula.needs_time:
        return []
    every = [each for each in observer.workspace.metrics.dimensions(subject.metric, entities=True) if not each.joins]
    own = _own_keys(observer, subject)
    only_counts = all(part.counts for part in subject.formula.parts)
    entities = [each for each in every if each.kind == "entity" and not (only_counts and each.name in own)]
    return sorted(entities, key=lambda each: each.name not in own)[: outliers.MOST_ENTITIES]


def _own_keys(observer: Observer, subject: Subject) -> set[str]:
    every = observer.workspace.metrics.dimensions(subject.metric, entities=True)
    return {each.name.partition("__")[0] for each in every if not each.joins and each.kind != "entity"}


def _has_closed(entity: Dimension, drivers: Sequence[Driver]) -> bool:
    """Whether a driver already names what is gone by one of the entity's dimensions, as a product by its name."""
    return any(
        [name.partition("__")[0] for name in each.segment] == [entity.name] and each.presence == "vanished"
        for each in drivers
    )


def search_records(observer: Observer, movement: Movement, drivers: Sequence[Driver]) -> RecordSearch:
    entities, evidence = entities_of(observer, movement.history.subject), list[str]()
    own = _own_keys(observer, movement.history.subject)
    for entity in entities if outliers.MOST_RECORDS else ():
        scan = _Scan(observer, movement, entity, evidence)
        # A model's own key never recurs, so only a reference as it was can hold one that is now missed.
        can_be_missed = movement.moved and (movement.reference.period or entity.name not in own)
        if found := scan.outsized() or (can_be_missed and not _has_closed(entity, drivers) and scan.absent()):
            if _is_part_of_a_driver(found, movement, drivers):
                continue
            names = (_better_name(found, at, drivers) for at in range(len(found.names)))
            return RecordSearch(tuple(entities), replace(found, names=tuple(names)), found.evidence)
    return RecordSearch(tuple(entities), None, tuple(evidence))


def _is_part_of_a_driver(records: Records, movement: Movement, drivers: Sequence[Driver]) -> bool:
    """When a segment swells, so does its largest record. One segment that makes the whole gap leaves it no room."""
    is_minor = movement.moved and 0 < records.effect / movement.gap < outliers.EXPLAINS
    return is_minor and any((each.share or 0) >= verdicts.NEARLY_ALL for each in drivers)


def _better_name(records: Records, at: int, drivers: Sequence[Driver]) -> Segment:
    """A driver that is this very record under one of its own dimensions, as a page is under its path."""
    for driver in drivers:
        is_its_own = [name.partition("__")[0] for name in driver.segment] == [records.entity.name]
        if is_its_own and driver.actual is not None and math.isclose(driver.actual, records.effects[at]):
            return driver.segment
    return records.names[at]


def largest_sql(
    observer: Observer, subject: Subject, entity: Dimension, period: Period, weights: Sequence[float]
) -> str:
    """The records that move the metric most, by `weights` for its parts, each with the number of records in all."""
    name = observer.workspace.warehouse.syntax.name
    key, parts = name(entity.name), [name(each) for each in subject.measured]
    effect = " + ".join(f"({weight:.6e}) * coalesce({part}, 0)" for weight, part in zip(weights, parts, strict=True))
    return (
        f"select {'null' if entity.pii else key} as record_key, count(*) over () as records, {', '.join(parts)}\n"
        f"from (\n{observer.compile(subject.query(subject.measured, period, (entity.name,)))}\n) as each_record\n"
        f"where {key} is not null\norder by abs({effect}) desc, {key}\nlimit {outliers.MOST_RECORDS + 1}"
    )


class _Scan:
    """The largest records of one entity. It adds the ids of its queries to `evidence`."""

    def __init__(self, observer: Observer, movement: Movement, entity: Dimension, evidence: list[str]) -> None:
        self._observer, self._movement, self._entity, self._evidence = observer, movement, entity, evidence
        self._subject, series = movement.history.subject, movement.history.series
        names = self._subject.measured
        self._totals = np.array([np.nansum(series.parts[name][movement.start : movement.stop]) for name in names])
        due = np.array([movement.expected_parts[name] for name in names])
        is_own = entity.name in _own_keys(observer, self._subject)
        self._fewest = outliers.FEWEST_OWN_RECORDS if is_own else outliers.FEWEST_RECORDS
        self._period, self._reference = movement.period, movement.reference.period
        if self._subject.snapshot:
            self._totals = np.array([movement.actual], float)
            self._period, self._reference = movement.blocks[0], self._reference and movement.blocks[1]
        nudges = np.diag(np.where(due == 0, 1.0, np.abs(due) * 1e-6))
        self._weights = np.nan_to_num([(self._value(due + each) - self._value(due)) / each.sum() for each in nudges])
        (self._top,) = self._largest([self._period])

    def outsized(self) -> Records | None:
        """Those of the period that dwarf the largest of earlier ones."""
        if not self._stands_alone(self._top):
            return None
        earlier = [abs(rows[0].size) for rows in self._largest(_earlier_spans(self._movement)) if rows]
        return self._records(self._top, median(earlier) if earlier else abs(self._top[-1].size))

    def absent(self) -> Records | None:
        """Those that the reference had and the period lacks: a large customer who left, or last month's huge order."""
        movement, reference = self._movement, self._movement.reference
        spans = [self._reference] if self._reference else _earlier_spans(movement)
        # A customer who buys once a week is not missed on one day.
        if not spans or (not reference.period and spans[0].days > self._period.days + _DAYS_OF_SLACK):
            return None
        if not self._top or not self._stands_alone(then := self._largest(spans[:1])[0]):
            return None
        times = 1.0 if reference.period and reference.is_reported else self._period.days / spans[0].days
        now: dict[Value, np.ndarray] = {each.key: each.parts for each in self._top if each.key is not None}
        lost = [
            each._replace(parts=now.get(each.key, 0) - times * each.parts, size=-times * each.size) for each in then
        ]
        found = self._records(lost, abs(self._top[0].size))
        if not found or found.effect / movement.gap < outliers.EXPLAINS:
            return None
        # A record of one earlier week alone is not in the expected value.
        others = [rows[0] for rows in self._largest(spans[1:]) if rows]
        is_regular = all(each.key == then[0].key and each.size / then[0].size > 1 / 2 for each in others)
        return replace(found, is_absent=True, evidence=cite(self._evidence)) if is_regular else None

    def _stands_alone(self, top: Sequence[_Record]) -> bool:
        if not top or top[0].among < self._fewest:
            return False
        together = sum(abs(each.size) for each in top[:-1] if each.size * top[0].size > 0)
        is_apart = abs(top[0].size) > outliers.TIMES_THE_NEXT * abs(top[-1].size)
        return is_apart and together >= outliers.MATTERS * self._movement.usual_error

    def _records(self, top: Sequence[_Record], usual: float) -> Records | None:
        """Those of `top` that are far larger than a `usual` largest, if they are few and matter."""
        chosen = [each for each in top if np.sign(top[0].size) * each.size > outliers.TIMES_LARGEST * usual]
        if not 0 < len(chosen) <= outliers.MOST_RECORDS:
            return None
        taken = np.cumsum([0 * self._totals, *(each.parts for each in chosen)], axis=0)
        values = [self._value(self._totals - each) for each in taken]
        if known(sum(values)) is None or abs(values[0] - values[-1]) < outliers.MATTERS * self._movement.usual_error:
            return None
        keys = () if self._entity.pii else (each.key for each in chosen)
        names: tuple[Segment, ...] = tuple({self._entity.name: key} for key in keys)
        effects, times = tuple((-np.diff(values)).tolist()), abs(top[0].size) / usual if usual else np.inf
        return Records(self._entity, names, effects, values[-1], times, cite(self._evidence))

    def _value(self, parts: np.ndarray) -> float:
        return float(self._movement.history.series.evaluate(dict(zip(self._subject.measured, parts, strict=True))))

    def _largest(self, periods: Sequence[Period]) -> list[list[_Record]]:
        observer, weights = self._observer, self._weights
        purpose = observer.say("purpose.records", entity=self._entity.name)
        wanted = [largest_sql(observer, self._subject, self._entity, each, weights.tolist()) for each in periods]
        found = []
        for table, query in observer.log.run_many([(sql, purpose) for sql in wanted]):
            self._evidence.append(query)
            rows = ((as_value(key), count, np.nan_to_num(np.array(parts, float))) for key, count, *parts in table.rows)
            found.append([_Record(key, count, parts, float(parts @ weights)) for key, count, parts in rows])
        return found


def _earlier_spans(movement: Movement) -> list[Period]:
    """As long as the period, or a week if that is longer, and with the same billing day if it has one."""
    history = movement.history
    if history.subject.snapshot:
        return list(movement.blocks[1 : 1 + outliers.EARLIER_SPANS])
    length = max(movement.expectation.length, history.timeline.cycle)
    alike = [each for each in history.series.same_place(movement.start, length) if each + length <= movement.start]
    origins = alike or range(movement.start - length, movement.start - movement.steps_known - 1, -length)
    return [history.timeline.period(int(origin), length) for origin in origins[: outliers.EARLIER_SPANS]]
