"""Which segments are named as drivers."""

from math import inf
from typing import Annotated

from kpi.policy import Off

# The search.

LEAST_NATS: Annotated[float, Off(0.0)] = 3.0
"""The evidence that a segment must have left after the penalty for the search: odds of 20 to 1."""

# Numbers as dimensions.

FEWEST_NUMBERS: Annotated[float, Off(inf)] = 16
"""A dimension with this many numbers can give ranges. Fewer are codes or levels, such as a rating or a bit rate."""
MOST_WORDS = 3
"""How many of a hundred of its values may be something else, such as missing or `unknown`."""
MOST_RANGES: Annotated[int, Off(1)] = 2
"""How many runs of values are sought in one dimension. Each adds up to two cuts."""
SERIAL_SHARE: Annotated[float, Off(inf)] = 0.98
"""If this share of the usual volume is on one side of the period's middle number, the numbers only count time."""
LEAST_RECURRING: Annotated[float, Off(0.0)] = 0.5
"""If less than this share of a file's volume has numbers that are in both snapshots, they are put into buckets."""
BUCKETS = 32
"""How many buckets of equal volume that makes: enough to show the noise, and each large enough to compare."""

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
JUDGED_ALONE: Annotated[float, Off(inf)] = 0.05
"""A value with this share of the volume is also tested against its own history alone."""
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

PARENT_COVER: Annotated[float, Off(0.0)] = 0.35
"""They must hold this share of the parent's volume. Two among many are two causes that happen to share a parent."""
FEWEST_MEMBERS: Annotated[float, Off(inf)] = 3
"""This many are enough whatever they hold, if they are values nested in the parent, as stations are in a line."""
PARENT_LEAN: Annotated[float, Off(0.0)] = 0.1
"""The parent, without the largest of them, must have moved this share as far as that one did."""
PARENT_DEVIATIONS: Annotated[float, Off(0.0)] = 2.0
"""And by this many deviations. That is less than a search needs, since the segment and the direction are given."""
SECOND_PIECE_SHARE: Annotated[float, Off(inf)] = 0.15
"""Neither is asked if the other pieces that were found make this share of the largest: they are evidence enough."""
OPENED_SHARE: Annotated[float, Off(0.0)] = 0.5
"""A leaf whose usual volume is under this share of its present one has opened, and is weighed by the present one."""
LARGEST_PARENT: Annotated[float, Off(1.0)] = 0.8
"""A parent with more than this share of the whole says nothing about where the change is."""

# Naming one part of a segment in its place.

PART_DEVIATIONS: Annotated[float, Off(inf)] = 3.0
HELD_COVER = 0.3
HELD_SHARE = 0.25
"""The part must stand this far from the segment's other parts. Those must hold `HELD_COVER` of its volume, have moved
less than `PARENT_LEAN` as far, and make under `HELD_SHARE` of what the part does."""

# Judged from two snapshots.

EFFECT_NATS: Annotated[float, Off(0.0)] = 2.0
"""What a segment pays for having the size of its change fitted to it, as if one of seven sizes were picked."""
VOLUME_WEIGHT: Annotated[float, Off(0.0)] = 0.5
"""Segments that moved are ranked by a geometric mean of two kinds of evidence. Weighing leaves by volume alone picks a
cause's worst part, and weighing them by noise alone picks a parent with many small leaves."""
LEAVES_PER_ODDS: Annotated[float, Off(1e-9)] = 3
"""A small file needs odds of only one for each this many leaves: the noise's heavy tail is caution enough there."""
MINOR_SHARE: Annotated[float, Off(0.0)] = 0.15
"""A segment with under this share of the largest driver's contribution is minor."""
SHARP_SUM: Annotated[float, Off(inf)] = 0.25
"""In a sum, a minor segment is still named if its own relative change is this share of the largest driver's."""
SHARP_RATIO: Annotated[float, Off(inf)] = 2.0
"""The same for a ratio. Trouble in one segment often spills into the rates of others, more weakly."""
MIX_DEVIATIONS: Annotated[float, Off(0.0)] = 4.0
"""A shift in volume is a driver of a ratio if it moves the ratio by this many times the ratio's own noise."""
