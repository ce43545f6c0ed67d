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
