"""The hours and the segment in which a metric left its usual daily shape."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, time

import numpy as np

from kpi.analyses.diagnosis.observations.breakdown import Breakdown, MovedSegment, largest_first
from kpi.analyses.diagnosis.result import DrillStep, Driver
from kpi.hours import HOUR, Hours
from kpi.numerics.robust import Floats, divide
from kpi.numerics.window import Hourly, Window
from kpi.observation.cube import Cube
from kpi.observation.hourly import fetch_hourly
from kpi.observation.movement import Movement, known
from kpi.observation.observer import Observer
from kpi.observation.query_log import cite
from kpi.observation.scope import Scope
from kpi.period import Period
from kpi.policy import hours as policy
from kpi.reference import USUAL
from kpi.segment import Segment, bounds

MOST_SPLITS = 8
_MOST_VALUES = 200
_CANDIDATES_TESTED = 20


@dataclass(frozen=True)
class HoursThatMoved:
    """`actual` and `expected` are the metric within the segment and the hours."""

    hours: Hours
    segment: Segment
    actual: float
    expected: float
    overall: MovedSegment
    """Over the whole period: the segment against what it would have shown without those hours' gap."""
    by_hour: tuple[tuple[float, float], ...]
    """The segment's actual and expected value in each loaded hour of the period. A rate of nothing is NaN."""


@dataclass(frozen=True)
class HourSearch:
    moved: HoursThatMoved | None
    evidence: tuple[str, ...]

    def answer(self, movement: Movement) -> HoursThatMoved | None:
        """The hours, unless whole days moved and they are only a small part of that."""
        is_minor = self.moved and movement.moved and (self.moved.overall.driver.share or 0) < policy.WINDOW_EXPLAINS
        return None if is_minor else self.moved

    def added_to(self, breakdown: Breakdown, movement: Movement) -> Breakdown:
        """A few hours may be too little for the search over whole days, or show there in a nested segment."""
        found = self.answer(movement)
        if not found or not found.segment:
            return breakdown
        apart = [each for each in breakdown.moved if not _are_nested(found.segment, each.driver.segment)]
        same = [each for each in breakdown.moved if each.driver.segment == found.segment]
        agrees = same and same[0].driver.contribution * found.overall.driver.contribution > 0
        return replace(breakdown, moved=largest_first([same[0] if agrees else found.overall, *apart]))


@dataclass(frozen=True)
class _Candidate:
    segment: Segment
    hourly: Hourly
    out_of: Floats | None


def search_hours(observer: Observer, scope: Scope, movement: Movement, cube: Cube | None) -> HourSearch | None:
    """None if the metric or the period can't be looked at by the hour."""
    if not (days := _days_to_read(observer, scope, movement)):
        return None
    search = _Search(observer, movement, days)
    # The warehouse would send a row for each hour of each value, so only dimensions with few values are used.
    sized = zip(cube.values, cube.dimensions, strict=True) if cube else ()
    usable = sorted(
        (len(values), name)
        for values, name in sized
        if 1 < len(values) <= _MOST_VALUES and not any(map(bounds, values))
    )
    return search.run([name for _, name in usable[:MOST_SPLITS]])


def _days_to_read(observer: Observer, scope: Scope, movement: Movement) -> Period | None:
    history, period = movement.history, movement.period
    subject, weeks = history.subject, min(movement.steps_known // 7, policy.EARLIER_WEEKS)
    is_plain = subject.adds_up and not subject.formula.needs_time and scope.reference == USUAL and not scope.hours
    # A holiday has a shape of its own.
    is_ordinary = history.timeline.grain == "day" and not history.series.holidays[movement.start : movement.stop].any()
    if not (is_plain and is_ordinary) or period.days > policy.MOST_DAYS or weeks < policy.FEWEST_WEEKS:
        return None
    has_hours = "hour" in observer.workspace.metrics.grains(subject.metric)
    return Period(period.shifted(-7 * weeks).start, period.end) if has_hours else None


class _Search:
    def __init__(self, observer: Observer, movement: Movement, days: Period) -> None:
        self._observer, self._movement, self._days = observer, movement, days
        self._subject, self._loaded = movement.history.subject, 24 * movement.period.days
        self._evidence: list[str] = []

    def run(self, splits: Sequence[str]) -> HourSearch:
        (whole, *_) = [*self._candidates({}, [None]), None]
        found = whole and self._best(whole, [whole, *self._candidates({}, splits)])
        if not whole or not found:
            return HourSearch(None, cite(self._evidence))
        chosen, window = found
        if _reach(whole.hourly.minus(chosen.hourly), chosen.hourly, window) >= policy.SHARED_BY_THE_REST:
            chosen = whole
        elif chosen is whole:
            chosen = self._narrowest(whole, window, splits)
        if chosen is not whole:
            chosen = self._narrowest(chosen, window, [each for each in splits if each not in chosen.segment])
        return HourSearch(self._describe(whole, chosen, window), cite(self._evidence))

    def _candidates(self, within: Segment, splits: Sequence[str | None]) -> Iterator[_Candidate]:
        fetched = fetch_hourly(self._observer, replace(self._subject, segment=within), self._days, splits)
        for split, each in zip(splits, fetched, strict=True):
            self._evidence.append(each.evidence)
            for value, parts in each.parts.items():
                amount, out_of = self._sides(parts)
                if not split and not within:
                    self._stop_at_the_last_row(amount if out_of is None else out_of)
                if (amount >= 0).all():
                    hourly = Hourly.of(amount, out_of, self._movement.period.days, self._loaded)
                    yield _Candidate({**within, split: value} if split else within, hourly, out_of)

    def _sides(self, parts: Mapping[str, Floats]) -> tuple[Floats, Floats | None]:
        if ratio := self._subject.formula.ratio:
            return parts[ratio[0].name], parts[ratio[1].name]
        return np.nan_to_num(self._subject.formula.evaluate(parts)), None

    def _stop_at_the_last_row(self, volume: Floats) -> None:
        """Empty hours at the very end of the data have not been loaded. Anywhere else they are zeros."""
        period, last = self._movement.period, self._movement.history.last_day()
        if last and last <= period.end:
            self._loaded = int(np.flatnonzero(np.append(1, volume[-period.days :])).max())

    def _best(self, whole: _Candidate, candidates: Sequence[_Candidate]) -> tuple[_Candidate, Window] | None:
        day = whole.hourly.expected[-whole.hourly.days :].sum() / whole.hourly.days
        windows = [(each, window) for each in candidates if (window := each.hourly.best_window())]
        for each, window in sorted(windows, key=lambda pair: -pair[1].strength)[:_CANDIDATES_TESTED]:
            if abs(_gap(each.hourly, window)) >= policy.LEAST_SHARE_OF_DAY * day and each.hourly.stands_out(window):
                return each, window
        return None

    def _narrowest(self, wider: _Candidate, window: Window, splits: Sequence[str]) -> _Candidate:
        """The part of a segment that holds nearly all of the window's gap while its other parts held, if any does."""
        parts = [
            each
            for each in self._candidates(wider.segment, splits)
            if _gap(each.hourly, window) / _gap(wider.hourly, window) >= policy.NARROWER_HOLDS
            and _reach(wider.hourly.minus(each.hourly), each.hourly, window) < policy.SHARED_BY_THE_REST
            and each.hourly.totals(window)[1] < policy.NARROWER_HOLDS * wider.hourly.totals(window)[1]
        ]
        return min(parts, key=lambda each: each.hourly.totals(window)[1], default=wider)

    def _describe(self, whole: _Candidate, chosen: _Candidate, window: Window) -> HoursThatMoved:
        period, ratio, hourly = self._movement.period, self._subject.formula.ratio, chosen.hourly
        came, due = hourly.totals(window)
        by_hour = np.stack([each[-period.days :].ravel() for each in (hourly.actual, hourly.expected)], 1)
        in_window = in_segment = in_period = 1.0
        if ratio and chosen.out_of is not None and whole.out_of is not None:
            volume = chosen.out_of[-period.days :].ravel() / ratio[2]
            in_window, in_period = (
                volume[window.start : window.stop].sum(),
                whole.out_of[-period.days :].sum() / ratio[2],
            )
            in_segment, by_hour = volume.sum(), divide(by_hour, volume[:, None])
        total, contribution = hourly.actual[-period.days :].sum(), (came - due) / in_period
        share = known(divide(contribution, self._movement.gap))
        driver = Driver(
            segment=dict(chosen.segment),
            effect="rate" if ratio else "volume",
            contribution=contribution,
            share=share,
            actual=total / in_segment,
            expected=(total - came + due) / in_segment,
            path=(DrillStep(segment=dict(chosen.segment), contribution=contribution, share=share),),
            evidence=cite(self._evidence),
        )
        midnight = datetime.combine(period.start, time())
        return HoursThatMoved(
            Hours(midnight + window.start * HOUR, midnight + window.stop * HOUR),
            chosen.segment,
            came / in_window,
            due / in_window,
            MovedSegment(driver, float(divide(hourly.expected.sum(), whole.hourly.expected.sum(), 0.0))),
            tuple(map(tuple, by_hour[: self._loaded].tolist())),
        )


def _are_nested(one: Segment, other: Segment) -> bool:
    return one.items() <= other.items() or other.items() <= one.items()


def _gap(hourly: Hourly, window: Window) -> float:
    came, due = hourly.totals(window)
    return came - due


def _reach(rest: Hourly, moved: Hourly, window: Window) -> float:
    """How far the rest moved in the window, relative to its size, as a share of how far the segment did."""
    own, others = (float(divide(_gap(each, window), each.totals(window)[1], 0.0)) for each in (moved, rest))
    return others / own if own else 0.0
