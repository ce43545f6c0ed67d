"""A semantic model and metrics for each mart, in the YAML that every dbt since 1.6 reads."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import sqlglot

from kpi.adoption.marts import words
from kpi.adoption.marts.mart import Field, Mart
from kpi.adoption.marts.names import Names
from kpi.warehouse.dialects import Dialect

MAX_MEASURES = 20
MAX_DIMENSIONS = 20

Json = dict[str, Any]


@dataclass
class Definitions:
    semantic_model: Json
    metrics: list[Json] = field(default_factory=list)


def define(marts: Sequence[Mart], names: Names, syntax: Dialect) -> dict[str, Definitions]:
    """By unique id, for the marts that have a date or that another joins."""
    joined = {link.to.unique_id for mart in marts for link in mart.links}
    useful = [mart for mart in marts if mart.time or mart.node.unique_id in joined]
    for mart in marts:
        if mart not in useful:
            reason = "nothing is known to join it" if mart.key else "no column names its rows"
            mart.notes.append(f"it gets no semantic model, since it has no event date and {reason}.")
    # Entities are named first, since a dimension can take another name at less cost.
    entities = {
        mart.node.unique_id: names.take("entity", noun := words.singular(mart.subject), f"{noun}_row")
        for mart in sorted(useful, key=lambda mart: mart.node.unique_id not in joined)
    }
    return {mart.node.unique_id: _Definer(mart, names, entities, syntax).define() for mart in useful}


class _Definer:
    def __init__(self, mart: Mart, names: Names, entities: dict[str, str], syntax: Dialect) -> None:
        self._mart, self._names, self._entities, self._syntax = mart, names, entities, syntax
        self._noun = words.singular(mart.subject)
        self._dimensions: list[Json] = []
        self._measures: list[Json] = []
        self._metrics: list[Json] = []

    def define(self) -> Definitions:
        mart, node = self._mart, self._mart.node
        model: Json = {
            "name": self._names.take("semantic_model", mart.subject, node.name),
            "model": f"ref('{node.name}')",
        }
        if mart.time:
            model["defaults"] = {"agg_time_dimension": self._add_time(mart.time)}
            self._add_metrics()
        own = self._entities[node.unique_id]
        entities = [{"name": own, "type": "primary", "expr": mart.key.sql}] if mart.key else []
        if not mart.key:
            model["primary_entity"] = own
        foreign = dict(self._foreign_entities())
        entities += [{"name": name, "type": "foreign", "expr": column.sql} for column, name in foreign.items()]
        self._add_categories(foreign)
        parts = {"entities": entities, "dimensions": self._dimensions, "measures": self._measures}
        return Definitions(model | {name: part for name, part in parts.items() if part}, self._metrics)

    def _foreign_entities(self) -> Iterator[tuple[Field, str]]:
        """MetricFlow joins a table once, so a second column that names its rows stays a plain dimension."""
        seen = set()
        for link in self._mart.links:
            name = self._entities.get(link.to.unique_id) or self._names.entity_of(link.to.unique_id, link.to_column)
            if name and name not in seen:
                seen.add(name)
                yield link.column, name

    def _add_time(self, time: Field) -> str:
        grain = self._mart.time_grain
        name = self._names.take("time", time.name, f"{self._noun}_{time.name}", f"{self._noun}_date", grain=grain)
        expr = time.sql
        if time.is_spelt_day:
            text = f"CAST({time.sql} AS STRING)" if time.kind == "integer" else time.sql
            day = f"CAST({text} AS DATE)" if "-" in str(time.low) else f"PARSE_DATE('%Y%m%d', {text})"
            expr = _in_dialect(day.replace(time.sql, "THE_COLUMN", 1), self._syntax).replace("THE_COLUMN", time.sql)
        self._dimensions.append(
            {"name": name, "type": "time", **_expr(expr, name), "type_params": {"time_granularity": grain}}
        )
        return name

    def _add_categories(self, foreign: dict[Field, str]) -> None:
        mart = self._mart
        playing = mart.playing("category", "key" if mart.time else "flag")
        columns = [each for each in playing if each.can_split and each not in foreign and each != mart.key]
        if mart.time:
            # In a table of events, a column that nearly names its row splits nothing.
            columns = [each for each in columns if (each.distinct or 0) * 2 <= (each.filled or 0)]
        elif mart.key and mart.key.can_split and not words.PEOPLE.search(self._noun):
            # Without a column that names each row, its key does.
            columns = columns if any(each.distinct == mart.key.distinct for each in columns) else [mart.key, *columns]
        for column in self._at_most(columns, MAX_DIMENSIONS, "dimensions"):
            is_vague = column.word in ("name", "id", "code", "label", "title")
            wishes = (*(() if is_vague else (column.name,)), f"{self._noun}_{column.name}")
            wishes += (f"{column.name}_name",) if column.word == self._noun else ()
            wishes = wishes[::-1] if column.word == self._noun else wishes
            name = self._names.take("categorical", *wishes, beside=frozenset(each["name"] for each in self._dimensions))
            label = {} if column.word.isascii() else {"label": column.name}
            self._dimensions.append({"name": name, "type": "categorical", **label, **_expr(column.sql, name)})

    def _add_metrics(self) -> None:
        mart, table = self._mart, self._mart.node.name
        counted = f"{self._noun}_rows" if mart.is_rollup else mart.subject
        flags = mart.playing("flag")
        if flags or not mart.is_rollup:
            rows = self._add_simple((counted, f"{self._noun}_count"), "sum", "1", f"The number of rows in {table}.")
        for column in self._at_most(mart.playing("flag", "sum", "average"), MAX_MEASURES, "measures"):
            word, about = column.word, f" {' '.join(column.description.split())}".rstrip()
            about = "" if re.search(r"\{[{%#]", about) else about
            if column.role == "flag":
                state = re.sub(r"^(?:is|was|has|did)_|_(?:flag|flg)$", "", word)
                agg = "sum_boolean" if column.kind == "boolean" else "sum"
                text = f"rows in {table} where {column.name} is true.{about}"
                part = self._add_simple((f"{state}_{counted}",), agg, column.sql, f"The number of {text}")
                params = {"numerator": part, "denominator": rows}
                wishes: tuple[str, ...] = (f"{state}_rate", f"{self._noun}_{state}_rate")
                self._add_metric(wishes, f"The share of {text}", "ratio", params)["config"] = {
                    "meta": {"unit": "percent"}
                }
            elif column.role == "sum":
                wishes = (word, f"{self._noun}_{word}")[bool(words.VAGUE.fullmatch(word)) :]
                self._add_simple(wishes, "sum", column.sql, f"The sum of {column.name} in {table}.{about}")
            else:
                word = re.sub(r"^(?:avg|average|mean)_", "", word)
                text = f"The unweighted mean of {column.name} over the rows in {table}.{about}"
                self._add_simple((f"average_{word}", f"average_{self._noun}_{word}"), "average", column.sql, text)
        for column in mart.playing("key"):
            if column != mart.key and words.PEOPLE.search(noun := words.KEY.sub("", column.word)):
                wishes = (f"distinct_{words.plural(noun)}", f"distinct_{self._noun}_{words.plural(noun)}")
                text = f"The number of different values of {column.name} in {table}."
                self._add_simple(wishes, "count_distinct", column.sql, text)

    def _add_simple(self, wishes: tuple[str, ...], agg: str, expr: str, description: str) -> str:
        metric = self._add_metric(wishes, description, "simple", {})
        # A measure named like a column of its table would hide that column from the other measures.
        columns = frozenset(each.name.lower() for each in self._mart.fields)
        measure = self._names.take("measure", metric["name"], f"{metric['name']}_{agg.split('_')[0]}", beside=columns)
        self._measures.append({"name": measure, "agg": agg, "expr": expr})
        metric["type_params"] = {"measure": measure}
        return str(metric["name"])

    def _add_metric(self, wishes: tuple[str, ...], description: str, kind: str, params: Json) -> Json:
        name = self._names.take("metric", *wishes)
        label = self._names.label(words.label(name if wishes[0].isascii() else wishes[0]), self._mart.node.name)
        self._metrics.append(
            {"name": name, "label": label, "description": description, "type": kind, "type_params": params}
        )
        return self._metrics[-1]

    def _at_most(self, columns: list[Field], most: int, what: str) -> list[Field]:
        if left_out := columns[most:]:
            self._mart.notes.append(f"it has {most} {what} without {', '.join(each.name for each in left_out)}.")
        return columns[:most]


def _expr(sql: str, name: str) -> Json:
    return {} if sql == name else {"expr": sql}


def _in_dialect(google_sql: str, syntax: Dialect) -> str:
    return sqlglot.transpile(google_sql, "bigquery", syntax.sqlglot)[0]
