"""What a diagnosis says of hours."""

from datetime import datetime

from kpi.record import Record


class HourPoint(Record):
    """One hour of the segment whose hours moved."""

    time: datetime
    actual: float | None
    expected: float | None
