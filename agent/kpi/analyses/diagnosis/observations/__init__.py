"""What a diagnosis can know of the data. Each piece is fetched when it is first asked for, and nothing is judged."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from kpi.analyses.diagnosis.finding import Related
from kpi.analyses.diagnosis.hours.search import HourSearch, search_hours
from kpi.analyses.diagnosis.observations.breakdown import Breakdown, break_down
from kpi.analyses.diagnosis.observations.confirmation import confirm
from kpi.analyses.diagnosis.observations.diluted import effect_of, with_diluted
from kpi.analyses.diagnosis.observations.earlier_years import earlier_years
from kpi.analyses.diagnosis.observations.episode import find_episode
from kpi.analyses.diagnosis.observations.labels import Labels, join_labels, with_names
from kpi.analyses.diagnosis.observations.named_drivers import worth_showing
from kpi.analyses.diagnosis.observations.recent import lasting_change
from kpi.analyses.diagnosis.observations.records import RecordSearch, has_records, search_records
from kpi.analyses.diagnosis.result import Driver, Role
from kpi.errors import InputError
from kpi.metrics import Dimension
from kpi.numerics.season import EarlierYears
from kpi.observation.cube import Cube, fetch_cube
from kpi.observation.history import Subject
from kpi.observation.movement import Movement, measure_movement
from kpi.observation.observer import TOO_LARGE, Observer
from kpi.observation.scope import Scope
from kpi.period import Period
from kpi.policy import changes, data_checks, verdicts
from kpi.segment import Segment
from kpi.warehouse.engine import WarehouseError
from kpi.wording import phrase


class Observations:
    """All that has been seen of one metric over one period. Functions take it as `seen`."""

    def __init__(self, observer: Observer, scope: Scope, movement: Movement, *, is_part: bool = False) -> None:
        """A part of the period that was asked about is searched only by segment."""
        self.is_part = is_part
        self.observer, self.scope, self.movement = observer, scope, movement
        self.workspace, self.catalog = observer.workspace, observer.workspace.catalog
        self.history, self.subject, self.period = movement.history, movement.history.subject, movement.period
        self._movements: dict[str, Movement] = {}

    @cached_property
    def dimensions(self) -> dict[str, Dimension]:
        """Those to search, by name."""
        return self.observer.dimensions(self.subject.metric)

    @cached_property
    def raw_cube(self) -> Cube | None:
        """None when there is nothing to search, or nothing to compare with."""
        movement = self.movement
        if not self.dimensions or movement.expected is None or movement.steps_known <= 0 or self.unreadable_steps:
            return None
        try:
            cube = fetch_cube(self.observer, movement, tuple(self.dimensions))
        except TOO_LARGE as error:
            self.observer.setbacks.append(phrase("retry.no_cube", reason=str(error)))
            return None
        return cube if len(cube.codes) and len(cube.blocks) > 1 else None

    @cached_property
    def labels(self) -> Labels | None:
        if not self.raw_cube:
            return None
        reference = self.movement.reference
        if reference.period and reference.period.start > self.period.end:
            # A new name comes after the old one, so the names are those of the comparison the other way round.
            earlier = reference.model_copy(update={"period": self.period})
            found = self._part(measure_movement(self.history, reference.period, earlier)).labels
            labels = with_names(self.raw_cube, found.relabellings if found else ())
        else:
            labels = join_labels(self.raw_cube, self.movement)
        self.observer.spellings = labels.spellings | self.observer.spellings
        return labels

    @property
    def cube(self) -> Cube | None:
        """With renamed values joined, so that a new name is never taken for a cause."""
        return self.labels.cube if self.labels else None

    @cached_property
    def breakdown(self) -> Breakdown | None:
        records = self.records.found if self.records else None
        found = self._standing_out and worth_showing(self._standing_out, self.movement, records)
        if found and self.subject.over_time == "sum" and self.hours:
            return self.hours.added_to(found, self.movement)
        return found

    @cached_property
    def _standing_out(self) -> Breakdown | None:
        if not self.cube:
            return None
        found = break_down(self.cube, self.movement, self.workspace.metrics.numerator_ties(self.subject.metric))
        try:
            if self.subject.over_time != "sum":
                return confirm(self.observer, self.movement, found, self.reach)
            return found if self.is_part else self._with_diluted(found)
        except TOO_LARGE as error:
            self.observer.setbacks.append(phrase("retry.no_cube", reason=str(error)))
            return found if self.subject.over_time == "sum" else None

    def _with_diluted(self, found: Breakdown) -> Breakdown:
        """A long period shows half of a fade, which its last weeks show whole, and little of a short incident."""
        movement, week = self.movement, self.history.timeline.cycle
        if movement.reference.period or not self.subject.adds_up:
            return found
        if movement.expectation.length >= changes.LONG_WEEKS * week:
            late, way = self._part(movement.ending(changes.LAST_WEEKS * week)), self.scope.direction
            found = with_diluted(found, movement, way or movement.direction, lambda: self._search(late), self.within)
        if part := self.episode:
            way, least = part.movement.direction, verdicts.LOCALIZED_SHARE
            found = with_diluted(found, movement, way, lambda: self._search(part), self.within, least)
        return found

    @cached_property
    def episode(self) -> "Observations | None":
        found = None if self.is_part or self.scope.hours else find_episode(self.movement)
        return self._part(found) if found else None

    @cached_property
    def odd_reference(self) -> "Observations | None":
        """The earlier period that this one is set against, or some days of it, if they were not ordinary."""
        if self.is_part or self.scope.hours or not (days := self.movement.reference.period) or not self.subject.adds_up:
            return None
        whole = self._part(measure_movement(self.history, days))
        if not whole.unreadable_steps and (episode := find_episode(whole.movement)):
            return self._part(episode)
        return whole if whole.unreadable_steps or whole.movement.moved else None

    def share_of(self, part: "Observations") -> float:
        """How much of the gap lies on some of the period's days."""
        return effect_of(part.movement, self.movement) / self.movement.gap if self.movement.gap else 0.0

    def _part(self, movement: Movement) -> "Observations":
        scope = replace(self.scope, period=movement.period, reference=movement.reference)
        return Observations(self.observer, scope, movement, is_part=True)

    def _search(self, part: "Observations") -> Breakdown | None:
        """The segments that stand out in a part of the period."""
        found = part._standing_out
        # Of very many dimensions, its cube may have kept others than this one did.
        cube = self.cube
        known = found and cube and all(set(each.driver.segment) <= set(cube.dimensions) for each in found.moved)
        return found if known else None

    @cached_property
    def hours(self) -> HourSearch | None:
        """None unless the period is a day or a few of a metric that has hours."""
        if self.is_part:
            return None
        try:
            return search_hours(self.observer, self.scope, self.movement, self.cube)
        except TOO_LARGE:
            self.observer.setbacks.append(phrase("retry.untested", statement=phrase("hours.statement")))
            return None

    @property
    def drivers(self) -> tuple[Driver, ...]:
        return tuple(each.driver for each in self.breakdown.moved) if self.breakdown else ()

    @cached_property
    def records(self) -> RecordSearch | None:
        """None unless the total, or some segment that bears on it, moved."""
        movement = self.movement
        moved = self._standing_out.moved if self._standing_out else ()
        is_large = movement.moved or any(abs(each.driver.contribution) > movement.usual_error for each in moved)
        is_known = movement.actual is not None and movement.expected is not None
        if self.is_part or not (is_large and is_known and has_records(self.subject)):
            return None
        try:
            return search_records(self.observer, movement, [each.driver for each in moved])
        except TOO_LARGE:
            self.observer.setbacks.append(phrase("retry.untested", statement=phrase("outlier.statement")))
            return None

    @cached_property
    def earlier_years(self) -> list[EarlierYears]:
        return list(earlier_years(self.observer, self.movement))

    @cached_property
    def older_change(self) -> Movement | None:
        """A step or a fade that began before the period and still lasts, which the expected value has absorbed."""
        movement = self.movement
        found = None if movement.reference.period else lasting_change(self.history, movement.stop, self.scope.direction)
        return found if found and found.start < movement.start else None

    @cached_property
    def unreadable_steps(self) -> dict[str, list[int]]:
        """By what was measured, the steps of the period that have no finite value."""
        first, stop = self.movement.start, self.movement.stop
        inside = {name: each[(each >= first) & (each < stop)] for name, each in self.history.unreadable.items()}
        return {name: sorted(steps.tolist()) for name, steps in inside.items() if len(steps)}

    @cached_property
    def is_stirred(self) -> bool:
        """Whether anything moved enough to be worth a further scan of the rows."""
        movement = self.movement
        deviates = np.abs(movement.daily_deviates()[movement.start : movement.stop])
        is_far = abs(movement.z) > data_checks.GRAIN_CHECK_Z or (deviates > changes.MOVED_Z).any()
        return bool(is_far or self.drivers or self.scope.deep or self.unreadable_steps)

    @cached_property
    def reach(self) -> Period:
        """The days to read for a segment or another metric, which need no earlier years."""
        years = min(changes.OTHER_METRICS_YEARS, self.observer.settings.diagnosis.earlier_years)
        years *= not self.observer.setbacks
        return self.observer.reach(self.subject, self.period, self.movement.reference, years)

    @cached_property
    def is_latest(self) -> bool:
        """Whether the period is at the end of the data, where the last build can bear on it."""
        last = self.history.last_day()
        return last is None or (last - self.period.end).days < data_checks.LATEST_DAYS

    def within(self, segment: Segment) -> Movement:
        return self.movements([replace(self.subject, segment=segment)])[0] if segment else self.movement

    def movements(self, subjects: Sequence[Subject]) -> list[Movement]:
        """Other metrics, or this one in a segment, over the same period."""
        new = {repr(each): each for each in subjects if repr(each) not in self._movements}
        for own in (True, False):
            batch = {key: each for key, each in new.items() if (each.metric == self.subject.metric) == own}
            histories = self.observer.histories(list(batch.values()), self.reach, self.history if own else None)
            for key, history in zip(batch, histories, strict=True):
                self._movements[key] = self.observer.movement(history, self.period, self.movement.reference)
        return [self._movements[repr(each)] for each in subjects]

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
            own = {each.name for each in layer.dimensions(metric)}
            shared = {name: value for name, value in segment.items() if name in own}
            subject = self.observer.subject(metric, segment=shared)
        except InputError:
            return None
        area_filter = self.scope.area.filter if self.scope.area else None
        for where in dict.fromkeys((self.scope.where, area_filter or self.scope.where)):
            filtered = replace(subject, where=where)
            try:
                layer.compile(filtered.daily(self.reach))
            except InputError:
                continue
            return filtered if subject.formula.grain == self.subject.formula.grain else None
        return None

    def related(self, movement: Movement, role: Role, contribution: float | None = None) -> Related:
        metric = self.catalog.metric(movement.history.subject.metric)
        return Related(metric, movement, role, movement.moved, contribution)

    def model_name(self, unique_id: str) -> str:
        return self.catalog.node(unique_id).name
