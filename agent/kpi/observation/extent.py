"""Where a metric's data ends, and the last day that can be trusted."""

from dataclasses import dataclass, replace
from datetime import date, timedelta

import numpy as np

from kpi.errors import InputError
from kpi.metrics import Formula
from kpi.metrics.dimensions import GRAIN_DAYS
from kpi.numerics.robust import Floats, divide, median
from kpi.observation.history import History, Subject, launch
from kpi.observation.observer import Observer
from kpi.period import Period
from kpi.policy import data_checks
from kpi.workspace import Workspace

_RECENT_DAYS = 120
_EARLIEST = date(1970, 1, 1)


@dataclass(frozen=True)
class Extent:
    loaded: date
    complete: date
    evidence: str


def latest_complete_day(workspace: Workspace, metric: str) -> date:
    return find_extent(Observer(workspace), metric).complete


def find_extent(observer: Observer, metric: str) -> Extent:
    """Today, a last day that is short of rows, and days whose conversion window is open are not complete."""
    history = _without_strays(_latest_rows(observer, observer.subject(metric)))
    formula, timeline, loaded = history.subject.formula, history.timeline, history.last_day()
    if loaded is None:
        raise InputError(f"{formula.metric} has no rows up to today. Run `dbt build`, or check the --target.")
    late = has_late_risk(observer.workspace, formula.metric)
    ends = []
    for model, rows in history.rows.items():
        # A source that is a day or two behind is waited for. One that is further behind is a finding.
        if (last := history.last_day(model)) and (loaded - last).days <= data_checks.USUAL_LAG_DAYS:
            stop = timeline.step(last) + 1
            ends.append(timeline.day(stop - partial_steps(rows[:stop], timeline.cycle, late)) - timedelta(1))
    complete = min(*ends, timeline.day(timeline.step(observer.today)) - timedelta(1))
    return Extent(loaded, complete - timedelta(open_window_days(formula)), history.evidence)


def open_window_days(formula: Formula) -> int:
    return (formula.window_days or 0) if any(part.kind == "conversion" for part in formula.parts) else 0


def has_late_risk(workspace: Workspace, metric: str) -> bool:
    catalog = workspace.catalog
    return any(risk.kind == "late_arriving" for risk in catalog.risks(catalog.metric(metric).unique_id))


def partial_steps(rows: Floats, cycle: int, late: bool) -> int:
    """How many of the last steps are far shorter of rows than the steps just before them.

    Only the last one can be, unless the model is declared to arrive late: a longer shortfall is a change to explain.
    """
    padded = np.concatenate([np.full(6 * cycle + 8, np.nan), rows])
    steps = len(padded) - 1 - np.arange(data_checks.MOST_LATE_DAYS + 4)
    usual = median(np.stack([padded[np.maximum(steps - back * cycle, 0)] for back in range(1, 6)]), 0)[0]
    filled = divide(padded[steps], np.where(usual >= data_checks.FEWEST_ROWS_FOR_PARTIAL, usual, 0))
    for count in range(data_checks.MOST_LATE_DAYS if late and cycle > 1 else 1, 0, -1):
        before = min(float(median(filled[count : count + 3])[0]), 1.0)
        if (
            filled[0] < data_checks.PARTIAL_SHARE * before
            and (filled[:count] < data_checks.PARTIAL_RUN_SHARE * before).all()
        ):
            return count
    return 0


def recent_days(observer: Observer, subject: Subject) -> Period:
    """Those in which the end of the data is looked for first."""
    recent = Period.ending(observer.today, max(_RECENT_DAYS, 8 * GRAIN_DAYS[subject.formula.grain]))
    return Period(recent.start.replace(day=1), observer.today)


def _without_strays(history: History) -> History:
    """A few scattered rows long after the rest, as with a mistyped date, are not where the data ends."""
    rows = {model: each.copy() for model, each in history.rows.items()}
    for each in rows.values():
        each[len(each) - launch(np.nan_to_num(each[::-1]), history.timeline.cycle) :] = 0
    return replace(history, rows=rows)


def _latest_rows(observer: Observer, subject: Subject) -> History:
    """Recent days are asked for first, since they are all that a live project needs and the cheapest to scan."""
    history = observer.histories([subject], recent_days(observer, subject))[0]
    if len(history.present) >= 6 * history.timeline.cycle:
        return history
    return observer.histories([subject], Period(_EARLIEST, observer.today), holidays=False)[0]
