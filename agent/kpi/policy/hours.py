"""When a change within a day or a few counts as confined to some hours."""

from typing import Annotated

from kpi.policy import Off

MOST_DAYS = 4
"""Longer periods are not searched by the hour: a few hours are too small a part of them to be the answer."""

EARLIER_WEEKS = 8
FEWEST_WEEKS = 3
"""An hour is expected to be like the same hour and weekday in these earlier weeks."""

LONGEST_WINDOW = 16
"""Hours. A change that lasts longer is one of whole days."""

WINDOW_Z: Annotated[float, Off(0.0)] = 5.0
"""Thousands of windows and segments are tried, so the best must lie this many errors from other days."""

LEAST_CHANGE: Annotated[float, Off(0.0)] = 0.5
"""In logs, so a fall of 39% or a rise of 65%. Weather and commuting move a few hours by less all the time."""

LEAST_SHARE_OF_DAY: Annotated[float, Off(0.0)] = 0.01
"""The window's gap must be this share of a whole ordinary day, or a few night hours would outshine what matters."""

SHARED_BY_THE_REST = 0.5
"""A window is everyone's, and not one segment's, if the rest moved at least this share as far."""

NARROWER_HOLDS = 0.75
"""A part of the segment is named in its place if it holds this share of the window's gap, in less of its volume."""

WINDOW_EXPLAINS = 0.5
"""When whole days moved too, the window is the answer only if it makes this share of their gap."""
