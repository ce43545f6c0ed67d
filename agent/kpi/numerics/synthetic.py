"""A synthetic control: what a series would have shown, from a weighted mix of untouched ones.

Each series is taken relative to its own weekly or yearly pattern. The weights are never negative and add up to one.
As in synthetic difference in differences, they are regularised, and the level is matched on the last days before
the action. One donor is always the series' own pattern, so poor donors can be left unused.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from kpi.numerics.forecast import Rhythm, forecast_paths
from kpi.numerics.placebo import Doubt, independent_spans
from kpi.numerics.robust import MAD_TO_DEVIATION, Floats, divide, mean, median
from kpi.policy import impact

_SOLVER_ROUNDS = 25
_FEWEST_STEPS = 4
_MOST_PEERS = 16
_PEER_DATES = 6


@dataclass(frozen=True)
class Study:
    """`values` has a row for the treated series, then one for each donor. Its last `length` steps are the action's.

    `weights`, of the same shape, say how much each step counts in a span: a ratio's denominators, or ones.
    `cycle` is the number of steps in the pattern. A `balance` is judged by a span's last step alone.
    """

    values: Floats
    weights: Floats
    length: int
    cycle: int
    balance: bool = False
    shared_pattern: bool = False
    """Whether the donors supply the weekly pattern too, as in the classic method. That takes many of them."""

    @property
    def start(self) -> int:
        return int(self.values.shape[1]) - self.length

    @property
    def signed(self) -> bool:
        """Whether effects are differences, since ratios of values that can be negative mean nothing."""
        return bool((self.values[0] < 0).any())

    @property
    def fewest_steps(self) -> int:
        """Before an action, for a fit."""
        return 14 if self.cycle == 7 else max(self.cycle + 1, _FEWEST_STEPS)

    @property
    def fitted_steps(self) -> int:
        return min(impact.FITTED_DAYS if self.cycle == 7 else impact.FITTED_STEPS, self.start)

    def over_span(self, values: Floats, actual: Floats, weights: Floats) -> Floats:
        """The mean along the last axis, over the steps on which `actual` is known."""
        counted = np.where(np.isnan(actual), 0, np.nan_to_num(weights))
        if self.balance:
            counted = counted * (np.cumsum(counted[..., ::-1] > 0, -1)[..., ::-1] == 1)
        return divide(np.nansum(counted * values, -1), counted.sum(-1))


@dataclass(frozen=True)
class Estimate:
    """Errors are log ratios of actual to counterfactual, or differences for a signed series, of a span's mean."""

    path: Floats
    """The counterfactual, over the fitted steps and then the action's."""
    donors: Floats
    """The weight of each. What is left of 1 is that of the series' own pattern."""
    error: float
    doubt: Doubt
    misfit: float
    """The typical error of one step before the action."""
    origins: np.ndarray
    in_time: Floats
    """The error at each of `origins`, when nothing was done."""
    across_segments: Floats
    """The donors' own errors over the action's days, scaled to the treated series' noise."""


@dataclass(frozen=True)
class _Fits:
    paths: Floats
    weights: Floats
    errors: Floats
    misfits: Floats


def estimate(study: Study) -> Estimate:
    """It needs more than `fewest_steps` before the action."""
    spans, length = _placebo_spans(study)
    ways = [study, *([replace(study, shared_pattern=True)] if len(study.values) > impact.MANY_DONORS else [])]
    tried = [(way, *_judged(way, spans, length, _fit(way, spans, length).errors)) for way in ways]
    study, origins, in_time, doubt = min(tried, key=lambda each: each[-1].deviation)
    real = _fit(study, np.array([study.start]), study.length)
    across = _placebos_across_segments(study, origins, length) * doubt.deviation
    if len(across) >= impact.FEWEST_PEERS and impact.SEGMENT_FREEDOM:
        doubt = doubt.pooled(Doubt.of(across, min(len(across), impact.SEGMENT_FREEDOM), impact.WILD_PLACEBO))
    error, misfit = float(real.errors[0]), float(real.misfits[0])
    return Estimate(real.paths[0], real.weights[0, :-1], error, doubt, misfit, origins, in_time, across)


def _placebo_spans(study: Study) -> tuple[np.ndarray, int]:
    """Their origins and length. Where the history is too short for spans as long as the action, shorter ones do."""
    # A fit on a few days errs more than the real one will, so it is used only for want of others.
    first = max(study.fewest_steps, min(study.fitted_steps, study.start // 3))
    length = min(study.length, max((study.start - first) // 3, 1))
    origins = np.arange(study.start - length, first - 1, -max(length // 3, 1))
    return origins[: impact.PLACEBOS][::-1], length


def _judged(study: Study, origins: np.ndarray, length: int, errors: Floats) -> tuple[np.ndarray, Floats, Doubt]:
    """The placebos in time that have an error. A shorter span's is widened as that of a random walk would be."""
    errors = errors * math.sqrt(study.length / length)
    origins, errors = origins[np.isfinite(errors)], errors[np.isfinite(errors)]
    if not len(errors):
        return origins, errors, Doubt(math.inf, 1)
    return origins, errors, Doubt.of(errors, independent_spans(origins, length), impact.WILD_PLACEBO)


def _placebos_across_segments(study: Study, origins: np.ndarray, length: int) -> Floats:
    """Each large donor is taken as if treated. Its error is in units of the donors' errors on earlier dates."""
    count = min(len(study.values) - 1, _MOST_PEERS)
    if count < impact.FEWEST_PEERS or not len(origins):
        return np.empty(0)
    turns = 1 + (np.arange(count)[:, None] + np.arange(count)) % count
    now = _fit(study, np.array([study.start]), study.length, turns)
    earlier = _fit(study, origins[::-3][:_PEER_DATES], length, turns)
    usual = divide(earlier.errors, np.tile(now.misfits, len(earlier.errors) // count))
    usual = usual[np.isfinite(usual)] * math.sqrt(study.length / length)
    scale = Doubt.of(usual, 1, impact.WILD_PLACEBO).deviation if len(usual) else 0.0
    ratios = divide(now.errors, now.misfits * scale)
    return ratios[np.isfinite(ratios)]


def _fit(study: Study, origins: np.ndarray, length: int, turns: np.ndarray | None = None) -> _Fits:
    """One fit for each origin and turn. A turn lists rows of the study, the one taken as treated first."""
    rows, lead = np.arange(len(study.values))[None] if turns is None else turns, study.fitted_steps
    steps = (origins[:, None] + np.arange(lead + length))[:, None, None]
    values, weights = (
        np.pad(each, ((0, 0), (lead, 0)), constant_values=np.nan) for each in (study.values, study.weights)
    )
    windows = values[rows[..., None], steps].reshape(-1, rows.shape[1], lead + length)
    return _fit_windows(study, windows, weights[rows[:, :1, None], steps].reshape(-1, lead + length), length)


def _fit_windows(study: Study, windows: Floats, step_weights: Floats, length: int) -> _Fits:
    """`windows` is shaped (windows, series, steps), and the first series of each is the treated one."""
    lead, signed = windows.shape[2] - length, study.signed
    pattern, swings = _against_pattern(windows, lead, 1 if study.shared_pattern else study.cycle, signed)
    own, donors = swings[:, 0, :lead], _steadied(swings[:, 1:], lead)
    donors = np.concatenate([donors, np.zeros((len(windows), 1, windows.shape[2]))], axis=1)
    known = ~np.isnan(own)
    weights = simplex_weights(donors[..., :lead] * known[:, None], np.nan_to_num(own))
    mix = np.einsum("wd,wds->ws", weights, donors)
    paths = pattern[:, 0] + mix if signed else pattern[:, 0] * (1 + mix)

    recent = known * np.nan_to_num(step_weights[:, :lead])
    recent = recent * 0.5 ** (np.arange(lead)[::-1] / (lead * impact.LEVEL_MEMORY))
    actual = windows[:, 0]
    seen, due = (np.nansum(recent * each[:, :lead], 1) for each in (actual, paths))
    misfits = np.sqrt(mean((own - mix[:, :lead]) ** 2))
    if signed:
        paths = paths + divide(seen - due, recent.sum(1))[:, None]
    else:
        paths = np.maximum(paths * divide(seen, due)[:, None], 0)

    return _Fits(paths, weights, _errors(study, actual[:, lead:], paths[:, lead:], step_weights[:, lead:]), misfits)


def _errors(study: Study, actual: Floats, paths: Floats, weights: Floats) -> Floats:
    """One for each row, which is a span."""
    got, expected = study.over_span(actual, actual, weights), study.over_span(paths, actual, weights)
    with np.errstate(divide="ignore", invalid="ignore"):
        return got - expected if study.signed else np.log(divide(got, expected))


def _against_pattern(windows: Floats, lead: int, cycle: int, signed: bool) -> tuple[Floats, Floats]:
    """Each series' usual value on each step, and how far from it the series stood. Gaps are NaN."""
    phases = (np.arange(windows.shape[2]) - lead) % cycle

    def by_phase(values: Floats) -> Floats:
        before = np.pad(values[..., :lead], ((0, 0), (0, 0), (-lead % cycle, 0)), constant_values=np.nan)
        return before.reshape(*values.shape[:2], -1, cycle)

    if not signed:
        usual = median(by_phase(windows), 2)[:, :, 0][..., phases]
        gaps = windows < impact.GAP_SHARE * np.where(usual > 0, usual, np.nan)
        # In a sparse series empty days are ordinary. They come singly, where an outage comes in a run.
        starts = (gaps[..., 1:lead] & ~gaps[..., : lead - 1]).mean(2, keepdims=True)
        windows = np.where(gaps & (starts < impact.SPARSE_GAPS), np.nan, windows)
    pattern = mean(by_phase(windows), 2)
    pattern = np.where(np.isnan(pattern), mean(pattern)[..., None], pattern)[..., phases]
    return pattern, windows - pattern if signed else divide(windows, pattern) - 1


def _steadied(swings: Floats, lead: int) -> Floats:
    """Donors' gaps, and spans with an event of their own, are filled with what the others did."""
    if not swings.shape[1]:
        return swings
    common = np.nan_to_num(median(swings, 1))
    apart = swings - common
    if swings.shape[1] >= impact.FEWEST_PEERS and math.isfinite(impact.DONOR_DEVIATIONS):
        usual = np.sqrt(mean(apart[..., :lead] ** 2))[..., None]
        # On a holiday, or years on, all donors stand further apart.
        unrest = np.fmax(median(np.abs(divide(apart, usual)), 1) * MAD_TO_DEVIATION, 1)
        limit = impact.DONOR_DEVIATIONS * usual * unrest
        has_own_event = np.abs(mean(apart[..., lead:])) > limit[..., lead:].mean(2)
        apart = np.clip(apart, -limit, limit)
        apart[has_own_event, lead:] = 0
    steadied: Floats = common + np.nan_to_num(apart)
    return steadied


def simplex_weights(donors: Floats, target: Floats) -> Floats:
    """For each window, the mix of donors nearest to the target, by a primal-dual active set method.

    >>> donors = np.array([[[1.0, -1, 1, -1], [1, 1, -1, -1], [-1, 1, -1, 1]]])
    >>> simplex_weights(donors, donors[:, 0] / 4 + 3 * donors[:, 1] / 4).round(1).tolist()
    [[0.3, 0.7, 0.0]]
    """
    count = donors.shape[1]
    gram, pull = donors @ donors.swapaxes(1, 2), np.einsum("wds,ws->wd", donors, target)
    misses = gram.diagonal(axis1=1, axis2=2) - 2 * pull + (target**2).sum(1, keepdims=True)
    ridge = impact.RIDGE * misses.min(1) + 1e-9 * misses.max(1)
    gram = gram + np.where(ridge > 0, ridge, 1)[:, None, None] * np.eye(count)
    free, weights = np.ones(pull.shape, bool), np.zeros(pull.shape)
    open_ = np.arange(len(pull))
    for _ in range(_SOLVER_ROUNDS):
        used, full = free[open_], gram[open_]
        system = np.where(used[:, :, None] & used[:, None, :], full, np.eye(count))
        fitted, even = np.linalg.solve(system, np.stack([pull[open_] * used, used], axis=2)).transpose(2, 0, 1)
        price = ((1 - fitted.sum(1)) / even.sum(1))[:, None]
        weights[open_] = found = fitted + price * even
        slack = np.einsum("wde,we->wd", full, found) - pull[open_] - price
        free[open_] = np.where(used, found > 0, slack < 0)
        if not len(open_ := open_[(free[open_] != used).any(1)]):
            break
    weights = np.maximum(weights, 0)
    return divide(weights, weights.sum(1, keepdims=True))


def from_history(study: Study, rhythm: Rhythm) -> Estimate:
    """With no donor, the counterfactual is the forecast on the eve of the action, whose backtests are placebos."""
    values, weights, start = study.values[0], study.weights[0], study.start
    paths = forecast_paths(values[:start], study.length, rhythm)
    spans, length = _placebo_spans(study)

    def errors(origins: np.ndarray, length: int) -> Floats:
        steps = origins[:, None] + np.arange(length)
        return _errors(study, values[steps], paths.values[origins - paths.origins[0], :length], weights[steps])

    origins, in_time, doubt = _judged(study, spans, length, errors(spans, length))
    # Before the action, the path is what was forecast for each step on the one before.
    path = np.concatenate([np.full(paths.origins[0], np.nan), paths.values[:-1, 0], paths.values[-1]])
    path, seen = path[start - study.fitted_steps :], values[start - study.fitted_steps : start]
    misses = seen - path[: len(seen)]
    misfit = float(np.sqrt(mean((misses if study.signed else divide(misses, mean(seen))) ** 2)))
    error = float(errors(np.array([start]), study.length)[0])
    return Estimate(path, np.empty(0), error, doubt, misfit, origins, in_time, np.empty(0))
