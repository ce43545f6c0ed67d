"""How the rest of a period is forecast. Each correction starts at a weight, which the metric's own past then moves."""

from math import inf
from typing import Annotated

from kpi.policy import Off

PATTERN_CYCLES = 12
"""The weeks from which the weekday pattern and the trend are taken; months or weeks for a coarser metric."""
LEVEL_HALF_LIFE: Annotated[float, Off(inf)] = 2.0
"""The weeks over which a day's weight in the level halves."""
ODD_DAY_DEVIATIONS: Annotated[float, Off(inf)] = 4.0
"""A day counts in the level as at most this far from its neighbours, so that an outage or a sale isn't carried on."""
HOLIDAY_WEIGHT: Annotated[float, Off(0.0)] = 1.0
"""A coming holiday is expected to be like the earlier ones of its name or, with none, like the others."""
MONTH_DAY_DEVIATIONS: Annotated[float, Off(inf)] = 4.0
"""A day of the month, such as a billing day, has a level of its own when earlier months agree this clearly."""

YEAR_WEIGHT: Annotated[float, Off(0.0)] = 0.5
"""How much of what the same days did in earlier years is expected again. The rest was those years' own."""
MONTH_WEIGHT: Annotated[float, Off(0.0)] = 0.3
"""The same for earlier months: spending follows pay days, and sales teams close at the month's end."""
SETTLING_WEIGHT: Annotated[float, Off(0.0)] = 0.4
"""How far the level is expected to return to the average of all the weeks in the pattern."""
TREND_WEIGHT: Annotated[float, Off(0.0)] = 0.15
"""How much of the recent trend is carried on. Most trends of a few weeks are the season turning."""
LATEST_WEIGHT: Annotated[float, Off(0.0)] = 0.1
"""How far the level is moved towards the last week alone."""
PRIOR_SPANS: Annotated[float, Off(1e9)] = 4.0
"""Those five weights count for as much as this many earlier periods of evidence."""

BACKTEST_YEARS = 2
"""A year holds each season once. Much older errors are those of a different business."""
FEWEST_BACKTESTS = 3
"""With fewer separate earlier periods than this, the interval is flagged as rough."""
MOST_FREEDOM = 20.0
"""However many backtests there are, errors have heavier tails than a normal distribution's."""
WILD_ERROR: Annotated[float, Off(inf)] = 2.5
"""A backtest's error counts as at most this many typical ones, so that one outage doesn't widen a year's intervals."""
BREAK_DEVIATIONS: Annotated[float, Off(inf)] = 3.0
"""A last week this far from the level may be an incident that lasts. The interval is widened to hold that outcome."""

LIKELY = 0.8
"""From this chance on a target is called likely, and up to one minus it unlikely."""
