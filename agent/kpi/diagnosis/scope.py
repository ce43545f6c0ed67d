"""What exactly is to be diagnosed: a request with its question read and its choices made."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import partial
from typing import TypeAlias

from kpi.catalog import Metric
from kpi.context import Area
from kpi.diagnosis.result import Request
from kpi.errors import InputError, UnclearError
from kpi.language import Language, language_of
from kpi.period import Period
from kpi.segment import Segment
from kpi.workspace import Workspace

Ask: TypeAlias = Callable[[str, Sequence[str]], int]
"""Puts a question and its choices to the user, and returns the position of the one chosen."""

MAX_PERIOD_DAYS = 1_100


@dataclass(frozen=True)
class Scope:
    metric: Metric
    period: Period | None
    baseline: Period | None
    where: str | None
    area: Area | None
    segment: Segment = field(default_factory=dict)
    """The values that the question named."""
    direction: int | None = None
    """The way that the question says the metric went."""
    notes: tuple[str, ...] = ()
    ignored: tuple[str, ...] = ()


def language_for(workspace: Workspace, request: Request) -> Language:
    if request.language:
        return request.language
    return language_of(request.question) if request.question else workspace.project.settings.language


def resolve(workspace: Workspace, request: Request, latest_day: Callable[[str], date], ask: Ask | None) -> Scope:
    """Flags win over the question, except that filters from both apply."""
    question = (request.question or "").strip()
    if question:
        scope = _from_question(workspace, question, request, latest_day, ask)
    elif request.metric:
        scope = Scope(workspace.catalog.metric(request.metric), None, None, None, None)
    else:
        raise InputError('Ask a question, as in kpi diagnose "why is revenue down?", or name a metric with --metric.')
    area = workspace.knowledge.area(request.area) if request.area else scope.area
    period, baseline = request.period or scope.period, request.baseline or scope.baseline
    for each in (period, baseline):
        if each and each.days > MAX_PERIOD_DAYS:
            raise InputError(f"{each} is longer than {MAX_PERIOD_DAYS:,} days, the limit. Choose a shorter period.")
    where = _joined(request.where, scope.where, area.filter if area else None)
    area = area or next((each for each in workspace.knowledge.areas() if each.filter and each.filter == where), None)
    return Scope(
        scope.metric, period, baseline, where, area, scope.segment, scope.direction, scope.notes, scope.ignored
    )


def _from_question(
    workspace: Workspace, question: str, request: Request, latest_day: Callable[[str], date], ask: Ask | None
) -> Scope:
    from kpi.question import read_question

    read = partial(read_question, workspace, question, latest_day=latest_day, reply_in=request.language)
    try:
        reading = read(metric=request.metric)
    except UnclearError as error:
        names = workspace.catalog.metric_names()
        if not ask or request.metric or not error.choices or not all(choice in names for choice in error.choices):
            raise
        chosen = error.choices[ask(str(error), error.choices)]
        reading = read(metric=chosen)
    return Scope(
        workspace.catalog.metric(reading.metric),
        reading.period,
        reading.baseline,
        reading.where,
        workspace.knowledge.area(reading.area) if reading.area else None,
        reading.segment,
        reading.direction,
        reading.notes,
        reading.ignored,
    )


def _joined(*filters: str | None) -> str | None:
    """One filter, leaving out any that an earlier one already holds, as a saved request's does when it is rerun."""
    kept: list[str] = []
    for each in filter(None, (each and each.strip() for each in filters)):
        if not any(each == other or _bracketed(each) in other for other in kept):
            kept.append(each)
    return " and ".join(map(_bracketed, kept)) if len(kept) > 1 else next(iter(kept), None)


def _bracketed(condition: str) -> str:
    return f"({condition}\n)" if "--" in condition or "#" in condition else f"({condition})"
