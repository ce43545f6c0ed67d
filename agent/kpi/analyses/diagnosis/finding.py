"""What the test of one hypothesis found. It is put into words only after the decision."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date

from kpi.analyses.diagnosis.result import Driver, Role, State, Status, state_of
from kpi.catalog import Metric
from kpi.context import EventMatch
from kpi.observation.movement import Movement
from kpi.segment import Segment
from kpi.wording import Words, compared, phrase, within


@dataclass(frozen=True)
class Related:
    """Another metric over the same period. `contribution` is its part of the gap, where it is an input."""

    metric: Metric
    movement: Movement
    role: Role
    moved: bool
    contribution: float | None = None

    @property
    def state(self) -> State:
        return state_of(self.movement.actual, self.movement.expected, self.moved)

    def describe(self, known: Segment) -> Words:
        """`known` is the segment that the reader already has in mind."""
        segment = self.movement.history.subject.segment
        place = within(segment) if segment != known else ""
        return phrase(f"related.{self.state}", label=self.metric, within=place, **compared(*self.movement.quantities))


@dataclass(frozen=True)
class Finding:
    """`detail` is what the test showed or, when it is untested, the reason."""

    kind: str
    status: Status
    detail: Words
    evidence: tuple[str, ...] = ()
    raised_by: str | None = None

    explains: bool = False
    """Whether it could be the answer. If the decision takes it, `cause` ends the conclusion."""
    cause: Words = ""
    brief: Words = ""
    """A shorter `cause`, for the headline."""
    support: tuple[Words, ...] = ()
    """A sentence or two of evidence, where `detail` is too long to stand under the headline."""
    segment: Segment = field(default_factory=dict)
    onset: date | None = None
    model: str | None = None
    """The unique id of the most upstream model that is broken."""

    todo: Words = ""
    warning: Words = ""
    aside: Words = ""
    """A clause that the conclusion adds after its cause."""
    related: tuple[Related, ...] = ()
    arithmetic: tuple[Words, ...] = ()
    drivers: tuple[Driver, ...] = ()
    """Parts of the gap that are not segments of the cube, such as single records."""
    years: int = 0
    """How many earlier years bear it out."""
    events: EventMatch | None = None


def status_of(related: Sequence[Related]) -> Status:
    """Of the claim that one of these moved. One that is too wild to tell, or has no baseline, can't rule it out."""
    states = {each.state for each in related}
    if "moved" in states:
        return "supported"
    return "rejected" if "steady" in states and "inconclusive" not in states else "untested"
