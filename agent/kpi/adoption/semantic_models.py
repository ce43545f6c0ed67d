"""The semantic models that a project has already."""

from collections.abc import Collection, Iterator
from typing import Any

from kpi.catalog import Catalog, Node

_SECTIONS = {"entity": "entities", "dimension": "dimensions", "measure": "measures"}


def semantic_models_by_table(catalog: Catalog) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for node in catalog.nodes("semantic_model"):
        for table in node.parents:
            found.setdefault(table, []).append(node.name)
    return found


def semantic_entries(catalog: Catalog, table: str | None = None) -> Iterator[tuple[Node, dict[str, Any]]]:
    """All of them, or those of one table, each with its entry in the semantic manifest."""
    metrics: Collection[str] = catalog.metric_names()
    if table:
        metrics = (*catalog.downstream_names(table, "metric"), *catalog.metrics_joining(table))
    reached = {each["name"]: each for each in catalog.semantic_manifest(metrics)["semantic_models"]} if metrics else {}
    for node in catalog.nodes("semantic_model"):
        if not table or table in node.parents:
            yield node, reached.get(node.name) or _outline(node)


def _outline(node: Node) -> dict[str, Any]:
    """Of one that no metric reaches, the catalog gives the elements' names and types, and not their SQL."""
    entry: dict[str, Any] = {}
    for column in node.columns:
        kind, _, role = (column.type or "").rpartition(" ")
        element = {"name": column.name, "type": kind, "config": {"meta": {"pii": column.pii}}}
        entry.setdefault(_SECTIONS[role], []).append(element)
    return entry
