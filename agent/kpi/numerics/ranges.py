"""Cut a numeric dimension, such as age or price, into ranges at the points where its change begins and ends.

The ranges become a dimension of their own above the single values, as lines are above stations. So the search can
still name one value, and an identifier that happens to be a number loses nothing.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from kpi.numerics.lattice import Integers
from kpi.numerics.robust import MEDIAN_SQUARE, Floats, Mask, divide
from kpi.policy import segments
from kpi.segment import Value, as_number, bounds

_CELLS = 64
"""Every run of this many cells of equal volume is tried. The ends of the best one are then moved value by value."""
_CONTEXTS = 40
"""Runs are also tried within each of this many of the largest values of the other dimensions."""


@dataclass(frozen=True, eq=False)
class Ranges:
    """A coarser form of the dimension numbered `dimension`. `codes` has each leaf's place in `values`."""

    dimension: int
    values: tuple[Value, ...]
    codes: Integers


class NumberLine:
    """A dimension's numbers in order. Values that are not numbers, such as a missing one, stay as they are."""

    def __init__(self, dimension: int, values: Sequence[Value], codes: Integers) -> None:
        self._dimension, self._values, self._codes = dimension, values, codes
        self._ends = {code: ends for code, value in enumerate(values) if (ends := _ends(value))}
        self._order = sorted(self._ends, key=self._ends.__getitem__)
        places = np.full(len(values), -1)
        places[self._order] = np.arange(len(self._order))
        self.places: Integers = places[codes]
        """Each leaf's place on the line, or -1."""

    def __len__(self) -> int:
        return len(self._order)

    def of_leaves(self, leaves: Integers) -> "NumberLine":
        return NumberLine(self._dimension, self._values, self._codes[leaves])

    def within(self, low: float, high: float) -> Mask:
        """The leaves whose numbers lie from `low` to `high`."""
        inside = [low <= self._ends[code][0] and self._ends[code][1] <= high for code in self._order]
        leaves: Mask = np.array([*inside, False])[self.places]
        return leaves

    def even_cuts(self, volume: Floats, cells: int) -> set[int]:
        """The places that divide the volume about equally, with the line's two ends."""
        if len(self) <= cells:
            return set(range(len(self) + 1))
        on_line = self.places >= 0
        running = np.cumsum(np.bincount(self.places[on_line], volume[on_line], len(self)))
        return {0, len(self), *np.searchsorted(running, running[-1] * np.arange(1, cells) / cells).tolist()}

    def cut(self, cuts: set[int]) -> Ranges:
        """A range starts at each of `cuts`. One that holds a single value is named by that value."""
        edges = sorted({0, *cuts, len(self)})
        others = [code for code in range(len(self._values)) if code not in self._ends]
        pieces = np.empty(len(self._values), np.int32)
        pieces[self._order] = np.searchsorted(edges, np.arange(len(self)), side="right") - 1
        pieces[others] = len(edges) - 1 + np.arange(len(others))
        names = [self._name(first, stop - 1) for first, stop in pairwise(edges)]
        return Ranges(self._dimension, (*names, *(self._values[code] for code in others)), pieces[self._codes])

    def _name(self, first: int, last: int) -> Value:
        low, high = (str(self._values[self._order[place]]) for place in (first, last))
        return self._values[self._order[first]] if first == last else f"{low.split('..')[0]}..{high.split('..')[-1]}"


def is_numeric(values: Sequence[Value]) -> bool:
    """Whether a dimension has many values, nearly all of them numbers."""
    sample = values[:: len(values) // 100 + 1]
    return len(values) >= segments.FEWEST_NUMBERS and sum(not _ends(each) for each in sample) <= segments.MOST_WORDS


def find_cuts(line: NumberLine, others: Integers, amount: Floats, exposure: Floats | None) -> list[set[int]]:
    """The cuts around the run of values that moved most against the others, then those and the next run's too.

    `amount` and `exposure` have a row for each leaf, and the columns actual and usual. `others` has the codes of the
    other dimensions. A ratio's denominator is scanned too, since a shift in mix can have a range as its cause.
    """
    volumes = np.abs(amount if exposure is None else exposure)
    if follows_the_clock(line, volumes):
        return []
    volume = volumes.sum(1)
    cells = line.even_cuts(volume, _CELLS)
    measures = [(amount, exposure)] + ([] if exposure is None else [(exposure, None)])
    contexts = list(_contexts(others, volume))
    scans = [_Scan(line, inside, *measure) for measure in measures for inside in contexts]
    least = math.log(len(scans) * len(cells) ** 2 / 2) + segments.LEAST_NATS
    found = [{0, len(line)}]
    for _ in range(segments.MOST_RANGES):
        edges = sorted(found[-1])
        runs = [
            (*scan.best(np.array(sorted({start, stop, *(each for each in cells if start < each < stop)}))), scan)
            for scan in scans
            for start, stop in pairwise(edges)
        ]
        nats, run, scan = max(runs, key=lambda each: each[0])
        if nats <= least:
            break
        found.append(found[-1] | scan.refined(run))
    return found[1:]


class _Scan:
    """Runs of values set against the rest of a stretch of the line, among some of the leaves."""

    def __init__(self, line: NumberLine, inside: Mask, amount: Floats, exposure: Floats | None) -> None:
        inside = inside & (line.places >= 0)
        columns = np.hstack([amount, np.abs(amount), *([] if exposure is None else [np.abs(exposure)])])[inside].T
        sums = np.stack([np.bincount(line.places[inside], each, len(line)) for each in columns])
        self._running = np.pad(np.cumsum(sums, 1), ((0, 0), (1, 0)))
        cells = np.array(sorted(line.even_cuts(inside * np.abs(amount).sum(1), _CELLS)))
        # Neighbouring cells differ by noise alone, but for the few that lie at the ends of a range.
        steps = np.diff(self._residuals(cells[:-1], cells[1:], 0, len(line)))
        steps = steps[steps != 0]
        self._dispersion = float(np.median(steps**2)) / MEDIAN_SQUARE / 2 if len(steps) > 2 else math.inf

    def best(self, edges: Integers) -> tuple[float, tuple[int, int, int, int]]:
        """The nats of the best run between two of the edges, with its ends and the stretch's."""
        firsts, stops = (edges[each] for each in np.triu_indices(len(edges), 1))
        squares = self._residuals(firsts, stops, edges[0], edges[-1]) ** 2
        at = squares.argmax()
        return float(squares[at] / (2 * self._dispersion)), (firsts[at], stops[at], edges[0], edges[-1])

    def refined(self, run: tuple[int, int, int, int]) -> set[int]:
        """The run's ends, each moved to its best value while the other is held."""
        first, stop, start, end = run
        firsts = np.arange(start, stop)
        first = firsts[np.abs(self._residuals(firsts, np.full(len(firsts), stop), start, end)).argmax()]
        stops = np.arange(first + 1, end + 1)
        stop = stops[np.abs(self._residuals(np.full(len(stops), first), stops, start, end)).argmax()]
        return {int(first), int(stop)}

    def _residuals(self, firsts: Integers, stops: Integers, start: int, end: int) -> Floats:
        """How far each run moved against the rest of the stretch, in deviations if the dispersion is 1."""
        own = self._running[:, stops] - self._running[:, firsts]
        (change, volume), (rest_change, rest) = map(
            _change, (own, self._running[:, [end]] - self._running[:, [start]] - own)
        )
        return (change - rest_change) * np.sqrt(np.maximum(divide(volume * rest, volume + rest, 0.0), 0))


def _change(totals: Floats) -> tuple[Floats, Floats]:
    """A change from -1 to 1, and the volume that it rests on."""
    actual, usual, actual_size, usual_size, *exposures = totals
    now, before = exposures or (1.0, 1.0)
    change = divide(actual * before - usual * now, actual_size * before + usual_size * now, 0.0)
    return change, (actual_size + usual_size) * divide(now * before, (now + before) ** 2, 0.0)


def follows_the_clock(line: NumberLine, volumes: Floats) -> bool:
    """Whether the middle of the period's numbers lies beyond nearly all of the usual ones, as with serial numbers."""
    on_line = line.places >= 0
    now, usual = (np.cumsum(np.bincount(line.places[on_line], each, len(line))) for each in volumes[on_line].T)
    middle = int(np.searchsorted(now, now[-1] / 2))
    below, above = (usual[middle - 1] if middle else 0.0), usual[-1] - usual[middle]
    return bool(max(below, above) >= segments.SERIAL_SHARE * usual[-1])


def _contexts(others: Integers, volume: Floats) -> Iterator[Mask]:
    """All leaves, then those of each of the largest values."""
    yield np.ones(len(volume), bool)
    largest = []
    for at, codes in enumerate(others.T):
        shares = divide(np.bincount(codes, volume), volume.sum(), 0.0)
        largest += [(-shares[code], at, code) for code in np.flatnonzero((shares > 0.02) & (shares < 1))]
    for _, at, code in sorted(largest)[:_CONTEXTS]:
        yield others[:, at] == code


def _ends(value: Value) -> tuple[float, float] | None:
    number = as_number(value)
    return bounds(value) if number is None else (number, number)
