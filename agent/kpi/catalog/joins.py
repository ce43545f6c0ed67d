"""The safest way to join two tables, and what it would do to their rows."""

from itertools import pairwise

import networkx as nx

from kpi.catalog.index import Index
from kpi.catalog.rows import decode_join_key
from kpi.catalog.values import JoinKey, JoinPath, JoinStep, Node
from kpi.errors import InputError

# A longer path that keeps each row once beats a shorter one that repeats rows.
_COSTS = {"one_to_one": 1.0, "many_to_one": 1.0, None: 3.5, "one_to_many": 4.0, "many_to_many": 9.0}
_INFERRED = 0.1


def find_join_path(index: Index, start: Node, end: Node) -> JoinPath:
    if start == end:
        raise InputError(f"Both names mean {start.name}. Give two different tables.")
    names = dict(index.rows("select unique_id, name from nodes"))
    graph: nx.DiGraph[str] = nx.DiGraph()
    graph.add_nodes_from((start.unique_id, end.unique_id))
    for unique_id, body in index.rows("select unique_id, body from joins"):
        key = decode_join_key(body)
        for left, right, each in ((unique_id, str(key.to_id), key), (str(key.to_id), unique_id, _reversed(key))):
            cost = _COSTS[each.cardinality] + _INFERRED * each.inferred
            if not graph.has_edge(left, right) or cost < graph[left][right]["cost"]:
                graph.add_edge(left, right, cost=cost, key=each, others=[])
            elif cost == graph[left][right]["cost"] and each.columns != graph[left][right]["key"].columns:
                graph[left][right]["others"].append(each)
    try:
        path = nx.shortest_path(graph, start.unique_id, end.unique_id, weight="cost")
    except nx.NetworkXNoPath:
        raise InputError(
            f"No known keys join {start.name} to {end.name}. Add meta.join_keys or a relationships test."
        ) from None
    steps, warnings = [], []
    for left, right in pairwise(path):
        edge, pair = graph[left][right], (names[left], names[right])
        steps.append(JoinStep(*pair, _condition(*pair, edge["key"]), edge["key"].cardinality, edge["key"].inferred))
        warnings += _fan_out(steps[-1], start.name)
        warnings += [f"{pair[1]} can also be joined on {_condition(*pair, other)}." for other in edge["others"]]
    return JoinPath(tuple(steps), tuple(warnings))


def _reversed(key: JoinKey) -> JoinKey:
    cardinality = key.cardinality and "_".join(reversed(key.cardinality.split("_")))
    return JoinKey(key.to_columns, to_columns=key.columns, cardinality=cardinality, inferred=key.inferred)


def _condition(left: str, right: str, key: JoinKey) -> str:
    return " and ".join(f"{left}.{a} = {right}.{b}" for a, b in zip(key.columns, key.to_columns, strict=False))


def _fan_out(step: JoinStep, start: str) -> list[str]:
    if step.cardinality is None:
        return [f"Nothing shows that the key is unique in {step.right}, so this join may fan out. Add a unique test."]
    if step.cardinality.endswith("many"):
        return [
            f"Fan-out: a row of {step.left} can match many in {step.right}, so sums and counts of {start} would be "
            f"inflated. Aggregate {step.right} to the key first."
        ]
    return []
