"""How a counterfactual is fitted, and when an action is said to have had an effect."""

from math import inf
from typing import Annotated

from kpi.policy import Off

FITTED_DAYS = 84
"""Twelve weeks show each weekday often enough, and segments that moved together longer ago may no longer do so."""
FITTED_STEPS = 36
"""The same for weekly, monthly and yearly data: three of each month."""
LEVEL_MEMORY: Annotated[float, Off(inf)] = 0.1
"""The level is set by the end of the fit: a day's weight halves over this fraction of it."""
RIDGE: Annotated[float, Off(1e-6)] = 0.1
"""Spreads the weights over donors that fit about equally well, so that no one donor's accident decides."""
MOST_DONORS = 40
"""The largest are kept apart, and the others are pooled into one."""
MANY_DONORS: Annotated[float, Off(inf)] = 8
"""From this many on, a mix of them can match the weekly pattern itself. That is kept if it does better on placebos."""
GAP_SHARE: Annotated[float, Off(-inf)] = 0.1
"""A day below this share of its usual level is an outage or a closure, and says nothing of ordinary days."""
SPARSE_GAPS = 0.06
"""Where such gaps begin on this share of days, they are the ordinary days of a sparse series."""
FEWEST_PEERS = 3
"""With fewer donors, none can be checked against the others."""
DONOR_DEVIATIONS: Annotated[float, Off(inf)] = 3.0
"""A donor's day is held within this many deviations of what the other donors did. Further out it is its own event."""

PLACEBOS = 40
"""Earlier dates on which the method is tried, where the history has room."""
SEGMENT_FREEDOM: Annotated[float, Off(0.0)] = 6.0
"""The placebos across segments count as at most this many: they are other segments, but they are of the very days."""
WILD_PLACEBO: Annotated[float, Off(inf)] = 3.0
"""A placebo counts as at most this many typical deviations, since an earlier action or incident is not noise."""

USEFUL_EFFECT = 0.1
"""There is said to be no effect only when the interval rules out one of this relative size."""
POOR_FIT: Annotated[float, Off(inf)] = 0.35
"""With ordinary spans missed by more than this, in logs, the counterfactual does not describe the segment."""
POWER_Z = 0.84
"""The smallest effect that could have been shown is the one found four times in five."""
DEFAULT_DAYS = 28
"""An action with no end is measured over at most this many days. A counterfactual grows vaguer with each."""
