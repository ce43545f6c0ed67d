"""Name one parent in place of several segments that moved alike: a line rather than nine of its stations."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from kpi.numerics.history_judge import HistoryJudge
from kpi.numerics.lattice import Cuboid, Lattice
from kpi.numerics.robust import Mask
from kpi.numerics.search import Found
from kpi.policy import segments


@dataclass(frozen=True, eq=False)
class Cause:
    """A segment to report. `members` are the narrower ones that it stands for."""

    dimensions: tuple[int, ...]
    codes: tuple[int, ...]
    leaves: Mask
    members: tuple["Cause", ...] = ()


def roll_up(lattice: Lattice, judge: HistoryJudge, found: list[Found], size: np.ndarray) -> list[Cause]:
    """Replace segments that moved the same way by a parent that holds them all and moved that way itself."""
    causes = [Cause(each.dimensions, each.codes, each.leaves) for each in found]
    while parent := _best_parent(lattice, judge, causes, size):
        causes = [parent, *(cause for cause in causes if cause not in parent.members)]
    return causes


def _best_parent(lattice: Lattice, judge: HistoryJudge, causes: list[Cause], size: np.ndarray) -> Cause | None:
    if len(causes) < 2:
        return None
    unclaimed = ~np.logical_or.reduce([cause.leaves for cause in causes])
    families: dict[tuple[Cuboid, int, int], list[Cause]] = defaultdict(list)
    for cause in causes:
        leaves = np.flatnonzero(cause.leaves)
        direction = 1 if judge.measure.change_of(cause.leaves) > judge.measure.change_of(unclaimed) else -1
        for cuboid in lattice.cuboids:
            parents = cuboid.index[leaves]
            if (parents == parents[0]).all() and judge.can_name(cuboid)[parents[0]]:
                families[cuboid, int(parents[0]), direction].append(cause)

    def simplest(key: tuple[Cuboid, int, int]) -> tuple[int, float, int]:
        return -len(families[key]), float(size[key[0].index == key[1]].sum()), len(key[0].dimensions)

    for cuboid, segment, direction in sorted((key for key in families if len(families[key]) > 1), key=simplest):
        members = _alike(judge, families[cuboid, segment, direction], size)
        if len(members) < 2:
            continue
        claimed = np.logical_or.reduce([member.leaves for member in members])
        leaves = (cuboid.index == segment) & (unclaimed | claimed)
        covered = size[claimed].sum() >= segments.PARENT_COVER * size[leaves].sum()
        # Members such as (ios, organic) already show their parent in their names. Stations don't show their line.
        nested = not any(set(cuboid.dimensions) <= set(member.dimensions) for member in members)
        if (
            (covered or (nested and len(members) >= segments.FEWEST_MEMBERS))
            and size[leaves].sum() <= segments.LARGEST_PARENT * size.sum()
            and judge.moved(cuboid, segment, unclaimed | claimed) == direction
        ):
            codes = lattice.codes[cuboid.example[segment], list(cuboid.dimensions)]
            return Cause(cuboid.dimensions, tuple(codes.tolist()), leaves, tuple(members))
    return None


def _alike(judge: HistoryJudge, members: list[Cause], size: np.ndarray) -> list[Cause]:
    """Without a member that went far further than the others and outweighs them all: it is a cause of its own."""
    changes = np.abs([judge.measure.change_of(each.leaves) for each in members])
    weights = np.minimum(changes, 1) * [size[each.leaves].sum() for each in members]
    top = int(weights.argmax())
    apart = weights[top] > weights.sum() / 2 and changes[top] > segments.SEPARATE_MEMBER * np.median(
        np.delete(changes, top)
    )
    return [each for at, each in enumerate(members) if at != top or not apart]
