"""A derived metric's change split among the metrics that it is made from."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from kpi.analyses.diagnosis.bridge.ends import Ends, midway
from kpi.analyses.diagnosis.bridge.lines import Line, Split
from kpi.analyses.diagnosis.observations import Observations
from kpi.metrics.arithmetic import Term, as_ratio, evaluate, names_in, substituted
from kpi.numerics.bridge import split_inputs
from kpi.observation.movement import known
from kpi.units import Unit
from kpi.wording import Words, phrase

_MOST_INPUTS = 10


def by_input(seen: Observations, ends: Ends) -> Split | None:
    """None for a metric with one input, for a plain ratio, and where a mix of old and new inputs has no value."""
    formula = seen.subject.formula
    if formula.type != "derived" or seen.subject.over_time != "sum" or len(formula.parts) > _MOST_INPUTS:
        return None
    term, inputs = _over_inputs(seen)
    if len(inputs) < 2 or (formula.ratio and len(formula.parts) == 2):
        return None
    sides = period_parts(seen, ends)
    alike = midway(sides[0], ends.factors, 1), midway(sides[1], ends.factors, -1)
    before, after = ({name: float(evaluate(each, side)) for name, each in inputs.items()} for side in alike)
    effects = split_inputs(lambda values: evaluate(term, values), before, after)
    if not np.isfinite(list(effects.values())).all():
        return None
    lines, labels = [], {part.name: part.label for part in formula.parts}
    for name, own in inputs.items():
        label: Words = labels.get(name) or seen.catalog.metric(name)
        unit = Unit() if name in labels else seen.workspace.metrics.unit(name)
        figures = known(evaluate(own, sides[0])), known(evaluate(own, sides[1]))
        topic = replace(seen.movement.topic, metric=labels.get(name, name), unit=unit)
        lines.append(Line(label, {"rate" if as_ratio(own) else "volume": effects[name]}, {}, *figures, topic=topic))
    return Split("inputs", lines, phrase("method.inputs"), evidence=(seen.history.evidence,))


def period_parts(seen: Observations, ends: Ends) -> tuple[dict[str, np.ndarray], dict[str, np.ndarray]]:
    """The parts of the reference and of the period, from the daily history."""
    history, reference = seen.history, seen.movement.reference

    def over(first: int, count: int) -> dict[str, np.ndarray]:
        return {name: np.asarray(np.nansum(each[first : first + count])) for name, each in history.series.parts.items()}

    expected = {name: np.asarray(value) for name, value in seen.movement.expected_parts.items()}
    before = over(*history.timeline.span(ends.earlier)) if reference.is_reported and ends.earlier else expected
    return before, over(*history.timeline.span(seen.period))


def _over_inputs(seen: Observations) -> tuple[Term, dict[str, Term]]:
    """The formula in terms of its input metrics, and each of those in terms of the parts.

    An input that is filtered or offset in the formula is no metric of the project, and stays a part.
    """
    formula, layer = seen.subject.formula, seen.workspace.metrics
    parts = {(part.model, part.label): part.name for part in formula.parts}
    inputs: dict[str, Term] = {}
    for name in formula.inputs:
        own = layer.formula(name)
        if all((part.model, part.label) in parts for part in own.parts):
            inputs[name] = substituted(own.term, {part.name: parts[part.model, part.label] for part in own.parts})
    term = _folded(formula.term, inputs)
    return term, {name: inputs.get(name, name) for name in names_in(term)}


def _folded(term: Term, inputs: Mapping[str, Term]) -> Term:
    if name := next((name for name, own in inputs.items() if own == term), None):
        return name
    return [term[0], *(_folded(each, inputs) for each in term[1:])] if isinstance(term, list) else term
