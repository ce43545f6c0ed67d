"""How unusual each metric's latest complete period is, and which are too unusual to be chance among so many."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import date, timedelta

from kpi.analyses.diagnosis.hypotheses import missed_peak
from kpi.analyses.diagnosis.observations.start import observe
from kpi.context import Area
from kpi.errors import InputError, KpiError
from kpi.language import Language, Phrases
from kpi.metrics.dimensions import GRAIN_DAYS
from kpi.observation.extent import Extent, find_extent
from kpi.observation.movement import Movement
from kpi.observation.scope import resolve
from kpi.observation.shared import ScreeningObserver, SharedObserver, SharedScans
from kpi.period import Period
from kpi.policy import data_checks, watch
from kpi.request import Request
from kpi.result import Query
from kpi.warehouse.engine import QueryCancelledError
from kpi.workspace import Workspace


@dataclass(frozen=True)
class Screened:
    """`is_behind` says that the metric's data ends well before that of the others."""

    request: Request
    movement: Movement
    queries: Sequence[Query] = ()
    """Those whose ids the movement cites."""
    is_behind: bool = False
    is_amiss: bool = False
    """Its figure doesn't show it, but some days have no finite value, or a yearly peak did not come."""

    @property
    def metric(self) -> str:
        return self.movement.history.subject.metric

    @property
    def period(self) -> Period:
        return self.movement.period

    @property
    def z(self) -> float:
        return self.movement.z

    @property
    def chance(self) -> float:
        """How often an ordinary period lands this far out, either way."""
        return 0.0 if self.is_behind or self.is_amiss else math.erfc(abs(self.z) / math.sqrt(2))


@dataclass
class Screening:
    """With `own_budgets`, each metric may spend on BigQuery what one diagnosis may. Otherwise they share that."""

    language: Language = "en"
    own_budgets: bool = False
    shared: SharedScans = field(default_factory=SharedScans)
    readings: list[Screened] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)
    """Metrics that can't be judged, such as those with no history, each with the reason."""
    failures: dict[str, str] = field(default_factory=dict)
    complete: dict[str, date] = field(default_factory=dict)
    """Each metric's last complete day. Like `loaded`, it is not looked for when the period is given."""
    loaded: date | None = None
    """The last day on which any metric has rows."""

    @property
    def period(self) -> Period:
        """That of most metrics. One that loads late, or by the month, has its own."""
        return Counter(each.period for each in self.readings).most_common(1)[0][0]

    @contextmanager
    def attempt(
        self, workspace: Workspace, metric: str, kind: type[SharedObserver] = ScreeningObserver
    ) -> Iterator[SharedObserver]:
        """A silent observer for one metric, whose failure stops no other."""
        own = Workspace(workspace.project)
        own.catalog, own.knowledge, own.memory = workspace.catalog, workspace.knowledge, workspace.memory
        is_billed = self.own_budgets and workspace.warehouse.dialect == "bigquery"
        if not is_billed:
            own.warehouse, own.metrics = workspace.warehouse, workspace.metrics
        try:
            yield kind(own, self.language, self.shared)
        except QueryCancelledError:
            raise
        except InputError as error:
            self.skipped[metric] = str(error)
        except KpiError as error:
            self.failures[metric] = str(error)
        finally:
            if is_billed:
                own.close()

    def require_readings(self) -> None:
        """With nothing checked, silence would read as good news."""
        if not self.readings:
            metric, reason = next(iter((self.failures | self.skipped).items()))
            raise (KpiError if self.failures else InputError)(f"No metric could be checked. {metric}: {reason}")

    def stalled(self, today: date) -> date | None:
        """The last day of data, if that is long ago. Without this, a warehouse that stopped loading would look calm."""
        # Data that ends with a long period may well come a period at a time.
        allowed = data_checks.USUAL_LAG_DAYS + (self.period.days if self.loaded == self.period.end else 1)
        return self.loaded if self.loaded and (today - self.loaded).days > allowed else None


def metrics_to_screen(workspace: Workspace, area: Area | None) -> list[str]:
    """An area's own, if it lists any. Otherwise all but the plans, starting with those that areas list."""
    if area and area.metrics:
        return list(dict.fromkeys(area.metrics))
    every = workspace.catalog.metric_names()
    plans = {workspace.catalog.metric(name).plan for name in every}
    listed = [name for each in workspace.knowledge.areas() for name in each.metrics if name in every]
    return [name for name in dict.fromkeys([*listed, *sorted(every)]) if name not in plans]


def screen(
    workspace: Workspace, metrics: Sequence[str], span: Period | str, like: Request, *, own_budgets: bool = True
) -> Screening:
    """`span` is a period, or the grain whose latest complete step is meant. `like` gives the filter and language."""
    screening, extents = Screening(like.language or "en", own_budgets), dict[str, Extent]()
    for metric in metrics:
        with suppress(KpiError):
            observer = SharedObserver(workspace, screening.language, screening.shared)
            where = resolve(observer, like.changed(metric=metric)).where
            screening.shared.expected += [observer.subject(metric, each) for each in dict.fromkeys((None, where))]
    for metric in () if isinstance(span, Period) else metrics:
        with screening.attempt(workspace, metric) as observer:
            extents[metric] = find_extent(observer, metric)
    screening.loaded = max((each.loaded for each in extents.values()), default=None)
    screening.complete = {metric: each.complete for metric, each in extents.items()}
    horizon = max(screening.complete.values(), default=date.min)
    for metric in metrics if isinstance(span, Period) else extents:
        with screening.attempt(workspace, metric) as observer:
            request = like.changed(metric=metric)
            if isinstance(span, Period):
                screening.readings.append(_read(observer, request, span))
            else:
                screening.readings.append(_read_latest(observer, request, span, extents[metric], horizon))
    return screening


def screen_earlier(workspace: Workspace, screening: Screening) -> Screening:
    """The same metrics in the period before, as a rule from the rows that were already read."""
    earlier = Screening(screening.language, screening.own_budgets, screening.shared)
    for reading in screening.readings:
        with earlier.attempt(workspace, reading.metric) as observer:
            earlier.readings.append(_read(observer, reading.request, workspace.calendar.previous(reading.period)))
    return earlier


def stand_out(readings: Sequence[Screened], false_alarms: float | None = None) -> list[Screened]:
    """Those that pass the Benjamini-Hochberg test, the most unusual first.

    When nothing happened, it lets any through with a chance of `false_alarms`, however many metrics there are.
    """
    false_alarms = watch.FALSE_ALARMS if false_alarms is None else false_alarms
    ordered = sorted(readings, key=lambda each: (each.chance, -abs(each.z)))
    passing = [rank for rank, each in enumerate(ordered, 1) if each.chance <= false_alarms * rank / len(ordered)]
    moved = ordered[: max(passing, default=0)]
    steady = {each.metric for each in readings} - {each.metric for each in moved}
    return [each for each in moved if not _is_an_echo(each, steady)]


def _is_an_echo(reading: Screened, steady: set[str]) -> bool:
    """Growth on the period before swings when an incident ends, although all that it is made from is ordinary."""
    formula = reading.movement.history.subject.formula
    return (
        any(part.kind == "offset" for part in formula.parts) and bool(formula.inputs) and steady >= set(formula.inputs)
    )


def _read_latest(observer: SharedObserver, request: Request, grain: str, extent: Extent, horizon: date) -> Screened:
    calendar = observer.workspace.calendar
    reading = _read(observer, request, calendar.last_complete(grain, extent.complete))
    timeline = reading.movement.history.timeline
    if GRAIN_DAYS[timeline.grain] > GRAIN_DAYS[grain]:
        grain = timeline.grain
        reading = _read(observer, request, timeline.period(timeline.step(extent.complete + timedelta(1)) - 1))
    if (horizon - extent.loaded).days < data_checks.USUAL_LAG_DAYS + GRAIN_DAYS[timeline.grain]:
        return reading
    # Its own latest period would look healthy for ever, so it is judged on days that the others have and it lacks.
    due = calendar.last_complete(grain, horizon)
    missing = due if due.end > extent.loaded else Period(extent.loaded + timedelta(1), horizon)
    return replace(_read(observer, request, missing), is_behind=True)


def _read(observer: SharedObserver, request: Request, period: Period) -> Screened:
    request = request.changed(period=period)
    seen = observe(observer.workspace, request, observer=observer).seen
    movement, is_amiss = seen.movement, bool(seen.unreadable_steps or missed_peak.examine(seen))
    if not is_amiss and (movement.expected is None or movement.variation is None):
        raise InputError(Phrases("kpi.analyses.review", request.language or "en")("no_history"))
    return Screened(request, movement, observer.log.queries, is_amiss=is_amiss)
