"""How likely a node is to be the one wanted, before any word is read."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from kpi.catalog.values import Node
from kpi.policy import search as policy

# The naming conventions of dbt projects. Where a name and its folders disagree, the earlier stage is believed.
_STAGES = {
    "staging": "stg staging stage base raw src bronze tmp temp deprecated legacy old",
    "intermediate": "int intermediate prep silver",
    "mart": "mart marts fct fact facts dim dimensional core final gold rpt report reporting",
}


@dataclass(frozen=True)
class Importance:
    weight: float
    reasons: tuple[str, ...]


def importances(nodes: Mapping[str, Node], superseded: set[str]) -> dict[str, Importance]:
    """`nodes` are in topological order."""
    users: dict[str, Counter[str]] = defaultdict(Counter)
    for node in nodes.values():
        if node.resource_type in ("metric", "exposure"):
            for table in tables_under(node, nodes):
                users[table][node.resource_type] += 1
    stages = {key: _stage(node, nodes) for key, node in nodes.items() if node.resource_type == "model"}
    feeding_marts: set[str] = set()
    for key, node in reversed(list(nodes.items())):
        if key in feeding_marts or stages.get(key) == "mart" or users[key]:
            feeding_marts.update(node.parents)
    return {
        key: _importance(node, stages[key], users[key], key in feeding_marts, key in superseded)
        if key in stages
        else Importance(policy.BY_TYPE.get(node.resource_type, policy.OTHER_TYPE), ())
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


def _importance(node: Node, stage: str, users: Counter[str], feeds_a_mart: bool, is_superseded: bool) -> Importance:
    weights = {"staging": policy.STAGING, "intermediate": policy.INTERMEDIATE, "": policy.UNKNOWN_LAYER, "mart": 1.0}
    by_stage = weights["mart" if users else stage]
    relying = " and ".join(_counted(count, kind) for kind, count in sorted(users.items(), reverse=True))
    signs = (
        # With no mart made from it, an early model may be the best table there is on its subject.
        (True, by_stage if feeds_a_mart else (1 + by_stage) / 2, stage and f"{stage} layer"),
        (bool(users), policy.RELIED_ON, f"feeds {relying}"),
        (node.tests > 0, policy.TESTED, _counted(node.tests, "test")),
        (node.relation is None, policy.NOT_TO_BE_QUERIED, "ephemeral"),
        (is_superseded, policy.NOT_TO_BE_QUERIED, f"version {node.version}, not the latest"),
        (not (node.description or node.columns or users), policy.UNDOCUMENTED, "undocumented"),
        (node.installed, policy.FROM_A_PACKAGE, f"from the package {node.package}"),
    )
    weight = 1.0
    for holds, factor, _ in signs:
        weight *= factor if holds else 1
    return Importance(round(weight, 3), tuple(reason for holds, _, reason in signs if holds and reason))


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
