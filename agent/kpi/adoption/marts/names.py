"""Names that MetricFlow accepts, and that clash with none in the project."""

import re
from itertools import chain, count
from typing import Literal

import sqlglot

from kpi.adoption.marts import words
from kpi.catalog import Catalog
from kpi.metrics.dimensions import GRAINS, METRIC_TIME

Kind = Literal["semantic_model", "entity", "measure", "categorical", "time", "metric"]

_RESERVED = {
    *GRAINS,
    METRIC_TIME,
    *("user", "metrics"),
    *(
        word
        for name in ("duckdb", "bigquery")
        for word in sqlglot.Dialect.get_or_raise(name).generator_class.RESERVED_KEYWORDS
    ),
}


class Names:
    """An element's name has one kind across a whole project. Only a dimension's may be used again."""

    def __init__(self, catalog: Catalog) -> None:
        self._own: set[tuple[str, str]] = {("metric", name) for name in catalog.metric_names()}
        self._labels = {each.casefold() for labels in catalog.metric_names().values() for each in labels}
        self._elements: dict[str, str] = {}
        self._entities: dict[tuple[str, str], str] = {}
        for node in catalog.nodes("semantic_model"):
            model = catalog.semantic_model(node.name)
            self._own.add(("semantic_model", node.name))
            self._elements[model.primary_entity or ""] = "entity"
            self._elements |= {each.name: "measure" for each in model.measures}
            self._elements |= {each.name: _kind(each.type, each.grain) for each in model.dimensions}
            for entity in model.entities:
                self._elements[entity.name] = "entity"
                if entity.type in ("primary", "unique"):
                    self._entities[node.parents[0], entity.expr.strip('"`').lower()] = entity.name

    def entity_of(self, table: str, column: str) -> str | None:
        """The entity by which a table that has a semantic model is joined on this column."""
        return self._entities.get((table, column.lower()))

    def take(self, kind: Kind, *wishes: str, grain: str | None = None, beside: frozenset[str] = frozenset()) -> str:
        """The first wish that is free, or else the last with a number. `beside` are the names in the same model."""
        spelt = [name for wish in wishes if re.fullmatch(r"[a-z][a-z0-9_]*[a-z0-9]", name := words.snake(wish))]
        last = spelt[-1] if spelt else kind.replace("categorical", "dimension")
        for name in chain(spelt, (f"{last}_{number}" for number in count(2 if spelt else 1))):
            if name not in _RESERVED and name not in beside and self._claim(_kind(kind, grain), name):
                break
        return name

    def label(self, wish: str, table: str) -> str:
        """MetricFlow wants each metric's label to be its own."""
        wishes = chain((wish, f"{wish} in {table}"), (f"{wish} {number}" for number in count(2)))
        label = next(each for each in wishes if each.casefold() not in self._labels)
        self._labels.add(label.casefold())
        return label

    def alias(self, wish: str) -> bool:
        """Claims an alias, unless it already means a metric. Every metric must have its name and label by now."""
        is_free = wish.casefold() not in self._labels and ("metric", words.snake(wish)) not in self._own
        self._labels.add(wish.casefold())
        return is_free

    def _claim(self, kind: str, name: str) -> bool:
        # In a query, one name can't mean both a metric and something to group by.
        if kind == "metric" and self._elements.get(name, "measure") != "measure":
            return False
        if kind not in ("semantic_model", "metric", "measure") and ("metric", name) in self._own:
            return False
        if kind in ("semantic_model", "metric"):
            is_free = (kind, name) not in self._own
            self._own.add((kind, name))
            return is_free
        if name in self._elements:
            return self._elements[name] == kind and kind not in ("entity", "measure")
        self._elements[name] = kind
        return True


def _kind(kind: str, grain: str | None) -> str:
    return f"{kind} {grain or ''}".strip().lower()
