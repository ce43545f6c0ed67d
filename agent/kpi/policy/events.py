"""How remembered events are ranked against a change. `benchmarks/events.py` measures what each rule is worth.

An event's score is the sum of its timing and its clues. The weights are judgements on one scale: naming what moved
counts most, then coming just before the onset. Naming what did not move counts against, and so does being mere talk.
"""

from math import inf
from typing import Annotated

from kpi.policy import Off

# Which events are scored, and which are listed.
DAYS_BEFORE = 28
DAYS_AFTER = 7
"""A later event is no cause, but it belongs on the timeline."""
LINKED_FROM: Annotated[float, Off(-inf)] = 5.0
"""The score that ties an event to the change. Timing and a deed alone stay below it."""
BEHIND_THE_BEST: Annotated[float, Off(inf)] = 2.5
"""An event further behind the best is not worth a reader's time."""
CLOSE_DAYS = 2
MOST_BY_TIMING_ALONE: Annotated[float, Off(inf)] = 3
"""Timing alone says something only when few events are within `CLOSE_DAYS`."""

# Timing. A cause comes first, often by days, so the score is level for `CLOSE_DAYS` and then fades.
ON_TIME = 2.0
FADING: Annotated[float, Off(0.0)] = 2.0
"""Times the logarithm of the further days."""
FADING_PER_DAY = 0.02
"""Breaks a tie in favour of the nearer event."""
STALE_AFTER_DAYS = 6
STALE_PER_DAY: Annotated[float, Off(0.0)] = 0.2
"""A change that waits over a week to show is rare."""
AFTER_THE_ONSET: Annotated[float, Off(0.0)] = -3.0
HOURS_BEFORE = 3
HOURS_AFTER = 1
"""A start is known only to the hour. An event that is later than this is a reaction, and is never listed."""
SAME_HOURS: Annotated[float, Off(0.0)] = 2.0
"""Few events fall within those hours by chance."""

# What the text names.
NAMES_A_MOVED_VALUE: Annotated[float, Off(0.0)] = 2.5
NAMES_THE_WHOLE_SEGMENT: Annotated[float, Off(0.0)] = 1.5
"""Times the share of the segment's values that it names."""
LESSER_SEGMENT = 0.85
PART_OF_A_VALUE = 0.8
ONLY_FILED_UNDER_AN_AREA = 0.5
"""These three scale the two above: for any but the largest segment, a word of a longer value, an area not named."""
NAMES_A_RIVAL_VALUE: Annotated[float, Off(0.0)] = -4.0
"""It is about Android, and iOS moved."""
NAMES_ANOTHER_SLICE: Annotated[float, Off(0.0)] = -2.5
"""It is about one value of a dimension in which the change is even, so it could explain a part at most."""
NARROWER_THAN_THE_SEGMENT = -1.0
"""The same, when it also names what moved."""
NAMES_THE_METRIC = 1.25
NAMES_A_RELATED_METRIC = 0.75
NAMES_A_LEVER: Annotated[float, Off(0.0)] = 1.0
"""Something that often moves such a metric, as the checkout does conversions."""
REACHES_EVERYONE: Annotated[float, Off(0.0)] = 2.0
OUTSIDE_FORCE = 1.5
"""These two count only for a change that is everywhere."""
OTHER_AREA = -1.5
"""An area's release stays in that area. Its campaign sends people to the neighbours, and is exempt."""

# Whether anything happened. Only something that reached customers can move a metric.
TALK_OR_UPKEEP: Annotated[float, Off(0.0)] = -4.5
TALK_OF_SOMETHING_DONE = -1.5
ANNOUNCED_FOR_LATER: Annotated[float, Off(0.0)] = -2.0
CUSTOMERS_MEET_IT: Annotated[float, Off(0.0)] = 1.75
DEED_IN_A_NOTE = 2.0
"""A person chose to write it down."""
DEED_THAT_CUSTOMERS_MEET: Annotated[float, Off(0.5)] = 1.5
OTHER_DEED = 0.5
"""Most merged work and closed tickets touch nothing that customers meet."""
BARE_TITLE: Annotated[float, Off(0.0)] = -1.5
BARE_TITLE_THAT_CUSTOMERS_MEET = -0.5
"""A title with no verb, such as "Checkout on iOS", more often heads a document than tells of a change."""
TRAFFIC_THE_SAME_WAY: Annotated[float, Off(0.0)] = 1.0
TRAFFIC_THE_OTHER_WAY: Annotated[float, Off(0.0)] = -1.5
"""A campaign brings traffic when it starts, and takes it away when it stops."""
END_OF_NO_CAMPAIGN = -1.0
"""Other things that last seldom act by ending."""

# Changes to the dbt project, which are known and not read from words.
CHANGED_AN_UPSTREAM_MODEL: Annotated[float, Off(0.0)] = 5.5
CHANGED_OTHER_MODELS: Annotated[float, Off(0.0)] = -4.0
NAMES_AN_UPSTREAM_MODEL = 1.5

# Broken data comes from how it is gathered, so what an event does counts for more than where it does it.
BROKEN_ABOUT_THE_PIPELINE: Annotated[float, Off(0.0)] = 3.5
BROKEN_CHANGED_AN_UPSTREAM_MODEL = 6.5
BROKEN_NAMES_AN_UPSTREAM_MODEL = 3.0
BROKEN_SEGMENT_FACTOR: Annotated[float, Off(1.0)] = 0.6
BROKEN_LEVER_OR_CUSTOMERS = 0.5
"""In place of `NAMES_A_LEVER` and `CUSTOMERS_MEET_IT`."""
