"""Find the few segments that moved: pick the best supported, set its leaves aside, and repeat."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from kpi.analysis.lattice import Cuboid, Floats, Lattice, Mask

THRESHOLD = 3.0
"""Nats that a segment must have left after the penalty for the search: odds of 20 to 1."""


class Judge(Protocol):
    """What counts as having moved."""

    def evidence(self, cuboid: Cuboid, remaining: Mask) -> Floats:
        """For each segment, the log-likelihood ratio in nats that its remaining leaves moved."""

    def accept(self, leaves: Mask) -> None:
        """Take note that these leaves are now explained."""


@dataclass(frozen=True, eq=False)
class Found:
    """A segment that moved. `leaves` are those of its leaves that no segment before it claimed."""

    dimensions: tuple[int, ...]
    codes: tuple[int, ...]
    leaves: Mask
    evidence: float


@dataclass(frozen=True)
class _Candidate:
    cuboid: Cuboid
    segment: int
    evidence: float
    score: float


def search(lattice: Lattice, judge: Judge, limit: int = 10, threshold: float = THRESHOLD) -> list[Found]:
    """Up to `limit` segments with disjoint leaves, in the order found."""
    remaining = np.ones(lattice.leaves, bool)
    found: list[Found] = []
    while len(found) < limit and lattice.cuboids and remaining.any():
        best = max((_best(lattice, judge, cuboid, remaining) for cuboid in lattice.cuboids), key=lambda c: c.score)
        leaves = remaining & (best.cuboid.index == best.segment)
        if best.score < threshold or not leaves.any():
            break
        codes = lattice.codes[best.cuboid.example[best.segment], list(best.cuboid.dimensions)]
        found.append(Found(best.cuboid.dimensions, tuple(codes.tolist()), leaves, best.evidence))
        judge.accept(leaves)
        remaining = remaining & ~leaves
    return found


def _best(lattice: Lattice, judge: Judge, cuboid: Cuboid, remaining: Mask) -> _Candidate:
    evidence = np.nan_to_num(judge.evidence(cuboid, remaining), nan=0.0)
    segment = int(evidence.argmax())
    return _Candidate(cuboid, segment, float(evidence[segment]), float(evidence[segment]) - lattice.penalty(cuboid))
