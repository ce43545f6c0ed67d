"""A metric's parts for every combination of its dimensions, in the period and in earlier weeks, from one scan."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from kpi.numerics.lattice import Integers
from kpi.numerics.ranges import NumberLine, is_numeric
from kpi.numerics.robust import Floats, Mask, divide, median
from kpi.observation.cube_sql import Buckets, CubeSql, Kept
from kpi.observation.movement import Movement
from kpi.observation.observer import TOO_LARGE, Observer
from kpi.period import Period
from kpi.policy import drivers, segments
from kpi.segment import Segment, Value, as_value, bounds, is_blank
from kpi.warehouse.table import Arrays, plain
from kpi.wording import phrase

MAX_LEAVES = 100_000
_MOST_DAYS = 31
_VALUES_PER_RANKING = 300
MOST_BUCKETED = 4
_BUCKET_COMBINATIONS = 600
"""Of the leaves that the limit allows, the factor that the buckets of numeric dimensions may take."""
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
    number_lines: Mapping[int, NumberLine] = field(default_factory=dict)
    """By position, the dimensions whose values can be joined into ranges."""

    def segment(self, dimensions: Sequence[int], codes: Sequence[int]) -> dict[str, Value]:
        return {self.dimensions[at]: self.values[at][code] for at, code in zip(dimensions, codes, strict=True)}

    def leaves(self, segment: Segment) -> Mask:
        inside = np.ones(len(self.codes), bool)
        for name, value in segment.items():
            at = self.dimensions.index(name)
            if at in self.number_lines and (ends := bounds(value)):
                inside &= self.number_lines[at].within(*ends)
            else:
                inside &= np.array([each == value for each in self.values[at]])[self.codes[:, at]] & ~self.pooled[:, at]
        return inside

    def blank(self, name: str) -> Mask:
        """The leaves with no value for a dimension, or with a placeholder such as `unknown`."""
        at = self.dimensions.index(name)
        leaves: Mask = np.array([*map(is_blank, self.values[at])])[self.codes[:, at]] & ~self.pooled[:, at]
        return leaves

    def joined(self, at: int, into: Integers, pool: Mask) -> "Cube":
        """The cube with each value of one dimension turned into `into[code]`, or left unnamed where `pool[code]`."""
        values, codes, pooled = list(self.values), self.codes.copy(), self.pooled.copy()
        pooled[:, at] |= pool[codes[:, at]]
        codes[:, at] = np.where(pooled[:, at], len(values[at]), into[codes[:, at]])
        values[at] = (*values[at], None) if pooled[:, at].any() else values[at]
        lines = {other: line for other, line in self.number_lines.items() if other != at}
        keys = np.column_stack([codes, *(line.places for line in lines.values())])
        _, first, leaf = np.unique(keys, axis=0, return_index=True, return_inverse=True)

        def summed(tables: Mapping[str, Floats]) -> dict[str, Floats]:
            return {
                name: np.stack([np.bincount(leaf.ravel(), column) for column in table.T], axis=1, dtype=float)
                for name, table in tables.items()
            }

        return replace(
            self,
            values=tuple(values),
            codes=codes[first],
            pooled=pooled[first],
            amounts=summed(self.amounts),
            rows=summed(self.rows),
            daily_rows=summed(self.daily_rows),
            number_lines={other: line.of_leaves(first) for other, line in lines.items()},
        )


def fetch_cube(observer: Observer, movement: Movement, dimensions: Sequence[str]) -> Cube:
    observer.workspace.progress(observer.say("progress.cube", count=len(dimensions)))
    blocks = movement.blocks
    try:
        return _fetch(observer, movement, tuple(dimensions), blocks)
    except TOO_LARGE:
        observer.setbacks.append(phrase("retry.cube", weeks=drivers.FEWEST_WEEKS))
        return _fetch(
            observer, movement, tuple(dimensions), blocks[: 1 + bool(movement.reference.period) + drivers.FEWEST_WEEKS]
        )


def _fetch(observer: Observer, movement: Movement, dimensions: tuple[str, ...], blocks: tuple[Period, ...]) -> Cube:
    timeline = movement.history.timeline
    days = tuple(map(timeline.period, range(max(movement.start, movement.stop - _MOST_DAYS), movement.stop)))
    cited: list[str] = []

    def run(sql: str, purpose: str) -> Arrays:
        arrays, evidence = observer.log.arrays(sql, observer.say(purpose))
        cited.append(evidence)
        return arrays

    def sql_for(names: Sequence[str]) -> CubeSql:
        return CubeSql(observer.workspace, movement.history.subject, names, blocks, days)

    def margins_of(names: Sequence[str]) -> _Margins:
        sql = sql_for(names)
        return _Margins(run(sql.margins(_VALUES_PER_RANKING), "purpose.margins"), len(names), len(sql.amounts))

    if len(dimensions) > drivers.MOST_DIMENSIONS:
        dimensions = _screened(dimensions, margins_of)
    sql, buckets = sql_for(dimensions), Buckets()
    arrays = run(sql.leaves(limit=MAX_LEAVES + 1), "purpose.cube")
    if len(arrays["d0"]) > MAX_LEAVES:
        cited.pop()
        margins = margins_of(dimensions)
        numeric = [at for at in range(len(dimensions)) if is_numeric(margins.values(at))][:MOST_BUCKETED]
        for at in numeric:
            count = min(segments.BUCKETS, round(_BUCKET_COMBINATIONS ** (1 / len(numeric))))
            spans = run(sql.buckets(at, count), "purpose.margins")
            buckets[at] = list(zip(spans["low"].tolist(), spans["high"].tolist(), strict=True))
        arrays = run(sql.leaves(margins.worth_keeping(buckets), buckets), "purpose.cube")

    def table(prefix: str, width: int) -> Floats:
        columns: Floats = np.stack([arrays[f"{prefix}_{at}"].astype(float) for at in range(width)], axis=1)
        return np.nan_to_num(columns, posinf=0, neginf=0)

    nothing = np.zeros(len(arrays["d0"]), bool)
    pooled = np.stack([arrays.get(f"pooled{at}", nothing).astype(bool) for at in range(len(dimensions))], axis=1)
    coded = [_encode(arrays[f"d{at}"], pooled[:, at]) for at in range(len(dimensions))]
    lines = {}
    for at, (values, codes) in enumerate(coded):
        if at in buckets and pooled[:, at].any():
            names = [*(_range_name(*span) for span in buckets[at]), None]
            lines[at] = NumberLine(at, names, arrays[f"bucket{at}"].astype(int) % len(names))
        elif is_numeric(values) and not pooled[:, at].any():
            lines[at] = NumberLine(at, values, codes)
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
        lines,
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
    return None if cell is _POOLED else as_value(cell)


def _range_name(low: float, high: float) -> Value:
    ends = [int(each) if each.is_integer() else each for each in (low, high)]
    return ends[0] if low == high else "{}..{}".format(*ends)


def _screened(dimensions: tuple[str, ...], margins_of: Callable[[Sequence[str]], "_Margins"]) -> tuple[str, ...]:
    """Those whose values moved most, in their own order. Every dimension is tested, a batch at a time."""
    most = drivers.MOST_DIMENSIONS
    batches = [margins_of(dimensions[first : first + most]) for first in range(0, len(dimensions), most)]
    surprises = np.hstack([each.greatest_surprises() for each in batches])
    scores = np.nan_to_num(divide(surprises, median(np.where(surprises > 0, surprises, np.nan)), 0.0)).max(0)
    return tuple(dimensions[at] for at in sorted(np.argsort(-scores, kind="stable")[:most].tolist()))


class _Margins:
    """The rows of `CubeSql.margins`: for each dimension alone, its largest values and those that moved most."""

    def __init__(self, arrays: Arrays, dimensions: int, amounts: int) -> None:
        self._arrays, self._dimensions = arrays, range(dimensions)
        self._owner = np.stack([arrays[f"g{at}"].astype(int) for at in self._dimensions], axis=1).argmin(1)
        self._surprises = np.nan_to_num(np.stack([arrays[f"surprise{at}"].astype(float) for at in range(amounts)]))

    def values(self, at: int) -> list[Value]:
        return [self._value(row) for row in np.flatnonzero(self._owner == at).tolist()]

    def greatest_surprises(self) -> Floats:
        """By amount and dimension, in each amount's own units."""
        return np.stack([self._surprises[:, self._owner == at].max(1, initial=0) for at in self._dimensions], axis=1)

    def worth_keeping(self, buckets: Buckets) -> Kept:
        """The values that moved most, then the largest, for as long as their combinations stay within the limit."""
        size, owner = np.nan_to_num(self._arrays["size"].astype(float)), self._owner
        # Surprise is in each amount's own units, and most values have not moved.
        surprise = divide(self._surprises, median(np.where(self._surprises > 0, self._surprises, np.nan)), 0.0)
        share = divide(size, np.bincount(owner, size)[owner], 0.0)
        priority = np.nan_to_num(surprise).max(0) + 100 * share
        kept: Kept = {at: [] for at in self._dimensions}
        pools = [len(buckets.get(at, ())) or 1 for at in self._dimensions]
        for row in np.argsort(-priority, kind="stable").tolist():
            at = int(owner[row])
            if math.prod(len(kept[other]) + pools[other] + (other == at) for other in kept) <= 2 * MAX_LEAVES:
                kept[at].append(self._value(row))
        return kept

    def _value(self, row: int) -> Value:
        return _as_value(plain(self._arrays[f"d{self._owner[row]}"][row : row + 1].tolist()[0]))
