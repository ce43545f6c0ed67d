"""Fetches histories and measures movements for one diagnosis, each only once."""

import math
from collections.abc import Callable, Mapping, Sequence
from datetime import date, datetime, timedelta
from statistics import median
from zoneinfo import ZoneInfo

import numpy as np

from kpi.diagnosis.evidence import Evidence
from kpi.diagnosis.history import History, Subject, read_history
from kpi.diagnosis.movement import Movement, calibrated, known, measure_movement
from kpi.diagnosis.public_holidays import holidays_of
from kpi.diagnosis.wording import Wording
from kpi.metrics.dimensions import GRAIN_DAYS
from kpi.numerics.expectation import BASELINE_WEEKS
from kpi.period import Period
from kpi.warehouse.engine import OverBudgetError, QueryTimeout
from kpi.workspace import Workspace

TOO_LARGE = (QueryTimeout, OverBudgetError)
_DAYS_AFTER = 10
_CALIBRATIONS = 3


class Observer:
    def __init__(self, workspace: Workspace, say: Wording) -> None:
        self.workspace, self.say = workspace, say
        self.settings = workspace.project.settings
        self.evidence = Evidence(workspace.warehouse)
        self.retries: list[str] = []
        # Other metrics whose queries failed. The warehouse's own message is not passed on, since it may quote the data.
        self.unreadable: set[str] = set()
        self.today = datetime.now(ZoneInfo(self.settings.timezone)).date()

    def reach(self, subject: Subject, period: Period, baseline: Period | None, years: float) -> Period:
        """The days to read: earlier years with the weeks that their baselines need, and a little after the period."""
        step = GRAIN_DAYS[subject.formula.grain]
        lead = min(max(BASELINE_WEEKS * max(step, 7), 2 * period.days + 14), 364 if step < 28 else 3660)
        start = min(period.start - timedelta(round(366 * years) + lead + 7), baseline.start if baseline else date.max)
        end = max(period.end, min(period.end + timedelta(_DAYS_AFTER), self.today), (baseline or period).end)
        # A month's first day never cuts a month, and seldom a week that matters.
        return Period(start.replace(day=1), end)

    def holidays(self, reach: Period) -> Mapping[date, str]:
        return holidays_of(self.settings.country, reach.start.year, reach.end.year, self.say.language)

    def histories(
        self, subjects: Sequence[Subject], reach: Period, like: History | None = None, *, holidays: bool = True
    ) -> list[History]:
        layer, closed = self.workspace.metrics, self.holidays(reach) if holidays else {}
        wanted = [(layer.compile(each.daily(reach)), self._purpose("daily", each)) for each in subjects]
        return [
            read_history(subject, table, id_, reach, closed, self.settings.first_weekday, like)
            for subject, (table, id_) in zip(subjects, self.evidence.run_many(wanted), strict=True)
        ]

    def history(self, subject: Subject, reach: Callable[[float], Period]) -> History:
        """As many earlier years as are set or, if that takes too long or costs too much, only the last weeks."""
        try:
            return self.histories([subject], reach(self.settings.diagnosis.earlier_years))[0]
        except TOO_LARGE:
            self.retries.append(self.say("retry.history"))
            return self.histories([subject], reach(0))[0]

    def movement(self, history: History, period: Period, baseline: Period | None = None) -> Movement:
        """A distinct count or a percentile over several days can't be had from the days, so it is queried whole."""
        movement = measure_movement(history, period, baseline)
        subject, series = history.subject, history.series
        if (
            subject.adds_up
            or subject.formula.needs_time
            or (period.days == 1 and not baseline and series.over_time != "sum")
        ):
            return movement
        earlier = [baseline] if baseline else self._ordinary_spans(movement)
        values, evidence = self.whole(subject, [period, *earlier])
        if baseline:
            return calibrated(movement, values[0], values[1], evidence)
        origins = np.array([history.timeline.step(each.start) for each in earlier], dtype=int)
        pairs = zip(values[1:], series.value(origins, movement.expectation.length), strict=True)
        factors = [whole / by_day for whole, by_day in pairs if whole and by_day and np.isfinite(by_day)]
        expected = known(movement.expected * median(factors)) if factors and movement.expected is not None else None
        return calibrated(movement, values[0], movement.expected if movement.expected == 0 else expected, evidence)

    def whole(self, subject: Subject, periods: Sequence[Period]) -> tuple[list[float | None], str]:
        """The metric over each period, exactly as MetricFlow defines it."""
        layer, name = self.workspace.metrics, self.workspace.warehouse.syntax.name(subject.metric)
        compiled = [layer.compile(subject.query((subject.metric,), period)) for period in periods]
        spans = [f"select {at} as span, {name} from (\n{sql}\n) as span_{at}" for at, sql in enumerate(compiled)]
        sql = "\nunion all\n".join(spans) if len(spans) > 1 else compiled[0]
        table, evidence = self.evidence.run(sql, self._purpose("whole", subject))
        values = {row[0] if len(spans) > 1 else 0: row[-1] for row in table.rows}
        return [known(values.get(at)) for at in range(len(periods))], evidence

    def _ordinary_spans(self, movement: Movement) -> list[Period]:
        """Recent spans of the period's length and weekdays, the most ordinary first."""
        expectation, timeline = movement.expectation, movement.history.timeline
        begun = int(movement.history.present[0]) if len(movement.history.present) else movement.start
        nearest = math.ceil(expectation.length / timeline.cycle) * timeline.cycle
        backs = [
            back for back in range(nearest, expectation.lead + 1, timeline.cycle) if movement.start - back >= begun
        ]
        backs.sort(key=lambda back: round(float((~expectation.ordinary[-back:][: expectation.length]).mean()), 1))
        return [timeline.period(movement.start - back, expectation.length) for back in backs[:_CALIBRATIONS]]

    def _purpose(self, kind: str, subject: Subject) -> str:
        label = self.say.label(self.workspace.catalog.metric(subject.metric))
        within = self.say("purpose.within", label=label, segment=self.say.segment(subject.segment))
        return self.say(f"purpose.{kind}", label=within if subject.segment else label)
