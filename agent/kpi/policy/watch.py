"""Among many metrics: which count as having moved, which moved for one reason, and what is news."""

FALSE_ALARMS = 0.01
"""The share of ordinary periods in which any metric may stand out. A weekly watch then cries wolf once in two years."""

ONSETS_APART = 3
"""Changes that began more days apart than this, and than half the period, have different causes."""

LEADING_SHARE = 0.3
"""A segment with less of the change than this doesn't say where the change is."""

MOST_OUTSIDE = 0.5
"""A metric joins a segment's story if, outside the segment, it changed by at most this share of its whole change.
A change that is everywhere scores 1, however large the segment."""

LEAST_INSIDE = 1.5
"""A median or a distinct count has no outside. It joins if it changed this many times as much in the segment."""

WORSE = 2
"""A known incident is news again once it is this many times its reported size, so that a slow slide is not lost."""

LONGEST_FINDING = 31
"""A finding about more days than this, such as a whole quarter, doesn't make this week's change known."""
