"""Definitions in dbt's legacy YAML spec, rewritten in its latest.

The legacy spec has `semantic_models` with measures, and metrics that name a measure. In the latest, a model's own
entry holds its semantic model, its columns hold the entities and dimensions, and a simple metric aggregates by itself.
dbt reads the legacy spec up to 1.12, and the latest from 1.12 on.
"""

import re
from collections.abc import Collection, Sequence
from typing import Any

from kpi.errors import InputError

Json = dict[str, Any]

_ROLES = {"entities": "entity", "dimensions": "dimension"}
_METRIC_KEYS = ("name", "label", "description", "type")


def model_entry(model: Json, *, is_new: bool, occupied: Collection[str] = ()) -> Json:
    """What a semantic model adds to its dbt model's entry. `occupied` columns have an entity or dimension already."""
    entry: Json = {}
    if is_new:
        entry["semantic_model"] = {"enabled": True, **_picked(model, "name")}
        entry |= _picked(model.get("defaults") or {}, "agg_time_dimension") | _picked(model, "primary_entity")
    columns: dict[str, Json] = {}
    derived: dict[str, list[Json]] = {}
    for kind, role in _ROLES.items():
        for element in model.get(kind) or ():
            params, expr = element.get("type_params") or {}, str(element.get("expr") or element["name"])
            own = _picked(element, "name", "type", "label", "description", "is_partition", "config")
            own |= _picked(params, "validity_params")
            grain = {"granularity": params["time_granularity"]} if params.get("time_granularity") else {}
            if re.fullmatch(r"[a-z_][a-z0-9_]*", expr) and expr not in (*columns, *occupied):
                columns[expr] = {"name": expr, **grain, role: own}
            else:
                derived.setdefault(kind, []).append(own | {"expr": expr} | grain)
    return entry | _picked(
        {"columns": list(columns.values()), "derived_semantics": derived}, "columns", "derived_semantics"
    )


def place_metrics(models: Sequence[Json], metrics: Sequence[Json], existing: Collection[str]) -> dict[str, list[Json]]:
    """The metrics by the name of the semantic model that they stand under. Those under "" stand alone.

    `existing` are the project's metrics. Each of its simple ones stands in for a measure of that name.
    """
    measures = {each["name"]: (model["name"], each) for model in models for each in model.get("measures") or ()}
    used = {_named(_params(each).get("measure"))["name"] for each in metrics if each.get("type") == "simple"}
    for name, (_, measure) in measures.items():
        is_input = any(name in _measures_of(each) for each in metrics)
        is_wanted = is_input or measure.get("create_metric") or name not in used
        if is_wanted and all(each["name"] != name for each in metrics):
            metrics = [*metrics, {"name": name, "label": name, "type": "simple", "type_params": {"measure": name}}]
    homes: dict[str, str] = {}
    placed: dict[str, list[Json]] = {}
    for metric in metrics:
        kind, params = metric.get("type"), _params(metric)
        source = _named(params.get("measure"))
        for name in filter(None, (source["name"], *_measures_of(metric))):
            if name not in measures and name not in existing:
                raise InputError(f"{metric['name']} needs the measure {name}. Add it to a semantic model in the draft.")
        if kind == "simple" and source["name"] in measures:
            home, body = measures[source["name"]][0], _aggregation(measures[source["name"]][1], source)
        else:
            body = _computation(kind, params)
            inputs = [body.get("numerator"), body.get("denominator"), *body.get("input_metrics", ())]
            places = {homes.get(_named(each)["name"], "") for each in inputs if each}
            home = places.pop() if len(places) == 1 else ""
        filters = [*_listed(metric.get("filter")), *_listed(source.get("filter") if kind == "simple" else None)]
        condition = filters[0] if len(filters) == 1 else " AND ".join(f"({each})" for each in filters)
        config = (metric.get("config") or {}) | _picked(metric, "meta")
        rest = _picked({"filter": condition, "config": config}, "filter", "config") | _picked(
            metric, "time_granularity"
        )
        homes[metric["name"]] = home
        placed.setdefault(home, []).append(_picked(metric, *_METRIC_KEYS) | body | rest)
    return placed


def _aggregation(measure: Json, reference: Json) -> Json:
    body = {"agg": measure.get("agg"), "expr": str(measure.get("expr") or measure["name"])}
    params = measure.get("agg_params") or {}
    body |= _picked(params, "percentile") | _picked(measure, "agg_time_dimension")
    if params.get("use_discrete_percentile"):
        body["percentile_type"] = "discrete"
    if window := measure.get("non_additive_dimension"):
        groups = {"group_by": window["window_groupings"]} if window.get("window_groupings") else {}
        choice = window.get("window_choice", "min")
        body["non_additive_dimension"] = {"name": window.get("name"), "window_agg": choice, **groups}
    return body | {key: reference[key] for key in ("join_to_timespine", "fill_nulls_with") if key in reference}


def _computation(kind: object, params: Json) -> Json:
    """Of a metric that is made from others."""

    def as_metric(measure: object) -> Json:
        return _picked(_named(measure), "name", "filter")

    if kind == "simple":
        name = _named(params.get("measure"))["name"]
        return {"type": "derived", "expr": name, "input_metrics": [{"name": name}]}
    if kind == "cumulative":
        span = params | (params.get("cumulative_type_params") or {})
        return {"input_metric": as_metric(params.get("measure"))} | _picked(
            span, "window", "grain_to_date", "period_agg"
        )
    if kind == "conversion":
        steps = params.get("conversion_type_params") or {}
        inputs: Json = {f"{step}_metric": as_metric(steps.get(f"{step}_measure")) for step in ("base", "conversion")}
        # dbt 1.12.0 fails without a `calculation`.
        return (
            inputs
            | {"calculation": "conversion_rate"}
            | _picked(steps, "entity", "calculation", "window", "constant_properties")
        )
    inputs = {"input_metrics": [_named(each) for each in params["metrics"]]} if params.get("metrics") else {}
    return _picked(params, "numerator", "denominator", "expr") | inputs


def _measures_of(metric: Json) -> list[str]:
    """Those that a cumulative or a conversion metric is built on. In the latest spec each must be a metric."""
    params = _params(metric)
    steps = params.get("conversion_type_params") or {}
    named = [steps.get("base_measure"), steps.get("conversion_measure")]
    return [
        _named(each)["name"] for each in (*named, metric.get("type") == "cumulative" and params.get("measure")) if each
    ]


def _params(metric: Json) -> Json:
    params = metric.get("type_params")
    if not isinstance(params, dict):
        raise InputError(f"{metric['name']} needs `type_params`. A draft is given in dbt's legacy spec, with measures.")
    return params


def _named(reference: object) -> Json:
    return {"name": None, **reference} if isinstance(reference, dict) else {"name": reference}


def _listed(value: Any) -> list[str]:
    return value if isinstance(value, list) else [value] if value else []


def _picked(holder: Json, *keys: str) -> Json:
    return {key: holder[key] for key in keys if holder.get(key)}
