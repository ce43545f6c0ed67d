"""When a day that recurs within the month or the quarter belongs in the expected value."""

from typing import Annotated

from kpi.policy import Off

MOST: Annotated[int, Off(0)] = 8
"""Enough for two billing days and a rush over the last days of the month."""
WINDOWS = (400, 130)
"""The latest steps in which a cycle is looked for: four quarter ends, and the four months of a new billing day."""
WEEKS_AROUND = 3
"""A day is set against the same weekday of this many weeks on each side, so that a change of level is no cycle."""
LEAST_DEVIATIONS = 5.5
"""How far out a rule's days must stand together. Some 300 rules are tried, on noise with heavy tails."""
LARGEST_DEVIATE = 4.0
"""One occurrence counts for no more than this, so that an incident can't make a cycle."""
FEWEST = 3
AGREEING_DEVIATE = 1.5
AGREEING_SHARE = 0.75
"""`FEWEST` occurrences, and this share of all, must stand `AGREEING_DEVIATE` out. One failed run in four may not."""
REMEMBERED = 8
STEADY_GROWTH = 0.6
"""The last `REMEMBERED` occurrences have a trend if their pairs that rise and that fall differ by this share."""
MATERIAL: Annotated[float, Off(float("inf"))] = 0.1
"""A period that owes this share to a cycle is compared with the same place in earlier months."""
MONTHS_COMPARED = 6
"""Enough to show a segment's usual variation, at about twice the scan of twelve weeks."""
