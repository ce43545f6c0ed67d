"""How likely a node is to be the one wanted, before any word is read."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from kpi.catalog.values import Node

# The naming conventions of dbt projects. Where a name and its folders disagree, the earlier stage is believed.
_STAGES = {
    "staging": "stg staging stage base raw src bronze tmp temp deprecated legacy old",
    "intermediate": "int intermediate prep silver",
    "mart": "mart marts fct fact facts dim dimensional core final gold rpt report reporting",
}
_STAGE_WEIGHTS = {"staging": 0.55, "intermediate": 0.7, "": 0.8, "mart": 1.0}
_TYPE_WEIGHTS = {"metric": 1.2, "exposure": 0.8, "snapshot": 0.7, "seed": 0.6, "semantic_model": 0.6}
_OTHER_TYPE = 0.5
_RELIED_ON, _TESTED, _NOT_QUERYABLE, _UNDOCUMENTED, _INSTALLED = 1.25, 1.05, 0.7, 0.8, 0.9


@dataclass(frozen=True)
class Standing:
    weight: float
    reasons: tuple[str, ...]


def standings(nodes: Mapping[str, Node], superseded: set[str]) -> dict[str, Standing]:
    """`nodes` are in topological order."""
    users: dict[str, Counter[str]] = defaultdict(Counter)
    for node in nodes.values():
        if node.resource_type in ("metric", "exposure"):
            for table in tables_under(node, nodes):
                users[table][node.resource_type] += 1
    stages = {key: _stage(node, nodes) for key, node in nodes.items() if node.resource_type == "model"}
    refined: set[str] = set()
    for key, node in reversed(list(nodes.items())):
        if key in refined or stages.get(key) == "mart" or users[key]:
            refined.update(node.parents)
    return {
        key: _standing(node, stages[key], users[key], key in refined, key in superseded)
        if key in stages
        else Standing(_TYPE_WEIGHTS.get(node.resource_type, _OTHER_TYPE), ())
        for key, node in nodes.items()
    }


def tables_under(node: Node, nodes: Mapping[str, Node]) -> set[str]:
    """The tables that a metric, semantic model or exposure reads directly."""
    seen, tables, pending = set(), set(), list(node.parents)
    while pending:
        if (parent := nodes[pending.pop()]).unique_id not in seen:
            seen.add(parent.unique_id)
            if parent.resource_type in ("metric", "semantic_model"):
                pending += parent.parents
            else:
                tables.add(parent.unique_id)
    return tables


def subject_folders(node: Node) -> str:
    """Its folders, but for those that name a stage."""
    stages = " ".join(_STAGES.values()).split()
    return " ".join(folder for folder in node.path.split("/")[1:-1] if folder.lower() not in stages)


def _stage(node: Node, nodes: Mapping[str, Node]) -> str:
    # Only a name's prefixes count: `customer_base` and `sales_stage` are subjects.
    prefixes = {part.split("_")[0] for part in node.name.lower().split("__")}
    words = prefixes | {word for folder in node.path.lower().split("/")[1:-1] for word in re.split(r"[_\W]+", folder)}
    named = next((stage for stage, signs in _STAGES.items() if words.intersection(signs.split())), "")
    reads_one_source = [nodes[parent].resource_type for parent in node.parents] == ["source"]
    return named or ("staging" if reads_one_source else "")


def _standing(node: Node, stage: str, users: Counter[str], feeds_a_mart: bool, is_superseded: bool) -> Standing:
    by_stage = _STAGE_WEIGHTS["mart" if users else stage]
    relying = " and ".join(_counted(count, kind) for kind, count in sorted(users.items(), reverse=True))
    signs = (
        # With no mart made from it, an early model may be the best table there is on its subject.
        (True, by_stage if feeds_a_mart else (1 + by_stage) / 2, stage and f"{stage} layer"),
        (bool(users), _RELIED_ON, f"feeds {relying}"),
        (node.tests > 0, _TESTED, _counted(node.tests, "test")),
        (node.relation is None, _NOT_QUERYABLE, "ephemeral"),
        (is_superseded, _NOT_QUERYABLE, f"version {node.version}, not the latest"),
        (not (node.description or node.columns or users), _UNDOCUMENTED, "undocumented"),
        (node.installed, _INSTALLED, f"from the package {node.package}"),
    )
    weight = 1.0
    for holds, factor, _ in signs:
        weight *= factor if holds else 1
    return Standing(round(weight, 3), tuple(reason for holds, _, reason in signs if holds and reason))


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
