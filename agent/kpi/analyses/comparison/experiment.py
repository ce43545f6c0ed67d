"""An experiment's randomised units: which entity they are, how many each arm got, and the variance over them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np

from kpi.analyses.comparison.sides import Sides
from kpi.errors import InputError
from kpi.metrics import Dimension, Formula
from kpi.numerics.comparison import Moments, doubt_between_units
from kpi.numerics.placebo import Doubt
from kpi.numerics.robust import Floats
from kpi.observation.observer import Observer
from kpi.period import Period
from kpi.policy import comparisons
from kpi.wording import Wording

_MOST_ENTITIES = 8
_MOST_MODELS = 4
_MOST_METRICS = 30
_SUMMABLE = ("sum", "distinct", "conversion")
_SAME_WITHIN = 0.02


@dataclass(frozen=True)
class Units:
    entity: Dimension
    counts: tuple[int, int]
    shared: int
    """How many were seen in both arms."""
    model: str
    """The unique_id of the model in whose rows they were counted."""
    evidence: str


def find_units(observer: Observer, sides: Sides, period: Period, named: str | None) -> Units | None:
    """Unless it is named, the entity is the coarsest whose values keep to one arm: users, and not their visits."""
    layer, formula = observer.workspace.metrics, sides.subjects[0].formula
    every = [each for each in layer.dimensions(formula.metric, entities=True) if each.kind == "entity"]
    entities = [layer.dimension(named, formula.metric)] if named else every[:_MOST_ENTITIES]
    own = formula.ratio[1] if formula.ratio else formula.parts[0]
    found = [_count(observer, sides, period, each, own.rows, own.model) for each in entities]
    found = [
        each
        for each in found
        if min(each.counts) >= (2 if named else comparisons.FEWEST_UNITS)
        and (named or each.shared <= comparisons.MOST_SHARED * sum(each.counts))
    ]
    if not found and named:
        raise InputError(
            f"Each arm needs at least two values of {named} in {period}. Name the entity that was randomised."
        )
    if not found:
        return None
    units = min(found, key=lambda each: sum(each.counts))
    # Orders hold only those who ordered. Everyone who was assigned is in the model that has the most units.
    for model, rows in _other_models(observer, sides, formula):
        try:
            wider = _count(observer, sides, period, units.entity, rows, model)
        except InputError:
            continue
        units = wider if sum(wider.counts) > sum(units.counts) else units
    return units


def doubt_over_units(
    observer: Observer, sides: Sides, period: Period, units: Units, wholes: Sequence[float]
) -> tuple[Doubt, str] | None:
    """None if the metric is not a function of sums over the units, as a median is not.

    For an amount it is the error of the gap between the arms' means per unit.
    """
    formula, name = sides.subjects[0].formula, observer.workspace.warehouse.syntax.name
    if any(part.kind not in _SUMMABLE for part in formula.parts):
        return None
    parts = tuple(part.name for part in formula.parts)
    amounts = [f"1.0 * coalesce({name(each)}, 0)" for each in parts]
    pairs = list(combinations_with_replacement(range(len(parts)), 2))
    sums = [f"sum({each}) as sum{at}" for at, each in enumerate(amounts)]
    sums += [f"sum({amounts[one]} * {amounts[other]}) as product{one}_{other}" for one, other in pairs]
    by_unit = sides.sql(observer, parts, period, (units.entity.name,))
    sql = (
        f"select side, {', '.join(sums)}\nfrom (\n{by_unit}\n) as units\n"
        f"where {name(units.entity.name)} is not null\ngroup by side\norder by side"
    )
    table, evidence = observer.log.run(sql, _purpose(observer, "variance", units.entity))

    def value_of(means: Floats) -> float:
        return float(formula.evaluate(dict(zip(parts, means.tolist(), strict=True))))

    moments = []
    for row, count, whole in zip(table.rows, units.counts, wholes, strict=False):
        numbers, products = np.array(row[1:], float), np.zeros((len(parts), len(parts)))
        for (one, other), product in zip(pairs, numbers[len(parts) :], strict=True):
            products[one, other] = products[other, one] = product
        if np.isclose(value_of(numbers[: len(parts)]), whole, rtol=_SAME_WITHIN):
            moments.append(Moments(count, numbers[: len(parts)], products))
    return (doubt_between_units(moments[0], moments[1], value_of), evidence) if len(moments) == 2 else None


def _count(observer: Observer, sides: Sides, period: Period, entity: Dimension, rows: str, model: str) -> Units:
    name = observer.workspace.warehouse.syntax.name
    sql = (
        "select sum(1 - first_side) as first_arm, sum(last_side) as second_arm,\n"
        "sum(last_side - first_side) as both_arms\n"
        f"from (\nselect min(side) as first_side, max(side) as last_side from (\n"
        f"{sides.sql(observer, (rows,), period, (entity.name,))}\n) as seen\n"
        f"where {name(entity.name)} is not null and {name(rows)} > 0\ngroup by {name(entity.name)}\n) as units"
    )
    table, evidence = observer.log.run(sql, _purpose(observer, "units", entity))
    first, second, shared = (int(each or 0) for each in table.rows[0])
    return Units(entity, (first, second), shared, model, evidence)


def _other_models(observer: Observer, sides: Sides, formula: Formula) -> list[tuple[str, str]]:
    """Models that may know the arm too, each with a hidden metric that counts its rows."""
    catalog, holder = observer.workspace.catalog, sides.dimension.model
    names = [*catalog.downstream_names(holder, "metric"), *catalog.metrics_joining(holder)] if holder else []
    models: dict[str, str] = {}
    for name in names[:_MOST_METRICS]:
        if catalog.metric(name).type == "simple":
            models = observer.subject(name).row_counts | models
    own = (formula.ratio[1] if formula.ratio else formula.parts[0]).model
    return [each for each in models.items() if each[0] != own][:_MOST_MODELS]


def _purpose(observer: Observer, key: str, entity: Dimension) -> str:
    return Wording(observer.say.language, "kpi.analyses.comparison")(f"purpose.{key}", entity=entity.name)
