"""A semantic model for each mart, and the drafted metrics, as entries of dbt's legacy YAML spec.

`kpi.adoption.latest_spec` rewrites these for a dbt that reads the latest spec.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from kpi.adoption.marts import words
from kpi.adoption.marts.dates import time_sql
from kpi.adoption.marts.keys import entity_word
from kpi.adoption.marts.mart import Field, Mart
from kpi.adoption.marts.metric import DraftedMetric
from kpi.adoption.marts.names import Names
from kpi.warehouse.dialects import Dialect

MOST_DIMENSIONS = 20

_VAGUE = ("name", "id", "code", "label", "title")

Json = dict[str, Any]


@dataclass
class Definitions:
    semantic_model: Json
    metrics: list[Json] = field(default_factory=list)


class SemanticModels:
    """Those of the marts that have a date, or that another joins."""

    def __init__(self, marts: Sequence[Mart], names: Names, syntax: Dialect) -> None:
        self._names, self._syntax = names, syntax
        joined = {link.to.unique_id for mart in marts for link in mart.links}
        self._marts = {mart.node.unique_id: mart for mart in marts if mart.time or mart.node.unique_id in joined}
        for mart in marts:
            if mart.node.unique_id not in self._marts:
                reason = "nothing is known to join it" if mart.key else "no column names its rows"
                mart.notes.append(f"it gets no semantic model, since it has no event date and {reason}.")
        # Entities are named first, since a dimension can take another name at less cost.
        self._primary = {
            mart: names.take("entity", noun := _row_noun(mart), f"{noun}_id", f"{noun}_row")
            for mart in sorted(self._marts.values(), key=lambda mart: mart.node.unique_id not in joined)
        }
        self._without_table: dict[str, str] = {}
        self._foreign = {mart: dict(self._foreign_entities(mart)) for mart in self._marts.values()}
        self._dimensions: dict[Mart, dict[Field, Json]] = {mart: {} for mart in self._marts.values()}
        for mart in self._marts.values():
            if mart.time:
                self._time_dimension(mart, mart.time)
            self._add_categories(mart)

    def dimension_of(self, mart: Mart, table: str, column: str) -> tuple[str, Field] | None:
        """MetricFlow's name for a column of a table that the mart joins, and that column."""
        for link in mart.links:
            other = self._marts.get(link.to.unique_id)
            if other and link.to.name == table and (found := other.field(column)) in self._dimensions[other] and found:
                return f"{self._primary[other]}__{self._dimensions[other][found]['name']}", found
        return None

    def define(self, metrics: Sequence[DraftedMetric]) -> dict[Mart, Definitions]:
        """An earlier metric has the first choice of a name, a label and an alias."""
        for metric in metrics:
            metric.name = self._names.take("metric", *metric.wishes)
        for metric in metrics:
            # With a name that had to say its table, the usual label and aliases belong to another metric.
            if metric.name != words.snake(metric.word) and metric.label.isascii() and not metric.is_imported:
                metric.label = ""
            metric.label = self._names.label(metric.label or words.label(metric.name), metric.mart.node.name)
        measures: dict[Mart, list[Json]] = {mart: [] for mart in self._marts.values()}
        entries: dict[Mart, list[Json]] = {mart: [] for mart in self._marts.values()}
        for metric in metrics:
            entries[metric.mart].append(self._metric(metric, measures[metric.mart]))
        return {mart: Definitions(self._model(mart, measures[mart]), entries[mart]) for mart in self._marts.values()}

    def _model(self, mart: Mart, measures: list[Json]) -> Json:
        model: Json = {
            "name": self._names.take("semantic_model", mart.subject, mart.node.name),
            "model": f"ref('{mart.node.name}')",
        }
        if mart.time:
            model["defaults"] = {"agg_time_dimension": self._dimensions[mart][mart.time]["name"]}
        entities = [{"name": self._primary[mart], "type": "primary", "expr": mart.key.sql}] if mart.key else []
        if not mart.key:
            model["primary_entity"] = self._primary[mart]
        entities += [{"name": name, "type": "foreign", "expr": key.sql} for key, name in self._foreign[mart].items()]
        parts = {"entities": entities, "dimensions": list(self._dimensions[mart].values()), "measures": measures}
        return model | {name: part for name, part in parts.items() if part}

    def _foreign_entities(self, mart: Mart) -> Iterator[tuple[Field, str]]:
        """MetricFlow joins a table once, so a second column that names its rows is an entity with no table."""
        joined: dict[str, Field] = {}
        for link in mart.links:
            other = self._marts.get(link.to.unique_id)
            if name := self._primary[other] if other else self._names.entity_of(link.to.unique_id, link.to_column):
                joined.setdefault(name, link.column)
        yield from ((column, name) for name, column in joined.items())
        seen = set()
        for key in mart.playing("key"):
            noun = entity_word(key)
            if noun and noun not in seen and key is not mart.key and key not in joined.values() and key.distinct != 1:
                seen.add(noun)
                if noun not in self._without_table:
                    self._without_table[noun] = self._names.take("entity", noun, key.word, f"{noun}_key")
                yield key, self._without_table[noun]

    def _time_dimension(self, mart: Mart, time: Field) -> str:
        if time not in self._dimensions[mart]:
            grain = mart.time_grain if time is mart.time else "day"
            name = self._dimension_name(
                mart, "time", (time.word, f"{mart.noun}_{time.word}", f"{mart.noun}_date"), grain
            )
            entry = {"name": name, "type": "time", "label": self._label(mart, time, name)}
            entry |= _expr(time_sql(time, self._syntax), name)
            self._dimensions[mart][time] = entry | {"type_params": {"time_granularity": grain}}
        return str(self._dimensions[mart][time]["name"])

    def _add_categories(self, mart: Mart) -> None:
        columns = _categories(mart)
        if left_out := columns[MOST_DIMENSIONS:]:
            mart.notes.append(f"it has {MOST_DIMENSIONS} dimensions without {', '.join(c.name for c in left_out)}.")
        noun = mart.noun
        for column in columns[:MOST_DIMENSIONS]:
            is_vague = column.word in _VAGUE
            wishes = (column.word, f"{column.word}_name") * (not is_vague) + (f"{noun}_{column.word}",)
            name = self._dimension_name(mart, "categorical", wishes)
            entry = {"name": name, "type": "categorical", "label": self._label(mart, column, name)}
            self._dimensions[mart][column] = entry | _expr(column.sql, name)

    def _dimension_name(self, mart: Mart, kind: Any, wishes: tuple[str, ...], grain: str | None = None) -> str:
        beside = frozenset(each["name"] for each in self._dimensions[mart].values())
        return self._names.take(kind, *wishes, grain=grain, beside=beside)

    def _label(self, mart: Mart, column: Field, name: str) -> str:
        """MetricFlow wants the labels in a semantic model to differ, as the names do."""
        word = (name if column.word in _VAGUE else column.word).removeprefix("is_").removesuffix("_flag")
        taken = {each["label"] for each in self._dimensions[mart].values()}
        wishes = (column.label, column.japanese, words.label(word), words.label(name))
        return next((each for each in wishes if each and each not in taken), name)

    def _metric(self, metric: DraftedMetric, measures: list[Json]) -> Json:
        inputs = [each.name for each in metric.inputs]
        params: Json
        if metric.formula:
            kind, params = "derived", {"expr": metric.formula.format(*inputs), "metrics": [{"name": n} for n in inputs]}
        elif inputs:
            kind, params = "ratio", {"numerator": inputs[0], "denominator": inputs[1]}
        else:
            measures.append(self._measure(metric))
            kind, params = "simple", {"measure": measures[-1]["name"]}
        entry = {"name": metric.name, "label": metric.label, "description": metric.description, "type": kind}
        meta: Json = {
            "aliases": [each for each in metric.aliases if self._names.alias(each)],
            "unit": metric.unit,
            "plan": metric.plan and metric.plan.name,
        }
        meta = {key: value for key, value in meta.items() if value}
        more: Json = {"type_params": params, "filter": list(metric.filters), "config": meta and {"meta": meta}}
        return entry | {key: value for key, value in more.items() if value}

    def _measure(self, metric: DraftedMetric) -> Json:
        mart = metric.mart
        # A measure named like a column of its table would hide that column from the other measures.
        columns = frozenset(each.name.lower() for each in mart.fields)
        name = self._names.take("measure", metric.name, f"{metric.name}_{metric.agg.split('_')[0]}", beside=columns)
        measure: Json = {"name": name, "agg": metric.agg, "expr": metric.expr}
        if metric.percentile is not None:
            measure["agg_params"] = {"percentile": metric.percentile}
        if metric.time:
            measure["agg_time_dimension"] = self._time_dimension(mart, metric.time)
        if metric.at and (time := metric.time or mart.time):
            measure["non_additive_dimension"] = {"name": self._time_dimension(mart, time), "window_choice": metric.at}
        return measure


def _row_noun(mart: Mart) -> str:
    """A table with a row for each period must leave names such as `customer` and `mrr` to what they mean."""
    is_periodic = mart.shape in ("periodic", "plan") and not mart.noun.endswith(mart.time_grain)
    return f"{mart.noun}_{mart.time_grain}" if is_periodic else mart.noun


def _categories(mart: Mart) -> list[Field]:
    is_listing = mart.shape in ("lookup", "members")
    joined = {link.column for link in mart.links}
    columns = mart.playing("category", "state", "flag" if is_listing else "key")
    columns = [each for each in columns if each.can_split and each not in joined and each is not mart.key]
    if not is_listing:
        # A column that nearly names its row splits nothing. Nor does an id whose name stands beside it.
        columns = [each for each in columns if (each.distinct or 0) * 2 <= (each.filled or 0)]
        named = {(each.word.removesuffix("_name"), each.distinct) for each in columns if each.role == "category"}
        columns = [each for each in columns if each.role != "key" or (entity_word(each), each.distinct) not in named]
        return [each for each in columns if each is not mart.header and not words.PEOPLE.search(_key_noun(each))]
    if not mart.key or words.PEOPLE.search(mart.noun):
        # What names each person is personal, whatever the column is called.
        return [each for each in columns if (each.distinct or 0) * 2 <= (each.filled or 0) or each.is_yes_or_no]
    # Without a column that names each row, its key does.
    is_named = any(each.distinct == mart.key.distinct for each in columns)
    return columns if is_named or not mart.key.can_split else [mart.key, *columns]


def _key_noun(column: Field) -> str:
    return entity_word(column) if column.role == "key" else ""


def _expr(sql: str, name: str) -> Json:
    return {} if sql == name else {"expr": sql}
