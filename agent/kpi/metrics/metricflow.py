"""MetricFlow, used as a library that only writes SQL. Importing this module takes most of a second."""

import json
import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from threading import RLock
from types import SimpleNamespace
from typing import Any, cast

from metricflow.engine.metricflow_engine import MetricFlowEngine, MetricFlowQueryRequest
from metricflow.protocols.sql_client import SqlClient, SqlEngine
from metricflow.sql.optimizer.optimization_levels import SqlOptimizationLevel
from metricflow_semantic_interfaces.references import MetricReference
from metricflow_semantics.model.dbt_manifest_parser import parse_manifest_from_dbt_generated_manifest
from metricflow_semantics.model.linkable_element_property import GroupByItemProperty as Property
from metricflow_semantics.model.semantic_manifest_lookup import SemanticManifestLookup
from metricflow_semantics.model.semantics.element_filter import GroupByItemSetFilter
from metricflow_semantics.model.semantics.linkable_element_set_base import AnnotatedSpec

from kpi.dbt.semantic_manifest import Json, MetricDefinition, read_metric
from kpi.errors import InputError
from kpi.metrics.definitions import Definitions, offset_days
from kpi.metrics.pruning import Bounds, bound_sources
from kpi.metrics.weeks import start_weeks_on
from kpi.warehouse.dialects import Dialect

for _package in ("metricflow", "metricflow_semantics", "metricflow_semantic_interfaces"):
    logging.getLogger(_package).addHandler(logging.NullHandler())

# MetricFlow numbers its aliases from global counters, so only one thread may use it at a time.
_METRICFLOW_LOCK = RLock()
_STAND_IN = "kpi_stand_in_for_"


class MetricFlow:
    def __init__(self, definitions: Definitions, hidden: list[Json], dialect: Dialect, first_weekday: int) -> None:
        self._definitions = definitions
        module, _, renderer = dialect.renderer.partition(".")
        self._renderer = getattr(import_module(f"metricflow.sql.render.{module}"), renderer)()
        if first_weekday:
            start_weeks_on(first_weekday, self._renderer)
        client = SimpleNamespace(sql_engine_type=SqlEngine(dialect.title), sql_plan_renderer=self._renderer)
        defined = (*definitions.metrics.values(), *map(read_metric, hidden))
        metrics = [entry for metric in defined for entry in _with_distinct_steps(metric, definitions)]
        double = self._renderer.expr_renderer.double_data_type
        self._stand_ins = {
            name: found for name in definitions.metrics if (found := _zero_without_rows(name, definitions, double))
        }
        manifest = {**definitions.manifest.entry, "metrics": [*metrics, *self._stand_ins.values()]}
        with _explained("MetricFlow can't read the semantic layer, which `dbt parse` should also report"):
            self._lookup = SemanticManifestLookup(parse_manifest_from_dbt_generated_manifest(json.dumps(manifest)))
            self._engine = MetricFlowEngine(self._lookup, cast(SqlClient, client))

    def group_bys(self, metric: str) -> Sequence[AnnotatedSpec]:
        """Its dimensions and entities under all their names, each time dimension at its finest grain."""
        left_out = (Property.DERIVED_TIME_GRANULARITY, Property.DATE_PART, Property.METRIC)
        with _explained(f"MetricFlow can't list the dimensions of {metric}"):
            return self._lookup.metric_lookup.get_common_group_by_items(
                metric_references=(MetricReference(metric),),
                set_filter=GroupByItemSetFilter.create(any_properties_denylist=left_out),
            ).annotated_specs

    def sql(self, metrics: Sequence[str], by: Sequence[str], filters: Sequence[str], bounds: Bounds) -> str:
        request = MetricFlowQueryRequest.create(
            metric_names=[_STAND_IN + name if name in self._stand_ins else name for name in metrics],
            group_by_names=by,
            where_constraints=filters,
            # The next level shares scans through CTEs, which DuckDB and Postgres then hold whole in memory.
            sql_optimization_level=SqlOptimizationLevel.O4,
        )
        with _explained("MetricFlow can't compute this"):
            plans = self._engine.explain(request).convert_to_execution_plan_result
        select: Any = plans.convert_to_sql_plan_result.sql_plan.render_node
        bounded = bound_sources(select, bounds, self._definitions, self._renderer.expr_renderer)
        return str(bounded.accept(self._renderer).sql).replace(_STAND_IN, "")


def _zero_without_rows(name: str, definitions: Definitions, double: str) -> Json | None:
    """A stand-in for a ratio that is zero, where MetricFlow's is NULL, when only its denominator has rows.

    Metrics that are built on the ratio still use the original, so no other value changes.
    """
    metric = definitions.metric(name)
    if metric.type != "ratio":
        return None
    sides = metric.inputs
    if definitions.metric(sides[0].name).type != "simple" or offset_days(sides[0]) != 0:
        return None
    top, bottom = (definitions.aggregations(side.name)[0].filtered(side.filters) for side in sides)
    adds_up = top.agg in ("sum", "sum_boolean", "count", "count_distinct") and not top.non_additive_dimension
    if not adds_up or (top.semantic_model, top.filters) == (bottom.semantic_model, bottom.filters):
        return None
    params = {
        "expr": f"CAST(COALESCE(numerator, 0) AS {double}) / CAST(NULLIF(denominator, 0) AS {double})",
        "metrics": [sides[0].entry | {"alias": "numerator"}, sides[1].entry | {"alias": "denominator"}],
    }
    return metric.entry | {"name": _STAND_IN + name, "type": "derived", "type_params": params}


def _with_distinct_steps(metric: MetricDefinition, definitions: Definitions) -> list[Json]:
    """A metric's manifest entry. A conversion from a measure to itself, such as a return visit, gets a metric per step.

    MetricFlow would otherwise give both steps' columns one name, and so always find a rate of 100%.
    """
    if metric.type != "conversion" or len({source.name for source in metric.sources}) > 1:
        return [metric.entry]
    steps, params = [], dict(metric.entry["type_params"]["conversion_type_params"])
    aggregations = definitions.own_aggregations(metric)
    for step, source, aggregation in zip(("base", "conversion"), metric.sources, aggregations, strict=True):
        name = f"{metric.name}_{step}_side"
        filters = () if source.is_measure else definitions.metric(source.name).filters
        steps.append(replace(aggregation, filters=filters).as_metric(name))
        params |= {f"{step}_measure": None, f"{step}_metric": {"name": name, "filter": source.entry.get("filter")}}
    return [*steps, metric.entry | {"type_params": metric.entry["type_params"] | {"conversion_type_params": params}}]


@contextmanager
def _explained(failure: str) -> Iterator[None]:
    """Turn any of MetricFlow's errors, which are laid out for its own command line, into one line."""
    try:
        with _METRICFLOW_LOCK:
            yield
    except Exception as error:
        first = re.search(
            r"Message:(.*?)(?:Suggestions:|Query Input:|Issue Location:|Error #|$)", str(error), re.DOTALL
        )
        raise InputError(f"{failure}: {' '.join((first[1] if first else str(error)).split())[:500]}") from None
