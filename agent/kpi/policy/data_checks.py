"""When rows count as late, missing, doubled or untracked, and when a figure is implausible."""

from typing import Annotated

from kpi.policy import Off

# Late rows

USUAL_LAG_DAYS = 2
"""A source this far behind the others is waited for. One that is further behind is a finding."""

PARTIAL_SHARE: Annotated[float, Off(0.0)] = 0.65
"""A last day with less than this share of its usual rows is still loading."""

PARTIAL_RUN_SHARE = 0.8
MOST_LATE_DAYS = 3
"""A model that is declared to arrive late may have this many last days under `PARTIAL_RUN_SHARE` of their rows."""

FEWEST_ROWS_FOR_PARTIAL = 10
"""Fewer rows a day vary too much to show a partial load."""

LATEST_DAYS = 7
"""dbt's last run bears only on a period that ends this near to the end of the data."""

# Missing rows

DUE_WEEKS = 12
DUE_QUANTILE = 0.08
PLENTY_OF_ROWS = 5
STEADY_ROWS_SHARE = 0.8
"""Rows are due on a weekday if, in `DUE_WEEKS`, even its thin days (`DUE_QUANTILE`) had `PLENTY_OF_ROWS` or this share
of the usual. Sparse data has empty days by chance."""

QUIET_SEGMENTS_CHECKED: Annotated[int, Off(0)] = 2
LEAST_SHARE_OF_ROWS = 0.03
"""Only the segments that lost most rows are checked day by day, among those with this share of all rows."""

LONGEST_DROPOUT = 3
"""With no other pipeline to ask, a segment that is back within this many days lost its rows, and did not stop."""

MISSING_EXPLAINS: Annotated[float, Off(float("-inf"))] = 0.4
"""When the total moved, a segment's empty days are the answer only if they make this share of the gap."""

LEAST_MISSING: Annotated[float, Off(0.0)] = 0.01
"""When it held, a segment under this share of the total, such as a carrier with one flight a day, may just be idle."""

STILL_PRESENT = 0.5
"""Another pipeline saw a day or a segment if it had this share of what was expected."""

MOST_STRAY_DAYS: Annotated[int, Off(0)] = 10
STRAY_SPACING = 8
"""Up to so many early days are strays, such as test orders before a launch, if they lie this many times further apart
than the days after them and together have no more rows than one of those."""

# Broken values

NULL_AMOUNTS: Annotated[float, Off(float("inf"))] = 0.1
NULL_DEVIATIONS = 5
"""A day's share of NULL amounts must pass that of nearly all earlier days by `NULL_AMOUNTS`, and by this many of
chance's deviations."""

RARELY_BLANK = 0.03
"""A median or the like that has no value on more than this share of its days with rows is not broken, but sparse."""

BROKEN_EXPLAIN = 0.4
"""When the total moved, broken values are the answer if they are this share of its relative gap, and else a warning."""

# Duplicates

GRAIN_CHECK_Z = 1.28
"""The checks of the grain and of NULLs are scans of their own, so they run only if the metric moved this much."""

REPEATS_TIMES_USUAL = 1.5
LEAST_EXTRA_SHARE = 0.01
"""A day has duplicates if its share of repeated keys passes so many times the week before's, plus this."""

LOOSE_GRAIN = 0.2
"""Up to this share of keys that always repeat is a loosely declared grain. More is a load that went wrong earlier."""

DUPLICATES_EXPLAIN: Annotated[float, Off(0.0)] = 0.25
"""A sprinkle of duplicates is a warning. They are the answer if their share is this much of the relative gap."""

FEWEST_EVEN_LEAVES: Annotated[float, Off(float("inf"))] = 16
DOUBLED_TIMES_USUAL = 1.2
USUALLY_ODD = 0.25
"""A day was loaded twice if so many leaves all have an even number of rows (one chance in 65,536), it has more rows
than usual, and this share of earlier counts were odd."""

# A dimension that went missing

NULL_RISE: Annotated[float, Off(float("inf"))] = 0.1
FEWEST_NULL_ROWS = 30
"""The share of rows with no value must pass that of nearly all earlier weeks by `NULL_RISE`, on this many rows."""

NULL_RISE_OF_A_DAY: Annotated[float, Off(float("inf"))] = 0.4
NULL_DAY_GROWTH = 1.35
"""Days whose share rose by `NULL_RISE_OF_A_DAY` are tested alone, unless they have this many times the usual rows."""

NULL_TRADE = (0.5, 2.0)
NAMED_SHARE_LEFT = 0.85
"""Rows that lost their label leave the total as it was: the named rows fall by about what the unnamed gain, and to
under this share of their usual. New rows with no label are traffic, not a fault."""

MOST_VALUES_FOR_NULLS = 500
"""Past this a dimension is an identifier, which is often empty for a reason of the business."""

# Tracking

COLLAPSED: Annotated[float, Off(-1.0)] = 0.3
LEAST_COUNT = 20
"""A count has collapsed when `COLLAPSED` of it is left, of at least this many expected."""

ROWS_LOST = 0.6
"""An amount of money can fall by a price, so it is suspect only if its rows fell to this share too."""

HELD_TIMES = 2.5
"""Another pipeline held if this many times more of it is left."""

# Checks of the answer

LARGE_CHANGE = 2
TENFOLD_CHANGE = 9
MANY_ROWS = 100_000_000
"""Relative changes and numbers of rows past these are more often a fault of a join or a unit than real."""

SOURCES_APART = 0.1
"""A `cross_check` metric disagrees when its ratio to the metric is this far from the usual one."""

MOSTLY_EMPTY = 0.5
FEW_NEGATIVE = 0.1
"""A sampled column is odd if over `MOSTLY_EMPTY` of it is empty, or if some but under this share is negative."""
