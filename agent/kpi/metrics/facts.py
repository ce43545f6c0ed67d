"""Working out a metric's `Facts` from its definition and MetricFlow, as JSON for the cache."""

import re
from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import Any

from kpi.catalog.annotations import items
from kpi.dbt.semantic_manifest import Element, Json, SemanticModel
from kpi.metrics.definitions import Aggregation, Definitions, words_in
from kpi.metrics.dimensions import METRIC_TIME, Dimension, coarseness

_CONDITION = re.compile(r"\b(?:case|when)\b.*?\bthen\b|\biff?\s*\([^,]*,", re.IGNORECASE | re.DOTALL)
_BAND = re.compile(r"_(?:band|bucket|bin|range|tier|group|class)$")
_KEYWORDS = {"case", "when", "then", "else", "end", "and", "or", "not", "is", "in", "null", "true", "false", "as"}
_KEYWORDS |= {"if", "iff", "cast", "coalesce", "nullif", "round", "floor", "abs", "between", "int", "integer"}


def work_out_facts(metric: str, definitions: Definitions, specs: Sequence[Any], model_of: Callable[[str], str]) -> Json:
    """`specs` is MetricFlow's list of what the metric can be grouped by."""
    dimensions: dict[str, tuple[Dimension, list[str]]] = {}
    found = (_dimension(spec, definitions, model_of) for spec in specs)
    for dimension, columns in sorted(found, key=lambda pair: coarseness(pair[0])):
        dimensions.setdefault(dimension.stem, (dimension, columns))
    days_before, days_after = definitions.days_around(metric)
    return {
        "dimensions": [(asdict(dimension), columns) for dimension, columns in dimensions.values()],
        "custom_grains": definitions.manifest.custom_grains,
        "grain": definitions.grain(metric),
        "days_before": days_before,
        "days_after": days_after,
        "has_conversion": any(each.type == "conversion" for each in definitions.with_inputs(metric)),
        "running_total_times": definitions.running_total_times(metric),
        "is_running_total": definitions.is_running_total(metric),
        "numerator_ties": {
            dimension.name: tie
            for dimension, columns in dimensions.values()
            for numerator in definitions.aggregations(metric)[:1]
            if (tie := _tie(dimension, set(columns), numerator, model_of(numerator.semantic_model)))
        },
        "revealed_columns": [
            (model_of(each.semantic_model), sorted(words_in(each.expr)))
            for each in definitions.aggregations(metric)
            if each.agg not in ("count", "count_distinct")
        ],
    }


def _tie(dimension: Dimension, columns: set[str], numerator: Aggregation, model: str) -> str | None:
    """Whether a dimension is made from the `value` that is aggregated, or is a `condition` of which rows count."""
    if any(dimension.name in each for each in numerator.filters):
        return "condition"
    if dimension.model != model:
        return None
    columns = {each for each in columns - _KEYWORDS if not each.isdigit()}
    banded = {_BAND.sub("", each) for each in (*columns, dimension.short_name)}
    if (columns | banded) & words_in(_CONDITION.sub(" ", numerator.expr)):
        return "value"
    return "condition" if columns & words_in(numerator.expr) else None


def _dimension(spec: Any, definitions: Definitions, model_of: Callable[[str], str]) -> tuple[Dimension, list[str]]:
    """One of MetricFlow's group-by items, and the columns that its SQL may read."""
    links, short_name = spec.entity_link_names, spec.element_name
    grain = spec.time_grain.name if spec.time_grain else None
    name = "__".join([*links, short_name, *([grain] if grain else [])])
    if short_name == METRIC_TIME:
        description = "The day on which a metric's event happened."
        return Dimension(name, short_name, "Date", description, "time", grain=grain), []
    is_entity = spec.element_type.name == "ENTITY"
    models = [definitions.models[each] for each in spec.origin_semantic_model_names]
    elements = [model.entity(short_name) if is_entity else model.dimension(short_name) for model in models]
    is_joined = any(each.name in ("JOINED", "MULTI_HOP") for each in spec.element_properties)
    dimension = Dimension(
        name,
        short_name,
        label=elements[0].label or short_name.replace("_", " "),
        description=elements[0].description,
        kind="entity" if is_entity else "time" if grain else "categorical",
        pii=any(map(_is_personal, elements, models)),
        model=model_of(models[0].name),
        joins=tuple(links) if is_joined else (),
        grain=grain,
        aliases=items(elements[0].meta.get("aliases")),
    )
    return dimension, sorted(words_in(elements[0].expr))


def _is_personal(element: Element, model: SemanticModel) -> bool:
    """Whether an element is declared `pii`, or is computed from the column of another that is."""
    columns = words_in(element.expr)
    declared = filter(_declares_pii, (*model.dimensions, *model.entities))
    return any(other is element or other.expr.lower() in columns for other in declared)


def _declares_pii(element: Element) -> bool:
    return str(element.meta.get("pii") or "no").strip().lower() not in ("no", "false", "none", "0")
