"""A metric's parts for every combination of its dimensions, in the period and in earlier weeks, from one scan."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from kpi.numerics.lattice import Integers
from kpi.numerics.robust import Floats, Mask, divide, median
from kpi.observation.cube_sql import CubeSql, Kept
from kpi.observation.movement import Movement
from kpi.observation.observer import TOO_LARGE, Observer
from kpi.period import Period
from kpi.policy import drivers
from kpi.segment import Segment, Value
from kpi.warehouse.table import Arrays, plain
from kpi.wording import phrase

MAX_LEAVES = 100_000
_MOST_DAYS = 31
_VALUES_PER_RANKING = 300
_POOLED = object()


@dataclass(frozen=True)
class Cube:
    """Arrays have a row for each leaf. Blocks are the period, then the user's baseline if any, then earlier weeks."""

    dimensions: tuple[str, ...]
    values: tuple[tuple[Value, ...], ...]
    codes: Integers
    pooled: Mask
    """By leaf and dimension: whether it holds the many small, steady values that were not kept apart."""
    blocks: tuple[Period, ...]
    amounts: Mapping[str, Floats]
    rows: Mapping[str, Floats]
    days: tuple[Period, ...]
    daily_rows: Mapping[str, Floats]
    """By model, for each of `days`, which are the last of the period."""
    evidence: tuple[str, ...]

    def segment(self, dimensions: Sequence[int], codes: Sequence[int]) -> dict[str, Value]:
        return {self.dimensions[at]: self.values[at][code] for at, code in zip(dimensions, codes, strict=True)}

    def leaves(self, segment: Segment) -> Mask:
        inside = np.ones(len(self.codes), bool)
        for name, value in segment.items():
            at = self.dimensions.index(name)
            inside &= np.array([each == value for each in self.values[at]])[self.codes[:, at]] & ~self.pooled[:, at]
        return inside


def fetch_cube(observer: Observer, movement: Movement, dimensions: Sequence[str]) -> Cube:
    observer.workspace.progress(observer.say("progress.cube", count=len(dimensions)))
    blocks = _blocks(movement)
    try:
        return _fetch(observer, movement, tuple(dimensions), blocks)
    except TOO_LARGE:
        observer.setbacks.append(phrase("retry.cube", weeks=drivers.FEWEST_WEEKS))
        return _fetch(
            observer, movement, tuple(dimensions), blocks[: 1 + bool(movement.reference.period) + drivers.FEWEST_WEEKS]
        )


def _blocks(movement: Movement) -> tuple[Period, ...]:
    """The period, then the same weekdays of earlier weeks, leaving out the weeks that were themselves unusual."""
    timeline, expectation = movement.history.timeline, movement.expectation
    length, begun = min(expectation.length, timeline.cycle), int(movement.history.present[0])
    backs = [
        back for back in range(timeline.cycle, expectation.lead + 1, timeline.cycle) if back <= movement.start - begun
    ]
    ordinary = [back for back in backs if expectation.ordinary[-back:][:length].mean() > drivers.ORDINARY_WEEK]
    chosen = (ordinary if len(ordinary) >= drivers.FEWEST_WEEKS else backs)[: drivers.EARLIER_WEEKS]
    earlier = [timeline.period(movement.start - back, length) for back in chosen]
    own = [timeline.period(*timeline.span(each)) for each in (movement.period, movement.reference.period) if each]
    return (*own, *earlier)


def _fetch(observer: Observer, movement: Movement, dimensions: tuple[str, ...], blocks: tuple[Period, ...]) -> Cube:
    timeline = movement.history.timeline
    days = tuple(map(timeline.period, range(max(movement.start, movement.stop - _MOST_DAYS), movement.stop)))
    sql = CubeSql(observer.workspace, movement.history.subject, dimensions, blocks, days)
    arrays, evidence = observer.log.arrays(sql.leaves(limit=MAX_LEAVES + 1), observer.say("purpose.cube"))
    cited = [evidence]
    if len(arrays["d0"]) > MAX_LEAVES:
        margins, evidence = observer.log.arrays(sql.margins(_VALUES_PER_RANKING), observer.say("purpose.margins"))
        kept = _worth_keeping(margins, len(dimensions), len(sql.amounts))
        cited = [evidence]
        arrays, evidence = observer.log.arrays(sql.leaves(kept), observer.say("purpose.cube"))
        cited.append(evidence)

    def table(prefix: str, width: int) -> Floats:
        columns: Floats = np.stack([arrays[f"{prefix}_{at}"].astype(float) for at in range(width)], axis=1)
        return np.nan_to_num(columns)

    nothing = np.zeros(len(arrays["d0"]), bool)
    pooled = np.stack([arrays.get(f"pooled{at}", nothing).astype(bool) for at in range(len(dimensions))], axis=1)
    coded = [_encode(arrays[f"d{at}"], pooled[:, at]) for at in range(len(dimensions))]
    return Cube(
        dimensions,
        tuple(values for values, _ in coded),
        np.stack([codes for _, codes in coded], axis=1),
        pooled,
        blocks,
        {name: table(f"a{at}", len(blocks)) for at, name in enumerate(sql.amounts)},
        {model: table(f"r{at}", len(blocks)) for at, model in enumerate(sql.models)},
        days,
        {model: table(f"n{at}", len(days)) for at, model in enumerate(sql.models)},
        tuple(cited),
    )


def _encode(column: np.ndarray, pooled: Mask) -> tuple[tuple[Value, ...], Integers]:
    """Codes follow the order of the values, so that the order in which rows arrive changes nothing."""
    cells: list[Any] = column.tolist()
    if column.dtype.kind == "f":
        cells = [plain(cell) for cell in cells]
    for at in np.flatnonzero(pooled).tolist():
        cells[at] = _POOLED
    values = sorted(set(cells), key=lambda value: (value is _POOLED, value is None, str(value)))
    codes = {value: code for code, value in enumerate(values)}
    named = tuple(_as_value(value) for value in values)
    return named, np.fromiter(map(codes.__getitem__, cells), np.int32, len(cells))


def _as_value(cell: Any) -> Value:
    if cell is _POOLED:
        return None
    return cell if cell is None or isinstance(cell, str | bool | int | float) else str(cell)


def _worth_keeping(margins: Arrays, dimensions: int, amounts: int) -> Kept:
    """The values that moved most, then the largest, for as long as their combinations stay within the limit."""
    owner = np.stack([margins[f"g{at}"].astype(int) for at in range(dimensions)], axis=1).argmin(1)
    surprises = np.nan_to_num(np.stack([margins[f"surprise{at}"].astype(float) for at in range(amounts)]))
    size = np.nan_to_num(margins["size"].astype(float))
    # Surprise is in each amount's own units, and most values have not moved.
    surprise = divide(surprises, median(np.where(surprises > 0, surprises, np.nan)), 0.0)
    share = divide(size, np.bincount(owner, size, dimensions)[owner], 0.0)
    priority = np.nan_to_num(surprise).max(0) + 100 * share
    kept: Kept = {at: [] for at in range(dimensions)}
    for row in np.argsort(-priority, kind="stable").tolist():
        at = int(owner[row])
        if math.prod(len(values) + 1 + (other == at) for other, values in kept.items()) <= 2 * MAX_LEAVES:
            kept[at].append(_as_value(plain(margins[f"d{at}"][row : row + 1].tolist()[0])))
    return kept
