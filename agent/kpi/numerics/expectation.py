"""What a metric should have shown over a span of days, and how far from that it usually lands.

The usual variation is measured, not assumed: the same forecast is made for earlier spans of the metric's own history.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from kpi.numerics.baseline import Fit, fit, ordinary_days, windows_before
from kpi.numerics.cycles import Cycle, find_cycles
from kpi.numerics.robust import Floats, Mask, as_normal, as_student, divide, mean, median, spread
from kpi.policy import baseline, cycles

Parts = Mapping[str, Floats]

BASELINE_WEEKS = baseline.WEEKS
Z_95 = 1.96


@dataclass(frozen=True)
class Series:
    """A metric's parts by day, NaN where nothing is known. `over_time` says how a part's days make a span."""

    parts: Parts
    evaluate: Callable[[Parts], Floats]
    holidays: Mask
    cycle: int = 7
    ratio: tuple[str, str] | None = None
    over_time: Literal["sum", "mean", "last"] = "sum"
    resets: Mask | None = None
    """For a running total, such as a month to date: the days on which it starts again."""
    recurrences: Mask | None = None
    """For each rule of the calendar that may set a billing day or the like, the days that it picks."""

    def __len__(self) -> int:
        return len(self.holidays)

    @cached_property
    def daily(self) -> Floats:
        return self.evaluate(self.parts)

    @cached_property
    def signed(self) -> bool:
        return bool((self.daily < 0).any())

    @cached_property
    def is_average(self) -> bool:
        """Whether a longer span leaves it as it is, as it does a rate."""
        doubled = self.evaluate({name: 2 * values for name, values in self.parts.items()})
        return self.over_time == "mean" or np.allclose(doubled, self.daily, equal_nan=True)

    @cached_property
    def cycles(self) -> dict[str, list[Cycle]]:
        """By part, those of the `recurrences` that it follows."""
        if self.recurrences is None or self.over_time == "last":
            return {}
        found = {}
        for name, values in self.parts.items():
            # Days after the last with a value are not loaded yet.
            is_loaded = np.logical_or.accumulate(np.nan_to_num(values[::-1]) != 0)[::-1]
            usable = np.where(is_loaded & ~self.holidays, values, np.nan)
            found[name] = find_cycles(usable, self.recurrences, self.cycle)
        return found

    @cached_property
    def cycle_days(self) -> Mask:
        days = [each.weights != 0 for found in self.cycles.values() for each in found]
        picked: Mask = np.logical_or.reduce([np.zeros(len(self), bool), *days])
        return picked

    def blackouts(self, before: int) -> Mask:
        """Weeks of nothing at all between busy ones. They were lost or shut, and say nothing of the level since."""
        unknown, week = np.zeros(len(self), bool), self.cycle
        if self.over_time != "sum" or week == 1:
            return unknown
        active = np.flatnonzero(np.any([np.nan_to_num(each[: max(before, 0)]) for each in self.parts.values()], axis=0))
        for at in np.flatnonzero(np.diff(active) > baseline.BLACKOUT_DAYS).tolist():
            sides = active[max(at - week + 1, 0) : at + 1], active[at + 1 : at + 1 + week]
            if all(len(each) == week and each[-1] - each[0] < 2 * week for each in sides):
                unknown[active[at] + 1 : active[at + 1]] = True
        return unknown

    def main_cycle(self, start: int, length: int) -> np.ndarray | None:
        """The days of the cycle to which a span owes most, if it owes much to any."""
        shares = []
        for name, found in self.cycles.items():
            usual = mean(np.abs(self.parts[name][max(start - baseline.WEEKS * self.cycle, 0) : start + length]))
            for each in found:
                added = abs(each.added(np.array([start]), np.arange(length)).sum())
                shares.append((float(divide(added, usual * length, 0.0)), each))
        share, main = max(shares, key=lambda pair: pair[0], default=(0.0, None))
        return np.flatnonzero(main.weights) if main and share >= cycles.MATERIAL else None

    def same_place(self, start: int, length: int) -> np.ndarray:
        """The starts of earlier spans that lie as this one does in its main cycle, latest first."""
        if (days := self.main_cycle(start, length)) is None:
            return np.array([], int)
        origins: np.ndarray = (days - (days[days >= start][0] - start))[::-1]
        return origins[(origins < start) & (origins >= np.isnan(self.daily).argmin())]

    def over(self, days: Parts) -> dict[str, Floats]:
        """Each part over a span, from its days along the last axis."""
        if self.over_time == "last":
            return {name: values[..., -1] for name, values in days.items()}
        if self.over_time == "mean":
            return {name: mean(values) for name, values in days.items()}
        return {
            name: np.where(np.isnan(values).all(-1), np.nan, np.nansum(values, -1)) for name, values in days.items()
        }

    def days(self, origins: np.ndarray, length: int) -> dict[str, Floats]:
        return {name: values[origins[:, None] + np.arange(length)] for name, values in self.parts.items()}

    def value(self, origins: np.ndarray, length: int) -> Floats:
        return self.evaluate(self.over(self.days(origins, length)))


@dataclass(frozen=True)
class Method:
    """How quickly the level follows recent weeks, and how much of the trend is carried forward."""

    memory: float
    trend: float


class Forecast:
    """The ordinary days that follow each origin, fitted on the weeks before it."""

    def __init__(self, series: Series, origins: np.ndarray, weeks: int) -> None:
        self.series, self._origins = series, origins
        fitted = dict(series.parts)
        if series.ratio:  # A rate is steadier than its numerator, which also carries the denominator's noise.
            fitted[series.ratio[0]] = divide(series.parts[series.ratio[0]], series.parts[series.ratio[1]])
        if series.resets is not None:  # What has a weekly rhythm is what each day adds.
            fitted = {name: values - _carried(values, series.resets) for name, values in fitted.items()}
        special = series.holidays | series.cycle_days
        usable = windows_before(np.where(special, np.nan, 1.0), origins, weeks, series.cycle)
        self._windows: dict[str, tuple[Floats, Mask, bool]] = {}
        self._fits: dict[float, dict[str, Fit]] = {}
        for name, values in fitted.items():
            signed = bool((values < 0).any())
            windows = windows_before(values, origins, weeks, series.cycle) * usable
            self._windows[name] = windows, ordinary_days(windows, signed), signed
        kept = [each[1] | np.isnan(each[0]) & ~np.isnan(usable) for each in self._windows.values()]
        self.ordinary: Mask = np.logical_and.reduce(kept).reshape(len(origins), -1)

    def days(self, steps: np.ndarray, method: Method) -> dict[str, Floats]:
        if method.memory not in self._fits:
            self._fits[method.memory] = {name: fit(*each, method.memory) for name, each in self._windows.items()}
        parts = {name: each.at(steps, method.trend) for name, each in self._fits[method.memory].items()}
        if self.series.ratio:
            top, bottom = self.series.ratio
            parts[top] = parts[top] * parts[bottom]
        for name, found in self.series.cycles.items():
            for cycle in found:
                parts[name] = parts[name] + cycle.added(self._origins, steps)
            if found and not self._windows[name][2]:
                parts[name] = np.maximum(parts[name], 0)
        if self.series.resets is not None:
            return {name: self._accumulated(name, added, steps, self.series.resets) for name, added in parts.items()}
        return parts

    def _accumulated(self, name: str, added: Floats, steps: np.ndarray, resets: Mask) -> Floats:
        """The running total, carried on from its real value on the day before the origin."""
        days = np.clip(self._origins[:, None] + steps, 0, len(resets) - 1)
        totals: Floats = added + _carried(self.series.parts[name], resets)[days]
        for at in np.flatnonzero(steps > 0):
            totals[:, at] = added[:, at] + np.where(resets[days[:, at]], 0, totals[:, at - 1])
        return totals

    def value(self, length: int, method: Method) -> Floats:
        return self.series.evaluate(self.series.over(self.days(np.arange(length), method)))


def _carried(totals: Floats, resets: Mask) -> Floats:
    return np.where(resets, 0.0, np.append(np.nan, totals[:-1]))


@dataclass(frozen=True)
class Scale:
    """The scale on which errors are alike in size: relative, unless the metric can be negative.

    Falls are logarithmic. Rises are not, because that would make a tenfold spike look like a rough day.
    `offset` is added to both values to keep zero finite, and is None for absolute errors.

    >>> Scale(0.0).gap(np.array([50.0, 400.0]), 100.0).round(2).tolist()
    [-0.69, 2.0]
    """

    offset: float | None

    def gap(self, actual: Floats | float, expected: Floats | float) -> Floats:
        if self.offset is None:
            return np.asarray(actual - expected, dtype=float)
        times = divide(np.maximum(actual, 0) + self.offset, np.maximum(expected, 0) + self.offset)
        return np.where(times > 1, 2 * (np.sqrt(times) - 1), np.log(times))

    def shift(self, expected: float, gap: float) -> float:
        """The value that lies this gap from `expected`."""
        if self.offset is None:
            return expected + gap
        times = (1 + gap / 2) ** 2 if gap > 0 else math.exp(gap)
        return max((expected + self.offset) * times - self.offset, 0.0)


@dataclass(frozen=True)
class Variation:
    """How far from its expected value a span usually lands: Student's t with this deviation and freedom."""

    scale: Scale
    deviation: float
    freedom: float

    def z(self, actual: float, expected: float) -> float:
        """How unusual a value is, as a normal deviate. It is zero when that can't be told."""
        return float(np.nan_to_num(as_normal(divide(self.scale.gap(actual, expected), self.deviation), self.freedom)))

    def interval(self, expected: float) -> tuple[float, float]:
        reach = as_student(Z_95, self.freedom) * self.deviation
        return self.scale.shift(expected, -reach), self.scale.shift(expected, reach)

    def widened(self, factor: float) -> "Variation":
        return replace(self, deviation=self.deviation * factor)


@dataclass(frozen=True)
class Expectation:
    """`days` runs from the start of the fitted weeks, `lead` days before the span, to the end of the series."""

    start: int
    length: int
    weeks: int
    method: Method
    days: Parts
    ordinary: Mask
    variation: Variation | None
    daily_variation: Variation | None
    new_normal: bool = False

    @property
    def lead(self) -> int:
        return len(self.ordinary)

    def part(self, name: str, first: int, stop: int) -> Floats:
        """A part's expected values for the series' days from `first` up to `stop`."""
        return self.days[name][first - self.start + self.lead : stop - self.start + self.lead]

    def span(self) -> dict[str, Floats]:
        return {name: self.part(name, self.start, self.start + self.length) for name in self.days}


def expect(series: Series, start: int, length: int) -> Expectation:
    """The ordinary values of `length` days from `start`, by the method that forecast earlier spans best."""
    weeks = math.ceil(length / series.cycle) * baseline.WEEKS_PER_PERIOD_WEEK
    weeks = min(max(weeks, baseline.WEEKS), baseline.MOST_WEEKS)
    if (unknown := series.blackouts(start)).any():
        series = replace(series, parts={name: np.where(unknown, np.nan, each) for name, each in series.parts.items()})
    is_few = _is_small_count(series, start, length)
    trials = _trial_origins(series, start, length)
    forecast, tried = Forecast(series, np.array([start]), weeks), Forecast(series, trials, weeks)
    actuals = series.value(trials, length)
    scale = _scale(series, series.value(np.append(trials, start), length), length, is_few=is_few)
    methods = [Method(memory, trend) for memory in baseline.MEMORIES for trend in baseline.TREND_SHARES]
    errors = {method: scale.gap(actuals, tried.value(length, method)) for method in methods}
    # Among few events, a method that follows the last weeks often wins by luck.
    favour = {Method(baseline.MEMORIES[0], 0.0): baseline.STEADIEST_FAVOUR} if is_few else {}
    ranked = sorted(methods, key=lambda each: _loss(errors[each], errors[methods[0]]) * favour.get(each, 1.0))
    low, high = _possible(series, start, weeks)
    flat = min(ranked, key=lambda each: each.trend)
    method = next((each for each in ranked if low <= forecast.value(length, each)[0] <= high), flat)

    steps = np.arange(-weeks * series.cycle, len(series) - start)
    recent = Forecast(series, np.array([start]), baseline.NEW_NORMAL_WEEKS)
    new_normal = _has_new_normal(series, start, length, forecast, recent, method)
    days = {name: values[0] for name, values in (recent if new_normal else forecast).days(steps, method).items()}
    ordinary = np.pad(recent.ordinary[0], (-steps[0] - recent.ordinary.size, 0)) if new_normal else forecast.ordinary[0]

    daily_scale = _scale(series, series.daily[: start + length], 1)
    before = windows_before(series.daily, np.array([start]), weeks, series.cycle).ravel()
    fitted = series.evaluate(days)[: len(before)]
    daily_errors = np.where(ordinary & (fitted != 0), daily_scale.gap(before, fitted), np.nan)
    # Each weekday's level was fitted to these very days, which hides part of their error.
    used = int(np.isfinite(daily_errors).sum())
    daily = _variation(daily_errors, daily_scale, before, used - series.cycle) if used > series.cycle else None
    if daily:
        daily = daily.widened(math.sqrt((used + series.cycle) / (used - series.cycle)))

    stride = abs(int(trials[1] - trials[0])) if len(trials) > 1 else length
    freedom = np.isfinite(errors[method]).sum() * min(1.0, stride / length)
    variation = _variation(errors[method], scale, actuals, freedom) if freedom >= baseline.FEWEST_TRIALS else None
    if not variation and length > series.cycle and scale.offset is not None:
        # Too few spans this long have gone before. One is taken to be no surer than a single week is.
        weekly = expect(series, start, series.cycle).variation
        variation = weekly and _at_least(replace(weekly, scale=scale), errors[method])
    if variation := variation or daily:
        misses = np.where(ordinary & (fitted != 0), before - fitted, np.nan)
        expected = forecast.value(length, method)[0]
        variation = _with_chance(variation, series, misses, expected, length)
        if is_few:  # The noise of counting is certain, however calm the trials were.
            variation = _at_least(variation, variation.scale.gap(expected + np.sqrt([expected]), expected))
        alike = series.same_place(start, length)
        if len(alike := alike[alike + length <= start][: cycles.REMEMBERED]):
            due = Forecast(series, alike, weeks).value(length, method)
            variation = _at_least(variation, variation.scale.gap(series.value(alike, length), due))
    return Expectation(start, length, weeks, method, days, ordinary, variation, daily, new_normal)


def _is_small_count(series: Series, start: int, length: int) -> bool:
    """Whether a span holds a few dozen events at most, which come by chance and not by a timetable."""
    before = series.daily[max(start - baseline.WEEKS * series.cycle, 0) : start]
    before = before[np.isfinite(before)]
    if series.over_time != "sum" or series.is_average or series.signed or len(before) <= series.cycle:
        return False
    is_small = 0 < before.mean() * length < baseline.SMALL_COUNT and (before % 1 == 0).all()
    changes = before[series.cycle :] - before[: -series.cycle]
    return bool(is_small and np.mean(changes**2) / 2 > baseline.BY_CHANCE * before.mean())


def _possible(series: Series, start: int, weeks: int) -> tuple[float, float]:
    """What history makes possible for a rate or an average, whose parts' trends can carry it anywhere.

    A sum has no such bounds: one that keeps growing is rightly expected above all that it has been.
    """
    before = series.daily[max(start - weeks * series.cycle, 0) : start]
    if not series.is_average or np.isnan(before).all():
        return -math.inf, math.inf
    low, high = float(np.nanmin(before)), float(np.nanmax(before))
    room = baseline.BEYOND_HISTORY * (high - low) + 1e-9 * abs(high)
    return low - room, high + room


def _with_chance(variation: Variation, series: Series, misses: Floats, expected: float, length: int) -> Variation:
    """No narrower than the noise of single days makes it. A few dozen trials can be calm by luck, and days are many."""
    used = int(np.isfinite(misses).sum())
    if series.cycle == 1 or series.over_time == "last" or used <= 2 * series.cycle or not np.isfinite(expected):
        return variation
    days = 1 / length if series.is_average else length * np.isfinite(misses).reshape(-1, series.cycle).any(0).mean()
    variance = spread(misses) ** 2 * used / (used - series.cycle) * days * (1 + length / used)
    least = baseline.CHANCE_FLOOR * float(variation.scale.gap(expected + math.sqrt(variance), expected))
    return replace(variation, deviation=least) if least > variation.deviation else variation


def _at_least(variation: Variation, errors: Floats) -> Variation:
    """Widened to the spread of a few further trials, where that is larger."""
    deviation = float(spread(errors, variation.deviation))
    return replace(variation, deviation=deviation) if deviation > variation.deviation else variation


def _trial_origins(series: Series, start: int, length: int) -> np.ndarray:
    """Earlier spans on the same weekdays or, when the history holds few of those, on any."""
    known = np.flatnonzero(~np.isnan(series.daily))
    earliest = (known[0] if len(known) else 0) + baseline.FEWEST_WEEKS_FOR_TRIAL * series.cycle + (series.cycle == 1)
    latest = start - math.ceil(length / series.cycle) * series.cycle
    count = max(baseline.TRIALS, baseline.TRIALS_PER_PERIOD_WEEK * math.ceil(length / series.cycle))
    origins = np.arange(latest, earliest - 1, -series.cycle)[:count]
    if len(origins) < baseline.FEWEST_SAME_WEEKDAY_TRIALS:
        origins = np.arange(start - length, earliest - 1, -1)
    return origins if len(origins) else np.array([0])


def _scale(series: Series, values: Floats, length: int, *, is_few: bool = False) -> Scale:
    if series.signed or series.resets is not None:
        return Scale(None)
    positive = values[values > 0]
    if not len(positive):
        return Scale(1.0)
    many_zeros = (values == 0).sum() > baseline.COMMON_ZERO_SHARE * len(positive)
    # Zeros on a weekday that is always closed don't make zero ordinary on the others.
    common_zero = many_zeros and (length > 1 or series.cycle == 1 or _is_sparse(series))
    return Scale(float(np.median(positive)) * (1.0 if common_zero or is_few else baseline.ZERO_OFFSET))


def _is_sparse(series: Series) -> bool:
    """Whether days are often zero on weekdays that are not always so."""
    weeks = windows_before(series.daily, np.array([len(series)]), len(series) // series.cycle + 1, series.cycle)[0]
    open_days = weeks[:, (weeks > 0).any(0)]
    return bool((open_days == 0).sum() > baseline.COMMON_ZERO_SHARE * (open_days > 0).sum())


def _variation(errors: Floats, scale: Scale, values: Floats, freedom: float) -> Variation:
    size = 1.0 if scale.offset is not None else float(np.nan_to_num(median(np.abs(values))[0]))
    known = errors[np.isfinite(errors)]
    sparse = (values == 0).sum() > baseline.UNTRIMMED_ZERO_SHARE * len(known)
    deviation = float(np.sqrt(np.mean(known**2)) if sparse else spread(known, baseline.LEAST_RELATIVE_ERROR * size))
    return Variation(scale, max(deviation, baseline.LEAST_RELATIVE_ERROR * size), max(freedom, 1.0))


def _loss(errors: Floats, first_method_errors: Floats) -> float:
    cap = baseline.LARGEST_TRIAL_ERROR * median(np.abs(first_method_errors))[0]
    return float(np.nansum(np.minimum(np.abs(errors), cap)))


def _has_new_normal(series: Series, start: int, length: int, long: Forecast, recent: Forecast, method: Method) -> bool:
    """Whether the last weeks hold a level of their own, and the span is nearer to that than to the older one."""
    steps = np.arange(-baseline.NEW_NORMAL_WEEKS * series.cycle, 0)
    if start + steps[0] < 0:
        return False
    lately = series.daily[start + steps]
    misses = [
        np.abs(mean((lately - series.evaluate(each.days(steps, method))[0]).reshape(baseline.NEW_NORMAL_WEEKS, -1)))
        for each in (long, recent)
    ]
    actual = series.value(np.array([start]), length)[0]
    nearer = abs(actual - recent.value(length, method)[0]) < abs(actual - long.value(length, method)[0])
    return bool(nearer and median(misses[0])[0] > baseline.NEW_NORMAL_MISFIT * misses[1].max())
