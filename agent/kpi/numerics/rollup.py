"""Name one cause once: a line rather than nine of its stations, a device rather than its worst channels.

A real cause hits the parts of its segment unevenly, and the search finds the worst of them one by one.
"""

from collections.abc import Iterator
from typing import Protocol

import numpy as np

from kpi.numerics.lattice import Cuboid, Lattice
from kpi.numerics.robust import Floats, Mask
from kpi.numerics.search import Cause, claimed
from kpi.policy import segments


class Gauge(Protocol):
    """Measures any group of leaves against `others`, which are those that no cause claims."""

    size: Floats
    """Each leaf's volume."""

    def can_name(self, cuboid: Cuboid) -> Mask:
        """Which of the cuboid's segments may be a driver."""

    def change(self, leaves: Mask, others: Mask) -> float:
        """How far the leaves moved, beyond what the others did."""

    def deviate(self, cuboid: Cuboid, leaves: Mask, others: Mask) -> float:
        """How unusual that is, as a normal deviate. The leaves lie in one segment of the cuboid."""


def roll_up(lattice: Lattice, gauge: Gauge, causes: list[Cause]) -> list[Cause]:
    """Widen each cause, the largest first, to a parent whose other parts moved the same way."""
    tried: set[Cause] = set()
    while set(causes) - tried:
        unclaimed = ~claimed(causes, lattice.leaves)
        effects = {each: gauge.change(each.leaves, unclaimed) * gauge.size[each.leaves].sum() for each in causes}
        main = max((each for each in causes if each not in tried), key=lambda each: abs(effects[each]))
        tried.add(main)
        lesser = [
            each for each in causes if each is not main and effects[main] and 0 < effects[each] / effects[main] <= 1
        ]
        apart = [each for each in causes if each is not main and each not in lesser]
        parents = list(_parents(lattice, gauge, main, lesser, apart, unclaimed))
        if parents:
            _, parent, members = max(parents, key=lambda each: each[0])
            causes = [parent if each is main else each for each in causes if each not in members]
    return causes


def _parents(
    lattice: Lattice, gauge: Gauge, main: Cause, lesser: list[Cause], apart: list[Cause], unclaimed: Mask
) -> Iterator[tuple[float, Cause, list[Cause]]]:
    """Each segment that could stand for `main` and some `lesser` causes, after how far its other parts followed."""
    codes, size = lattice.codes[main.leaves], gauge.size
    constant = set(np.flatnonzero((codes == codes[0]).all(0)).tolist())
    for cuboid in (each for each in lattice.cuboids if constant.issuperset(each.dimensions)):
        segment = cuboid.index[main.leaves.argmax()]
        inside = cuboid.index == segment
        members = [each for each in lesser if inside[each.leaves].all()]
        named = tuple(codes[0, list(cuboid.dimensions)].tolist())
        is_taken = any((each.dimensions, each.codes) == (cuboid.dimensions, named) for each in apart)
        if is_taken or not gauge.can_name(cuboid)[segment]:
            continue
        found = claimed([main, *members], lattice.leaves)
        leaves, others = found | inside & unclaimed, unclaimed & ~inside
        rest, change = leaves & ~main.leaves, gauge.change(main.leaves, others)
        # Members such as (ios, organic) show their parent in their own names. Stations don't show their line.
        is_nested = not any(set(cuboid.dimensions) <= set(each.dimensions) for each in (main, *members))
        is_covered = size[found].sum() >= segments.PARENT_COVER * size[leaves].sum()
        if (
            change
            and size[rest].any()
            and (is_covered or (is_nested and 1 + len(members) >= segments.FEWEST_MEMBERS))
            and size[leaves].sum() <= segments.LARGEST_PARENT * size.sum()
            and (lean := gauge.change(rest, others) / change) > segments.PARENT_LEAN
            and gauge.deviate(cuboid, rest, others) * np.sign(change) > segments.MOVED_DEVIATIONS
        ):
            narrower = tuple(part for each in (main, *members) for part in each.members or (each,))
            narrower = tuple(each for each in narrower if each.dimensions != cuboid.dimensions)
            yield lean, Cause(cuboid.dimensions, named, leaves, narrower), members
