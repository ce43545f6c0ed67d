"""The period's last days are not all in yet: unloaded, partly loaded, or with their conversion window still open."""

from datetime import date, timedelta

import numpy as np

from kpi.diagnosis.case import Case, Finding
from kpi.diagnosis.extent import find_extent, has_late_risk, open_window_days, partial_steps
from kpi.diagnosis.movement import MOVED_Z
from kpi.diagnosis.regularity import due_days
from kpi.period import Period


def examine(case: Case) -> Finding:
    say, movement, timeline = case.say, case.movement, case.history.timeline
    reason, model, first, evidence = _first_incomplete_day(case)
    if first is None or first > case.period.end:
        return Finding(case.tested("late_rows", "rejected", say("late_rows.rejected"), evidence))
    days = Period(max(first, case.period.start), case.period.end)
    what = say(f"late_rows.{reason}", days=say.period(days), model=case.model_name(model))
    suspect, why = case.broken_model(model, ["late_arriving"])
    complete = np.arange(movement.start, timeline.step(days.start))
    # Where the complete days moved too, there is a real change to explain, and the late days are a caveat.
    settles = abs(movement.z_of_days(complete)) < MOVED_Z and (movement.moved or reason == "unloaded")
    finding = say.sentences(say("sentence", clause=what), why)
    return Finding(
        case.tested("late_rows", "supported", finding, evidence),
        verdict="data_issue" if settles else None,
        cause=what,
        onset=days.start,
        model=suspect if reason != "immature" else None,
        todo=say(f"late_rows.todo.{reason}", model=case.model_name(suspect)),
        warning=say("late_rows.warning", clause=what),
    )


def _first_incomplete_day(case: Case) -> tuple[str, str, date | None, tuple[str, ...]]:
    history, timeline, formula = case.history, case.history.timeline, case.subject.formula
    evidence, window = (history.evidence,), open_window_days(formula)
    found: list[tuple[date, str, str]] = []
    late = has_late_risk(case.workspace, formula.metric)
    for model, rows in history.rows.items():
        if (last := history.last_day(model)) is None:
            continue
        stop = timeline.step(last) + 1
        # The data ends only where later days were due and didn't come, or where there are no later days yet.
        unloaded = np.flatnonzero(due_days(case.movement, model)[stop:]) + stop
        if not len(unloaded) and last < case.observer.today - timedelta(2):
            continue
        if len(unloaded) and case.scope.where and find_extent(case.observer, formula).loaded > last + timedelta(2):
            continue
        if len(unloaded):
            found.append((timeline.day(int(unloaded[0])), "unloaded", model))
        if partial := partial_steps(rows[:stop], timeline.cycle, late):
            found.append((timeline.day(stop - partial), "partial", model))
        if window:
            found.append((last - timedelta(window - 1), "immature", model))
    if timeline.period(case.movement.stop - 1).end >= case.observer.today:
        found.append((timeline.day(timeline.step(case.observer.today)), "today", next(iter(history.rows))))
    if not found:
        return "", "", None, evidence
    first, reason, model = min(found)
    return reason, model, first, evidence
