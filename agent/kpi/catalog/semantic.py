"""What each metric is made from, in dbt's older YAML (measures) and its newer (aggregations on the metric).

The index is built from dbt's plain JSON, not from the types of `kpi.dbt.semantic_manifest`: it also takes manifests
from before dbt 1.6, and a fingerprint must cover fields that we don't know, since saved results are compared with it.
"""

import hashlib
import json
import re
from collections.abc import Collection, Iterator
from typing import Any

from kpi.catalog.annotations import items, meta_of, prose, read_direction, read_metric_names
from kpi.catalog.artifacts import Artifacts, Json, listed, mapping, parents_of
from kpi.catalog.values import Metric, Node

_INPUT_METRICS = ("numerator", "denominator", "metrics", "metric", "base_metric", "conversion_metric")
_INPUT_MEASURES = ("measure", "input_measures", "base_measure", "conversion_measure")
_METRIC_IN_FILTER = re.compile(r"\bMetric\(\s*(?:metric_name\s*=\s*)?['\"](\w+)")
_ELEMENT_IN_FILTER = re.compile(r"\b(?:Dimension|TimeDimension|Entity)\(\s*(?:\w+\s*=\s*)?['\"](\w+)['\"]\s*\)?")
_WORDING = {"description", "label", "metadata", "config", "meta", "create_metric", "input_measures"}
_COMPUTATION = ("type", "type_params", "filter", "time_granularity")
# Until dbt 1.5 a metric was computed straight from a model, by the dbt_metrics package.
_LEGACY_COMPUTATION = ("calculation_method", "expression", "sql", "filters", "timestamp", "window", "model")


class Semantics:
    def __init__(self, artifacts: Artifacts) -> None:
        written = artifacts.semantic_manifest
        self._entries = {entry["name"]: entry for entry in mapping(artifacts.manifest.get("metrics")).values()}
        self.metrics: dict[str, Json] = self._entries | {
            metric["name"]: metric for metric in listed(mapping(written).get("metrics"))
        }
        models = (
            written.get("semantic_models") if written else mapping(artifacts.manifest.get("semantic_models")).values()
        )
        self.models: dict[str, Json] = {model["name"]: model for model in models or ()}
        self._measures = {
            measure["name"]: (name, measure)
            for name, model in self.models.items()
            for measure in listed(model.get("measures"))
        }
        self._keyed_by: dict[str, list[Json]] = {}
        for model in self.models.values():
            for entity in dict.fromkeys([*joinable_entities(model), model.get("primary_entity") or ""]):
                self._keyed_by.setdefault(entity, []).append(model)
        self._fingerprints: dict[str, str] = {}

    def inputs(self, name: str) -> list[str]:
        """The metrics that it is made from, or that its filters use."""
        metric = self.metrics[name]
        found = [each["name"] for each in _references(metric, _INPUT_METRICS)]
        found += [used for template in _filters(metric) for used in _METRIC_IN_FILTER.findall(template)]
        if "type_params" not in metric:
            found += [each.rpartition(".")[2] for each in parents_of(metric) if each.startswith("metric.")]
        return [each for each in dict.fromkeys(found) if each in self.metrics and each != name]

    def own_models(self, name: str) -> list[str]:
        """The semantic models that it aggregates."""
        found = [model for model, _ in self._aggregations(name)]
        return sorted({each for each in found if each in self.models})

    def metric(self, node: Node, known: Collection[str]) -> Metric:
        entry = self._entries[node.name]
        meta = meta_of(entry)
        return Metric(
            name=node.name,
            unique_id=node.unique_id,
            label=prose(entry.get("label")) or node.name,
            description=node.description,
            type=str(entry.get("type") or entry.get("calculation_method") or "unknown"),
            aliases=items(meta.get("aliases")),
            good_direction=read_direction(meta.get("good_direction")),
            companions=read_metric_names(meta.get("companions"), known),
            cross_check=next(iter(read_metric_names(meta.get("cross_check"), known)), None),
            owner=node.owner,
            unit=prose(meta.get("unit")) or None,
            path=node.path,
            fingerprint=self._fingerprint(node.name),
            definition=self._definition(node.name),
            inputs=tuple(self.inputs(node.name)),
            plan=next(iter(read_metric_names(meta.get("plan"), known)), None),
            funnel=read_metric_names(meta.get("funnel"), known),
        )

    def _aggregations(self, name: str) -> Iterator[tuple[str, Json]]:
        metric = self.metrics[name]
        parameters = mapping(metric.get("type_params"))
        if aggregation := mapping(parameters.get("metric_aggregation_params")):
            yield aggregation.get("semantic_model", ""), aggregation | {"expr": parameters.get("expr") or name}
        for measure in sorted({each["name"] for each in _references(metric, _INPUT_MEASURES)} & self._measures.keys()):
            yield self._measures[measure]

    def _fingerprint(self, name: str) -> str:
        if name not in self._fingerprints:
            self._fingerprints[name] = ""  # Ends a loop of metrics, which MetricFlow will refuse.
            metric = self.metrics[name]
            parts: list[Any] = [{key: metric.get(key) for key in (*_COMPUTATION, *_LEGACY_COMPUTATION)}]
            for model_name, aggregation in self._aggregations(name):
                model = self.models.get(model_name, {})
                time = aggregation.get("agg_time_dimension") or mapping(model.get("defaults")).get("agg_time_dimension")
                parts += [aggregation, mapping(model.get("node_relation")).get("alias"), _elements(model, time)]
            for template in _filters(metric):
                for path in _ELEMENT_IN_FILTER.findall(template):
                    entity, element = ["", *path.split("__")][-2:]
                    found = (_elements(model, element) for model in self._keyed_by.get(entity or element, ()))
                    parts += sorted((_computation(each) for each in found if each), key=repr)
            parts += map(self._fingerprint, self.inputs(name))
            text = json.dumps(_computation(parts), sort_keys=True)
            self._fingerprints[name] = hashlib.sha256(text.encode()).hexdigest()[:16]
        return self._fingerprints[name]

    def _definition(self, name: str) -> str:
        metric = self.metrics[name]
        parameters = mapping(metric.get("type_params"))
        inputs = [_input_text(each) for each in _references(metric, _INPUT_METRICS)]
        sums = [f"{each.get('agg')}({each.get('expr') or each.get('name')})" for _, each in self._aggregations(name)]
        if "type_params" not in metric:
            method = metric.get("calculation_method") or metric.get("type")
            text = f"{method}({metric.get('expression') or metric.get('sql')})"
        elif metric.get("type") == "ratio":
            text = " / ".join(inputs)
        elif metric.get("type") == "derived":
            text = "; ".join([prose(parameters.get("expr")), *(each for each in inputs if not each.isidentifier())])
        elif conversion := mapping(parameters.get("conversion_type_params")):
            steps = [
                each["name"] for each in _references({"type_params": conversion}, _INPUT_MEASURES + _INPUT_METRICS)
            ]
            text = f"{' to '.join(steps)} by {conversion.get('entity')}{_span(conversion, 'within')}"
        else:
            cumulative = mapping(parameters.get("cumulative_type_params"))
            text = ", ".join(inputs or sums) + (_span(cumulative, "over") or _span(parameters, "over"))
        own_filters = [metric.get("filter"), mapping(parameters.get("measure")).get("filter")]
        return text + _where(own_filters)


def joinable_entities(model: Json) -> list[str]:
    """The entities by which MetricFlow can join to this model without multiplying rows."""
    return [entity["name"] for entity in listed(model.get("entities")) if entity.get("type") != "foreign"]


def _references(metric: Json, keys: tuple[str, ...]) -> Iterator[Json]:
    parameters = mapping(metric.get("type_params"))
    for holder in (parameters, parameters.get("conversion_type_params"), parameters.get("cumulative_type_params")):
        for key in keys if holder else ():
            for each in listed(mapping(holder).get(key)):
                yield each if isinstance(each, dict) else {"name": each}


def _templates(where: object) -> list[str]:
    """dbt 1.6 held one filter here, and later versions hold a list of them."""
    clauses = mapping(where).get("where_filters") or listed(where)
    return [clause["where_sql_template"] for clause in clauses if "where_sql_template" in clause]


def _filters(metric: Json) -> list[str]:
    holders = (metric, *_references(metric, _INPUT_METRICS + _INPUT_MEASURES))
    return sorted({template for holder in holders if holder.get("filter") for template in _templates(holder["filter"])})


def _elements(model: Json, name: object) -> list[Json]:
    return [each for kind in ("dimensions", "entities") for each in listed(model.get(kind)) if each["name"] == name]


def _computation(value: Any) -> Any:
    """`value` without its wording, or the empty fields that differ between dbt's versions."""
    if isinstance(value, dict):
        return {
            key: _computation(each)
            for key, each in value.items()
            if (each or repr(each) == "0") and key not in _WORDING
        }
    return [_computation(each) for each in value] if isinstance(value, list) else value


def _where(filters: list[Any]) -> str:
    clauses = [" ".join(template.split()) for each in filters if each for template in _templates(each)]
    plain = [re.sub(r"\{\{\s*\w*Dimension\(\s*['\"](\w+)[^}]*\}\}", r"\1", clause) for clause in clauses]
    return f" where {' and '.join(f'({each})' if len(plain) > 1 else each for each in plain)}" if plain else ""


def _span(holder: Json, word: str) -> str:
    if window := mapping(holder.get("window")):
        return f" {word} {window.get('count')} {window.get('granularity')}{'s' * (window.get('count') != 1)}"
    return f", {holder['grain_to_date']} to date" if holder.get("grain_to_date") else ""


def _input_text(reference: Json) -> str:
    text = (
        reference["name"]
        + _where([reference.get("filter")])
        + _span({"window": reference.get("offset_window")}, "back")
    )
    if reference.get("offset_to_grain"):
        text += f" at the start of the {reference['offset_to_grain']}"
    if reference.get("alias"):
        return f"{reference['alias']} is {text}"
    return str(text if text.isidentifier() else f"({text})")
