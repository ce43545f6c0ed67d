"""Which earlier weeks a diagnosis compares segments with, and which of those that moved it names."""

from typing import Annotated

from kpi.policy import Off

MOST_DIMENSIONS = 40
"""The search's cost grows with the number of dimensions. If there are more, each is first tested alone, and those
whose values moved most are searched together."""

EARLIER_WEEKS = 12
FEWEST_WEEKS = 4
ORDINARY_WEEK: Annotated[float, Off(-1.0)] = 0.75
"""A segment's usual variation comes from `EARLIER_WEEKS`. Those with no more than this share of ordinary days are left
out, as long as `FEWEST_WEEKS` remain."""

MOST_DRIVERS = 8
"""Nobody acts on more."""

LEAST_SHARE: Annotated[float, Off(0.0)] = 0.05
"""A segment that makes less of a real change is dwarfed by it. What it shares with all the others doesn't count."""

LEAST_ERRORS: Annotated[float, Off(0.0)] = 0.05
FURTHER_ERRORS: Annotated[float, Off(0.0)] = 0.5
"""When the total did not move, a segment's contribution must be `LEAST_ERRORS` of the total's usual error. After the
largest, it must be `FURTHER_ERRORS`, unless the segment cancels the largest, closed or opened."""
CLOSED_OR_OPENED: Annotated[float, Off(float("inf"))] = 0.9
"""A segment has closed or opened if it changed by this share of the larger of its two values."""

LARGER_SEGMENT = 0.02
"""The share of the volume from which a segment is counted in "it moved nearly everywhere"."""

FEWEST_ITEMS: Annotated[int, Off(0)] = 5
"""A rate or an average over fewer items is an anecdote."""

DETERMINED_SHARE: Annotated[float, Off(float("inf"))] = 0.9
"""A dimension restates a yes or no outcome if it explains this share of its variance. No real cause comes near."""

SATURATED = 0.99
FEWEST_ROWS_FOR_OUTCOME: Annotated[float, Off(float("inf"))] = 20
RARE_OUTCOME = 0.9
"""A value restates the metric if `SATURATED` of its rows count, on enough rows, where under `RARE_OUTCOME` of all do.
So does one that holds `SATURATED` of a sum, in under `RARE_OUTCOME` of the rows."""

LEAST_EXCLUDED = 0.02
"""A condition in a ratio's numerator defines the outcome if it shuts out this share. Less is cleaning, as of tests."""

CANCELLING_SHARE: Annotated[float, Off(float("inf"))] = 0.25
"""When one half of the data moved, the other is named too if it went the other way by this share as much. So is
a segment that goes against the largest by this share, when the total did not move."""

MOST_CONFIRMED = 3
CONFIRMING_Z: Annotated[float, Off(0.0)] = 1.96
"""For a metric that doesn't add up, so many candidates are queried exactly, and each must have moved this much."""
