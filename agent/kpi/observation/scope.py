"""What exactly is to be analysed: a request with its question read and its choices made."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cache, partial
from typing import TypeAlias

from kpi.catalog import Metric
from kpi.context import Area
from kpi.errors import InputError, UnclearError
from kpi.language import Language
from kpi.observation.extent import find_extent
from kpi.observation.observer import Observer
from kpi.period import Period
from kpi.reference import USUAL, Reference
from kpi.request import Request
from kpi.segment import Segment
from kpi.wording import Joined, Words, phrase
from kpi.workspace import Workspace

Ask: TypeAlias = Callable[[str, Sequence[str]], int]
"""Puts a question and its choices to the user, and returns the position of the one chosen."""

MAX_PERIOD_DAYS = 1_100


@dataclass(frozen=True)
class Scope:
    metric: Metric
    period: Period | None = None
    reference: Reference = USUAL
    where: str | None = None
    """Every condition on the rows: the user's own, the question's and the area's."""
    area: Area | None = None
    segment: Segment = field(default_factory=dict)
    """The values that the question named."""
    direction: int | None = None
    """The way that the question says the metric went."""
    notes: tuple[str, ...] = ()
    ignored: tuple[str, ...] = ()
    deep: bool = False

    @property
    def title(self) -> Words:
        """The metric with whatever narrows it, as briefly as is exact."""
        if not self.where:
            return self.metric
        names: list[Words] = [self.area.label] if self.area else []
        names += [self.segment] if self.segment else []
        narrowed = Joined(names, "segment.comma") if names else " ".join(self.where.split())
        return phrase("subject", label=self.metric, scope=narrowed)

    def pinned(self, request: Request, language: Language) -> Request:
        """The request with every choice filled in. It has no question, since "last week" will be another week."""
        area = self.area.name if self.area else None
        choices = {"metric": self.metric.name, "period": self.period, "reference": self.reference, "area": area}
        return request.changed(question=None, where=self.where, language=language, **choices)


def resolve(
    observer: Observer, request: Request, ask: Ask | None = None, latest_day: Callable[[str], date] | None = None
) -> Scope:
    """The request's fields win over its question, except that filters from both apply.

    Times such as "last week" count back from a metric's `latest_day`, which by default is looked up.
    """
    workspace = observer.workspace
    if question := (request.question or "").strip():
        latest_day = latest_day or cache(lambda metric: find_extent(observer, metric).complete)
        scope = _from_question(workspace, question, request, latest_day, ask)
    elif request.metric:
        scope = Scope(workspace.catalog.metric(request.metric))
    else:
        raise InputError('Ask a question, as in kpi diagnose "why is revenue down?", or name a metric with --metric.')
    area = workspace.knowledge.area(request.area) if request.area else scope.area
    period = request.period or scope.period
    reference = scope.reference if request.reference == USUAL else request.reference
    for each in (period, reference.period):
        if each and each.days > MAX_PERIOD_DAYS:
            raise InputError(f"{each} is longer than {MAX_PERIOD_DAYS:,} days, the limit. Choose a shorter period.")
    where = _joined(request.where, scope.where, area.filter if area else None)
    area = area or next((each for each in workspace.knowledge.areas() if each.filter and each.filter == where), None)
    return replace(scope, period=period, reference=reference, where=where, area=area, deep=request.deep)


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
        Reference.baseline(reading.baseline),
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
