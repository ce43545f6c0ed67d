"""A metric over a period, beside what was expected of it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

import numpy as np

from kpi.numerics.bridge_days import day_factor
from kpi.numerics.expectation import Expectation, Variation, expect
from kpi.numerics.onset import find_onset
from kpi.numerics.robust import Floats, divide
from kpi.numerics.shift import find_shift
from kpi.observation.history import History
from kpi.period import Period
from kpi.policy import changes, cycles, drivers
from kpi.reference import USUAL, Reference
from kpi.wording import Quantity, Topic


@dataclass(frozen=True)
class Movement:
    history: History
    period: Period
    expectation: Expectation
    actual: float | None
    expected: float | None
    expected_parts: Mapping[str, float]
    variation: Variation | None
    evidence: tuple[str, ...]
    reference: Reference = USUAL

    @property
    def topic(self) -> Topic:
        subject = self.history.subject
        return Topic(subject.metric, subject.unit, self.period, subject.where, subject.segment, self.evidence)

    @property
    def quantities(self) -> tuple[Quantity, Quantity]:
        """`actual` and `expected`, for a sentence."""
        return self.topic.value("actual", self.actual), self.topic.value("expected", self.expected)

    @property
    def gap_quantity(self) -> Quantity:
        actual, expected = self.quantities
        return actual.minus(expected)

    @property
    def from_days(self) -> float | None:
        """What the daily history alone makes of the period. `actual` may come from a query of the whole instead."""
        return known(self.history.series.value(np.array([self.start]), self.expectation.length)[0])

    @property
    def steps_known(self) -> int:
        """How many steps of data there are before the period."""
        return self.start - int(self.history.present[0]) if len(self.history.present) else 0

    @property
    def start(self) -> int:
        return self.expectation.start

    @property
    def stop(self) -> int:
        return self.expectation.start + self.expectation.length

    @property
    def gap(self) -> float:
        return 0.0 if self.actual is None or self.expected is None else self.actual - self.expected

    @property
    def direction(self) -> int:
        return -1 if self.gap < 0 else 1

    @property
    def z(self) -> float:
        if self.variation is None or self.actual is None or self.expected is None:
            return 0.0
        return self.variation.z(self.actual, self.expected)

    @property
    def moved(self) -> bool:
        return abs(self.z) >= changes.MOVED_Z

    @property
    def interval(self) -> tuple[float, float] | None:
        return self.variation.interval(self.expected) if self.variation and self.expected is not None else None

    @property
    def usual_error(self) -> float:
        """One standard error of an ordinary period, in the metric's units."""
        if self.variation is None or self.expected is None:
            return abs(self.expected or 0.0) / 10
        return self.variation.scale.shift(self.expected, self.variation.deviation) - self.expected

    @cached_property
    def daily_expected(self) -> Floats:
        """For each step of the history; NaN before the weeks that were fitted."""
        series, expectation = self.history.series, self.expectation
        fitted = series.evaluate(expectation.days)
        padded = np.concatenate([np.full(len(series), np.nan), fitted])[-len(series) :]
        if not self.reference.period:
            return padded
        forecast = series.evaluate(series.over(expectation.span()))
        chosen = series.evaluate({name: np.asarray(value) for name, value in self.expected_parts.items()})
        shifted: Floats = (
            padded + (chosen - forecast) / self._days_in_value if series.signed else padded * divide(chosen, forecast)
        )
        return shifted

    @property
    def _days_in_value(self) -> int:
        series = self.history.series
        return self.expectation.length if series.over_time == "sum" and not series.ratio else 1

    @cached_property
    def blocks(self) -> tuple[Period, ...]:
        """Over which segments are compared: the period, the baseline if any, then like spans, latest first."""
        history, timeline = self.history, self.history.timeline
        own = [timeline.span(each) for each in (self.period, self.reference.period) if each]
        spans = [*own, *(self._same_place() or self._same_weekdays())]
        if history.subject.snapshot:
            spans = [(history.balance_step(*span), 1) for span in spans]
        return tuple(timeline.period(*span) for span in spans)

    def _same_place(self) -> list[tuple[int, int]]:
        """For a period with a billing day or the like: the same place in earlier months."""
        origins = self.history.series.same_place(self.start, self.expectation.length)[: cycles.MONTHS_COMPARED].tolist()
        ends = [self.start, *origins]
        spans = [(first, min(self.expectation.length, end - first)) for first, end in zip(origins, ends, strict=False)]
        return spans if len(spans) > 1 else []

    def _same_weekdays(self) -> list[tuple[int, int]]:
        """The same weekdays of earlier weeks, leaving out the weeks that were themselves unusual."""
        expectation, series, week = self.expectation, self.history.series, self.history.timeline.cycle
        length = min(expectation.length, week)
        backs = list(range(week, min(expectation.lead, self.steps_known) + 1, week))
        backs = [back for back in backs if series.main_cycle(self.start - back, length) is None] or backs
        usual = (
            expectation.ordinary | np.pad(series.cycle_days[: self.start], (expectation.lead, 0))[-expectation.lead :]
        )
        ordinary = [back for back in backs if usual[-back:][:length].mean() > drivers.ORDINARY_WEEK]
        chosen = (ordinary if len(ordinary) >= drivers.FEWEST_WEEKS else backs)[: drivers.EARLIER_WEEKS]
        return [(self.start - back, length) for back in chosen]

    def daily_deviates(self) -> Floats:
        daily = self.expectation.daily_variation
        if daily is None:
            return np.full(len(self.daily_expected), np.nan)
        return daily.scale.gap(self.history.series.daily, self.daily_expected) / daily.deviation

    def onset(self) -> date:
        first, deviates = self._deviates_near()
        found = first + find_onset(deviates, self.start - first, self.stop - first)
        return self.history.timeline.day(found if self.fade_start is None else self.fade_start)

    @cached_property
    def fade_start(self) -> int | None:
        """The step at which the gap began to widen, if over a long period it came gradually and not at once."""
        (first, deviates), week = self._deviates_near(), self.history.timeline.cycle
        if self.expectation.length < changes.SHORTEST_LASTING_WEEKS * week:
            return None
        # A steady fade is a straight line in shares of the expected value, which deviates would bend.
        actual, due = self.history.series.daily[first : self.stop], self.daily_expected[first : self.stop]
        gaps = actual - due if self.history.series.signed else divide(actual - due, due)
        gaps[np.isnan(deviates[: len(gaps)])] = np.nan
        shift = find_shift(gaps, week, range(len(gaps) - week), self.direction, centred=True)
        return first + shift.start if shift and shift.is_gradual else None

    def _deviates_near(self) -> tuple[int, Floats]:
        """The first step on which the change may have begun, and the deviates from there on, in its direction."""
        first = max(self.start - changes.ONSET_WEEKS * self.history.timeline.cycle, 0)
        deviates = self.direction * self.daily_deviates()
        deviates[: self.start][self.history.series.holidays[: self.start]] = np.nan
        deviates[self.history.series.blackouts(self.start)] = np.nan
        # A day on which nothing was due and nothing came says nothing of when a change began.
        deviates[(self.daily_expected == 0) & (self.history.series.daily == 0)] = np.nan
        return first, deviates[first:]

    def at_end(self, steps: int) -> tuple[float | None, float | None]:
        """The actual and the expected value over the period's last steps, from the days alone."""
        series, due = self.history.series, {name: days[-steps:] for name, days in self.expectation.span().items()}
        return known(series.value(np.array([self.stop - steps]), steps)[0]), known(series.evaluate(series.over(due)))

    def ending(self, steps: int) -> "Movement":
        """The period's last steps, with what was expected of them before the period began."""
        skipped, (actual, expected) = self.expectation.length - steps, self.at_end(steps)
        ordinary = np.pad(self.expectation.ordinary, (0, skipped))
        late = replace(self.expectation, start=self.start + skipped, length=steps, ordinary=ordinary)
        parts = {name: float(value) for name, value in self.history.series.over(late.span()).items()}
        period = self.history.timeline.period(late.start, steps)
        return replace(self, period=period, expectation=late, actual=actual, expected=expected, expected_parts=parts)

    def of_part(self, name: str) -> "Movement":
        """The movement of one part alone, such as the denominator."""
        series = replace(self.history.series, parts={name: self.history.series.parts[name]}, ratio=None)
        history = replace(self.history, series=replace(series, evaluate=lambda parts: parts[name]))
        return measure_movement(history, self.period, self.reference)

    def z_of_days(self, steps: np.ndarray) -> float:
        """How unusual some of the period's days are, taken together."""
        series = self.history.series
        if self.variation is None or not len(steps):
            return 0.0
        actual = series.evaluate(series.over({name: values[steps] for name, values in series.parts.items()}))
        due = {name: values[steps - self.start] for name, values in self.expectation.span().items()}
        variation = self.variation.widened((self.expectation.length / len(steps)) ** 0.25)
        return variation.z(float(actual), float(series.evaluate(series.over(due))))


def measure_movement(history: History, period: Period, reference: Reference = USUAL) -> Movement:
    """From the daily history alone. That is exact for a metric whose parts add up over days."""
    series = history.series
    start, length = history.timeline.span(period)
    expectation = expect(series, start, length)
    parts, variation = series.over(expectation.span()), expectation.variation
    if baseline := reference.period:
        first, count = history.timeline.span(baseline)
        parts = {name: values[0] for name, values in series.over(series.days(np.array([first]), count)).items()}
        if series.over_time == "sum":
            times = dict.fromkeys(parts, length / count)
            if reference.is_reported:  # It is judged on like days and weekdays, and stated as it was.
                spans = (start, length), (first, count)
                times = {name: day_factor(series.parts[name], *spans, series.cycle) for name in parts}
            parts = {name: np.nan_to_num(value) * times[name] for name, value in parts.items()}
        # The baseline has a chance error of its own.
        variation = variation and variation.widened(math.sqrt(1 + min(length / count, 1)))
    actual = series.value(np.array([start]), length)[0]
    numbers = {name: float(value) for name, value in parts.items()}
    return Movement(
        history,
        period,
        expectation,
        known(actual),
        known(series.evaluate(parts)),
        numbers,
        variation,
        (history.evidence,),
        reference,
    )


def calibrated(movement: Movement, actual: float | None, expected: float | None, *evidence: str) -> Movement:
    """The movement with values that the warehouse computed over whole periods."""
    variation = movement.variation
    if variation and variation.scale.offset and expected and movement.expected:
        offset = variation.scale.offset * abs(expected / movement.expected)
        variation = replace(variation, scale=replace(variation.scale, offset=offset))
    return replace(
        movement, actual=actual, expected=expected, variation=variation, evidence=(*movement.evidence, *evidence)
    )


def known(value: Floats | float | None) -> float | None:
    return float(value) if value is not None and np.isfinite(value) else None
