"""Name one cause once: a line rather than nine of its stations, a device rather than its worst channels.

A real cause hits the parts of its segment unevenly, and the search finds the worst of them one by one.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from kpi.numerics.lattice import Cuboid, Lattice
from kpi.numerics.robust import Floats, Mask
from kpi.numerics.search import Cause, claimed
from kpi.policy import segments


class Gauge(Protocol):
    """Measures any group of leaves against `others`, which are leaves that no cause claims."""

    size: Floats
    """Each leaf's volume."""

    def can_name(self, cuboid: Cuboid) -> Mask:
        """Which of the cuboid's segments may be a driver."""

    def change(self, leaves: Mask, others: Mask) -> float:
        """How far the leaves moved, beyond what the others did."""

    def deviate(self, cuboid: Cuboid, leaves: Mask, others: Mask) -> float:
        """How unusual that is, as a normal deviate. The leaves lie in one segment of the cuboid."""


@dataclass(frozen=True)
class _Parent:
    """A segment that holds a cause and, as `members`, any smaller ones that went the same way."""

    cuboid: Cuboid
    codes: tuple[int, ...]
    inside: Mask
    members: list[Cause]


def roll_up(lattice: Lattice, gauge: Gauge, causes: list[Cause]) -> list[Cause]:
    """Widen each cause, the largest first, to the parent whose other parts followed it furthest."""
    tried: set[Cause] = set()
    effects: dict[Cause, float] = {}
    while untried := [each for each in causes if each not in tried]:
        unclaimed = ~claimed(causes, lattice.leaves)
        for cause in set(causes) - set(effects):
            effects[cause] = gauge.change(cause.leaves, unclaimed) * gauge.size[cause.leaves].sum()
        main = max(untried, key=lambda each: abs(effects[each]))
        tried.add(main)
        shares = {each: effects[each] / effects[main] if effects[main] else 0.0 for each in causes if each is not main}
        parents = list(_parents(lattice, gauge, main, shares))
        leans = [_lean(gauge, main, each, unclaimed, sum(shares[one] for one in each.members)) for each in parents]
        if max(leans, default=0.0) > 0:
            best = parents[int(np.argmax(leans))]
            parts = [main, *best.members]
            narrower = (one for each in parts for one in each.members or (each,))
            wider = Cause(
                best.cuboid.dimensions,
                best.codes,
                claimed(parts, lattice.leaves) | best.inside & unclaimed,
                tuple(each for each in narrower if each.dimensions != best.cuboid.dimensions),
            )
            causes = [wider if each is main else each for each in causes if each not in best.members]
    return causes


def _parents(lattice: Lattice, gauge: Gauge, main: Cause, shares: dict[Cause, float]) -> Iterator[_Parent]:
    """The segments that hold `main`. `shares` has each other cause's effect as a share of its own."""
    codes = lattice.codes[main.leaves]
    constant = set(np.flatnonzero((codes == codes[0]).all(0)).tolist())
    lesser = [each for each, share in shares.items() if 0 < share <= 1]
    taken = {(each.dimensions, each.codes) for each in shares if each not in lesser}
    for cuboid in (each for each in lattice.cuboids if constant.issuperset(each.dimensions)):
        segment, named = cuboid.index[main.leaves.argmax()], tuple(codes[0, list(cuboid.dimensions)].tolist())
        if gauge.can_name(cuboid)[segment] and (cuboid.dimensions, named) not in taken:
            inside = cuboid.index == segment
            yield _Parent(cuboid, named, inside, [each for each in lesser if inside[each.leaves].all()])


def _lean(gauge: Gauge, main: Cause, parent: _Parent, unclaimed: Mask, members_share: float) -> float:
    """How far the rest of the parent moved, as a share of how far `main` did. Zero if it is not the same cause."""
    parts, size = [main, *parent.members], gauge.size
    found = claimed(parts, len(size))
    leaves, others = found | parent.inside & unclaimed, unclaimed & ~parent.inside
    rest, change = leaves & ~main.leaves, gauge.change(main.leaves, others)
    # Members such as (ios, organic) show their parent in their own names. Stations don't show their line.
    is_nested = not any(set(parent.cuboid.dimensions) <= set(each.dimensions) for each in parts)
    is_covered = size[found].sum() >= segments.PARENT_COVER * size[leaves].sum()
    if not (is_covered or (is_nested and len(parts) >= segments.FEWEST_MEMBERS)):
        return 0.0
    if not change or not size[rest].any() or size[leaves].sum() > segments.LARGEST_PARENT * size.sum():
        return 0.0
    lean = gauge.change(rest, others) / change
    if members_share >= segments.SECOND_PIECE_SHARE and set(parent.cuboid.dimensions) <= set(main.dimensions):
        return lean
    has_followed = lean > segments.PARENT_LEAN and (
        gauge.deviate(parent.cuboid, rest, others) * np.sign(change) > segments.PARENT_DEVIATIONS
    )
    return lean if has_followed else 0.0
