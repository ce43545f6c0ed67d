"""When a few single records, such as one huge order, made a change."""

from typing import Annotated

from kpi.policy import Off

MOST_RECORDS: Annotated[int, Off(0)] = 10
"""More are a pattern, for the search by segment to find."""
MOST_ENTITIES = 3
"""Each kind of record costs a scan of the period: the model's own key, and then two such as its customer."""
FEWEST_RECORDS = 30
"""An entity with fewer keys in the period, such as a store, is a segment and not a record."""
FEWEST_OWN_RECORDS = 5
"""The model's own key is always a record, but among fewer than this none is the exception."""
TIMES_THE_NEXT = 2.0
"""Earlier periods are scanned only if the largest record is this many times the one after `MOST_RECORDS`."""
TIMES_LARGEST = 3.0
EARLIER_SPANS = 3
"""A record must be `TIMES_LARGEST` times the largest of a usual period, which is the median of `EARLIER_SPANS`."""
EXPLAINS = 0.6
"""The records are the answer if they make this share of the gap."""
MATTERS = 1.5
"""Otherwise they are mentioned if they make this many of the metric's usual errors."""
ALIKE = 1.5
"""A segment whose gap is within this factor of the records' effect is taken to be where they lie, and is no driver."""
