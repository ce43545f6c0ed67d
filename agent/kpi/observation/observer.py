"""Fetches histories and measures movements for one analysis, each only once."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date, timedelta
from statistics import median

import numpy as np

from kpi.language import Language, Phrases, language_of
from kpi.metrics import Dimension, MetricQuery
from kpi.metrics.dimensions import GRAIN_DAYS
from kpi.observation.history import History, Subject, read_history
from kpi.observation.movement import Movement, calibrated, known, measure_movement
from kpi.observation.query_log import QueryLog
from kpi.period import Period
from kpi.policy import baseline, changes
from kpi.reference import USUAL, Reference
from kpi.request import Request
from kpi.segment import Segment, Value
from kpi.warehouse import Table
from kpi.warehouse.engine import OverBudgetError, QueryTimeout
from kpi.wording import Wording, Words, phrase
from kpi.workspace import Workspace

TOO_LARGE = (QueryTimeout, OverBudgetError)
_DAYS_AFTER = 10


class Observer:
    """It words only the purposes of its queries, in `language`."""

    def __init__(self, workspace: Workspace, language: Language = "en") -> None:
        self.workspace, self.say = workspace, Wording(language, "kpi.observation")
        self.settings = workspace.project.settings
        self.log = QueryLog(workspace.warehouse)
        # What had to be cut down or left out, to stay within the limits on time and cost.
        self.setbacks: list[Words] = []
        # Other metrics whose queries failed. The warehouse's own message is not passed on, since it may quote the data.
        self.unreadable: set[str] = set()
        # For a dimension's value that went by other names, all of its names. A query of the value takes in each.
        self.spellings: dict[tuple[str, Value], tuple[Value, ...]] = {}
        self.today = workspace.calendar.today()

    @classmethod
    def for_request(cls, workspace: Workspace, request: Request) -> "Observer":
        asked_in = language_of(request.question) if request.question else workspace.project.settings.language
        return cls(workspace, request.language or asked_in)

    def wording(self, metric: str, *packages: str) -> Wording:
        """For a result about the metric, with the text catalogs of an analysis."""
        dimensions = self.workspace.metrics.dimensions(metric)
        return Wording(self.say.language, *packages, "kpi.observation", dimensions=dimensions)

    def warnings(self) -> list[Words]:
        hidden = (
            [Phrases("kpi.metrics", self.say.language)("caveat.hidden_rows")]
            if self.workspace.project.hidden_areas
            else []
        )
        return [*hidden, *self.setbacks, *(phrase("retry.unreadable", metric=each) for each in sorted(self.unreadable))]

    def subject(self, metric: str, where: str | None = None, segment: Segment | None = None) -> Subject:
        layer = self.workspace.metrics
        return Subject(layer.formula(metric), layer.unit(metric), where, segment or {})

    def dimensions(self, metric: str) -> dict[str, Dimension]:
        """Those to search. Personal data is left out, since a result is forwarded, kept and shown to models."""
        skipped = {name.strip().lower() for name in self.settings.diagnosis.skip_dimensions}
        usable = (each for each in self.workspace.metrics.dimensions(metric) if each.kind == "categorical")
        return {each.name: each for each in usable if not (each.pii or {each.name, each.short_name} & skipped)}

    def reach(self, subject: Subject, period: Period, reference: Reference, years: float) -> Period:
        """The days to read: earlier years with the weeks that their baselines need, and a little after the period."""
        step = GRAIN_DAYS[subject.formula.grain]
        lead = min(max(baseline.WEEKS * max(step, 7), 2 * period.days + 14), 364 if step < 28 else 3660)
        start = min(period.start - timedelta(round(366 * years) + lead + 7), (reference.period or period).start)
        end = max(period.end, min(period.end + timedelta(_DAYS_AFTER), self.today), (reference.period or period).end)
        # A month's first day never cuts a month, and seldom a week that matters.
        return Period(start.replace(day=1), end)

    def holidays(self, reach: Period) -> Mapping[date, str]:
        return self.workspace.calendar.holidays(reach, self.say.language)

    def compile(self, query: MetricQuery) -> str:
        joined = {name: names for name, value in query.segment.items() if (names := self.spellings.get((name, value)))}
        if joined:
            among = [self._among(name, names) for name, names in joined.items()]
            where = " and ".join([*([f"({query.where}\n)"] if query.where else []), *among])
            segment = {name: value for name, value in query.segment.items() if name not in joined}
            query = replace(query, where=where, segment=segment)
        return self.workspace.metrics.compile(query)

    def _among(self, dimension: str, values: Sequence[Value]) -> str:
        literals = ", ".join(self.workspace.warehouse.syntax.literal(each) for each in values if each is not None)
        among = f"{dimension} in ({literals})"
        return f"({among} or {dimension} is null)" if None in values else among

    def histories(
        self, subjects: Sequence[Subject], reach: Period, like: History | None = None, *, holidays: bool = True
    ) -> list[History]:
        closed = self.holidays(reach) if holidays else {}
        return [
            read_history(subject, table, id_, reach, closed, self.settings.first_weekday, like)
            for subject, (table, id_) in zip(subjects, self.daily_tables(subjects, reach), strict=True)
        ]

    def daily_tables(self, subjects: Sequence[Subject], reach: Period) -> list[tuple[Table, str]]:
        """The rows of each subject's daily query, with the id of the query that gave them."""
        return self.log.run_many([(self.compile(each.daily(reach)), self._purpose("daily", each)) for each in subjects])

    def history(self, subject: Subject, period: Period, reference: Reference = USUAL) -> History:
        """As many earlier years as are set or, if that takes too long or costs too much, only the last weeks."""

        def read(years: float) -> History:
            reach, whole = self.reach(subject, period, reference, years), replace(subject, where=None, segment={})
            # Only the whole shows on which days a balance was taken.
            like = self.histories([whole], reach)[0] if subject.snapshot and subject != whole else None
            return self.histories([subject], reach, like)[0]

        try:
            return read(self.settings.diagnosis.earlier_years)
        except TOO_LARGE:
            self.setbacks.append(phrase("retry.history"))
            return read(0)

    def movement(self, history: History, period: Period, reference: Reference = USUAL) -> Movement:
        """A distinct count or a percentile over several days can't be had from the days, so it is queried whole."""
        movement = measure_movement(history, period, reference)
        subject, series, chosen = history.subject, history.series, reference.period
        if (
            subject.adds_up
            or subject.formula.needs_time
            or (period.days == 1 and not chosen and series.over_time != "sum")
        ):
            return movement
        earlier = [chosen] if chosen else self._ordinary_spans(movement)
        values, evidence = self._whole_spans(history, [period, *earlier])
        if chosen:
            return calibrated(movement, values[0], values[1], evidence)
        origins = np.array([history.timeline.step(each.start) for each in earlier], dtype=int)
        pairs = zip(values[1:], series.value(origins, movement.expectation.length), strict=True)
        factors = [whole / by_day for whole, by_day in pairs if whole and by_day and np.isfinite(by_day)]
        expected = known(movement.expected * median(factors)) if factors and movement.expected is not None else None
        return calibrated(movement, values[0], movement.expected if movement.expected == 0 else expected, evidence)

    def with_exact_actual(self, movement: Movement) -> Movement:
        """The movement with MetricFlow's own figure for the whole period as its `actual`, wherever there is one."""
        subject = movement.history.subject
        if subject.formula.needs_time or (not subject.adds_up and len(movement.evidence) > 1):
            return movement
        (whole,), evidence = self._whole_spans(movement.history, [movement.period])
        # MetricFlow has no value for a sum of no rows, where the days add up to zero.
        actual = movement.actual if whole is None and movement.actual == 0 else whole
        return calibrated(movement, actual, movement.expected, evidence)

    def whole(self, subject: Subject, periods: Sequence[Period]) -> tuple[list[float | None], str]:
        """The metric over each period, exactly as MetricFlow defines it."""
        name = self.workspace.warehouse.syntax.name(subject.metric)
        compiled = [self.compile(subject.query((subject.metric,), period)) for period in periods]
        spans = [f"select {at} as span, {name} from (\n{sql}\n) as span_{at}" for at, sql in enumerate(compiled)]
        sql = "\nunion all\n".join(spans) if len(spans) > 1 else compiled[0]
        table, evidence = self.log.run(sql, self._purpose("whole", subject))
        values = {row[0] if len(spans) > 1 else 0: row[-1] for row in table.rows}
        return [known(values.get(at)) for at in range(len(periods))], evidence

    def _whole_spans(self, history: History, periods: Sequence[Period]) -> tuple[list[float | None], str]:
        """Under a filter MetricFlow reads a balance on the last day with matching rows, which for a segment that left
        is an old one. So it is asked for the day on which the whole is read."""
        subject, timeline = history.subject, history.timeline
        if not subject.snapshot or not (subject.where or subject.segment):
            return self.whole(subject, periods)
        steps = [history.balance_step(*timeline.span(each)) for each in periods]
        values, evidence = self.whole(subject, [timeline.period(step) for step in steps])
        left = [0 <= step < len(history.series) and history.series.daily[step] == 0 for step in steps]
        return [0.0 if value is None and gone else value for value, gone in zip(values, left, strict=True)], evidence

    def _ordinary_spans(self, movement: Movement) -> list[Period]:
        """Recent spans of the period's length and weekdays, the most ordinary first."""
        expectation, timeline = movement.expectation, movement.history.timeline
        begun = int(movement.history.present[0]) if len(movement.history.present) else movement.start
        nearest = math.ceil(expectation.length / timeline.cycle) * timeline.cycle
        backs = [
            back for back in range(nearest, expectation.lead + 1, timeline.cycle) if movement.start - back >= begun
        ]
        backs.sort(key=lambda back: round(float((~expectation.ordinary[-back:][: expectation.length]).mean()), 1))
        return [timeline.period(movement.start - back, expectation.length) for back in backs[: changes.CALIBRATIONS]]

    def _purpose(self, kind: str, subject: Subject) -> str:
        say = self.wording(subject.metric) if subject.segment else self.say
        label = say.label(self.workspace.catalog.metric(subject.metric))
        within = say("purpose.within", label=label, segment=say.segment(subject.segment))
        return say(f"purpose.{kind}", label=within if subject.segment else label)
