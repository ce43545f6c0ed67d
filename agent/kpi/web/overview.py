"""The home page's metrics: the first step of `kpi watch`, with a trend for each."""

import hashlib
import threading
import time
from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, date, datetime
from pathlib import Path

from pydantic import BaseModel, ValidationError

from kpi.analyses.diagnosis.confidence import can_judge
from kpi.analyses.diagnosis.result import Point
from kpi.analyses.review.screening import Screened, Screening, metrics_to_screen, screen, stand_out
from kpi.files import write_atomically
from kpi.language import Language
from kpi.observation.movement import known
from kpi.period import Period
from kpi.project import Project
from kpi.report.palette import Tone, tone_of
from kpi.report.typography import period_text
from kpi.request import Request
from kpi.wording import Wording
from kpi.workspace import Workspace

KEPT_SECONDS = 15 * 60
_WEEKS_SHOWN = 8
_FEWEST_POINTS = 12
_FORMAT = 1


class Written(BaseModel):
    """With units, in the language asked for."""

    period: str
    actual: str
    expected: str
    change: str


class Glance(BaseModel):
    """`moved` is beyond what chance gives among this many metrics. `behind` says that its data ends early."""

    metric: str
    label: str
    period: Period
    actual: float | None
    expected: float | None
    moved: bool
    behind: bool
    can_judge: bool = True
    """False where it is far from usual, yet varies too much to be called either moved or steady."""
    tone: Tone | None
    written: Written
    series: list[Point]


class Overview(BaseModel):
    """`unchecked` gives the reason for each metric that can't be judged. No metric is `left_out`."""

    metrics: list[Glance]
    unchecked: dict[str, str]
    left_out: int = 0
    data_ends: date | None
    checked_at: datetime


@dataclass(frozen=True)
class _Kept:
    screening: Screening
    time: float


class Overviews:
    """Each area's screening is kept for a while, since a warehouse may charge for every visit to the page."""

    def __init__(self) -> None:
        self._kept: dict[str | None, _Kept] = {}
        self._locks: dict[str | None, threading.Lock] = defaultdict(threading.Lock)

    def get(self, project: Project, area: str | None, language: Language, *, refresh: bool = False) -> Overview:
        oldest = max(time.time() - (0 if refresh else KEPT_SECONDS), _last_dbt_run(project))
        with Workspace(project) as workspace:
            chosen = workspace.knowledge.area(area) if area else None
            area = chosen.name if chosen else None
            with self._locks[area]:
                kept = self._kept.get(area)
                if not kept or kept.time < oldest:
                    names = metrics_to_screen(workspace, chosen)
                    screening = screen(workspace, names, "week", Request(area=area, language=language))
                    kept = _Kept(screening, time.time())
                    # A warehouse that was down or locked is tried again on the next visit.
                    if screening.readings or not screening.failures:
                        self._kept[area] = kept
            overview = _overview(workspace, kept, language)
        if overview.metrics:
            write_atomically(_path(project, area, language), overview.model_dump_json())
        return overview


def glance_of(project: Project, metric: str, language: Language) -> Glance | None:
    """One metric as it stands now, judged alone. None if it can't be judged."""
    with Workspace(project) as workspace:
        readings = screen(
            workspace, [workspace.catalog.metric(metric).name], "week", Request(language=language)
        ).readings
        return _glance(workspace, readings[0], bool(stand_out(readings)), Wording(language)) if readings else None


def last_overview(project: Project, area: str | None, language: Language) -> Overview | None:
    """The one last given, however old, for a page to show while the metrics are checked again."""
    try:
        return Overview.model_validate_json(_path(project, area, language).read_bytes())
    except (FileNotFoundError, ValidationError):
        return None


def _last_dbt_run(project: Project) -> float:
    """When dbt last ran here, which may have changed the data. A build elsewhere can't be seen."""
    try:
        return (project.artifacts_dir / "run_results.json").stat().st_mtime
    except FileNotFoundError:
        return 0.0


def _path(project: Project, area: str | None, language: Language) -> Path:
    key = repr((_FORMAT, project.profiles_flag, project.target, area, language))
    return project.state_dir() / "overviews" / f"{hashlib.sha256(key.encode()).hexdigest()[:16]}.json"


def _overview(workspace: Workspace, kept: _Kept, language: Language) -> Overview:
    screening, say = kept.screening, Wording(language)
    moved = {each.metric: each for each in stand_out(screening.readings)}
    # Of those that moved, the ones that the team lists as its own lead, and then the most unusual.
    listed = {name for area in workspace.knowledge.areas() for name in area.metrics}
    readings = sorted(moved.values(), key=lambda each: each.metric not in listed)
    readings += (each for each in screening.readings if each.metric not in moved)
    defined = workspace.catalog.metric_names()
    return Overview(
        metrics=[_glance(workspace, each, each.metric in moved, say) for each in readings if each.metric in defined],
        unchecked=screening.skipped | screening.failures,
        data_ends=screening.loaded,
        checked_at=datetime.fromtimestamp(kept.time, UTC),
    )


def _glance(workspace: Workspace, reading: Screened, moved: bool, say: Wording) -> Glance:
    metric, movement = workspace.catalog.metric(reading.metric), reading.movement
    history, unit, daily = movement.history, workspace.metrics.unit(metric.name), movement.expectation.daily_variation
    series = []
    for step in range(
        max(movement.stop - max(_WEEKS_SHOWN * history.timeline.cycle, _FEWEST_POINTS), 0), movement.stop
    ):
        actual, expected = known(history.series.daily[step]), known(movement.daily_expected[step])
        low, high = daily.interval(expected) if daily and expected is not None else (None, None)
        series.append(Point(day=history.timeline.day(step), actual=actual, expected=expected, low=low, high=high))
    return Glance(
        metric=metric.name,
        label=say.label(metric),
        period=reading.period,
        actual=movement.actual,
        expected=movement.expected,
        moved=moved,
        behind=reading.is_behind,
        can_judge=can_judge(movement),
        tone="warning"
        if reading.is_behind or reading.is_amiss
        else tone_of(movement.gap, metric.good_direction)
        if moved
        else None,
        written=Written(
            period=period_text(reading.period, say.language),
            actual=unit.value(movement.actual),
            expected=unit.value(movement.expected),
            change=say.change(movement.actual, movement.expected, unit),
        ),
        series=series,
    )
