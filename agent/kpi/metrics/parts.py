"""Taking a metric apart, and the hidden metrics through which MetricFlow computes each part."""

import hashlib
import re
from collections.abc import Callable
from copy import deepcopy
from dataclasses import asdict, replace

from kpi.dbt.semantic_manifest import Input, Json, MetricDefinition, Window
from kpi.metrics.arithmetic import Term, UnknownArithmeticError, names_in, read_term, substituted
from kpi.metrics.definitions import Aggregation, Definitions, as_filter, offset_days, window_days
from kpi.metrics.formula import HIDDEN_NAME as HIDDEN_NAME
from kpi.metrics.formula import Part, PartKind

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
    metric, involved = definitions.metric(name), definitions.with_inputs(name)
    windows = [days for each in involved if (days := window_days(each.window))]
    mixes_running_totals = bool(definitions.running_total_times(name)) and not definitions.is_running_total(name)
    looks_back = any(
        (each.type == "cumulative" and each.window) or any(offset_days(reference) != 0 for reference in each.inputs)
        for each in involved
    )
    return {
        "metric": name,
        "type": metric.type,
        "text": _text(metric, definitions),
        "parts": [asdict(part) for part in parts.found.values() if part.name in names_in(term)],
        "inputs": list(dict.fromkeys(reference.name for reference in metric.inputs)),
        "grain": definitions.grain(name),
        "window_days": max(windows, default=None),
        "needs_time": mixes_running_totals or looks_back,
        "resets": _resets(term, parts.found, involved),
        "increments": parts.increments(metric),
        "identities": {each["name"]: _identity(each) for each in parts.hidden},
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
        equal_metric = None if filters else name
        if metric.type == "simple":
            return self._simple(self._definitions.own_aggregations(metric)[0].filtered(filters), equal_metric)
        if metric.type == "conversion":
            return self._conversion(metric, filters)
        if metric.type == "cumulative":
            return self._whole(Input(name), filters, "cumulative")
        references = metric.inputs
        inner = (*filters, *metric.filters)
        if metric.type == "ratio":
            return ["/", *(self._input(reference, inner) for reference in references)]
        by_alias = {(reference.alias or reference.name).lower(): reference for reference in references}
        try:
            term = read_term(metric.expr, self._dialect)
            if not names_in(term) or set(names_in(term)) - by_alias.keys():
                raise UnknownArithmeticError
        except UnknownArithmeticError:
            return self._whole(Input(name), filters, "opaque")
        return substituted(term, {alias: self._input(by_alias[alias], inner) for alias in names_in(term)})

    def increments(self, metric: MetricDefinition) -> "Term | None":
        """The hidden metric of a cumulative metric's measure, where its days can simply be added up."""
        window = metric.window
        if metric.type != "cumulative" or not window or self._definitions.grain(metric.name) != "day":
            return None
        aggregation = self._definitions.own_aggregations(metric)[0]
        is_whole_days = window.grain in (("month", "quarter", "year") if window.to_date else ("day", "week"))
        is_plain_sum = self._kind(aggregation) == "sum" and aggregation.fill_nulls_with is None
        return self._simple(aggregation, None) if is_whole_days and is_plain_sum else None

    def _input(self, reference: Input, filters: tuple[str, ...]) -> Term:
        inner = (*filters, *reference.filters)
        return (
            self.term(reference.name, inner) if offset_days(reference) == 0 else self._whole(reference, inner, "offset")
        )

    def _simple(self, aggregation: Aggregation, equal_metric: str | None) -> Term:
        fill = aggregation.fill_nulls_with
        if aggregation.agg == "average" and not aggregation.non_additive_dimension:
            sides = (replace(aggregation, agg=agg, fill_nulls_with=None) for agg in ("sum", "count"))
            term: Term = ["/", *(self._simple(side, None) for side in sides)]
            return term if fill is None else ["coalesce", term, fill]
        kind = self._kind(aggregation)
        # Where one model has no rows for a day or a segment, its total there is zero, not unknown.
        if fill is None and kind in ("sum", "distinct"):
            aggregation = replace(aggregation, fill_nulls_with=0)
        name = self._add(aggregation.as_metric, aggregation, kind, equal_metric, additive=kind == "sum" and not fill)
        return ["coalesce", name, fill] if fill and kind != "sum" else name

    def _conversion(self, metric: MetricDefinition, filters: tuple[str, ...]) -> Term:
        base, converted = self._definitions.own_aggregations(metric)
        counted = deepcopy(metric.entry) | {"filter": as_filter((*metric.filters, *filters))}
        counted["type_params"]["conversion_type_params"]["calculation"] = "conversions"
        is_rate = not metric.counts_conversions
        conversions = self._add(
            lambda name: counted | {"name": name},
            base.filtered(filters),
            "conversion",
            None if is_rate or filters else metric.name,
            additive=self._kind(converted) == "sum",
            shown=converted,
        )
        return (
            ["/", ["coalesce", conversions, 0], self._simple(base.filtered(filters), None)] if is_rate else conversions
        )

    def _whole(self, reference: Input, filters: tuple[str, ...], kind: PartKind) -> Term:
        """Another metric as a single part, because splitting it would change its value."""
        name = reference.name
        operand = {"name": name, **reference.entry, "alias": "whole", "filter": as_filter(filters)}
        params = {"expr": "whole", "metrics": [operand]}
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
        equal_metric: str | None,
        *,
        additive: bool,
        shown: Aggregation | None = None,
        label: str = "",
    ) -> str:
        """Record a part, unless an identical one is recorded already, and return its name.

        `define` gives the manifest entry of its hidden metric under a given name, and `source` is the aggregation whose
        rows are counted. `equal_metric` is the project's metric with the same value, if there is one.
        """
        key = repr(define(""))
        if key not in self.found:
            name, rows, nulls = (f"{role}{len(self.found) + 1}_of_{self._owner}" for role in ("part", "rows", "nulls"))
            counter = Aggregation(source.semantic_model, "sum", "1", source.time_dimension, source.filters)
            self.hidden += [define(name), replace(counter, fill_nulls_with=0).as_metric(rows)]
            shown = shown or source
            counts = kind != "opaque" and _counts(shown)
            model = self._model_of(source.semantic_model)
            part = Part(name, kind, model, equal_metric, rows, additive, label or _aggregate_text(shown), counts)
            if not counts and kind not in ("conversion", "offset", "opaque"):
                is_null = f"case when ({source.expr}\n) is null then 1 else 0 end"
                self.hidden.append(replace(counter, expr=is_null, fill_nulls_with=0).as_metric(nulls))
                part = replace(part, nulls=nulls)
            window = source.non_additive_dimension or {}
            snapshot = None if window.get("window_groupings") else window.get("window_choice")
            self.found[key] = replace(part, column=" ".join(source.expr.split()), snapshot=snapshot)
        return self.found[key].name

    def _kind(self, aggregation: Aggregation) -> PartKind:
        if aggregation.non_additive_dimension:
            return "semi_additive"
        if aggregation.agg == "count_distinct" and self._definitions.is_primary_key(aggregation):
            return "sum"
        return _KINDS.get(aggregation.agg, "percentile")


def _identity(hidden: Json) -> str:
    return hashlib.sha256(repr(hidden | {"name": ""}).encode()).hexdigest()[:16]


def _resets(term: Term, parts: dict[str, Part], involved: list[MetricDefinition]) -> str | None:
    used = [part for part in parts.values() if part.name in names_in(term)]
    if [part.kind for part in used] != ["cumulative"]:
        return None
    window = next(metric.window for metric in involved if metric.type == "cumulative")
    return window.grain if window and window.to_date else None


def _counts(aggregation: Aggregation) -> bool:
    flag = re.fullmatch(r"1|case\s.*\sthen\s+1(\s+else\s+0)?\s+end", aggregation.expr, re.IGNORECASE | re.DOTALL)
    return aggregation.agg in ("count", "count_distinct", "sum_boolean") or (aggregation.agg == "sum" and bool(flag))


def _text(metric: MetricDefinition, definitions: Definitions) -> str:
    references, own, window = metric.inputs, definitions.own_aggregations(metric), metric.window
    if metric.type == "simple":
        return _aggregate_text(own[0])
    if metric.type == "cumulative":
        span = "all time" if not window else f"{window.grain} to date" if window.to_date else _span(window)
        return f"{_aggregate_text(own[0])} over {span}"
    if metric.type == "conversion":
        within = f" within {_span(window)}" if window else ""
        entity = metric.conversion_entity
        return f"{_aggregate_text(own[0])} followed by {_aggregate_text(own[1])} of the same {entity}{within}"
    spelt = [each.name + _offset_text(each) + _filter_text(each.filters) for each in references]
    if metric.type == "ratio":
        return " / ".join(f"({each})" if " " in each else each for each in spelt) + _filter_text(metric.filters)
    aliases = [
        f"{each.alias or each.name} is {text}"
        for each, text in zip(references, spelt, strict=True)
        if text != (each.alias or each.name)
    ]
    expr = " ".join(metric.expr.split())
    return expr + (f" ({'; '.join(aliases)})" if aliases else "") + _filter_text(metric.filters)


def _aggregate_text(aggregation: Aggregation) -> str:
    is_row_count = (aggregation.agg, aggregation.expr) in (("sum", "1"), ("count", "1"))
    text = f"rows of {aggregation.semantic_model}" if is_row_count else f"{aggregation.agg}({aggregation.expr})"
    return " ".join(text.split()) + _filter_text(aggregation.filters)


def _filter_text(filters: tuple[str, ...]) -> str:
    named = (re.sub(r"\{\{\s*\w+\(\s*['\"](\w+)['\"].*?\}\}", r"\1", " ".join(each.split())) for each in filters)
    return " where " + " and ".join(f"({each})" if len(filters) > 1 else each for each in named) if filters else ""


def _offset_text(reference: Input) -> str:
    offset = reference.offset
    if not offset:
        return ""
    return f" at the start of the {offset.grain}" if offset.to_date else f" {_span(offset)} earlier"


def _span(window: Window) -> str:
    return f"{window.count} {window.grain}{'' if window.count == 1 else 's'}"
