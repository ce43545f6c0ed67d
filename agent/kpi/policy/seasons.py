"""When the same days of earlier years account for a change."""

from math import inf
from typing import Annotated

from kpi.policy import Off

LEAST_SHARE: Annotated[float, Off(inf)] = 0.5
"""Earlier years must account for this much of the gap, and leave a remainder that is within the usual variation."""
REMAINDER_DEVIATIONS = 2.0
"""The remainder is within the usual variation up to this many deviations, which 19 ordinary periods in 20 are."""
AMPLE_SHARE: Annotated[float, Off(inf)] = 0.65
"""Accounting for this much is enough whatever the remainder, since no holiday is equally deep every year."""
MOST_SHARE: Annotated[float, Off(inf)] = 3.0
MOST_SHARE_OF_ONE_YEAR: Annotated[float, Off(inf)] = 2.0
"""Earlier years that moved this many times further than the period did are not what happened in it."""

NEIGHBOURS = 8
BEYOND_ITS_YEAR: Annotated[float, Off(0.0)] = 2.0
"""A lone earlier year must have moved by this many deviations of the `NEIGHBOURS` spans on each side of it."""
RETURNED_WEEKS = 4
"""It must also have come halfway back for this long at some time since. A shop that opened never does."""
IN_THE_SEGMENT: Annotated[float, Off(-inf)] = 0.4
"""When one segment leads the change, its own earlier years must account for this much of its gap."""
OUT_OF_STEP: Annotated[float, Off(inf)] = 0.1
"""A segment that parts from the rest by this share of the total is set against its own earlier years, so that a season
doesn't hide an incident. The same share of a difference from every earlier year is mentioned for the whole."""

# A peak that did not come

LEAST_PEAK: Annotated[float, Off(inf)] = 0.15
PEAK_LEFT = 1 / 3
MISSED_Z = 3.0
"""Every earlier year, of two or more, rose by `LEAST_PEAK`. The period has under `PEAK_LEFT` of the mildest of those
peaks, which lies `MISSED_Z` deviations from both the period and ordinary days."""
WIDE_PEAK = 0.7
"""A peak that covered this share of the period's days can't have slipped out of it by a day or two."""
