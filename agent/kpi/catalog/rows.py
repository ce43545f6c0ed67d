"""Nodes and metrics as the JSON that the index holds."""

import json
from typing import Any

from kpi.catalog.values import Column, JoinKey, Metric, Node, Risk

_encode = json.JSONEncoder(default=vars, check_circular=False, separators=(",", ":")).encode


def encode_node(node: Node) -> str:
    columns = [(each.name, each.type, each.description, each.usage, each.pii) for each in node.columns]
    return _encode(vars(node) | {"columns": columns})


def decode_node(text: str) -> Node:
    fields = json.loads(text)
    nested = {
        "columns": tuple(Column(*each) for each in fields.pop("columns")),
        "join_keys": tuple(JoinKey(**_frozen(each)) for each in fields.pop("join_keys")),
        "risks": tuple(Risk(**each) for each in fields.pop("risks")),
        "unique_keys": tuple(map(tuple, fields.pop("unique_keys"))),
    }
    return Node(**_frozen(fields) | nested)


def encode(value: object) -> str:
    return _encode(value)


def decode_metric(text: str) -> Metric:
    return Metric(**_frozen(json.loads(text)))


def decode_join_key(text: str) -> JoinKey:
    return JoinKey(**_frozen(json.loads(text)))


def decode_risks(text: str) -> list[Risk]:
    return [Risk(**each) for each in json.loads(text)]


def _frozen(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: tuple(value) if isinstance(value, list) else value for key, value in fields.items()}
