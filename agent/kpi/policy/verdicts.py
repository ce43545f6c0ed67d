"""When the calendar, a few segments, a shift of mix or a change everywhere explains a gap."""

from typing import Annotated

from kpi.policy import Off

# The calendar

FEWEST_WEEKS_BEFORE = 3
"""An earlier year or holiday needs this many weeks of data before it, for a baseline of its own."""

NEAR_HOLIDAY_DAYS = 2
"""People shop before a holiday and stay away after it, so one this near to the period is mentioned."""

HOLIDAY_WITHOUT_PRECEDENT = 0.2
"""If earlier years make no more than this share of the gap, the holiday may have fallen on a weekend then."""

HOLIDAYS_ALIKE: Annotated[float, Off(0.0)] = 0.25
"""A holiday accounts for a gap only if this share of other holidays moved the same way."""

# A few segments

LOCALIZED_SHARE = 0.6
"""The leading segments must make this share of the gap."""

LEADING_SHARE = 0.1
MOST_LEADING = 4
NEARLY_ALL = 0.85
LARGE_SHARE = 0.25
"""Up to `MOST_LEADING` drivers of `LEADING_SHARE` lead. Once they make `NEARLY_ALL`, only one this large is added."""

CORROBORATED_Z: Annotated[float, Off(2.58)] = 1.64
"""Segments that moved beyond doubt give the direction, so a one-sided test of the total is enough."""

HARDER: Annotated[float, Off(0.0)] = 3
FAR_HARDER: Annotated[float, Off(3.0)] = 5
REST_HELD_Z = 1.96
"""Large segments make most of any change, so they must have moved `HARDER` times further than the rest, or
`FAR_HARDER` if the rest moved too."""

LEAST_REST = 0.2
"""A smaller rest is scaled up as if it were this share of the volume, since it says little of the whole."""

REFERENCE_SHARE = 0.5
"""An earlier period that was itself unusual is pointed out if its own gap makes this share of the change."""

# Mix

MIX_SHARE = 0.4
MINOR_MIX_SHARE = 0.05
"""Shifts between segments are a cause from `MIX_SHARE` of the gap, and are worth a word from this."""

PARADOX_SHARE = 0.75
PARADOX_RATE_SHARE = 0.15
"""It is Simpson's paradox when mix makes `PARADOX_SHARE` and no segment's rate makes more than this."""

# Everywhere

EVERYWHERE_SHARE = 0.75
"""The share of the larger segments that must have moved the way that the total did."""

HARDEST_TIMES = 2
"""In a change everywhere, a segment is singled out if it moved this many times further than the rest."""
