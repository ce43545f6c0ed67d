"""Where a metric moved: the segments that stand out in its cube, and how much of the gap each one makes."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from kpi.analyses.diagnosis.result import DrillStep, Driver
from kpi.numerics.attribution import split_ratio
from kpi.numerics.history_judge import HistoryJudge
from kpi.numerics.lattice import Lattice
from kpi.numerics.measure import Blocks, Measure
from kpi.numerics.robust import Floats, Mask, divide
from kpi.numerics.rollup import Cause, roll_up
from kpi.numerics.search import search
from kpi.observation.cube import Cube
from kpi.observation.cube_sql import is_weighted
from kpi.observation.movement import Movement, known
from kpi.policy import drivers as policy
from kpi.segment import Segment, Value

_MOST_FOUND = 20


@dataclass(frozen=True)
class MovedSegment:
    driver: Driver
    cover: float
    """Its share of the metric's usual volume."""
    members: tuple[Segment, ...] = ()
    """The narrower segments that it stands for."""


@dataclass(frozen=True)
class Breakdown:
    moved: tuple[MovedSegment, ...]
    tried: int
    spread: tuple[int, int]
    """Of the larger single-value segments, how many moved the way that the total did, and how many there are."""


def largest_first(moved: Iterable[MovedSegment]) -> tuple[MovedSegment, ...]:
    return tuple(sorted(moved, key=lambda each: -abs(each.driver.contribution)))


def break_down(cube: Cube, movement: Movement) -> Breakdown:
    sheet = _Sheet(cube, movement)
    lattice = Lattice(cube.codes, max_work=3_000_000)
    judge = HistoryJudge(lattice, sheet.blocks, cube.pooled | sheet.outcomes(), sheet.usual_error)
    causes = roll_up(lattice, judge, search(lattice, judge, limit=_MOST_FOUND), sheet.size)
    causes += _last_standing(lattice, judge, causes, sheet)
    sheet.judge = judge
    sheet.unclaimed = ~np.logical_or.reduce([np.zeros(lattice.leaves, bool), *(cause.leaves for cause in causes)])
    first = sheet.drivers([cause.leaves for cause in causes])
    sized = sorted(zip(causes, (abs(each.contribution) for each in first), strict=True), key=lambda pair: -pair[1])
    causes = [
        cause for cause, size in sized[: policy.MOST_DRIVERS] if _worth_naming(lattice, sheet, movement, cause, size)
    ]
    moved = []
    for cause, driver in zip(causes, sheet.drivers([cause.leaves for cause in causes]), strict=True):
        segment = cube.segment(cause.dimensions, cause.codes)
        # Its figures are those of the whole segment, which a query can confirm, even where another driver overlaps.
        (whole,) = sheet.drivers([cube.leaves(segment)])
        path = _path(sheet, segment, driver)
        figures = whole.model_dump(include={"actual", "expected", "weight", "expected_weight", "presence"})
        named = {"segment": path[-1].segment, "path": path, "evidence": cube.evidence}
        cover = float(divide(sheet.size[cause.leaves].sum(), sheet.size.sum(), 0.0))
        members = tuple(cube.segment(each.dimensions, each.codes) for each in cause.members)
        moved.append(MovedSegment(driver.model_copy(update=figures | named), cover, members))
    tried = sum(cuboid.size for cuboid in lattice.cuboids)
    return Breakdown(largest_first(moved), tried, _spread(lattice, judge.measure, sheet, movement.direction))


class _Sheet:
    """The cube as one amount, or one ratio, whatever the metric's formula."""

    judge: HistoryJudge
    unclaimed: Mask

    def __init__(self, cube: Cube, movement: Movement) -> None:
        self.cube, self._movement = cube, movement
        subject = movement.history.subject
        formula, anchored = subject.formula, movement.reference.period is not None
        self._reference = Blocks(next(iter(cube.rows.values())), None, 0.0, anchored=anchored).reference
        self._rows = cube.rows[(formula.ratio[1] if formula.ratio else formula.parts[0]).model]
        self._scale = 1.0
        due = movement.expected_parts if subject.over_time == "sum" else self._usual_totals()
        if is_weighted(subject):
            rows = self._rows.sum(0)
            usual = float(divide(cube.amounts[subject.metric].sum(0) @ self._reference, rows @ self._reference, 0.0))
            self.blocks = Blocks(cube.amounts[subject.metric], self._rows, usual * rows[0], rows[0], anchored)
        elif formula.ratio:
            top, bottom, self._scale = formula.ratio[0].name, formula.ratio[1].name, formula.ratio[2]
            self.blocks = Blocks(cube.amounts[top], cube.amounts[bottom], due[top], due[bottom], anchored)
        else:
            slopes = _slopes(formula.evaluate, due)
            amount = np.sum([slope * cube.amounts[name] for name, slope in slopes.items()], axis=0)
            self.blocks = Blocks(amount, None, sum(slopes[name] * due[name] for name in slopes), anchored=anchored)
        self.blocks = replace(self.blocks, expected_amount=float(np.nan_to_num(self.blocks.expected_amount)))
        whole = self._scale * self.blocks.expected_amount / (self.blocks.expected_exposure or 1.0)
        self._is_metric = movement.expected is not None and bool(np.isclose(whole, movement.expected, rtol=1e-6))
        stretch = float(divide(abs(whole), abs(movement.expected or 0.0), 1.0)) if subject.over_time != "sum" else 1.0
        self.usual_error = movement.usual_error * stretch / abs(self._scale)

    @cached_property
    def size(self) -> Floats:
        """Each leaf's usual volume. For a count of some rows, such as the cancelled, it is the rows they are among."""
        amount = self.blocks.amount
        is_some_rows = bool(((amount >= 0) & (amount <= self._rows) & (amount % 1 == 0)).all())
        volume = self.blocks.exposure if self.blocks.exposure is not None else self._rows if is_some_rows else amount
        size: Floats = np.abs(volume) @ self._reference
        return size

    def is_anecdote(self, leaves: Mask) -> bool:
        """Whether a rate or an average rests on a handful of items, both in the period and as a rule."""
        if self.blocks.exposure is None or (self.blocks.exposure % 1 != 0).any():
            return False
        items = self.blocks.exposure[leaves].sum(0)
        return bool(max(items[0], items[1:].mean()) < policy.FEWEST_ITEMS)

    def outcomes(self) -> Mask:
        """Values that restate the metric, and so can't explain it: every cancelled order has the status cancelled."""
        formula, outcome = self._movement.history.subject.formula, np.zeros(self.cube.codes.shape, bool)
        amount = self.blocks.amount.sum(1)
        out_of = (self._rows if self.blocks.exposure is None else self.blocks.exposure).sum(1)
        top = formula.ratio[0] if formula.ratio else formula.parts[0]
        if top.counts and (amount <= out_of).all() and amount.sum() < policy.RARE_OUTCOME * out_of.sum():
            for at, codes in enumerate(self.cube.codes.T):
                hits, tries = np.bincount(codes, amount), np.bincount(codes, out_of)
                always = (hits >= policy.SATURATED * tries) & (tries >= policy.FEWEST_ROWS_FOR_OUTCOME)
                # When those values hold all of the metric, the dimension's other values say the same in reverse.
                outcome[:, at] = always[codes] | (hits[always].sum() >= policy.SATURATED * hits.sum() > 0)
        return outcome

    def drivers(self, groups: list[Mask]) -> list[Driver]:
        """Unnamed drivers for disjoint groups of leaves."""
        if not groups:
            return []
        actual = np.array([self.blocks.amount[group, 0].sum() for group in groups])
        expected = np.nan_to_num(self.judge.measure.expected(groups))
        if self.blocks.exposure is None or self.judge.weight is None:
            return [self._volume(*each) for each in zip(groups, actual.tolist(), expected.tolist(), strict=True)]
        volume = np.array([self.blocks.exposure[group, 0].sum() for group in groups])
        due_volume = np.nan_to_num(self.judge.weight.expected(groups))
        wholes = self.blocks.amount[:, 0].sum(), self.blocks.exposure[:, 0].sum()
        sides = (actual, volume, expected * due_volume, due_volume)
        totals = (*wholes, self.blocks.expected_amount, self.blocks.expected_exposure)
        split = split_ratio(*(np.append(each, total - each.sum()) for each, total in zip(sides, totals, strict=True)))
        rates, mixes = np.nan_to_num(self._scale * split.rate), np.nan_to_num(self._scale * split.mix)
        return [
            self._driver(
                group,
                float(rates[at] + mixes[at]),
                effect="mix" if abs(mixes[at]) > abs(rates[at]) else "rate",
                actual=known(self._scale * divide(actual[at], volume[at])),
                expected=float(self._scale * expected[at]) if due_volume[at] else None,
                rate_part=float(rates[at]),
                mix_part=float(mixes[at]),
                weight=known(divide(volume[at], wholes[1])),
                expected_weight=known(divide(due_volume[at], self.blocks.expected_exposure)),
            )
            for at, group in enumerate(groups)
        ]

    def _volume(self, group: Mask, actual: float, expected: float) -> Driver:
        if self._is_metric:
            return self._driver(group, actual - expected, effect="volume", actual=actual, expected=expected)
        return self._driver(group, actual - expected, effect="rate")

    def _driver(self, group: Mask, contribution: float, **figures: object) -> Driver:
        rows = self._rows[group].sum(0)
        presence = "new" if not rows @ self._reference else "vanished" if not rows[0] else None
        share = known(divide(contribution, self._movement.gap))
        fields = {"segment": {}, "contribution": contribution, "share": share, "presence": presence}
        return Driver.model_validate(fields | figures)

    def _usual_totals(self) -> dict[str, float]:
        """For parts that only roughly add up: their sums in the earlier blocks, for as many days as the period has."""
        days = np.array([block.days for block in self.cube.blocks]) @ self._reference
        per_day = {name: divide(each.sum(0) @ self._reference, days, 0.0) for name, each in self.cube.amounts.items()}
        return {name: float(value) * self.cube.blocks[0].days for name, value in per_day.items()}


def _slopes(evaluate: Callable[[Mapping[str, float]], Floats], parts: Mapping[str, float]) -> dict[str, float]:
    """How the metric answers to each part near its expected value. For a sum of parts this is exact."""
    slopes = {}
    for name, value in parts.items():
        step = abs(value) * 1e-4 or 1.0
        rise = evaluate({**parts, name: value + step}) - evaluate({**parts, name: value - step})
        slopes[name] = float(f"{np.nan_to_num(rise / (2 * step)):.8g}")
    return slopes


def _worth_naming(lattice: Lattice, sheet: _Sheet, movement: Movement, cause: Cause, size: float) -> bool:
    """A segment too small to matter to the total must be a rare sight, and gives way to a change that dwarfs it."""
    if movement.moved and size < policy.LEAST_SHARE * abs(movement.gap) and movement.history.subject.over_time == "sum":
        return False
    cuboid = lattice.cuboid(cause.dimensions)
    if size >= movement.usual_error or cause.members or not cuboid:
        return True
    if sheet.is_anecdote(cause.leaves):
        return False
    return not sheet.judge.is_routine(cuboid, int(cuboid.index[cause.leaves.argmax()]), sheet.unclaimed | cause.leaves)


def _last_standing(lattice: Lattice, judge: HistoryJudge, causes: list[Cause], sheet: _Sheet) -> list[Cause]:
    """When two halves cancel, the second has no rest left to be compared with."""
    if len(causes) != 1 or len(causes[0].dimensions) != 1:
        return []
    cuboid, rest = lattice.cuboid(causes[0].dimensions), ~causes[0].leaves
    first, second = (judge.measure.change_of(each) for each in (causes[0].leaves, rest))
    if not cuboid or cuboid.size != 2 or first * second >= 0 or abs(second) < policy.CANCELLING_SHARE * abs(first):
        return []
    leaf = int(rest.argmax())
    if not judge.is_stormy(rest) or not judge.can_name(cuboid)[cuboid.index[leaf]]:
        return []
    return [Cause(cuboid.dimensions, (int(sheet.cube.codes[leaf, cuboid.dimensions[0]]),), rest)]


def _path(sheet: _Sheet, segment: Segment, driver: Driver) -> tuple[DrillStep, ...]:
    """From the whole to the driver, at each level by the dimension that leaves the most volume."""
    steps: list[DrillStep] = []
    reached: dict[str, Value] = {}
    while len(reached) < len(segment):
        wider = [reached | {name: value} for name, value in segment.items() if name not in reached]
        reached = max(wider, key=lambda each: float(sheet.size[sheet.cube.leaves(each)].sum()))
        (level,) = [driver] if len(reached) == len(segment) else sheet.drivers([sheet.cube.leaves(reached)])
        steps.append(DrillStep(segment=reached, contribution=level.contribution, share=level.share))
    return tuple(steps)


def _spread(lattice: Lattice, measure: Measure, sheet: _Sheet, direction: int) -> tuple[int, int]:
    changes = []
    for cuboid in lattice.cuboids[: len(lattice.dimensions)]:
        larger = np.flatnonzero(cuboid.total(sheet.size) >= policy.LARGER_SEGMENT * sheet.size.sum())
        changes += [measure.change_of(cuboid.index == segment) for segment in larger]
    return sum(change * direction > 0 for change in changes), len(changes)
