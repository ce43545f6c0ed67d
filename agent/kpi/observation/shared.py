"""Daily histories of many metrics from few queries. A part that several metrics have is read once."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import timedelta

from kpi.errors import KpiError
from kpi.language import Language
from kpi.metrics import MetricQuery
from kpi.metrics.compiler import MAX_COLUMNS
from kpi.observation.history import Subject
from kpi.observation.movement import Movement
from kpi.observation.observer import Observer
from kpi.observation.shared_columns import Scan, can_share, columns_of, cut_out, days_needed
from kpi.period import Period
from kpi.result import Query
from kpi.warehouse import Table
from kpi.warehouse.engine import QueryCancelledError
from kpi.workspace import Workspace

# MetricFlow's time to plan a query grows faster than its number of models.
_MOST_MODELS = 8
# Read on each side of the days asked for, so that a metric whose period is a week or a month off needs no second scan.
_SPARE = timedelta(35)


@dataclass
class SharedScans:
    """What the observers of one command have read. `expected` are the subjects whose days will all be asked for."""

    expected: list[Subject] = field(default_factory=list)
    scans: dict[str, list[Scan]] = field(default_factory=lambda: defaultdict(list))
    """By the rows that they are of."""
    tables: dict[str, Table] = field(default_factory=dict)
    """Of metrics that are read alone, by their SQL."""
    records: dict[str, Query] = field(default_factory=dict)
    """Each query as a log holds it, by its SQL."""
    failed: list[set[str]] = field(default_factory=list)
    """Metrics that could not be read together."""

    def find(self, subject: Subject, reach: Period) -> Scan | None:
        wanted, days = columns_of(subject).keys(), days_needed(subject, reach)
        return next(
            (
                scan
                for scan in self.scans[_rows_of(subject)]
                if days.start in scan.reach and days.end in scan.reach and wanted <= scan.positions.keys()
            ),
            None,
        )


class SharedObserver(Observer):
    """Its log holds each shared query that it drew on, whichever observer ran it."""

    def __init__(self, workspace: Workspace, language: Language, shared: SharedScans) -> None:
        super().__init__(workspace, language)
        self.shared = shared
        self._cited: dict[str, str] = {}

    def daily_tables(self, subjects: Sequence[Subject], reach: Period) -> list[tuple[Table, str]]:
        # What other observers read of a segment is under one of its names only.
        if self.spellings and any(each.segment for each in subjects):
            return super().daily_tables(subjects, reach)
        return [self._daily(each, subjects, reach) for each in subjects]

    def _daily(self, subject: Subject, beside: Sequence[Subject], reach: Period) -> tuple[Table, str]:
        shared = self.shared
        if can_share(subject) and (scan := shared.find(subject, reach) or self._scan(subject, beside, reach)):
            purpose = self.say("purpose.daily", label=self.say.listed(scan.labels, most=4))
            return cut_out(scan, subject, reach), self._cite(scan.table, purpose)
        sql = self.workspace.metrics.compile(subject.daily(reach))
        if sql not in shared.tables:
            shared.tables[sql] = self.workspace.warehouse.run(sql)
        return shared.tables[sql], self._cite(shared.tables[sql], self._purpose("daily", subject))

    def _scan(self, subject: Subject, beside: Sequence[Subject], reach: Period) -> Scan | None:
        """With all that can join it or, should that fail, with those of its own models. None if that fails too."""
        shared, rows = self.shared, _rows_of(subject)
        others = [
            each
            for each in (*beside, *shared.expected)
            if _rows_of(each) == rows and can_share(each) and not shared.find(each, reach)
        ]
        same_models = [each for each in others if each.row_counts.keys() == subject.row_counts.keys()]
        for batch in (_batch(subject, others), _batch(subject, same_models)):
            names = {each.metric for each in batch}
            if any(failed <= names for failed in shared.failed):
                continue
            try:
                scan = self._read(batch, reach)
            except QueryCancelledError:
                raise
            except KpiError:
                shared.failed.append(names)
            else:
                shared.scans[rows].append(scan)
                return scan
        return None

    def _read(self, batch: Sequence[Subject], reach: Period) -> Scan:
        first, columns = batch[0], dict[str, str]()
        # In one order whichever metric asks, so that the compiled SQL is found in the cache.
        for each in sorted(batch, key=lambda each: each.metric):
            columns = columns_of(each) | columns
        start = min(days_needed(each, reach).start for each in batch) - _SPARE
        days = Period(start, max(reach.end, min(reach.end + _SPARE, self.today)))
        names = sorted(columns.values())
        query = MetricQuery(tuple(names), (first.time,), days, first.where, first.segment, order=(f"-{first.time}",))
        table = self.workspace.warehouse.run(self.workspace.metrics.compile(query))
        labels = [self.say.label(self.workspace.catalog.metric(each.metric)) for each in batch]
        return Scan(days, table, {identity: 1 + names.index(name) for identity, name in columns.items()}, labels)

    def _cite(self, table: Table, purpose: str) -> str:
        if table.sql not in self._cited:
            records, id_ = self.shared.records, f"q{len(self.log.queries) + 1}"
            if table.sql in records:
                self.log.queries.append(records[table.sql].model_copy(update={"id": id_}))
            else:
                self.log.record(table, purpose)
                records[table.sql] = self.log.queries[-1]
            self._cited[table.sql] = id_
        return self._cited[table.sql]


class ScreeningObserver(SharedObserver):
    """Trusts that whole days add up, which a diagnosis checks with a query of its own."""

    def with_exact_actual(self, movement: Movement) -> Movement:
        timeline = movement.history.timeline
        is_whole = timeline.period(*timeline.span(movement.period)) == movement.period
        return movement if movement.history.subject.adds_up and is_whole else super().with_exact_actual(movement)


def _rows_of(subject: Subject) -> str:
    return repr((subject.where, sorted(subject.segment.items()), subject.time))


def _batch(subject: Subject, others: Iterable[Subject]) -> list[Subject]:
    """The subject with as many others as one query can hold, those of the same models first."""
    batch, columns, models = [subject], set(columns_of(subject)), set(subject.row_counts)
    for each in sorted(others, key=lambda each: len(each.row_counts.keys() - subject.row_counts.keys())):
        more_columns, more_models = columns | columns_of(each).keys(), models | each.row_counts.keys()
        if len(more_columns) < MAX_COLUMNS and len(more_models) <= _MOST_MODELS:
            batch, columns, models = [*batch, each], more_columns, more_models
    return batch
