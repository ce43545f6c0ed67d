"""A plan's figure for any period and segment, though the plan is coarser than its metric in time and in dimensions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from kpi.catalog import Metric
from kpi.errors import InputError
from kpi.numerics.expectation import expect
from kpi.numerics.robust import Floats
from kpi.observation.history import Subject
from kpi.observation.movement import known
from kpi.observation.observer import Observer
from kpi.observation.panel import is_flow
from kpi.observation.plan_steps import plan_steps
from kpi.period import Period
from kpi.reference import USUAL
from kpi.segment import Value, as_value
from kpi.wording import Quantity, Topic

_PATTERN_YEARS = 0.5


class NoPlanError(InputError):
    """There is no plan, or it has no figure for these days or this segment."""


@dataclass(frozen=True)
class Planned:
    """The plan over a period. Arrays have an entry for each of `segments`, which hold a value for each name in `by`."""

    topic: Topic
    by: tuple[str, ...]
    segments: tuple[tuple[Value, ...], ...]
    values: Floats
    ratio: tuple[Floats, Floats] | None
    """The numerator and the denominator, where the plan of a ratio plans both."""
    spread: Mapping[Period, float]
    """The plan's months that the period cuts, each with the share of its amount that was taken."""

    @property
    def quantity(self) -> Quantity:
        """The figure, when nothing was named in `by`."""
        return self.topic.value("plan", known(self.values[0]) if len(self.values) else 0.0)


class Plan:
    """What `subject` is set against: the metric that its `meta.plan` names, or else `other`."""

    def __init__(self, observer: Observer, subject: Subject, other: str | None = None) -> None:
        self._observer, self._subject = observer, subject
        self._layer, catalog = observer.workspace.metrics, observer.workspace.catalog
        if not (name := other or catalog.metric(subject.metric).plan):
            raise NoPlanError(
                f"{subject.metric} has no plan. Define a metric that holds the budget or target, and name it under "
                f"config.meta.plan of {subject.metric}. Or compare with another figure, as in --against previous."
            )
        self.metric: Metric = catalog.metric(name)
        self.dimensions = self._shared_dimensions()
        """The metric's dimensions that the plan has too, each with the plan's name for it."""
        segment = {self._own_name(each): value for each, value in subject.segment.items()}
        self._own = observer.subject(self.metric.name, subject.where and self._translated(subject.where), segment)

    def over(self, period: Period, by: Sequence[str] = ()) -> Planned:
        """`by` are the metric's dimensions. Part of a month gets the share that the metric usually has on its days."""
        own, log = self._own, self._observer.log
        names = tuple(map(self._own_name, by))
        steps, dated = self._steps(period)
        weights = self._weights(period, steps)
        is_cut = steps[0].start < period.start or steps[-1].end > period.end
        by_time = own.adds_up or own.formula.needs_time or is_cut
        metrics = (*(own.measured if by_time else (own.metric,)), next(iter(own.row_counts.values())))
        query = own.query(metrics, Period(steps[0].start, steps[-1].end), (*names, *[own.time] * by_time))
        table, evidence = log.run(self._layer.compile(query), self._purpose("whole"))
        rows = [row for row in table.rows if row[-1]]
        if not rows and (own.where or own.segment):
            raise NoPlanError(f"{own.metric} has no rows for {own.where or dict(own.segment)} in {period}.")
        if self._is_rate_as_amount and any(row[-1] > 1 for row in rows):
            raise NoPlanError(
                f"{own.metric} adds up several targets for {self._subject.metric}, which is no sum. "
                "Define the plan as a ratio of planned amounts, or narrow the question to one of its rows."
            )
        keys = [tuple(map(as_value, row[: len(names)])) for row in rows]
        places = {key: at for at, key in enumerate(dict.fromkeys(keys))}
        codes = np.array([places[key] for key in keys], int)
        weight = np.array([weights[_holding(steps, row[len(names)])] if by_time else 1.0 for row in rows])
        sums: dict[str, Floats] = {}
        for name in metrics[:-1]:
            amounts = np.nan_to_num(np.array([row[table.columns.index(name)] for row in rows], float))
            sums[name] = np.bincount(codes, weight * amounts, len(places)).astype(float)
        ratio = own.formula.ratio if own.formula.type != "simple" and own.metric not in sums else None
        return Planned(
            Topic(own.metric, self._subject.unit, period, own.where, own.segment, (dated, evidence)),
            tuple(by),
            tuple(places),
            sums[own.metric] if own.metric in sums else own.formula.evaluate(sums),
            (ratio[2] * sums[ratio[0].name], sums[ratio[1].name]) if ratio else None,
            {step: share for step, share in weights.items() if is_flow(self._subject) and share != 1},
        )

    @property
    def _is_rate_as_amount(self) -> bool:
        """Whether a target such as 3% is stored as a number to be summed, which is right for one row only."""
        formula = self._subject.formula
        is_level = bool(formula.ratio) or any(part.kind in ("percentile", "extreme") for part in formula.parts)
        return is_level and is_flow(self._own)

    def _steps(self, period: Period) -> tuple[list[Period], str]:
        """The plan's days, weeks or months that the period touches. None of them may be missing."""
        own = replace(self._own, where=None, segment={})
        around = Period(
            period.start.replace(period.start.year - 1, 1, 1), period.end.replace(period.end.year + 1, 1, 1)
        )
        query = own.query((next(iter(own.row_counts.values())),), around, (own.time,))
        table, evidence = self._observer.log.run(self._layer.compile(query), self._purpose("daily"))
        every = plan_steps([day for day, rows in table.rows if rows], own.formula.grain)
        steps = [each for each in every if each.end >= period.start and each.start <= period.end]
        if missing := next((day for day in period if not any(day in each for each in steps)), None):
            reach = f" It begins on {every[0].start}." if every and missing < every[0].start else ""
            reach = f" It ends on {every[-1].end}." if every and missing > every[-1].end else reach
            raise NoPlanError(f"{own.metric} has no figure for {missing}.{reach} Add it, or choose another period.")
        return steps, evidence

    def _weights(self, period: Period, steps: list[Period]) -> dict[Period, float]:
        subject = self._subject
        inside = {step: Period(max(step.start, period.start), min(step.end, period.end)) for step in steps}
        if subject.over_time == "last" or self._own.over_time == "last":
            return {step: float(step == steps[-1]) for step in steps}
        if is_flow(subject):
            return {step: 1.0 if part == step else self._usual_share(part, step) for step, part in inside.items()}
        is_distinct = not subject.formula.ratio and subject.formula.parts[0].kind == "distinct"
        is_cut = any(part != step for step, part in inside.items())
        if is_distinct and (is_cut or (steps[1:] and self._own.over_time == "sum")):
            raise NoPlanError(
                f"{subject.metric} is a distinct count, so its plan can't be spread over days or added up. "
                f"Choose one of the plan's own periods, such as {steps[-1]}."
            )
        if self._own.over_time == "sum" and not self._is_rate_as_amount:
            return {step: part.days / step.days for step, part in inside.items()}
        return {step: part.days / period.days for step, part in inside.items()}

    def _usual_share(self, part: Period, step: Period) -> float:
        """How much of a month falls on some of its days, by what the weeks before it lead one to expect."""
        observer = self._observer
        reach = observer.reach(self._subject, step, USUAL, _PATTERN_YEARS)
        (history,) = observer.histories([self._subject], reach)
        start, length = history.timeline.span(step)
        first, count = history.timeline.span(part)
        usual = history.series.evaluate(expect(history.series, start, length).span())
        if not (usual >= 0).all() or not usual.sum():
            return count / length
        return float(usual[first - start :][:count].sum() / usual.sum())

    def _shared_dimensions(self) -> dict[str, str]:
        """Through a shared entity, or else by the same short name."""
        theirs, ours = (
            self._layer.dimensions(each, entities=True) for each in (self.metric.name, self._subject.metric)
        )
        named = self._layer.group_bys([self.metric.name]).by_stem
        shared = {each.name: each.name for each in ours if each.kind != "time" and each.stem in named}
        for each in theirs:
            alike = [one for one in ours if one.short_name == each.short_name and one.kind != "time"]
            if alike and each.kind != "time" and not any(one.name in shared for one in alike):
                shared[alike[0].name] = each.name
        return shared

    def _own_name(self, typed: str) -> str:
        dimension = self._layer.dimension(typed, self._subject.metric)
        same = (dimension.model, dimension.short_name, dimension.joins)
        for name, own in self.dimensions.items():
            each = self._layer.dimension(name, self._subject.metric)
            if (each.model, each.short_name, each.joins) == same:
                return own
        has = f"only by {', '.join(self.dimensions)}" if self.dimensions else "nor by anything else"
        raise NoPlanError(
            f"{self.metric.name} is not split by {dimension.name}, {has}, so it has no figure for that. "
            "Leave it out, or compare with another figure, as in --against previous."
        )

    def _translated(self, where: str) -> str:
        from sqlglot import exp

        from kpi.metrics.guard import checked_condition
        from kpi.metrics.guard.parsing import write

        dialect = self._observer.workspace.warehouse.dialect
        condition = exp.Paren(this=checked_condition(where, dialect))
        for column in list(condition.find_all(exp.Column)):
            column.replace(exp.column(self._own_name(column.name)))
        return write(condition.this, dialect)

    def _purpose(self, kind: str) -> str:
        say = self._observer.say
        return say(f"purpose.{kind}", label=say.label(self.metric))


def _holding(steps: list[Period], day: date) -> Period:
    return next(step for step in steps if day in step)
