"""What a metric is expected to show on ordinary days, how far from that it usually lands, and when a change began."""

from math import inf
from typing import Annotated

from kpi.policy import Off

# The weeks that a baseline is fitted on.

WEEKS = 12
"""Enough to see a trend and to outvote a few unusual weeks, and short enough to stay within one season."""
WEEKS_PER_PERIOD_WEEK = 2
"""A long period is projected from a history at least this many times its length."""
MOST_WEEKS = 52
"""What is older than a year says little about today's level."""
ODD_DAY_DEVIATIONS: Annotated[float, Off(inf)] = 3.5
"""A day this far from its weekday's level is left out, so that an earlier incident doesn't lower what is expected."""
ODD_WEEK_DEVIATIONS: Annotated[float, Off(inf)] = 3.5
"""The same for a week, which can be unusual when none of its days is."""
LEAST_DAILY_SPREAD: Annotated[float, Off(0.0)] = 0.002
"""As a share of a usual day. In a series that is nearly constant, every small difference would otherwise be odd."""
BLACKOUT_DAYS: Annotated[float, Off(inf)] = 14
"""A longer run of empty days between busy weeks is unknown, and not zero. A shorter one is outvoted anyway."""
SPARSE_SHARE: Annotated[float, Off(1.0)] = 0.4
"""With more zero days than this the median spread is near zero, so days are judged by the size of a nonzero one."""

# Level and trend.

FEWEST_WEEKS_FOR_TREND: Annotated[int, Off(0)] = 4
"""Two or three weeks always seem to lie on a line."""
TREND_DOUBT: Annotated[float, Off(0.0)] = 4.0
"""A slope is halved when its square is this many times its variance, that is at two standard errors."""
TREND_SHARES: Annotated[tuple[float, ...], Off((1.0,))] = (1.0, 0.5, 0.0)
"""How much of the fitted trend may be carried forward. The share that forecast earlier periods best is used."""
MEMORIES: Annotated[tuple[float, ...], Off((1 / 2,))] = (1 / 2, 1 / 8)
"""The share of the fitted weeks over which a week's weight in the level halves. It is chosen in the same way."""
BEYOND_HISTORY: Annotated[float, Off(1e9)] = 0.25
"""A trend may carry a rate or an average past its earlier extremes by only this share of the range between them."""
NEW_NORMAL_WEEKS = 4
"""A level that has held for this many weeks can replace the older one."""
NEW_NORMAL_MISFIT: Annotated[float, Off(inf)] = 2.0
"""It does so if the long fit's typical miss of those weeks is this many times the short fit's worst."""

# The usual variation, measured by forecasting earlier periods. Each such forecast is a trial.

TRIALS = 52
"""A year of trials, so that every season's errors are among them."""
TRIALS_PER_PERIOD_WEEK = 8
"""Trials of a long period overlap, so more are made: as many as eight separate periods would cover."""
FEWEST_SAME_WEEKDAY_TRIALS: Annotated[int, Off(0)] = 17
"""With fewer trials than this on the period's own weekdays, trials start on any day."""
FEWEST_WEEKS_FOR_TRIAL = 2
"""A trial needs each weekday twice. For a weekly or monthly series it needs one value more."""
FEWEST_TRIALS = 3
"""With fewer separate trials than this, the variation of single days is used."""
LARGEST_TRIAL_ERROR: Annotated[float, Off(inf)] = 3.0
"""In choosing a method, an error counts for at most this many median errors, so that an incident can't choose it."""
LEAST_RELATIVE_ERROR: Annotated[float, Off(0.0)] = 0.004
"""However steady a metric has been, a change of under about 1% is no news."""
CHANCE_FLOOR: Annotated[float, Off(0.0)] = 1.0
"""A period is taken to vary at least this many times as much as its days would make it, if they were independent."""
ZERO_OFFSET = 0.05
"""This share of a usual value is added before two values are divided, so that a fall to zero is finite."""
COMMON_ZERO_SHARE: Annotated[float, Off(inf)] = 0.1
"""With this many zeros for each nonzero value, zero is ordinary, and a whole usual value is added instead."""
UNTRIMMED_ZERO_SHARE: Annotated[float, Off(inf)] = 0.3
"""With this share of zeros, as in a sparse count, the few large errors are the usual variation and are not trimmed."""

# Small counts.

SMALL_COUNT: Annotated[float, Off(0.0)] = 60
BY_CHANCE = 0.5
"""A period with fewer events is mostly the noise of counting, if its days have `BY_CHANCE` of a Poisson variance. It
varies at least that much, and a whole usual value is added to its scale, since a fall by half is no rarity."""
STEADIEST_FAVOUR = 0.85
"""For such a count, a trend or a short memory must cut the trials' errors to this share."""

# The day on which a change began.

LARGEST_DAILY_DEVIATE: Annotated[float, Off(inf)] = 6.0
"""Days are capped at this many deviations, so that the worst day of a long incident doesn't outweigh its start."""
EARLIER_START_NATS: Annotated[float, Off(inf)] = 2.0
"""The log-likelihood ratio that days before the period need, to count as part of the same change."""
