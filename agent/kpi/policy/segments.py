"""Which segments are named as drivers."""

from math import inf
from typing import Annotated

from kpi.policy import Off

# The search.

LEAST_NATS: Annotated[float, Off(0.0)] = 3.0
"""The evidence that a segment must have left after the penalty for the search: odds of 20 to 1."""
MOST_CHILDREN: Annotated[int, Off(0)] = 4
"""A segment gives way to up to this many of its children if they explain more: two causes can share a parent."""
MOST_CHILD_COVER: Annotated[float, Off(1.0)] = 2 / 3
"""It doesn't if they hold more than this share of its leaves. Then the parent moved, however unevenly."""

# Judged by a metric's history.

CANDIDATES = 200
"""How many of a grouping's most promising segments are tested in full."""
HISTORY_NATS: Annotated[float, Off(0.0)] = 2.0
"""What a segment's own history must say for it, beyond the penalty for the search."""
MOVED_DEVIATIONS = 2.5
"""One segment, chosen beforehand, has moved when it is this far out: about one ordinary period in a hundred."""
BROAD_DEVIATIONS: Annotated[float, Off(inf)] = 2.5
"""When all that is unexplained is this many usual errors out, the change is broad, and `BROAD_LEAD` applies."""
BROAD_LEAD: Annotated[float, Off(0.0)] = 0.25
"""In a broad change, a segment is named only if it went further than the rest by this share of the rest's change."""
SETTLED_BLOCKS = 4
"""A segment that has stood where it does for this many weeks is at its new usual level."""
SETTLED_SHARE: Annotated[float, Off(inf)] = 0.5
"""It has stood there if each of those weeks showed at least this share of the period's effect."""
ROUTINE_BLOCKS: Annotated[int, Off(0)] = 4
"""How many earlier weeks are searched as the period is, to learn how far out a grouping's top segment usually is."""
RARER_THAN_ROUTINE = 1.1
"""A segment that is too small to move the total is named only if it is this many times further out than that."""
CLOSED_SHARE: Annotated[float, Off(1e-300)] = 0.01
"""A steady segment that falls to this share of its usual value is named, however many others have lately."""

# Naming one parent for several segments that moved the same way.

PARENT_COVER: Annotated[float, Off(inf)] = 0.6
"""Two segments are enough if they hold this share of the parent's volume."""
FEWEST_MEMBERS: Annotated[float, Off(inf)] = 3
"""This many are enough whatever they hold, if they are values nested in the parent, as stations are in a line."""
LARGEST_PARENT: Annotated[float, Off(1.0)] = 0.6
"""A parent with more than this share of the whole says nothing about where the change is."""
SEPARATE_MEMBER: Annotated[float, Off(inf)] = 3.0
"""A segment that outweighs the others and changed this many times as much is a cause of its own."""

# Judged from two snapshots.

EFFECTS = tuple(sign * 2.0**power for sign in (-1, 1) for power in range(-6, 1))
"""The sizes of change that are tried for a segment: from a 64th to the whole, each twice the last."""
UNEVENNESS: Annotated[float, Off(0.0)] = 0.5
"""How much the effect may differ between the leaves of one segment, relative to its size."""
SPARED: Annotated[float, Off(1e-9)] = 0.05
"""The chance that a leaf of a segment that moved was not touched."""
LEAVES_PER_ODDS: Annotated[float, Off(1e-9)] = 3
"""A small file needs odds of only one for each this many leaves: the noise's heavy tail is caution enough there."""
PASSES: Annotated[int, Off(2)] = 4
"""How often the search may run, each time with the noise of the leaves that the last one left."""
MINOR_SHARE: Annotated[float, Off(0.0)] = 0.1
"""A segment with under this share of the largest driver's contribution is minor."""
MINOR_CHANGE: Annotated[float, Off(inf)] = 0.25
"""A minor segment is still named if its own relative change is this share of the largest driver's."""
MIX_DEVIATIONS: Annotated[float, Off(0.0)] = 4.0
"""A shift in volume is a driver of a ratio if it moves the ratio by this many times the ratio's own noise."""
