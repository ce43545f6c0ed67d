"""How unusual each metric's latest complete period is, and which are too unusual to be chance among so many."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import date, timedelta

from kpi.analyses.diagnosis.observations.start import observe
from kpi.errors import InputError, KpiError
from kpi.language import Phrases
from kpi.metrics.dimensions import GRAIN_DAYS
from kpi.observation.extent import Extent, find_extent
from kpi.observation.movement import Movement
from kpi.observation.observer import Observer
from kpi.period import Period
from kpi.request import Request
from kpi.workspace import Workspace

GRAINS = ("day", "week", "month")
USUAL_LAG_DAYS = 3
FALSE_ALARMS = 0.01


@dataclass(frozen=True)
class Screened:
    """`is_behind` says that the metric's data ends well before that of the others."""

    request: Request
    movement: Movement
    is_behind: bool = False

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
        return 0.0 if self.is_behind else math.erfc(abs(self.z) / math.sqrt(2))


@dataclass
class Screening:
    readings: list[Screened] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)
    """Metrics that can't be judged, such as those with no history, each with the reason."""
    failures: dict[str, str] = field(default_factory=dict)
    loaded: date | None = None
    """The last day on which any metric has rows. It is not looked for when the period is given."""

    @contextmanager
    def attempt(self, workspace: Workspace, metric: str) -> Iterator[Workspace]:
        """A silent workspace for one metric, whose failure stops no other. On BigQuery it has a budget of its own."""
        own = Workspace(workspace.project)
        own.catalog, own.knowledge, own.memory = workspace.catalog, workspace.knowledge, workspace.memory
        is_billed = workspace.warehouse.dialect == "bigquery"
        if not is_billed:
            own.warehouse, own.metrics = workspace.warehouse, workspace.metrics
        try:
            yield own
        except InputError as error:
            self.skipped[metric] = str(error)
        except KpiError as error:
            self.failures[metric] = str(error)
        finally:
            if is_billed:
                own.close()


def screen(workspace: Workspace, metrics: Sequence[str], span: Period | str, like: Request) -> Screening:
    """`span` is a period, or the grain whose latest complete step is meant. `like` gives the area and the language."""
    screening, extents = Screening(), dict[str, Extent]()
    for metric in () if isinstance(span, Period) else metrics:
        with screening.attempt(workspace, metric) as own:
            extents[metric] = find_extent(Observer(own, like.language or "en"), metric)
    screening.loaded = max((each.loaded for each in extents.values()), default=None)
    horizon = max((each.complete for each in extents.values()), default=date.min)
    for metric in metrics if isinstance(span, Period) else extents:
        with screening.attempt(workspace, metric) as own:
            request = like.model_copy(update={"metric": metric})
            if isinstance(span, Period):
                screening.readings.append(_read(own, request, span))
            else:
                screening.readings.append(_read_latest(own, request, span, extents[metric], horizon))
    return screening


def stand_out(readings: Sequence[Screened], false_alarms: float = FALSE_ALARMS) -> list[Screened]:
    """Those that pass the Benjamini-Hochberg test, the most unusual first.

    When nothing happened, it lets any through with a chance of `false_alarms`, however many metrics there are.
    """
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


def _read_latest(workspace: Workspace, request: Request, grain: str, extent: Extent, horizon: date) -> Screened:
    calendar = workspace.calendar
    reading = _read(workspace, request, calendar.last_complete(grain, extent.complete))
    timeline = reading.movement.history.timeline
    if GRAIN_DAYS[timeline.grain] > GRAIN_DAYS[grain]:
        grain = timeline.grain
        reading = _read(workspace, request, timeline.period(timeline.step(extent.complete + timedelta(1)) - 1))
    if (horizon - extent.loaded).days < USUAL_LAG_DAYS + GRAIN_DAYS[timeline.grain]:
        return reading
    # Its own latest period would look healthy for ever, so it is judged on days that the others have and it lacks.
    due = calendar.last_complete(grain, horizon)
    missing = due if due.end > extent.loaded else Period(extent.loaded + timedelta(1), horizon)
    return replace(_read(workspace, request, missing), is_behind=True)


def _read(workspace: Workspace, request: Request, period: Period) -> Screened:
    request = request.model_copy(update={"period": period})
    movement = observe(workspace, request).seen.movement
    if movement.expected is None or movement.variation is None:
        raise InputError(Phrases("kpi.watch", request.language or "en")("no_history"))
    return Screened(request, movement)
