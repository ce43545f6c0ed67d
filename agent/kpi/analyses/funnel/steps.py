"""Which metrics a funnel's steps are, and how each stood."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from kpi.errors import InputError, UnclearError
from kpi.observation.history import Subject
from kpi.observation.movement import Movement
from kpi.observation.scope import Ask
from kpi.request import Request
from kpi.units import Unit
from kpi.wording import Quantity
from kpi.workspace import Workspace

MOST_STEPS = 12


@dataclass(frozen=True)
class Counts:
    """Each step's size in the period and in the reference."""

    actual: Sequence[Quantity]
    expected: Sequence[Quantity]

    def factor(self, at: int) -> tuple[Quantity, Quantity]:
        """The first step's size, or a later one's rate from the step before: as it was, and as expected."""
        if not at:
            return self.actual[0], self.expected[0]
        return rate(self.actual, at, "rate"), rate(self.expected, at, "expected_rate")

    def effect(self, at: int) -> Quantity:
        """What one factor's change did to the last step, averaged over every order of changing them all."""
        pairs = [(now.value, due.value) for now, due in map(self.factor, range(len(self.actual)))]
        # Past a step of zero there is no rate, and so no change in it.
        known = [(due if now is None else now, due) for now, due in pairs if due is not None]
        topic = replace(self.actual[-1].topic, queries=self.actual[at].topic.queries)
        role = f"effect_of_{self.actual[at].topic.metric}"
        return topic.gap(role, _shapley(known, at) if len(known) == len(pairs) else None)


def rate(counts: Sequence[Quantity], at: int, role: str, since: int | None = None) -> Quantity:
    top, bottom = counts[at], counts[at - 1 if since is None else since]
    value = (top.value or 0) / bottom.value if bottom.value else None
    return replace(top.topic, unit=Unit("percent")).value(role, value).made_by("quotient", top, bottom)


def _shapley(factors: Sequence[tuple[float, float]], at: int) -> float:
    """`sums[k]` adds up the products of the other factors in which exactly k of them have changed."""
    sums = [1.0]
    for now, due in (each for place, each in enumerate(factors) if place != at):
        sums = [kept * due + changed * now for kept, changed in zip([*sums, 0.0], [0.0, *sums], strict=True)]
    mean = sum(each / math.comb(len(sums) - 1, count) for count, each in enumerate(sums)) / len(sums)
    return (factors[at][0] - factors[at][1]) * mean


def choose_steps(workspace: Workspace, request: Request, ask: Ask | None) -> tuple[str, ...]:
    """Those named, or else a declared funnel, or the two sides of a ratio."""
    catalog = workspace.catalog
    named = tuple(dict.fromkeys(catalog.metric(each).name for each in request.metrics))
    steps = named if len(named) > 1 else _declared(workspace, named, ask)
    if len(steps) > MOST_STEPS:
        raise InputError(f"A funnel has {MOST_STEPS} steps at most.")
    for formula in map(workspace.metrics.formula, steps):
        if formula.ratio or any(part.kind not in ("sum", "distinct") for part in formula.parts):
            instead = f", such as {' or '.join(formula.inputs)}" if formula.inputs else ""
            raise InputError(f"{formula.metric} is no count, so it can't be a step of a funnel. Use one{instead}.")
    return steps


def declared_funnels(workspace: Workspace) -> list[tuple[str, ...]]:
    every = (workspace.catalog.metric(name).funnel for name in sorted(workspace.catalog.metric_names()))
    return [each for each in dict.fromkeys(every) if len(each) > 1]


def _declared(workspace: Workspace, named: tuple[str, ...], ask: Ask | None) -> tuple[str, ...]:
    catalog = workspace.catalog
    if named and len(own := catalog.metric(named[0]).funnel) > 1:
        return own
    ratio = workspace.metrics.formula(named[0]).ratio if named else None
    sides = (ratio[1].metric, ratio[0].metric) if ratio and ratio[0].metric and ratio[1].metric else ()
    funnels = [each for each in declared_funnels(workspace) if set(sides or named) <= set(each)]
    if len(funnels) == 1:
        return funnels[0]
    if choices := [" ".join(each) for each in funnels]:
        if not ask:
            raise UnclearError(f"Which funnel? Name its steps: {'; '.join(choices[:8])}.", choices[:8])
        return funnels[ask("Which funnel?", choices)]
    if sides:
        return sides
    raise InputError(
        f"No funnel is declared{f' for {named[0]}' if named else ''}. Name the steps in order, as in "
        "kpi funnel visits signups orders. They can be declared under a metric's config.meta.funnel."
    )


def rate_subject(before: Movement, after: Movement) -> Subject:
    """The rate between two steps as a ratio metric, to judge and to search. Distinct counts are added up by day."""
    top, bottom = after.history.subject.formula, before.history.subject.formula
    parts = tuple(replace(part, kind="sum", additive=True) for part in (*top.parts, *bottom.parts))
    formula = replace(
        top,
        type="ratio",
        parts=parts,
        inputs=(),
        term=["/", top.term, bottom.term],
        identities={**top.identities, **bottom.identities},
    )
    return replace(after.history.subject, formula=formula, unit=Unit("percent"))
