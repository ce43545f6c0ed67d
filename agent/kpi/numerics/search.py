"""Find the few segments that moved: pick the best supported, set its leaves aside, and repeat."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from kpi.numerics.lattice import Cuboid, Floats, Lattice, Mask
from kpi.policy import segments


class Judge(Protocol):
    """What counts as having moved."""

    def evidence(self, cuboid: Cuboid, remaining: Mask) -> Floats:
        """For each segment, the log-likelihood ratio in nats that its remaining leaves moved."""

    def accept(self, leaves: Mask) -> None:
        """Take note that these leaves are now explained."""


@dataclass(frozen=True, eq=False)
class Cause:
    """A segment that moved. `leaves` are those of its leaves that no other cause claims."""

    dimensions: tuple[int, ...]
    codes: tuple[int, ...]
    leaves: Mask
    members: tuple["Cause", ...] = ()
    """The narrower segments that it stands for."""


def claimed(causes: Iterable[Cause], leaves: int) -> Mask:
    taken = np.zeros(leaves, bool)
    for each in causes:
        taken |= each.leaves
    return taken


@dataclass(frozen=True)
class _Candidate:
    cuboid: Cuboid
    segment: int
    score: float


class _Round:
    """The scores of segments, which are evidence less the penalty for the search, given the leaves that remain."""

    def __init__(self, lattice: Lattice, judge: Judge, remaining: Mask, threshold: float) -> None:
        self._lattice, self._judge, self._remaining, self._threshold = lattice, judge, remaining, threshold
        self._scores: dict[Cuboid, Floats] = {}

    def winner(self) -> _Candidate | None:
        # Rounding gives a tie to the earlier, simpler cuboid, whatever the order in which leaves were summed.
        best = max(map(self._best_in, self._lattice.cuboids), key=lambda candidate: round(candidate.score, 6))
        if best.score < self._threshold:
            return None
        while narrower := self._narrow(best):
            best = narrower
        return best

    def _best_in(self, cuboid: Cuboid) -> _Candidate:
        scores = self._score(cuboid)
        return _Candidate(cuboid, int(scores.argmax()), float(scores.max()))

    def _narrow(self, parent: _Candidate) -> _Candidate | None:
        """The best child, if it beats its parent. One can, in a cuboid that the bound on work left out."""
        best = parent
        for cuboid in self._lattice.finer(parent.cuboid):
            children = np.flatnonzero(parent.cuboid.index[cuboid.example] == parent.segment)
            scores = self._score(cuboid)[children]
            if round(scores.max(), 6) > round(best.score, 6):
                best = _Candidate(cuboid, int(children[scores.argmax()]), float(scores.max()))
        return None if best is parent else best

    def _score(self, cuboid: Cuboid) -> Floats:
        if cuboid not in self._scores:
            evidence = self._judge.evidence(cuboid, self._remaining)
            self._scores[cuboid] = np.where(np.isnan(evidence), 0, evidence) - self._lattice.penalty(cuboid)
        return self._scores[cuboid]


def search(lattice: Lattice, judge: Judge, limit: int = 10, threshold: float | None = None) -> list[Cause]:
    """Up to `limit` segments with disjoint leaves, in the order found."""
    threshold = segments.LEAST_NATS if threshold is None else threshold
    remaining = np.ones(lattice.leaves, bool)
    found: list[Cause] = []
    while len(found) < limit and lattice.cuboids and remaining.any():
        if (best := _Round(lattice, judge, remaining, threshold).winner()) is None:
            break
        whole = best.cuboid.index == best.segment
        leaves = remaining & whole
        if not leaves.any():
            break
        dimensions = _simplest(lattice, best.cuboid, whole).dimensions
        codes = lattice.codes[whole.argmax(), list(dimensions)]
        found.append(Cause(dimensions, tuple(codes.tolist()), leaves))
        judge.accept(leaves)
        remaining = remaining & ~leaves
    return found


def _simplest(lattice: Lattice, cuboid: Cuboid, leaves: Mask) -> Cuboid:
    """Drop each dimension that the same leaves can be named without."""
    for parent in lattice.coarser(cuboid):
        if np.array_equal(parent.index == parent.index[leaves.argmax()], leaves):
            return _simplest(lattice, parent, leaves)
    return cuboid
