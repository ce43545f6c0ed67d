"""What exactly is to be analysed: a request with its question read and its choices made."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache
from typing import TypeAlias

from kpi.catalog import Metric
from kpi.context import Area
from kpi.errors import InputError
from kpi.hours import Hours
from kpi.language import Language
from kpi.observation.extent import find_extent
from kpi.observation.observer import Observer
from kpi.period import Period
from kpi.question.conditions import all_of, editable, flattened, in_words
from kpi.reference import USUAL, Reference
from kpi.request import Request
from kpi.wording import Joined, Words, phrase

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
    rows: Words = ""
    """Those conditions, as people read them."""
    by: tuple[str, ...] = ()
    direction: int | None = None
    """The way that the question says the metric went."""
    notes: tuple[str, ...] = ()
    ignored: tuple[str, ...] = ()
    deep: bool = False
    hours: Hours | None = None
    """`where` then keeps those hours of every week, so that they are set against the same hours."""

    @property
    def title(self) -> Words:
        """The metric with whatever narrows it, as briefly as is exact."""
        if not self.where:
            return self.metric
        narrowed = Joined([self.rows, self.hours or ""], "segment.comma") if self.rows else self.where
        return phrase("subject", label=self.metric, scope=narrowed)

    def pinned(self, request: Request, language: Language) -> Request:
        """The request with every choice filled in. It has no question, since "last week" will be another week."""
        return request.without_words().changed(
            metric=self.metric.name,
            period=self.period,
            hours=self.hours,
            reference=self.reference,
            by=self.by,
            where=self.where,
            filters=(),
            areas=[self.area.name] if self.area else [],
            excluded_areas=(),
            language=language,
        )


def resolve(
    observer: Observer, request: Request, ask: Ask | None = None, latest_day: Callable[[str], date] | None = None
) -> Scope:
    """The scope of a request, whose question is read first if that is still to do."""
    workspace, request = observer.workspace, read(observer, request, ask, latest_day)
    if not request.metric:
        raise InputError('Ask a question, as in kpi diagnose "why is revenue down?", or name a metric with --metric.')
    metric = workspace.catalog.metric(request.metric)
    for each in (request.period, request.reference.period):
        if each and each.days > MAX_PERIOD_DAYS:
            raise InputError(f"{each} is longer than {MAX_PERIOD_DAYS:,} days, the limit. Choose a shorter period.")
    parts, hours = editable(workspace, request).changed(language=observer.say.language), request.hours
    same_hours = workspace.metrics.during_hours(hours, metric.name, every_week=True) if hours else None
    return Scope(
        metric,
        hours.period if hours else request.period,
        request.reference,
        all_of([flattened(workspace, request).where, same_hours]),
        workspace.knowledge.area(parts.areas[0]) if len(parts.areas) == 1 else None,
        in_words(workspace, parts),
        request.by,
        request.direction,
        request.notes,
        request.ignored,
        request.deep,
        hours,
    )


def read(
    observer: Observer, request: Request, ask: Ask | None = None, latest_day: Callable[[str], date] | None = None
) -> Request:
    """Times such as "last week" count back from a metric's `latest_day`, which by default is looked up."""
    if not request.is_unread:
        return request
    from kpi.question.asking import GapError
    from kpi.question.reader import read_request

    latest_day = latest_day or cache(lambda metric: find_extent(observer, metric).complete)
    try:
        return read_request(observer.workspace, request, latest_day)
    except GapError as error:
        if not ask or not error.choices:
            raise
        chosen = error.gap.choices[ask(str(error), error.choices)].request
        return read_request(observer.workspace, chosen or request, latest_day)
