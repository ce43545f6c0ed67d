"""A triangle of cohorts."""

from datetime import date
from typing import Literal

from kpi.period import Period
from kpi.record import Record
from kpi.result import Result
from kpi.segment import Value
from kpi.units import Unit

Measure = Literal["retention", "value", "balance"]
"""The share of members who are back, their running total per member, or their balance as a share of their first."""


class CohortCell(Record):
    """A cohort, `age` periods after its first. `value` is in the result's measure, and `amount` is the metric."""

    age: int
    active: int
    retention: float
    amount: float
    value: float | None
    is_finished: bool


class Cohort(Record):
    period: Period
    size: int
    cells: tuple[CohortCell, ...]


class Average(Record):
    """Over the cohorts that have finished this age, each weighted by its size."""

    age: int
    cohorts: int
    members: int = 0
    retention: float
    value: float | None


class CohortSegment(Record):
    """The members of all cohorts whose first row was in a segment."""

    segment: dict[str, Value]
    label: str
    size: int
    averages: tuple[Average, ...]


class Cohorts(Result):
    analysis: str = "cohort"
    metric: str
    entity: str
    grain: str
    measure: Measure
    unit: Unit
    """Of each `value`."""
    complete: date
    """The last day that was counted."""
    cohorts: tuple[Cohort, ...]
    averages: tuple[Average, ...]
    split: tuple[CohortSegment, ...] = ()
    """By the dimension in the request's `by`, the largest first."""
