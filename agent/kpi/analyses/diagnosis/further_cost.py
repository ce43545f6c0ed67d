"""The queries that a diagnosis may add, depending on what it finds. Each kind is given at its most costly.

BigQuery bills by the columns and days that a query reads. So a metric's history in any one segment costs no more than
its history split by every dimension, and that query stands in for it.
"""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from kpi.analyses.diagnosis.follow_ups.companions import MOST_COMPANIONS
from kpi.analyses.diagnosis.follow_ups.same_segment import MOST_CONSIDERED, MOST_METRICS, neighbours
from kpi.analyses.diagnosis.hours.search import MOST_SPLITS
from kpi.analyses.diagnosis.hypotheses.broken_values import null_counts
from kpi.analyses.diagnosis.observations import recent
from kpi.analyses.diagnosis.observations.other_readings import namesakes
from kpi.analyses.diagnosis.observations.records import entities_of, largest_sql
from kpi.errors import InputError
from kpi.metrics import MetricQuery
from kpi.observation.cube import MOST_BUCKETED
from kpi.observation.extent import recent_days
from kpi.observation.history import Subject
from kpi.observation.hourly import hourly_query
from kpi.observation.observer import Observer
from kpi.observation.scope import Scope
from kpi.period import Period
from kpi.policy import changes, drivers, hours, outliers
from kpi.warehouse import Warehouse

# A segment is followed up for the data checks, for the start of the change, and for the answer.
_SEGMENTS = 3
# The hours are split by each dimension, and then twice more within the segment that is found.
_HOURLY_ROUNDS = 3
# A bridge reads its two ends whole, and then by segment, by item or by entity.
_BRIDGE_QUERIES = 3


@dataclass(frozen=True)
class Allowance:
    """Up to `count` of the queries, each up to `repeats` times. `kind` is a key in the text catalog."""

    kind: str
    queries: tuple[str, ...]
    repeats: int = 1
    count: int | None = None

    def most_bytes(self, warehouse: Warehouse) -> int | None:
        """None if the warehouse hides the size of any of them."""
        sizes = warehouse.estimate_many(self.queries, refused=0)
        return None if None in sizes else self.repeats * sum(sorted(filter(None, sizes), reverse=True)[: self.count])


def allowances(observer: Observer, scope: Scope, period: Period, cube: str | None) -> Iterator[Allowance]:
    """`cube` is the SQL of the search by segment, if there is one."""
    layer, subject = observer.workspace.metrics, observer.subject(scope.metric.name, scope.where)
    years = observer.settings.diagnosis.earlier_years
    reach = observer.reach(subject, period, scope.reference, min(changes.OTHER_METRICS_YEARS, years))
    searched = tuple(observer.dimensions(subject.metric))

    def histories(names: Iterable[str]) -> tuple[str, ...]:
        return tuple(sql for name in names if (sql := _split_history(observer, name, scope.where, searched, reach)))

    if not scope.period:
        unfiltered = observer.subject(subject.metric)
        yield Allowance("latest", (layer.compile(unfiltered.daily(recent_days(observer, unfiltered))),))
    if scope.where:
        whole_reach = observer.reach(subject, period, scope.reference, years)
        filtered = layer.filter_values(scope.where, subject.metric)
        yield Allowance("filter", tuple(_value_list(observer, subject, name, whole_reach) for name in filtered))
    if cube:
        # A search with too many combinations is run twice more, after a scan for the ranges of each number.
        # Too many dimensions are screened first, in batches that each read the amounts again.
        batches = math.ceil(len(searched) / drivers.MOST_DIMENSIONS)
        yield Allowance("pooling", (cube,), repeats=2 + MOST_BUCKETED + (batches if batches > 1 else 0))
    if cube and (not scope.period or period.days >= 7 * changes.LONG_WEEKS):
        # The period may turn out to be months long, and its last weeks are then searched as well.
        longest = Period.ending(period.end, max(period.days, 7 * changes.LASTING_WEEKS) + 7 * drivers.EARLIER_WEEKS)
        split = _split_history(observer, subject.metric, scope.where, searched, longest)
        # With no period, each dimension may be searched for an old change that the total hides.
        hidden = min(len(searched), recent.MOST_DIMENSIONS) + 2 * recent.MOST_TESTED
        hidden *= bool(scope.direction and not scope.period)
        yield Allowance("long", tuple(filter(None, [split])), repeats=2 + hidden)
    if cube and (period.days > 1 or scope.reference.period):
        # A few days that stand out, or a reference that comes later, have a search of their own.
        yield Allowance("episode", (cube, *_row_checks(observer, subject, period), *histories([subject.metric])), 3)
    confirmations = 0 if subject.over_time == "sum" else 2 * drivers.MOST_CONFIRMED
    # A metric that doesn't add up over days is also queried whole, over fewer days than its history.
    passes = 1 if subject.adds_up else 2
    yield Allowance("segments", histories([subject.metric]), repeats=passes * (_SEGMENTS + confirmations))
    if searched and years:
        every_year = observer.reach(subject, period, scope.reference, years)
        yield Allowance(
            "season", tuple(filter(None, [_split_history(observer, subject.metric, scope.where, searched, every_year)]))
        )
    if subject.snapshot and scope.where:
        whole = observer.subject(subject.metric)
        yield Allowance("latest", (layer.compile(whole.daily(observer.reach(whole, period, scope.reference, years))),))
    yield Allowance("records", tuple(_record_searches(observer, subject, period)), repeats=2 + outliers.EARLIER_SPANS)
    named = _named_metrics(observer, scope, subject)
    yield Allowance("named", histories(named), repeats=2)
    if searched:
        holders = (each.model for each in observer.dimensions(subject.metric).values())
        nearby = dict.fromkeys(neighbours(observer.workspace.catalog, scope, subject, holders))
        others = [name for name in nearby if name != subject.metric]
        yield Allowance("nearby", histories(others[:MOST_CONSIDERED]), count=MOST_METRICS)
    yield Allowance("checks", tuple(_row_checks(observer, subject, period)))
    yield Allowance("hours", tuple(_hourly(observer, subject, period, searched)), _HOURLY_ROUNDS, MOST_SPLITS + 1)
    yield Allowance("bridge", tuple(_bridge_sides(observer, scope, reach)), repeats=_BRIDGE_QUERIES)


def _hourly(observer: Observer, subject: Subject, period: Period, dimensions: Iterable[str]) -> Iterator[str]:
    layer = observer.workspace.metrics
    if period.days <= hours.MOST_DAYS and subject.adds_up and "hour" in layer.grains(subject.metric):
        days = Period(period.shifted(-7 * hours.EARLIER_WEEKS).start, period.end)
        for split in (None, *dimensions):
            yield layer.compile(hourly_query(subject, days, split))


def _bridge_sides(observer: Observer, scope: Scope, reach: Period) -> Iterator[str]:
    """The metric by all that a bridge could split it by, and the plan or other metric that it is set against."""
    layer, reference = observer.workspace.metrics, scope.reference
    asked = [layer.dimension(name, scope.metric.name).name for name in scope.by]
    against = scope.metric.plan if reference.kind == "plan" else reference.metric
    for name in filter(None, (scope.metric.name, against)):
        entities = [each.name for each in layer.dimensions(name, entities=True) if each.kind == "entity"]
        splits = dict.fromkeys([*observer.dimensions(name), *(asked or entities)])
        if sql := _split_history(observer, name, scope.where, splits, reach):
            yield sql


def _split_history(
    observer: Observer, metric: str, where: str | None, dimensions: Iterable[str], reach: Period
) -> str | None:
    layer = observer.workspace.metrics
    for condition in dict.fromkeys((where, None)):
        with suppress(InputError):
            daily = observer.subject(metric, condition).daily(reach)
            own = {each.name for each in layer.dimensions(metric, entities=True)}
            return layer.compile(replace(daily, by=(*daily.by, *(each for each in dimensions if each in own))))
    return None


def _value_list(observer: Observer, subject: Subject, dimension: str, reach: Period) -> str:
    return observer.workspace.metrics.compile(MetricQuery(tuple(subject.row_counts.values()), (dimension,), reach))


def _named_metrics(observer: Observer, scope: Scope, subject: Subject) -> list[str]:
    """Its inputs and theirs, its companions, and the metrics that check it. Each may be read whole and in a segment."""
    workspace, metric = observer.workspace, scope.metric
    known = workspace.catalog.metric_names()
    inputs = subject.formula.inputs
    corrections = workspace.knowledge.corrections(metric.name, scope.area.name if scope.area else None, known)
    companions = [*metric.companions, *(name for each in corrections for name in each.metrics)]
    names = [
        *inputs,
        *(name for each in inputs for name in workspace.metrics.formula(each).inputs),
        *list(dict.fromkeys(companions))[: MOST_COMPANIONS + 1],
        *(risk.check_with for risk in workspace.catalog.risks(metric.unique_id)),
        metric.cross_check,
        *namesakes(metric.name, known),
    ]
    return [name for name in dict.fromkeys(names) if name and name in known and name != metric.name]


def _record_searches(observer: Observer, subject: Subject, period: Period) -> Iterator[str]:
    span = Period.ending(period.end, max(period.days, 7))
    for entity in entities_of(observer, subject):
        yield largest_sql(observer, subject, entity, span, [1.0] * len(subject.measured))


def _row_checks(observer: Observer, subject: Subject, period: Period) -> Iterator[str]:
    """The count of NULLs, and for each table the count of repeated keys and the sample."""
    layer = observer.workspace.metrics
    if nulls := null_counts(subject, period):
        yield layer.compile(nulls)
    for model in subject.row_counts:
        if sql := layer.grain_check_sql(subject.metric, model, period):
            yield sql
        with suppress(InputError):
            yield layer.sample_sql(model, period)
