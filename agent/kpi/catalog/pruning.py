"""The part of the semantic manifest that some metrics need. MetricFlow takes over a minute to load 1,000 models."""

import json
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from functools import partial

from kpi.catalog.artifacts import listed
from kpi.catalog.semantic import Semantics, joinable_entities

_JOINS = 2  # As far as MetricFlow goes.
_AMONG = "in (select value from json_each(?))"


def write_semantics(database: sqlite3.Connection, semantics: Semantics) -> None:
    def text(value: object) -> str:
        return json.dumps(value, sort_keys=True)

    for name, metric in semantics.metrics.items():
        needs = [("metric", each) for each in semantics.inputs(name)]
        needs += [("model", each) for each in semantics.own_models(name)]
        database.execute("insert into semantic values ('metric', ?, ?)", (name, text(metric)))
        database.executemany("insert into needs values (?, ?, ?)", ((name, *each) for each in needs))
    for name, model in semantics.models.items():
        joinable = joinable_entities(model)
        database.execute("insert into semantic values ('model', ?, ?)", (name, text(model)))
        database.executemany(
            "insert into entities values (?, ?, ?)",
            ((name, each["name"], each["name"] in joinable) for each in listed(model.get("entities"))),
        )


def pruned_text(database: sqlite3.Connection, metrics: Iterable[str], configuration: object) -> str:
    """As JSON, with the same bytes for the same definitions."""
    column = partial(_column, database)
    wanted: set[str] = set()
    new = set(metrics)
    while new:
        wanted |= new
        new = set(column(f"select name from needs where kind = 'metric' and metric {_AMONG}", new)) - wanted
    models = set(column(f"select name from needs where kind = 'model' and metric {_AMONG}", wanted))
    for _ in range(_JOINS):
        entities = column(f"select distinct entity from entities where model {_AMONG}", models)
        models.update(column(f"select model from entities where joinable and entity {_AMONG}", entities))
    model_text, metric_text = (
        ", ".join(column(f"select body from semantic where kind = '{kind}' and name {_AMONG} order by name", names))
        for kind, names in (("model", models), ("metric", wanted))
    )
    return (
        f'{{"semantic_models": [{model_text}], "metrics": [{metric_text}], "saved_queries": [], '
        f'"project_configuration": {json.dumps(configuration, sort_keys=True)}}}'
    )


def metrics_joining(database: sqlite3.Connection, models: Collection[str]) -> Iterator[str]:
    """The metrics that aggregate another semantic model, from which MetricFlow can join to one of these."""
    column = partial(_column, database)
    seen, edge, named = set(models), set(models), set[str]()
    for _ in range(_JOINS):
        entities = column(f"select distinct entity from entities where joinable and model {_AMONG}", edge)
        edge = set(column(f"select model from entities where entity {_AMONG}", entities)) - seen
        seen |= edge
        metrics = set(column(f"select metric from needs where kind = 'model' and name {_AMONG}", edge)) - named
        named |= metrics
        yield from sorted(metrics)


def _column(database: sqlite3.Connection, query: str, names: Collection[str]) -> list[str]:
    return [value for (value,) in database.execute(query, (json.dumps(list(names)),))]
