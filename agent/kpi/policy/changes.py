"""When a metric counts as having moved, which period is looked at, and when the change began and ended."""

from typing import Annotated

from kpi.policy import Off

MOVED_Z = 2.58
"""One ordinary period in a hundred lands this many standard errors out."""

STEADY_WITHIN: Annotated[float, Off(float("inf"))] = 0.25
"""A wild metric can double within its usual variation. Past this relative gap it is inconclusive, not steady."""

RECENT_WEEKS = 4
"""With no period given, this many weeks are searched for a change. People ask about what they saw lately."""

SEARCHED_Z: Annotated[float, Off(2.58)] = 3.2
"""Stricter than `MOVED_Z`, since several recent periods are tried."""

LASTING_WEEKS: Annotated[int, Off(0)] = 26
SHORTEST_LASTING_WEEKS = 3
"""A step or a fade that began between so many weeks ago is looked for too, since the baseline has absorbed it."""

LEAST_LASTING = 0.05
"""Over months, a metric wanders by a few percent for no reason that anyone could find."""

LEAST_HIDDEN: Annotated[float, Off(float("inf"))] = 0.04
"""If the total doesn't show the change that was asked about, a segment that moves it by this share is dated alone."""

RECENT_SHARE = 0.7
"""A recent period that moved by less than this share of an older change is only the tail of it."""

LONG_WEEKS: Annotated[float, Off(float("inf"))] = 8
LAST_WEEKS = 4
"""In a period this long, a segment that is not found over the whole is looked for in the `LAST_WEEKS`."""

EPISODE_Z: Annotated[float, Off(float("inf"))] = 4.5
LONGEST_EPISODE = 0.6
"""A run of days that stands this far out, and is at most this share of the period, is also examined by itself."""
DRIFTING_DAYS = 14
"""In a longer period the expected value drifts, so a run must stand out from the period's other days."""

FADE_WEEKS: Annotated[tuple[int, ...], Off(())] = (3, 6, 10, 16, 30)
COST_OF_A_TERM = 4.0
"""The lengths of fade that are tried beside a step. A fade, or a trend before it, must gain this much in deviance."""

SPIKE_DEVIATIONS = 5.0
"""In dating a lasting change, a day counts as at most this many median distances from the week around it."""

ONSET_WEEKS = 4
"""How long before the period a change may have begun. An older one is the new usual level."""

RECOVERED_Z = 2
RECOVERED_SHARE = 0.8
"""A change has ended when more than this share of the later days lie within `RECOVERED_Z`."""

VISIBLE_DAILY_Z = 4
"""A change that no single day shows this clearly can't be seen to end either."""

CALIBRATIONS = 3
"""A metric that doesn't add up is queried over this many ordinary spans, whose median then survives one odd span."""

OTHER_METRICS_YEARS = 0.5
"""How far back a segment or another metric is read: enough for a baseline, at a fraction of the cost."""

SAME_SEGMENT_Z: Annotated[float, Off(2.58)] = 3.0
"""Stricter than `MOVED_Z`, since several other metrics are tried in the segment."""

INPUTS_ACCOUNT_FOR = (0.67, 1.5)
"""Each input has a baseline of its own. Their effects are shown only if they come this near to the whole gap."""

MATERIAL = 0.1
"""Another reading of the question is raised when it changes the answer by more than this share."""

FURTHEST_PAST_THE_DATA = 45
"""A period that begins more days than this after the last row is a slip, and not a late load."""

SHORT_HISTORY_WEEKS = 4
"""With fewer weeks before the period, the answer warns that the expected value is rough."""
