"""What is known in one investigation. Each piece is fetched when a hypothesis first asks for it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property

from kpi.catalog import Risk
from kpi.context import EventMatch
from kpi.diagnosis.breakdown import Breakdown, break_down
from kpi.diagnosis.cube import Cube, fetch_cube
from kpi.diagnosis.exact import confirm
from kpi.diagnosis.history import Subject
from kpi.diagnosis.movement import Movement
from kpi.diagnosis.observer import TOO_LARGE, Observer
from kpi.diagnosis.result import Driver, Hypothesis, RelatedMetric, Role, Status, Verdict
from kpi.diagnosis.scope import Scope
from kpi.errors import InputError
from kpi.period import Period
from kpi.segment import Segment
from kpi.units import Unit
from kpi.warehouse.engine import WarehouseError

MOST_DIMENSIONS = 40
_SIDE_YEARS = 0.5


@dataclass(frozen=True)
class Finding:
    """A tested hypothesis. One with a `verdict` would settle the diagnosis, and `cause` then ends its conclusion."""

    hypothesis: Hypothesis
    verdict: Verdict | None = None
    cause: str = ""
    segment: Segment = field(default_factory=dict)
    onset: date | None = None
    model: str | None = None
    """The unique id of the most upstream model that is broken."""
    todo: str = ""
    warning: str = ""
    aside: str = ""
    """A clause that the conclusion adds after its cause."""
    related: tuple[RelatedMetric, ...] = ()
    arithmetic: tuple[str, ...] = ()
    events: EventMatch | None = None


def status_of(related: Sequence[RelatedMetric]) -> Status:
    """Of the claim that one of these moved. One that is too wild to tell, or has no baseline, can't rule it out."""
    states = {each.state for each in related}
    if "moved" in states:
        return "supported"
    return "rejected" if "steady" in states and "inconclusive" not in states else "untested"


class Case:
    def __init__(self, observer: Observer, scope: Scope, movement: Movement, deep: bool) -> None:
        self.observer, self.scope, self.movement, self.deep = observer, scope, movement, deep
        self.workspace, self.say = observer.workspace, observer.say
        self.catalog, self.history = observer.workspace.catalog, movement.history
        self.subject, self.period = movement.history.subject, movement.period
        self.findings: list[Finding] = []
        self._side_movements: dict[str, Movement] = {}

    @cached_property
    def label(self) -> str:
        return self.say.label(self.scope.metric)

    @cached_property
    def unit(self) -> Unit:
        return self.workspace.metrics.unit(self.subject.metric)

    @cached_property
    def risks(self) -> tuple[Risk, ...]:
        return self.catalog.risks(self.scope.metric.unique_id)

    @cached_property
    def dimensions(self) -> tuple[str, ...]:
        """Those to search. Personal data is left out, since a diagnosis is forwarded, kept and shown to models."""
        skipped = {name.strip().lower() for name in self.observer.settings.diagnosis.skip_dimensions}
        every = self.workspace.metrics.dimensions(self.subject.metric)
        self.say.dimensions |= {each.name: each for each in every}
        usable = (each for each in every if each.kind == "categorical" and not each.pii)
        return tuple(each.name for each in usable if not {each.name, each.short_name} & skipped)[:MOST_DIMENSIONS]

    @cached_property
    def cube(self) -> Cube | None:
        """None when there is nothing to search, or nothing to compare with."""
        movement = self.movement
        if not self.dimensions or movement.expected is None or not (movement.history.present < movement.start).any():
            return None
        self.workspace.progress(self.say("progress.cube", count=len(self.dimensions)))
        try:
            cube = fetch_cube(self.observer, movement, self.dimensions)
        except TOO_LARGE as error:
            self.observer.retries.append(self.say("retry.no_cube", reason=error))
            return None
        return cube if len(cube.codes) and len(cube.blocks) > 1 else None

    @cached_property
    def breakdown(self) -> Breakdown | None:
        if not self.cube:
            return None
        found = break_down(self.cube, self.movement, self.say.segment)
        if self.subject.over_time == "sum":
            return found
        try:
            return confirm(self.observer, self.movement, found, self.reach)
        except TOO_LARGE as error:
            self.observer.retries.append(self.say("retry.no_cube", reason=error))
            return None

    @property
    def drivers(self) -> tuple[Driver, ...]:
        return self.breakdown.drivers if self.breakdown else ()

    @cached_property
    def reach(self) -> Period:
        """The days to read for a segment or another metric, which need no earlier years."""
        years = min(_SIDE_YEARS, self.observer.settings.diagnosis.earlier_years) * (not self.observer.retries)
        return self.observer.reach(self.subject, self.period, self.movement.baseline, years)

    @property
    def settled(self) -> Finding | None:
        """The first finding that carries a verdict: broken data comes before any business story."""
        return next((each for each in self.findings if each.verdict), None)

    @property
    def focus(self) -> Segment:
        return self.settled.segment if self.settled else {}

    @cached_property
    def onset(self) -> date | None:
        if self.settled and self.settled.onset:
            return self.settled.onset
        return self.cause.onset() if self.settled and self.cause.expected is not None else None

    @cached_property
    def cause(self) -> Movement:
        """What moved in the segment of interest: the metric or, in a shift of mix, its denominator."""
        try:
            movement, ratio = self.within(self.focus), self.history.series.ratio
        except TOO_LARGE:
            return self.movement
        is_mix = any(each.segment == self.focus and each.effect == "mix" for each in self.drivers)
        return movement.of_part(ratio[1]) if ratio and self.focus and is_mix else movement

    def within(self, segment: Segment) -> Movement:
        return self.movements([replace(self.subject, segment=segment)])[0] if segment else self.movement

    def movements(self, subjects: Sequence[Subject]) -> list[Movement]:
        """Other metrics, or this one in a segment, over the same period."""
        new = {repr(each): each for each in subjects if repr(each) not in self._side_movements}
        for own in (True, False):
            batch = {key: each for key, each in new.items() if (each.metric == self.subject.metric) == own}
            histories = self.observer.histories(list(batch.values()), self.reach, self.history if own else None)
            for key, history in zip(batch, histories, strict=True):
                self._side_movements[key] = self.observer.movement(history, self.period, self.movement.baseline)
        return [self._side_movements[repr(each)] for each in subjects]

    def others(self, subjects: Sequence[Subject]) -> list[Movement]:
        """Other metrics, without those that the warehouse can't give: a table that isn't built loses no answer."""
        try:
            return self.movements(subjects)
        except WarehouseError:
            if len(subjects) > 1:
                return [movement for each in subjects for movement in self.others([each])]
            self.observer.unreadable.add(subjects[0].metric)
            return []

    def subject_for(self, metric: str, segment: Segment) -> Subject | None:
        """Another metric under as much of the filter and the segment as it shares. None if it can't be compared."""
        layer = self.workspace.metrics
        if metric not in self.catalog.metric_names():
            return None
        try:
            formula = layer.formula(metric)
            own = {each.name for each in layer.dimensions(metric)}
        except InputError:
            return None
        shared = {name: value for name, value in segment.items() if name in own}
        area_filter = self.scope.area.filter if self.scope.area else None
        for where in dict.fromkeys((self.scope.where, area_filter or self.scope.where)):
            subject = Subject(formula, where, shared)
            try:
                layer.compile(subject.daily(self.reach))
            except InputError:
                continue
            return subject if formula.grain == self.subject.formula.grain else None
        return None

    def tested(
        self, kind: str, status: Status, finding: str, evidence: Sequence[str] = (), raised_by: str | None = None
    ) -> Hypothesis:
        statement = self.say(f"{kind}.statement", label=self.label)
        return Hypothesis(
            kind=kind,
            statement=statement,
            status=status,
            finding=finding,
            evidence=tuple(evidence),
            raised_by=raised_by,
        )

    def related(self, movement: Movement, role: Role, contribution: float | None = None) -> RelatedMetric:
        subject = movement.history.subject
        return RelatedMetric(
            metric=subject.metric,
            label=self.say.label(self.catalog.metric(subject.metric)),
            unit=self.workspace.metrics.unit(subject.metric),
            role=role,
            segment=dict(subject.segment),
            segment_label=self.say.segment(subject.segment),
            actual=movement.actual,
            expected=movement.expected,
            moved=movement.moved,
            contribution=contribution,
            evidence=movement.evidence,
        )

    def describe(self, related: RelatedMetric) -> str:
        figures = self.say.figures(related.actual, related.expected, related.unit)
        within = self.within_text(related.segment) if related.segment != self.focus else ""
        return self.say(f"related.{related.state}", label=related.label, within=within, **figures)

    def broken_model(self, model: str, kinds: Sequence[str]) -> tuple[str, str]:
        """The most upstream suspect behind a model, with a sentence on why: a failure there, or a declared risk.

        `kinds` of risk come likeliest first.
        """
        upstream = [*(node.unique_id for node in self.catalog.upstream(model)), model]
        for failure in self.catalog.pipeline_status().failures if self.is_latest else ():
            if failure.status != "warn" and (node := next((each for each in upstream if each in failure.nodes), None)):
                return node, self.say("suspect.failed", model=self.model_name(node), name=failure.name)
        for kind in kinds:
            if risk := next((each for each in self.catalog.risks(model) if each.kind == kind), None):
                return risk.origin_id, self.say("suspect.risk", model=risk.origin, note=risk.note or risk.kind)
        return model, ""

    @cached_property
    def is_latest(self) -> bool:
        """Whether the period is at the end of the data, where the last build can bear on it."""
        last = self.history.last_day()
        return last is None or (last - self.period.end).days < 7

    def model_name(self, unique_id: str) -> str:
        return self.catalog.node(unique_id).name

    def within_text(self, segment: Segment) -> str:
        return self.say("segment.within", segment=self.say.segment(segment)) if segment else ""
