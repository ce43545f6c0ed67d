"""Which earlier weeks a diagnosis compares segments with, and which of those that moved it names."""

from typing import Annotated

from kpi.policy import Off

MOST_DIMENSIONS = 40
"""The search's cost grows with the number of dimensions."""

EARLIER_WEEKS = 12
FEWEST_WEEKS = 4
ORDINARY_WEEK: Annotated[float, Off(-1.0)] = 0.75
"""A segment's usual variation comes from `EARLIER_WEEKS`. Those with no more than this share of ordinary days are left
out, as long as `FEWEST_WEEKS` remain."""

MOST_DRIVERS = 8
"""Nobody acts on more."""

LEAST_SHARE: Annotated[float, Off(0.0)] = 0.02
"""A segment that makes less of a real change is dwarfed by it."""

LARGER_SEGMENT = 0.02
"""The share of the volume from which a segment is counted in "it moved nearly everywhere"."""

FEWEST_ITEMS: Annotated[int, Off(0)] = 5
"""A rate or an average over fewer items is an anecdote."""

SATURATED = 0.99
FEWEST_ROWS_FOR_OUTCOME: Annotated[float, Off(float("inf"))] = 20
RARE_OUTCOME = 0.9
"""A value restates the metric if `SATURATED` of its rows count, on enough rows, where under this share of all do."""

CANCELLING_SHARE: Annotated[float, Off(float("inf"))] = 0.25
"""When one half of the data moved, the other is named too if it went the other way by this share as much."""

MOST_CONFIRMED = 3
CONFIRMING_Z: Annotated[float, Off(0.0)] = 1.96
"""For a metric that doesn't add up, so many candidates are queried exactly, and each must have moved this much."""
