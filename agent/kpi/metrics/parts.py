"""Taking a metric apart, and the hidden metrics through which MetricFlow computes each part."""

import re
from collections.abc import Callable
from copy import deepcopy
from dataclasses import asdict, replace

from kpi.metrics.arithmetic import Term, UnknownArithmeticError, names_in, read_term, substituted
from kpi.metrics.definitions import (
    Aggregation,
    Definitions,
    Json,
    as_filter,
    filters_of,
    offset_days,
    window_days,
    window_of,
)
from kpi.metrics.formula import Part, PartKind

HIDDEN_NAME = re.compile(r"(?:part|rows)\d+_of_(\w+)")

_KINDS: dict[str, PartKind] = {
    "sum": "sum",
    "sum_boolean": "sum",
    "count": "sum",
    "count_distinct": "distinct",
    "min": "extreme",
    "max": "extreme",
}


def take_apart(name: str, definitions: Definitions, dialect: str, model_of: Callable[[str], str]) -> Json:
    """The fields of the metric's Formula, and under `hidden` the definitions of its hidden metrics."""
    parts = _Parts(name, definitions, dialect, model_of)
    term = parts.term(name, ())
    family = definitions.family(name)
    windows = [days for metric in family if (days := window_days(metric))]
    return {
        "metric": name,
        "type": definitions.metric(name)["type"],
        "text": _text(name, definitions),
        "parts": [asdict(part) for part in parts.found.values() if part.name in names_in(term)],
        "inputs": list(dict.fromkeys(reference["name"] for reference in definitions.inputs(name))),
        "grain": definitions.grain(name),
        "window_days": max(windows, default=None),
        "needs_time": bool(definitions.running_times(name) and not definitions.is_running_total(name))
        or any(
            (metric["type"] == "cumulative" and window_of(metric))
            or any(offset_days(reference) != 0 for reference in definitions.inputs(metric["name"]))
            for metric in family
        ),
        "resets": _resets(term, parts.found, family),
        "term": term,
        "hidden": parts.hidden,
    }


class _Parts:
    def __init__(self, owner: str, definitions: Definitions, dialect: str, model_of: Callable[[str], str]) -> None:
        self.found: dict[str, Part] = {}
        self.hidden: list[Json] = []
        self._owner = owner
        self._definitions = definitions
        self._dialect = dialect
        self._model_of = model_of

    def term(self, name: str, filters: tuple[str, ...]) -> Term:
        """The arithmetic of a metric, under the filters of the metrics that are built on it."""
        metric = self._definitions.metric(name)
        same = None if filters else name
        if metric["type"] == "simple":
            return self._simple(self._definitions.own_aggregations(metric)[0].filtered(filters), same)
        if metric["type"] == "conversion":
            return self._conversion(metric, filters)
        if metric["type"] == "cumulative":
            return self._whole({"name": name}, filters, "cumulative")
        references = self._definitions.inputs(name)
        inner = (*filters, *filters_of(metric))
        if metric["type"] == "ratio":
            return ["/", *(self._input(reference, inner) for reference in references)]
        by_alias = {(reference.get("alias") or reference["name"]).lower(): reference for reference in references}
        try:
            term = read_term(metric["type_params"]["expr"], self._dialect)
            if not names_in(term) or set(names_in(term)) - by_alias.keys():
                raise UnknownArithmeticError
        except UnknownArithmeticError:
            return self._whole({"name": name}, filters, "opaque")
        return substituted(term, {alias: self._input(by_alias[alias], inner) for alias in names_in(term)})

    def _input(self, reference: Json, filters: tuple[str, ...]) -> Term:
        inner = (*filters, *filters_of(reference))
        return (
            self.term(reference["name"], inner)
            if offset_days(reference) == 0
            else self._whole(reference, inner, "offset")
        )

    def _simple(self, aggregation: Aggregation, same: str | None) -> Term:
        fill = aggregation.fill_nulls_with
        if aggregation.agg == "average" and not aggregation.non_additive_dimension:
            sides = (replace(aggregation, agg=agg, fill_nulls_with=None) for agg in ("sum", "count"))
            term: Term = ["/", *(self._simple(side, None) for side in sides)]
            return term if fill is None else ["coalesce", term, fill]
        kind = self._kind(aggregation)
        # Where one model has no rows for a day or a segment, its total there is nothing, not unknown.
        if fill is None and kind in ("sum", "distinct"):
            aggregation = replace(aggregation, fill_nulls_with=0)
        name = self._add(aggregation.as_metric, aggregation, kind, same, additive=kind == "sum" and not fill)
        return ["coalesce", name, fill] if fill and kind != "sum" else name

    def _conversion(self, metric: Json, filters: tuple[str, ...]) -> Term:
        base, converted = self._definitions.own_aggregations(metric)
        counted = deepcopy(metric) | {"filter": as_filter((*filters_of(metric), *filters))}
        params = counted["type_params"]["conversion_type_params"]
        is_rate = (params.get("calculation") or "conversion_rate").lower() == "conversion_rate"
        params["calculation"] = "conversions"
        conversions = self._add(
            lambda name: counted | {"name": name},
            base.filtered(filters),
            "conversion",
            None if is_rate or filters else metric["name"],
            additive=self._kind(converted) == "sum",
            shown=converted,
        )
        return (
            ["/", ["coalesce", conversions, 0], self._simple(base.filtered(filters), None)] if is_rate else conversions
        )

    def _whole(self, reference: Json, filters: tuple[str, ...], kind: PartKind) -> Term:
        """A part that is another metric as it stands, since that can't be split without changing its value."""
        name = reference["name"]
        params = {"expr": "whole", "metrics": [{**reference, "alias": "whole", "filter": as_filter(filters)}]}
        return self._add(
            lambda hidden: {"name": hidden, "type": "derived", "type_params": params},
            self._definitions.aggregations(name)[0].filtered(filters),
            kind,
            None if filters or kind == "offset" else name,
            additive=False,
            label=name + _offset_text(reference),
        )

    def _add(
        self,
        define: Callable[[str], Json],
        source: Aggregation,
        kind: PartKind,
        same: str | None,
        *,
        additive: bool,
        shown: Aggregation | None = None,
        label: str = "",
    ) -> str:
        key = repr(define(""))
        if key not in self.found:
            name, rows = (f"{role}{len(self.found) + 1}_of_{self._owner}" for role in ("part", "rows"))
            counter = Aggregation(source.semantic_model, "sum", "1", source.time_dimension, source.filters)
            self.hidden += [define(name), replace(counter, fill_nulls_with=0).as_metric(rows)]
            shown = shown or source
            counts = kind != "opaque" and _counts(shown)
            model = self._model_of(source.semantic_model)
            self.found[key] = Part(name, kind, model, same, rows, additive, label or _aggregate_text(shown), counts)
        return self.found[key].name

    def _kind(self, aggregation: Aggregation) -> PartKind:
        if aggregation.non_additive_dimension:
            return "semi_additive"
        if aggregation.agg == "count_distinct" and self._definitions.is_primary_key(aggregation):
            return "sum"
        return _KINDS.get(aggregation.agg, "percentile")


def _resets(term: Term, parts: dict[str, Part], family: list[Json]) -> str | None:
    used = [part for part in parts.values() if part.name in names_in(term)]
    if [part.kind for part in used] != ["cumulative"]:
        return None
    window = next(window_of(metric) for metric in family if metric["type"] == "cumulative") or {}
    return window["granularity"].lower() if "to_date" in window else None


def _counts(aggregation: Aggregation) -> bool:
    flag = re.fullmatch(r"1|case\s.*\sthen\s+1(\s+else\s+0)?\s+end", aggregation.expr, re.IGNORECASE | re.DOTALL)
    return aggregation.agg in ("count", "count_distinct", "sum_boolean") or (aggregation.agg == "sum" and bool(flag))


def _text(name: str, definitions: Definitions) -> str:
    metric = definitions.metric(name)
    references, own = definitions.inputs(name), definitions.own_aggregations(metric)
    window = window_of(metric)
    if metric["type"] == "simple":
        return _aggregate_text(own[0])
    if metric["type"] == "cumulative":
        span = (
            "all time" if not window else f"{window['granularity']} to date" if "to_date" in window else _span(window)
        )
        return f"{_aggregate_text(own[0])} over {span}"
    if metric["type"] == "conversion":
        within = f" within {_span(window)}" if window else ""
        entity = metric["type_params"]["conversion_type_params"]["entity"]
        return f"{_aggregate_text(own[0])} followed by {_aggregate_text(own[1])} of the same {entity}{within}"
    spelt = [each["name"] + _offset_text(each) + _filter_text(filters_of(each)) for each in references]
    if metric["type"] == "ratio":
        return " / ".join(f"({each})" if " " in each else each for each in spelt) + _filter_text(filters_of(metric))
    aliases = [
        f"{each.get('alias') or each['name']} is {text}"
        for each, text in zip(references, spelt, strict=True)
        if text != (each.get("alias") or each["name"])
    ]
    expr = " ".join(metric["type_params"]["expr"].split())
    return expr + (f" ({'; '.join(aliases)})" if aliases else "") + _filter_text(filters_of(metric))


def _aggregate_text(aggregation: Aggregation) -> str:
    is_row_count = (aggregation.agg, aggregation.expr) in (("sum", "1"), ("count", "1"))
    text = f"rows of {aggregation.semantic_model}" if is_row_count else f"{aggregation.agg}({aggregation.expr})"
    return " ".join(text.split()) + _filter_text(aggregation.filters)


def _filter_text(filters: tuple[str, ...]) -> str:
    named = (re.sub(r"\{\{\s*\w+\(\s*['\"](\w+)['\"].*?\}\}", r"\1", " ".join(each.split())) for each in filters)
    return " where " + " and ".join(f"({each})" if len(filters) > 1 else each for each in named) if filters else ""


def _offset_text(reference: Json) -> str:
    if reference.get("offset_to_grain"):
        return f" at the start of the {reference['offset_to_grain']}"
    return f" {_span(reference['offset_window'])} earlier" if reference.get("offset_window") else ""


def _span(window: Json) -> str:
    return f"{window['count']} {window['granularity'].removesuffix('s')}{'' if window['count'] == 1 else 's'}"
