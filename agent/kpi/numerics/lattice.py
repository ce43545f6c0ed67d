"""Every way to group leaves by a few of their dimensions.

A leaf is one combination of values of all the dimensions. A cuboid groups the leaves by some of the dimensions, and
each of its groups is a segment.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]

MAX_WORK = 20_000_000
"""Leaves times cuboids that one pass over a lattice may visit."""
MAX_CUBOIDS = 1_000
MAX_SEGMENTS = 2_000_000


@dataclass(frozen=True, eq=False)
class Cuboid:
    """The segments that occur when leaves are grouped by `dimensions`, numbered from 0."""

    dimensions: tuple[int, ...]
    index: Integers
    """Each leaf's segment."""
    example: Integers
    """One leaf of each segment."""
    leaf_codes: Integers

    @property
    def size(self) -> int:
        return len(self.example)

    @property
    def codes(self) -> Integers:
        """The value codes of each segment, a column for each of `dimensions`."""
        return self.leaf_codes[:, self.dimensions][self.example]

    def total(self, weights: NDArray[Any]) -> Floats:
        """Sums per segment. Weights of shape (leaves, columns) give sums of shape (segments, columns)."""
        index = self.index.astype(np.intp, copy=False)
        if weights.ndim == 1:
            return np.bincount(index, weights, self.size).astype(np.float64, copy=False)
        totals = np.empty((weights.shape[1], self.size))
        for total, column in zip(totals, weights.T, strict=True):
            total[:] = np.bincount(index, column, self.size)
        return totals.T


class Lattice:
    """The cuboids of up to `max_depth` dimensions, the shallowest first.

    A cuboid that groups the leaves as one of its parents does is left out: line by station is just station. So is a
    dimension with one value, and the later of two dimensions that differ only in their labels. When the rest would
    exceed `max_work`, `cuboids` keeps the coarsest of the deepest level, and `finer` still reaches the others.
    """

    def __init__(self, codes: Integers, max_depth: int = 3, max_work: int = MAX_WORK) -> None:
        self.codes = np.asfortranarray(codes)
        self.leaves = len(codes)
        self._known: dict[tuple[int, ...], Cuboid | None] = {}
        self.singles = self._distinct_dimensions()
        self.dimensions = tuple(cuboid.dimensions[0] for cuboid in self.singles)
        self.max_depth = min(max_depth, len(self.singles))
        self.cuboids = self._grow(self.singles, min(MAX_CUBOIDS, max_work // max(self.leaves, 1)))

    def cuboid(self, dimensions: tuple[int, ...]) -> Cuboid | None:
        """The cuboid of these dimensions, in ascending order, or None if a simpler one stands for it."""
        if dimensions not in self._known:
            self._known[dimensions] = self._build(dimensions) if len(dimensions) > 1 else None
        return self._known[dimensions]

    def finer(self, cuboid: Cuboid) -> Iterator[Cuboid]:
        """The cuboids that divide this one's segments by one more dimension."""
        if len(cuboid.dimensions) < self.max_depth:
            for added in self.dimensions:
                if added not in cuboid.dimensions and (child := self.cuboid(_with(cuboid.dimensions, added))):
                    yield child

    def coarser(self, cuboid: Cuboid) -> Iterator[Cuboid]:
        """The cuboids with one dimension fewer."""
        for fewer in combinations(cuboid.dimensions, len(cuboid.dimensions) - 1):
            if parent := self.cuboid(fewer):
                yield parent

    def penalty(self, cuboid: Cuboid) -> float:
        """The nats that it takes to name one of the cuboid's segments: a depth, then dimensions, then values."""
        depth = len(cuboid.dimensions)
        return depth * math.log(2) + math.log(math.comb(len(self.dimensions), depth) * cuboid.size)

    def _distinct_dimensions(self) -> list[Cuboid]:
        singles: list[Cuboid] = []
        for dimension in range(self.codes.shape[1] if self.leaves else 0):
            cuboid = self._group((dimension,), self.codes[:, dimension])
            if cuboid.size > 1 and not any(kept.size == cuboid.size and _nests(kept, cuboid) for kept in singles):
                singles.append(cuboid)
                self._known[cuboid.dimensions] = cuboid
        return singles

    def _grow(self, singles: list[Cuboid], allowed: int) -> tuple[Cuboid, ...]:
        sizes = {cuboid.dimensions[0]: cuboid.size for cuboid in singles}
        cuboids, level, segments = list(singles), singles, sum(sizes.values())
        for _ in range(1, self.max_depth):
            wanted = {
                (*cuboid.dimensions, added) for cuboid in level for added in sizes if added > cuboid.dimensions[-1]
            }
            level = []
            for dimensions in sorted(wanted, key=lambda each: (math.prod(sizes[one] for one in each), each)):
                if len(cuboids) + len(level) >= allowed or segments >= MAX_SEGMENTS:
                    break
                if cuboid := self.cuboid(dimensions):
                    level.append(cuboid)
                    segments += cuboid.size
            cuboids += level
        return tuple(cuboids)

    def _build(self, dimensions: tuple[int, ...]) -> Cuboid | None:
        parents = []
        for fewer in combinations(dimensions, len(dimensions) - 1):
            if (parent := self.cuboid(fewer)) is None:
                return None
            parents.append(parent)
        last = self.cuboid(dimensions[-1:])
        if last is None or any(parent.size == self.leaves for parent in parents):
            return None
        cuboid = self._group(dimensions, parents[0].index.astype(np.int64) * last.size + last.index)
        return cuboid if all(cuboid.size > parent.size for parent in parents) else None

    def _group(self, dimensions: tuple[int, ...], keys: Integers) -> Cuboid:
        index: Integers
        span = int(keys.max()) + 1
        if span <= 16 * self.leaves:
            # A table of all possible keys is several times faster than sorting.
            occurs = np.zeros(span, bool)
            occurs[keys] = True
            present = np.flatnonzero(occurs)
            numbers = np.empty(span, np.int32)
            numbers[present] = np.arange(len(present))
            index = numbers[keys]
        else:
            present, index = np.unique(keys, return_inverse=True)
        example = np.empty(len(present), np.int32)
        example[index] = np.arange(self.leaves, dtype=np.int32)
        return Cuboid(dimensions, index.astype(np.min_scalar_type(len(present))), example, self.codes)


def _with(dimensions: tuple[int, ...], added: int) -> tuple[int, ...]:
    return tuple(sorted((*dimensions, added)))


def _nests(outer: Cuboid, inner: Cuboid) -> bool:
    """Whether each segment of `inner` lies within one segment of `outer`."""
    return bool(np.array_equal(outer.index[inner.example][inner.index], outer.index))
