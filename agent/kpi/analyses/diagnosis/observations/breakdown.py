"""Where a metric moved: the segments that stand out in its cube, and how much of the gap each one makes."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from kpi.analyses.diagnosis.result import DrillStep, Driver
from kpi.numerics.attribution import split_ratio
from kpi.numerics.history_judge import HistoryJudge
from kpi.numerics.lattice import Lattice
from kpi.numerics.measure import Blocks, Measure
from kpi.numerics.outcome import Outcome
from kpi.numerics.ranges import Ranges, find_cuts
from kpi.numerics.robust import Floats, Mask, divide
from kpi.numerics.rollup import roll_up
from kpi.numerics.search import Cause, claimed, search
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
    restating: tuple[str, ...] = ()
    """The dimensions that were left out because they restate the metric."""


def largest_first(moved: Iterable[MovedSegment]) -> tuple[MovedSegment, ...]:
    return tuple(sorted(moved, key=lambda each: -abs(each.driver.contribution)))


def break_down(cube: Cube, movement: Movement, ties: Mapping[str, str] | None = None) -> Breakdown:
    """`ties` says which dimensions the metric's own definition reads, as `SemanticLayer.numerator_ties` does."""
    sheet = _Sheet(cube, movement)
    outcomes = sheet.outcomes(ties or {})
    ranges = [each for each in _ranges(cube, sheet) if not outcomes[:, each.dimension].all()]
    origins = [*range(len(cube.dimensions)), *(each.dimension for each in ranges)]
    values = [*cube.values, *(each.values for each in ranges)]
    lattice = Lattice(np.column_stack([cube.codes, *(each.codes for each in ranges)]), max_work=3_000_000)
    unnamed = np.column_stack([cube.pooled | outcomes, np.zeros((lattice.leaves, len(ranges)), bool)])
    judge = HistoryJudge(lattice, sheet.blocks, unnamed, sheet.usual_error, sheet.size)

    def segment_of(cause: Cause) -> Segment:
        pairs = zip(cause.dimensions, cause.codes, strict=True)
        return {cube.dimensions[origins[at]]: values[at][code] for at, code in pairs}

    causes = roll_up(lattice, judge, search(lattice, judge, limit=_MOST_FOUND))
    unclaimed = ~claimed(causes, lattice.leaves)
    causes = [judge.narrowed(each, unclaimed) for each in causes]
    causes += _last_standing(lattice, judge, causes)
    sheet.judge = judge
    sheet.unclaimed = ~claimed(causes, lattice.leaves)
    causes = _worth_naming(lattice, sheet, movement, causes)
    moved = []
    for cause, driver in zip(causes, sheet.drivers([cause.leaves for cause in causes]), strict=True):
        segment = segment_of(cause)
        # Its figures are those of the whole segment, which a query can confirm, even where another driver overlaps.
        (whole,) = sheet.drivers([cube.leaves(segment)])
        path = _path(sheet, segment, driver)
        figures = whole.model_dump(include={"actual", "expected", "weight", "expected_weight", "presence"})
        named = {"segment": path[-1].segment, "path": path, "evidence": cube.evidence}
        cover = float(divide(sheet.size[cause.leaves].sum(), sheet.size.sum(), 0.0))
        members = tuple(map(segment_of, cause.members))
        moved.append(MovedSegment(driver.model_copy(update=figures | named), cover, members))
    tried = sum(cuboid.size for cuboid in lattice.cuboids)
    restating = tuple(name for at, name in enumerate(cube.dimensions) if outcomes[:, at].all())
    spread = _spread(lattice, judge.measure, sheet, movement.direction)
    return Breakdown(largest_first(moved), tried, spread, restating)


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

    def outcomes(self, ties: Mapping[str, str]) -> Mask:
        """By leaf and dimension, the values that restate the metric, and so can't explain it."""
        formula, exposure = self._movement.history.subject.formula, self.blocks.exposure
        top = formula.ratio[0] if formula.ratio else formula.parts[0]
        outcome = Outcome(
            self.blocks.amount.sum(1),
            (self._rows if exposure is None else exposure).sum(1),
            is_ratio=exposure is not None,
            is_count=top.counts,
        )
        pairs = zip(self.cube.dimensions, self.cube.codes.T, strict=True)
        return np.stack([outcome.restated_by(codes, ties.get(name))[codes] for name, codes in pairs], axis=1)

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


def _ranges(cube: Cube, sheet: _Sheet) -> Iterator[Ranges]:
    """For each numeric dimension, the runs of its values that moved together."""
    blocks = sheet.blocks
    now_and_usual = np.stack([np.arange(len(cube.blocks)) == 0, blocks.reference / blocks.reference.sum()], axis=1)
    for at, line in cube.number_lines.items():
        exposure = None if blocks.exposure is None else blocks.exposure @ now_and_usual
        found = find_cuts(line, np.delete(cube.codes, at, axis=1), blocks.amount @ now_and_usual, exposure)
        yield from map(line.cut, found)


def _slopes(evaluate: Callable[[Mapping[str, float]], Floats], parts: Mapping[str, float]) -> dict[str, float]:
    """How the metric answers to each part near its expected value. For a sum of parts this is exact."""
    slopes = {}
    for name, value in parts.items():
        step = abs(value) * 1e-4 or 1.0
        rise = evaluate({**parts, name: value + step}) - evaluate({**parts, name: value - step})
        slopes[name] = float(f"{np.nan_to_num(rise / (2 * step)):.8g}")
    return slopes


def _worth_naming(lattice: Lattice, sheet: _Sheet, movement: Movement, causes: list[Cause]) -> list[Cause]:
    """The causes that matter to the question, largest first."""
    sized = zip(causes, sheet.drivers([cause.leaves for cause in causes]), strict=True)
    kept: list[tuple[Cause, float]] = []
    for cause, driver in sorted(sized, key=lambda pair: -abs(pair[1].contribution))[: policy.MOST_DRIVERS]:
        size, error = abs(driver.contribution), movement.usual_error
        if not movement.moved:
            first = kept[0][1] if kept else 0.0
            cancels = -driver.contribution * np.sign(first) >= policy.CANCELLING_SHARE * abs(first)
            change = 0.0 if sheet.judge.measure.signed else sheet.judge.change(cause.leaves, sheet.unclaimed)
            is_wanted = cancels or size >= policy.FURTHER_ERRORS * error or abs(change) >= policy.CLOSED_OR_OPENED
            matters = is_wanted and size >= policy.LEAST_ERRORS * error
        else:
            own = 1.0 if driver.effect == "mix" else sheet.judge.own_share(cause.leaves, sheet.unclaimed)
            is_exact = movement.history.subject.over_time == "sum"
            matters = not is_exact or own * size >= policy.LEAST_SHARE * abs(movement.gap)
        if matters and (size >= error or not _is_ordinary(lattice, sheet, cause)):
            kept.append((cause, driver.contribution))
    return [cause for cause, _ in kept]


def _is_ordinary(lattice: Lattice, sheet: _Sheet, cause: Cause) -> bool:
    """Whether a segment that is too small to move the total is the kind of thing that most weeks show."""
    if cause.members or not (cuboid := lattice.cuboid(cause.dimensions)):
        return False
    segment, remaining = int(cuboid.index[cause.leaves.argmax()]), sheet.unclaimed | cause.leaves
    return sheet.is_anecdote(cause.leaves) or sheet.judge.is_routine(cuboid, segment, remaining)


def _last_standing(lattice: Lattice, judge: HistoryJudge, causes: list[Cause]) -> list[Cause]:
    """When two halves cancel, the second has no rest left to be compared with."""
    if len(causes) != 1 or len(causes[0].dimensions) != 1:
        return []
    cuboid, rest = lattice.cuboid(causes[0].dimensions), ~causes[0].leaves
    first, second = (judge.measure.change_of(each) for each in (causes[0].leaves, rest))
    if not cuboid or cuboid.size != 2 or first * second >= 0 or abs(second) < policy.CANCELLING_SHARE * abs(first):
        return []
    leaf = int(rest.argmax())
    if not judge.is_broad(rest) or not judge.can_name(cuboid)[cuboid.index[leaf]]:
        return []
    return [Cause(cuboid.dimensions, (int(lattice.codes[leaf, cuboid.dimensions[0]]),), rest)]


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
    for cuboid in (each for each in lattice.singles if each.dimensions[0] < len(sheet.cube.dimensions)):
        larger = np.flatnonzero(cuboid.total(sheet.size) >= policy.LARGER_SEGMENT * sheet.size.sum())
        changes += [measure.change_of(cuboid.index == segment) for segment in larger]
    return sum(change * direction > 0 for change in changes), len(changes)
