"""What follows from metrics' definitions: what each aggregates, its grain, and how far in time it looks."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from kpi.dbt.semantic_manifest import Input, Json, Measure, MetricDefinition, SemanticManifest, Window, read_metric
from kpi.errors import InputError
from kpi.metrics.dimensions import GRAIN_DAYS, GRAINS, longest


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
        """The manifest entry of a simple metric that computes it."""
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
    def __init__(self, manifest: SemanticManifest) -> None:
        self.manifest = manifest
        self.metrics = manifest.metrics
        self.models = manifest.models

    def including(self, entries: Iterable[Json]) -> "Definitions":
        """These definitions and some more metrics, given as manifest entries."""
        added = {each["name"]: read_metric(each) for each in entries}
        return Definitions(replace(self.manifest, metrics={**self.metrics, **added}))

    def metric(self, name: str) -> MetricDefinition:
        if name not in self.metrics:
            raise InputError(f"A metric is built on {name}, which is not defined. Run `dbt parse` and fix its report.")
        return self.metrics[name]

    def with_inputs(self, name: str) -> list[MetricDefinition]:
        """A metric, its inputs, their inputs and so on, each once."""
        found = {name: self.metric(name)}
        waiting = [name]
        while waiting:
            for reference in found[waiting.pop()].inputs:
                if reference.name not in found:
                    found[reference.name] = self.metric(reference.name)
                    waiting.append(reference.name)
        return list(found.values())

    def aggregations(self, name: str) -> list[Aggregation]:
        """Everything that a metric aggregates. The first is its numerator, or the first step of its conversion."""
        return [each for metric in self.with_inputs(name) for each in self.own_aggregations(metric)]

    def own_aggregations(self, metric: MetricDefinition) -> list[Aggregation]:
        """What it aggregates without its inputs. The filter of a conversion metric applies to its first step alone."""
        if metric.own_measure:
            found = [self._of_measure(metric.own_measure, metric.fill_nulls_with)]
        else:
            found = [self._of_source(source).filtered(source.filters) for source in metric.sources]
        return [found[0].filtered(metric.filters), *found[1:]] if found else []

    def running_total_times(self, name: str) -> list[str]:
        """The time dimensions of the running totals in a metric, which are cumulative metrics with no window."""
        totals = filter(_is_running_total, self.with_inputs(name))
        return sorted({each.time_dimension.lower() for total in totals for each in self.own_aggregations(total)})

    def is_running_total(self, name: str) -> bool:
        """Whether a metric is a running total, or is computed from running totals alone."""
        return all(_is_running_total(each) or each.inputs for each in self.with_inputs(name))

    def grain(self, name: str) -> str:
        """The finest grain, of a day or more, that all of a metric's inputs have."""
        times = (self.models[each.semantic_model].dimension(each.time_dimension) for each in self.aggregations(name))
        return max(["day", *(time.grain for time in times if time.grain)], key=GRAINS.index)

    def is_primary_key(self, aggregation: Aggregation) -> bool:
        entities = self.models[aggregation.semantic_model].entities
        keys = {entity.expr.lower() for entity in entities if entity.type in ("primary", "unique")}
        return aggregation.expr.lower() in keys

    def days_around(self, name: str) -> tuple[int | None, int | None]:
        """How many days before and after a period can affect the metric's value in it. None means no limit."""
        metric = self.metric(name)
        filters = [
            *metric.filters,
            *(text for reference in metric.inputs for text in reference.filters),
            *(text for aggregation in self.own_aggregations(metric) for text in aggregation.filters),
        ]
        if any("Metric(" in text.replace(" ", "") for text in filters):
            return None, None
        before = window_days(metric.window) if metric.type == "cumulative" else 0
        after = window_days(metric.window) if metric.type == "conversion" else 0
        for reference in metric.inputs:
            inner_before, inner_after = self.days_around(reference.name)
            offset = offset_days(reference)
            before = longest([before, None if inner_before is None or offset is None else inner_before + offset])
            after = longest([after, inner_after])
        return before, after

    def _of_source(self, source: Input) -> Aggregation:
        if not source.is_measure:
            return self.own_aggregations(self.metric(source.name))[0]
        for model in self.models.values():
            for measure in model.measures:
                if measure.name == source.name:
                    return self._of_measure(measure, source.fill_nulls_with)
        raise InputError(f"No semantic model has the measure {source.name}. Run `dbt parse` and fix its report.")

    def _of_measure(self, measure: Measure, fill_nulls_with: int | None) -> Aggregation:
        time = measure.time_dimension or self.models[measure.semantic_model].time_dimension
        if not time:
            raise InputError(f"{measure.name} has no time dimension. Set agg_time_dimension on its semantic model.")
        return Aggregation(
            measure.semantic_model,
            measure.agg,
            measure.expr,
            time,
            agg_params=measure.agg_params,
            non_additive_dimension=measure.non_additive_dimension,
            fill_nulls_with=fill_nulls_with,
        )


def words_in(expr: str) -> set[str]:
    """Everything in a SQL expression that could name a column, in lower case."""
    quoted = re.findall(r'["`]([^"`]+)["`]', expr)
    return {word.lower() for word in (*re.findall(r"\w+", re.sub(r"'[^']*'", "", expr)), *quoted)}


def as_filter(filters: tuple[str, ...]) -> Json | None:
    """Filters as a manifest entry holds them."""
    return {"where_filters": [{"where_sql_template": each} for each in filters]} if filters else None


def window_days(window: Window | None) -> int | None:
    """The most days that a window spans. None if there is no window, or its grain is a custom one."""
    if window is None or window.grain not in GRAINS:
        return None
    if window.grain in GRAIN_DAYS:
        return window.count * GRAIN_DAYS[window.grain]
    per_day = {"hour": 24, "minute": 24 * 60}.get(window.grain, 24 * 3600)
    return -(-window.count // per_day)


def offset_days(reference: Input) -> int | None:
    return window_days(reference.offset) if reference.offset else 0


def _is_running_total(metric: MetricDefinition) -> bool:
    return metric.type == "cumulative" and not metric.window
