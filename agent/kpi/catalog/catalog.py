"""Everything that dbt's artifacts say about a project, answered from the index."""

import hashlib
import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, Literal

from kpi.catalog import pages
from kpi.catalog.code import Code
from kpi.catalog.index import Index
from kpi.catalog.personal import personal_columns
from kpi.catalog.pruning import metrics_joining, pruned_text
from kpi.catalog.results import Outcome, Results
from kpi.catalog.rows import decode_metric
from kpi.catalog.values import (
    TABLE_TYPES,
    AnnotationFault,
    ColumnLineage,
    Failure,
    Hit,
    JoinPath,
    Metric,
    Node,
    PipelineStatus,
    Risk,
)
from kpi.dbt.semantic_manifest import SemanticModel, read_semantic_model
from kpi.errors import InputError, suggest


class Catalog:
    """Wherever a method takes a node, its name does as well as its unique id."""

    def __init__(
        self,
        index: Path,
        *,
        root: Path | None = None,
        target_folder: Path | None = None,
        results: Results | None = None,
        unread_metrics: str | None = None,
    ) -> None:
        self._index = Index(index)
        self._code = Code(self._index, root, target_folder)
        self._results = results
        self._unread_metrics = unread_metrics
        self._personal: dict[int, frozenset[str]] = {}

    def metric(self, name: str) -> Metric:
        """The metric with this name, or else the only one with this label or alias."""
        query = "select body from metrics where name = ?"
        if found := self._index.rows(query, name.strip()):
            return decode_metric(found[0][0])
        if any(kind == "metric" for *_, kind in self._index.named(name)):
            return decode_metric(self._index.rows(query, self.node(name, "metric").name)[0][0])
        if not (known := self.metric_names()):
            raise InputError(f"There is no metric {name!r}: this project defines none. `kpi init` drafts some.")
        hint = suggest(name[:200], known) or " Look for it with `kpi search`."
        raise InputError(f"There is no metric {name[:200]!r}.{hint}")

    def metric_names(self) -> Mapping[str, tuple[str, ...]]:
        """For each metric's name, its label and then its aliases. If dbt ignored them all, the error says why."""
        if self._unread_metrics and not self._metric_names:
            raise InputError(self._unread_metrics)
        return self._metric_names

    def metrics(self) -> Sequence[Metric]:
        return [decode_metric(body) for (body,) in self._index.rows("select body from metrics order by name")]

    def node(self, name: str, *resource_types: str) -> Node:
        """A name that several kinds share means the model, then the metric, unless `resource_types` narrow it."""
        return self._index.node(self._index.number(name, resource_types))

    def nodes(self, *resource_types: str) -> tuple[Node, ...]:
        """All nodes, or all of some types, in topological order."""
        rows = self._index.rows("select id, resource_type from nodes order by id")
        return tuple(self._index.node(at) for at, kind in rows if not resource_types or kind in resource_types)

    def upstream(self, unique_id: str) -> tuple[Node, ...]:
        """All that it is made from, sources first."""
        return tuple(map(self._index.node, self._index.reached(self._index.number(unique_id), "upstream")))

    def downstream(self, unique_id: str) -> tuple[Node, ...]:
        return tuple(map(self._index.node, self._index.reached(self._index.number(unique_id), "downstream")))

    def downstream_names(self, unique_id: str, *resource_types: str) -> tuple[str, ...]:
        """Far cheaper than `downstream` where thousands of nodes lie below."""
        below = self._index.reached(self._index.number(unique_id), "downstream")
        rows = self._index.among("select name, resource_type from nodes", below)
        return tuple(name for name, kind in rows if not resource_types or kind in resource_types)

    def metrics_joining(self, unique_id: str, limit: int = 30) -> tuple[str, ...]:
        """The metrics of other semantic models that can be split by this table's dimensions, fewest joins first."""
        children = self._index.neighbours(self._index.number(unique_id), "downstream")
        rows = self._index.among("select name, resource_type from nodes", [self._index.number(unique_id), *children])
        models = [name for name, kind in rows if kind == "semantic_model"]
        return tuple(islice(metrics_joining(self._index.database, models), limit))

    def risks(self, unique_id: str) -> tuple[Risk, ...]:
        """Its own and those of everything upstream, most upstream first."""
        return tuple(self._index.risks(self._index.number(unique_id)))

    def semantic_manifest(self, metrics: Iterable[str]) -> dict[str, Any]:
        """`semantic_manifest.json`, cut to these metrics, their inputs and the semantic models within two joins."""
        pruned: dict[str, Any] = json.loads(self._pruned(metrics))
        return pruned

    def semantic_model(self, name: str) -> SemanticModel:
        query = "select body from semantic where kind = 'model' and name = ?"
        return read_semantic_model(json.loads(self._index.rows(query, name)[0][0]))

    def semantic_fingerprint(self, metrics: Iterable[str]) -> str:
        """A key for caches, which changes when `semantic_manifest(metrics)` does."""
        return hashlib.sha256(self._pruned(metrics).encode()).hexdigest()[:24]

    def time_spines(self) -> list[dict[str, Any]]:
        """The time spines as the semantic manifest lists them, in dbt's newer form or its older."""
        configuration = self._index.fact("semantic_configuration") or {}
        return configuration.get("time_spines") or configuration.get("time_spine_table_configurations") or []

    def pii_columns(self, unique_id: str) -> frozenset[str]:
        """In lower case: those declared on the node, and those carried down from upstream."""
        return personal_columns(self._code, self._index.number(unique_id), self._personal)

    def annotation_faults(self) -> tuple[AnnotationFault, ...]:
        """Errors first: names that are known not to exist. Then near misses, such as `join_key` for `join_keys`."""
        return tuple(AnnotationFault(**fault) for fault in self._index.fact("faults"))

    def search(
        self, text: str, limit: int = 10, *, resource_types: Collection[str] = (), offset: int = 0
    ) -> tuple[Hit, ...]:
        from kpi.catalog.search.hits import search

        pages.check_page(limit, offset)
        return search(self._index, text, limit, resource_types, offset)

    def describe(self, name: str, *, limit: int = 50, offset: int = 0) -> dict[str, Any]:
        """All that is known of a node, with a page of its columns."""
        node = self.node(name)
        metric = self.metric(node.name) if node.resource_type == "metric" else None
        personal = self.pii_columns(node.unique_id) if node.columns else ()
        return pages.describe(self._index, node, metric, personal, self.pipeline_status().failures, limit, offset)

    def lineage(
        self, name: str, *, direction: str = "both", depth: int | None = None, limit: int = 50, offset: int = 0
    ) -> dict[str, Any]:
        """A page of what lies upstream and downstream, nearest first."""
        return pages.lineage(self._index, name, direction, depth, limit, offset)

    def listing(self, resource_type: str, *, limit: int = 50, offset: int = 0) -> dict[str, Any]:
        return pages.listing(self._index, resource_type, limit, offset)

    def join_path(self, start: str, end: str) -> JoinPath:
        from kpi.catalog.joins import find_join_path

        return find_join_path(self._index, self.node(start, *TABLE_TYPES), self.node(end, *TABLE_TYPES))

    def column_lineage(self, model: str, column: str) -> ColumnLineage:
        from kpi.catalog.columns import trace_column

        return trace_column(self._code, self._index.number(model, TABLE_TYPES), column)

    def pipeline_status(self) -> PipelineStatus:
        if self._results is None:
            return PipelineStatus()
        checked_at, late = self._results.freshness()
        failures = [*(self._failure(each, "freshness") for each in late)]
        failures += [self._failure(each, "model") for each in self._results.build_failures()]
        known = sorted(filter(None, failures), key=lambda each: (min(map(self._index.number, each.nodes)), each.name))
        return PipelineStatus(tuple(known), self._results.built_at, self._results.from_build, checked_at)

    @cached_property
    def _metric_names(self) -> Mapping[str, tuple[str, ...]]:
        return {name: tuple(labels) for name, labels in self._index.fact("metric_names").items()}

    def _pruned(self, metrics: Iterable[str]) -> str:
        names = [self.metric(name).name for name in ([metrics] if isinstance(metrics, str) else metrics)]
        configuration = self._index.fact("semantic_configuration")
        if configuration is None:
            raise InputError("Metrics can be queried only as MetricFlow defines them. Upgrade to dbt 1.6 or later.")
        return pruned_text(self._index.database, names, configuration)

    def _failure(self, outcome: Outcome, kind: Literal["model", "test", "freshness"]) -> Failure | None:
        """None for a node that has since left the project."""
        if test := self._index.rows("select name, tables from tests where unique_id = ?", outcome.unique_id):
            name, tables, kind = test[0][0], test[0][1].split(), "test"
        elif node := self._index.rows("select name from nodes where unique_id = ?", outcome.unique_id):
            name, tables = node[0][0], [outcome.unique_id]
        else:
            return None
        nodes = tuple(each for each in tables if self._index.named(each))
        return (
            Failure(outcome.unique_id, name, kind, outcome.status, outcome.message, nodes, outcome.time)
            if nodes
            else None
        )
