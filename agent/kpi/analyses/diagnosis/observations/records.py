"""Single records, such as one order or one customer, that are far larger than those of other periods."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import median

import numpy as np

from kpi.analyses.diagnosis.result import Driver
from kpi.metrics import Dimension
from kpi.observation.history import Subject
from kpi.observation.movement import Movement, known
from kpi.observation.observer import Observer
from kpi.observation.query_log import cite
from kpi.period import Period
from kpi.policy import outliers
from kpi.segment import Segment, Value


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

    @property
    def effect(self) -> float:
        return sum(self.effects)


@dataclass(frozen=True)
class RecordSearch:
    entities: tuple[Dimension, ...]
    found: Records | None
    evidence: tuple[str, ...]


def entities_of(observer: Observer, subject: Subject) -> list[Dimension]:
    """The kinds of record, with the model's own key first. That is of no use where each row only counts as one."""
    if not subject.adds_up or subject.formula.needs_time:
        return []
    every = [each for each in observer.workspace.metrics.dimensions(subject.metric, entities=True) if not each.joins]
    own = {each.name.partition("__")[0] for each in every if each.kind != "entity"}
    only_counts = all(part.counts for part in subject.formula.parts)
    entities = [each for each in every if each.kind == "entity" and not (only_counts and each.name in own)]
    return sorted(entities, key=lambda each: each.name not in own)[: outliers.MOST_ENTITIES]


def search_records(observer: Observer, movement: Movement, drivers: Sequence[Driver]) -> RecordSearch:
    entities, evidence = entities_of(observer, movement.history.subject), list[str]()
    for entity in entities if outliers.MOST_RECORDS else ():
        if found := _outsized(observer, movement, entity, evidence):
            names = (_better_name(found, at, drivers) for at in range(len(found.names)))
            return RecordSearch(tuple(entities), replace(found, names=tuple(names)), found.evidence)
    return RecordSearch(tuple(entities), None, tuple(evidence))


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


def _outsized(observer: Observer, movement: Movement, entity: Dimension, evidence: list[str]) -> Records | None:
    """Adds the ids of its queries to `evidence`."""
    subject, series = movement.history.subject, movement.history.series
    totals = np.array([np.nansum(series.parts[name][movement.start : movement.stop]) for name in subject.measured])

    def value(parts: np.ndarray) -> float:
        return float(subject.formula.evaluate(dict(zip(subject.measured, parts, strict=True))))

    due = np.array([movement.expected_parts[name] for name in subject.measured])
    nudges = np.diag(np.where(due == 0, 1.0, np.abs(due) * 1e-6))
    weights = np.nan_to_num([(value(due + each) - value(due)) / each.sum() for each in nudges])

    def largest(periods: Sequence[Period]) -> Iterator[list[tuple[Value, int, np.ndarray]]]:
        purpose = observer.say("purpose.records", entity=entity.name)
        wanted = [(largest_sql(observer, subject, entity, each, weights.tolist()), purpose) for each in periods]
        for table, query in observer.log.run_many(wanted):
            evidence.append(query)
            yield [(key, count, np.nan_to_num(np.array(parts, float))) for key, count, *parts in table.rows]

    (top,) = largest([movement.period])
    if not top or top[0][1] < outliers.FEWEST_RECORDS:
        return None
    way = np.sign(top[0][2] @ weights)
    sizes = [float(way * parts @ weights) for _, _, parts in top]
    stands_alone = sizes[0] > outliers.TIMES_THE_NEXT * abs(sizes[-1])
    if not stands_alone or sum(size for size in sizes[:-1] if size > 0) < outliers.MATTERS * movement.usual_error:
        return None
    earlier = [abs(float(rows[0][2] @ weights)) for rows in largest(_earlier_spans(movement)) if rows]
    usual = median(earlier) if earlier else abs(sizes[-1])
    chosen = [row for row, size in zip(top, sizes, strict=True) if size > outliers.TIMES_LARGEST * usual]
    if not 0 < len(chosen) <= outliers.MOST_RECORDS:
        return None
    values = [value(totals - each) for each in np.cumsum([0 * totals, *(parts for _, _, parts in chosen)], axis=0)]
    if known(sum(values)) is None or abs(values[0] - values[-1]) < outliers.MATTERS * movement.usual_error:
        return None
    keys = () if entity.pii else (key if isinstance(key, int | float) else str(key) for key, _, _ in chosen)
    names: tuple[Segment, ...] = tuple({entity.name: key} for key in keys)
    effects = tuple((-np.diff(values)).tolist())
    return Records(entity, names, effects, values[-1], sizes[0] / usual if usual else np.inf, cite(evidence))


def _earlier_spans(movement: Movement) -> list[Period]:
    """As long as the period, or a week if that is longer, and with the same billing day if it has one."""
    history = movement.history
    length = max(movement.expectation.length, history.timeline.cycle)
    alike = [each for each in history.series.same_place(movement.start, length) if each + length <= movement.start]
    origins = alike or range(movement.start - length, movement.start - movement.steps_known - 1, -length)
    return [history.timeline.period(int(origin), length) for origin in origins[: outliers.EARLIER_SPANS]]
