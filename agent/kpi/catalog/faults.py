"""Mistakes in annotations. A name is an error only when it is known not to exist."""

from collections.abc import Collection, Iterator
from functools import cache
from typing import Literal

from kpi.catalog.annotations import (
    CARDINALITIES,
    RISK_KINDS,
    column_meta,
    items,
    keyword,
    meta_of,
    read_direction,
    read_metric_names,
)
from kpi.catalog.artifacts import Json, listed, mapping
from kpi.catalog.nodes import Graph
from kpi.catalog.values import TABLE_TYPES, AnnotationFault, Node
from kpi.errors import nearest, suggest

_TABLE_KEYS = ("grain", "join_keys", "pipeline_risk", "usage", "owner", "pii")
_COLUMN_KEYS = ("usage", "pii")
_KEYS_NAMING_METRICS = ("companions", "cross_check", "plan", "funnel")
_METRIC_KEYS = ("aliases", "good_direction", *_KEYS_NAMING_METRICS, "owner", "unit", "usage", "pipeline_risk")
_JOIN_KEYS = ("column", "columns", "to", "cardinality", "note")
_RISK_KEYS = ("kind", "note", "check_with")
# Finding the nearest of thousands of names is slow, and a long list of faults has one cause anyway.
_MOST_SUGGESTIONS = 20

_Finding = tuple[Literal["error", "warning"], str, str]


def find_faults(graph: Graph) -> list[AnnotationFault]:
    """Installed packages are left out, since their files aren't the user's to fix."""
    checker = _Checker(graph)
    faults = [
        AnnotationFault(severity, node.yaml_path or node.path, f"{node.resource_type} {node.name}", message, fix)
        for node in graph.nodes.values()
        if not node.installed
        for severity, message, fix in checker.check(node)
    ]
    return sorted(dict.fromkeys(faults), key=lambda fault: (fault.severity, fault.path, fault.subject))


class _Checker:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._table_names = {node.name for node in graph.nodes.values() if node.resource_type in TABLE_TYPES}
        self._suggestions = 0

    def check(self, node: Node) -> Iterator[_Finding]:
        entry = self._graph.entries[node.unique_id]
        meta = meta_of(entry)
        if node.resource_type == "metric":
            yield from self._metric(node, meta)
        elif node.resource_type in TABLE_TYPES:
            yield from self._table(node, meta)
            for name, column in mapping(entry.get("columns")).items():
                if written := column_meta(column, meta):
                    yield from _near_misses(written, _COLUMN_KEYS, f"the meta of column {name}")
        for risk in listed(meta.get("pipeline_risk")):
            yield from _near_misses(mapping(risk), _RISK_KEYS, "pipeline_risk")
            yield from _not_among(mapping(risk).get("kind"), RISK_KINDS, "pipeline_risk's kind")
            yield from self._metrics_exist(mapping(risk).get("check_with"), "check_with")

    def _metric(self, node: Node, meta: Json) -> Iterator[_Finding]:
        yield from _near_misses(meta, _METRIC_KEYS, "meta")
        for key in _KEYS_NAMING_METRICS:
            yield from self._metrics_exist(meta.get(key), key)
        plans, steps = (read_metric_names(meta.get(key), self._graph.metric_names) for key in ("plan", "funnel"))
        if node.name in plans:
            yield "error", "plan names the metric itself.", "Name the metric that holds its budget or target."
        elif meta.get("plan") and len(plans) != 1:
            yield "warning", "plan doesn't name exactly one metric.", "Name the metric that holds its budget or target."
        if meta.get("funnel") and len(steps) < 2:
            yield "warning", "funnel has fewer than two steps.", "List its metrics in order, as in [visits, orders]."
        direction = meta.get("good_direction")
        if not read_direction(direction) and keyword(direction) not in ("neutral", "none"):
            yield from _not_among(direction, ("up", "down"), "good_direction")

    def _table(self, node: Node, meta: Json) -> Iterator[_Finding]:
        yield from _near_misses(meta, _TABLE_KEYS, "meta")
        if not node.grain_inferred:
            yield from self._columns_exist(node.grain, node, "grain")
        for written in map(mapping, listed(meta.get("join_keys"))):
            if written.keys() & _JOIN_KEYS:
                yield from _near_misses(written, _JOIN_KEYS, "join_keys")
                yield from _not_among(written.get("cardinality"), CARDINALITIES, "cardinality")
                if not (items(written.get("to")) and items(written.get("column") or written.get("columns"))):
                    yield "warning", "A join key is incomplete.", "Give both `column` and `to: model.column`."
        for key in (key for key in node.join_keys if not key.inferred):
            yield from self._columns_exist(key.columns, node, "join_keys")
            if key.to_id:
                yield from self._columns_exist(key.to_columns, self._graph.nodes[key.to_id], "join_keys")
            elif key.to and " " not in key.to:
                yield (
                    "error",
                    f"join_keys names the model {key.to}, which doesn't exist.",
                    self._fix(key.to, self._table_names),
                )

    def _columns_exist(self, names: Collection[str], table: Node, key: str) -> Iterator[_Finding]:
        if not table.columns_complete:
            return
        known = {column.name.lower() for column in table.columns}
        for name in names:
            # A field of a struct is known by its column, and a phrase or an expression names no column.
            if name.isidentifier() and name.lower() not in known:
                yield (
                    "error",
                    f"{key} names the column {name}, which {table.name} doesn't have.",
                    self._fix(name, known),
                )

    def _metrics_exist(self, value: object, key: str) -> Iterator[_Finding]:
        known = self._graph.metric_names
        for name in read_metric_names(value, known):
            if name not in known:
                yield "error", f"{key} names the metric {name}, which doesn't exist.", self._fix(name, known)

    def _fix(self, name: str, known: Collection[str]) -> str:
        self._suggestions += 1
        hint = suggest(name, sorted(known)) if self._suggestions <= _MOST_SUGGESTIONS else ""
        return f"Correct the name, or remove it.{hint}"


def _near_misses(written: Json, known: tuple[str, ...], place: str) -> Iterator[_Finding]:
    """Other tools share `meta`, so only a key that looks like one of ours is remarked on."""
    for key in written:
        if key not in known and (meant := _meant(key, known)) and meant not in written:
            yield "warning", f"`{key}` in {place} is ignored.", f"Rename it to `{meant}`."


@cache
def _meant(key: str, known: tuple[str, ...]) -> str | None:
    plain = keyword(key).removeprefix("is_").removeprefix("contains_")
    return next(iter(nearest(plain, known, 0.8)), None)


def _not_among(value: object, known: tuple[str, ...], place: str) -> Iterator[_Finding]:
    if value is not None and keyword(value) not in known:
        yield "warning", f"{place} is {value!r}, which means nothing here.", f"Use one of {', '.join(known)}."
