"""Metrics and semantic models as `semantic_manifest.json` has them, in dbt's older form or its newer one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

from kpi.errors import InputError
from kpi.metrics.dimensions import GRAIN_DAYS, GRAINS

Json: TypeAlias = dict[str, Any]


@dataclass(frozen=True)
class Aggregation:
    """One measure of one semantic model, with the filters that narrow it."""

    semantic_model: str
    agg: str
    expr: str
    time_dimension: str
    filters: tuple[str, ...] = ()
    agg_params: Json | None = None
    non_additive_dimension: Json | None = None
    fill_nulls_with: int | None = None

    def filtered(self, filters: tuple[str, ...]) -> "Aggregation":
        return replace(self, filters=tuple(sorted({*self.filters, *filters})))

    def as_metric(self, name: str) -> Json:
        params = {
            "semantic_model": self.semantic_model,
            "agg": self.agg,
            "agg_params": self.agg_params,
            "agg_time_dimension": self.time_dimension,
            "non_additive_dimension": self.non_additive_dimension,
        }
        return {
            "name": name,
            "type": "simple",
            "filter": as_filter(self.filters),
            "type_params": {
                "expr": self.expr,
                "metric_aggregation_params": params,
                "fill_nulls_with": self.fill_nulls_with,
            },
        }


class Definitions:
    def __init__(self, manifest: Json) -> None:
        self.manifest = manifest
        self.metrics: dict[str, Json] = {metric["name"]: metric for metric in manifest["metrics"]}
        self.models: dict[str, Json] = {model["name"]: model for model in manifest["semantic_models"]}

    def metric(self, name: str) -> Json:
        if name not in self.metrics:
            raise InputError(f"A metric is built on {name}, which is not defined. Run `dbt parse` and fix its report.")
        return self.metrics[name]

    def inputs(self, name: str) -> list[Json]:
        """The references to other metrics in a ratio or a derived metric."""
        metric = self.metric(name)
        params = metric["type_params"]
        if metric["type"] == "ratio":
            return [params["numerator"], params["denominator"]]
        return list(params["metrics"]) if metric["type"] == "derived" else []

    def family(self, name: str) -> list[Json]:
        """A metric and the inputs below it, each once."""
        found = {name: self.metric(name)}
        waiting = [name]
        while waiting:
            for reference in self.inputs(waiting.pop()):
                if reference["name"] not in found:
                    found[reference["name"]] = self.metric(reference["name"])
                    waiting.append(reference["name"])
        return list(found.values())

    def aggregations(self, name: str) -> list[Aggregation]:
        """Everything that a metric aggregates. The first is its numerator or its base."""
        return [each for metric in self.family(name) for each in self.own_aggregations(metric)]

    def own_aggregations(self, metric: Json) -> list[Aggregation]:
        params = metric["type_params"]
        if metric["type"] == "conversion":
            sides = params["conversion_type_params"]
            base, converted = (
                self._aggregated(sides.get(f"{side}_measure"), sides.get(f"{side}_metric"))
                for side in ("base", "conversion")
            )
            return [base.filtered(filters_of(metric)), converted]
        if metric["type"] == "cumulative":
            inner = (params.get("cumulative_type_params") or {}).get("metric")
            return [self._aggregated(params.get("measure"), inner).filtered(filters_of(metric))]
        if metric["type"] != "simple":
            return []
        if own := params.get("metric_aggregation_params"):
            measure = {**own, "name": metric["name"], "expr": params.get("expr")}
            found = self._of_measure(self.models[own["semantic_model"]], measure, params.get("fill_nulls_with"))
        else:
            found = self._aggregated(params["measure"], None)
        return [found.filtered(filters_of(metric))]

    def running_times(self, name: str) -> list[str]:
        """The time dimensions along which the totals over all time in a metric run."""
        totals = filter(_is_running_total, self.family(name))
        return sorted({each.time_dimension.lower() for total in totals for each in self.own_aggregations(total)})

    def is_running_total(self, name: str) -> bool:
        """Whether a metric is a total over all time, or is made of nothing else."""
        return all(_is_running_total(each) or self.inputs(each["name"]) for each in self.family(name))

    def grain(self, name: str) -> str:
        """The finest grain, of a day or more, that all of a metric's inputs have."""
        grains: list[str] = [
            self.element(each.semantic_model, each.time_dimension)["type_params"]["time_granularity"].lower()
            for each in self.aggregations(name)
        ]
        return max(["day", *grains], key=GRAINS.index)

    def element(self, model: str, name: str, kind: str = "dimensions") -> Json:
        found: Json = next(each for each in self.models[model].get(kind) or () if each["name"].lower() == name.lower())
        return found

    def is_primary_key(self, aggregation: Aggregation) -> bool:
        entities = self.models[aggregation.semantic_model].get("entities") or ()
        keys = {expr_of(entity).lower() for entity in entities if entity["type"] in ("primary", "unique")}
        return aggregation.expr.lower() in keys

    def reach(self, name: str) -> tuple[int | None, int | None]:
        """How many days before and after a period can bear on the metric's value in it. None is any number."""
        metric = self.metric(name)
        if any("Metric(" in text.replace(" ", "") for text in _texts(metric)):
            return None, None
        before: int | None = 0
        after: int | None = 0
        if metric["type"] == "cumulative":
            before = window_days(metric)
        if metric["type"] == "conversion":
            after = window_days(metric)
        for reference in self.inputs(name):
            inner_before, inner_after = self.reach(reference["name"])
            offset = offset_days(reference)
            before = widest([before, None if inner_before is None or offset is None else inner_before + offset])
            after = widest([after, inner_after])
        return before, after

    def _aggregated(self, measure: Json | None, metric: Json | None) -> Aggregation:
        if metric:
            return self.own_aggregations(self.metric(metric["name"]))[0].filtered(filters_of(metric))
        wanted = measure or {}
        for model in self.models.values():
            for each in model.get("measures") or ():
                if each["name"] == wanted.get("name"):
                    return self._of_measure(model, each, wanted.get("fill_nulls_with")).filtered(filters_of(wanted))
        raise InputError(f"No semantic model has the measure {wanted.get('name')}. Run `dbt parse` and fix its report.")

    def _of_measure(self, model: Json, measure: Json, fill_nulls_with: int | None) -> Aggregation:
        return Aggregation(
            model["name"],
            measure["agg"].lower(),
            expr_of(measure),
            measure.get("agg_time_dimension") or model["defaults"]["agg_time_dimension"],
            agg_params=measure.get("agg_params"),
            non_additive_dimension=measure.get("non_additive_dimension"),
            fill_nulls_with=fill_nulls_with,
        )


def expr_of(element: Json) -> str:
    return str(element["name"] if element.get("expr") is None else element["expr"]).strip()


def words_in(expr: str) -> set[str]:
    """Everything in a SQL expression that could name a column, in lower case."""
    quoted = re.findall(r'["`]([^"`]+)["`]', expr)
    return {word.lower() for word in (*re.findall(r"\w+", re.sub(r"'[^']*'", "", expr)), *quoted)}


def filters_of(holder: Json) -> tuple[str, ...]:
    return tuple(each["where_sql_template"] for each in (holder.get("filter") or {}).get("where_filters") or ())


def as_filter(filters: tuple[str, ...]) -> Json | None:
    return {"where_filters": [{"where_sql_template": each} for each in filters]} if filters else None


def window_of(metric: Json) -> Json | None:
    """The window of a cumulative or conversion metric. A grain to date is a window of one such grain."""
    params = metric["type_params"]
    for block in (params.get("conversion_type_params"), params.get("cumulative_type_params"), params):
        if block and block.get("window"):
            return dict(block["window"])
        if block and block.get("grain_to_date"):
            return {"count": 1, "granularity": block["grain_to_date"], "to_date": True}
    return None


def _is_running_total(metric: Json) -> bool:
    return metric["type"] == "cumulative" and not window_of(metric)


def window_days(metric: Json) -> int | None:
    window = window_of(metric)
    return _days(window) if window else None


def offset_days(reference: Json) -> int | None:
    if reference.get("offset_to_grain"):
        return _days({"count": 1, "granularity": reference["offset_to_grain"]})
    return _days(reference["offset_window"]) if reference.get("offset_window") else 0


def widest(reaches: list[int | None]) -> int | None:
    return None if None in reaches else max(each or 0 for each in reaches)


def _days(window: Json) -> int | None:
    """The most days that a window spans. The length of a custom grain is not known."""
    grain, count = window["granularity"].lower().removesuffix("s"), int(window["count"])
    if grain in GRAIN_DAYS:
        return count * GRAIN_DAYS[grain]
    return -(-count // {"hour": 24, "minute": 24 * 60}.get(grain, 24 * 3600)) if grain in GRAINS else None


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, dict):
        if "where_sql_template" in value:
            yield value["where_sql_template"]
        for each in value.values():
            yield from _texts(each)
    elif isinstance(value, list):
        for each in value:
            yield from _texts(each)
