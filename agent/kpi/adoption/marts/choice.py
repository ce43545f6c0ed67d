"""Which models to draft for."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePosixPath

from kpi.adoption.marts import words
from kpi.adoption.marts.lightdash import read_lightdash
from kpi.adoption.semantic_models import semantic_models_by_table
from kpi.catalog import Catalog, Node
from kpi.errors import InputError
from kpi.project import Project

MOST_SUGGESTED = 10
MOST_CHOSEN = 50

_UNDER_CONSTRUCTION = re.compile(
    r"(?:^|/)(?:(?:stg|int|base|src|raw|tmp)_[^/]*$|(?:staging|intermediate|base|utils?|utilities)/)"
)


def suggest_marts(project: Project, catalog: Catalog) -> list[Node]:
    """The likeliest marts with no semantic model: those with Lightdash metrics, facts, then what reports rely on."""
    covered = semantic_models_by_table(catalog)
    exposed = Counter(parent for node in catalog.nodes("exposure") for parent in node.parents)
    models = [
        node
        for node in catalog.nodes("model", "seed")
        if node.resource_type == "model" or _is_bare_budget(catalog, node)
        if node.relation and not node.installed and node.unique_id not in covered and _is_latest(catalog, node)
    ]
    marts = [node for node in models if not _UNDER_CONSTRUCTION.search(node.path.lower())]
    marts = [node for node in marts if "time_spine" not in node.name]
    defined = {name for name, model in read_lightdash(project, marts).items() if model.metrics}

    def rank(node: Node) -> tuple[object, ...]:
        name = node.name.lower()
        is_fact, is_dimension = bool(words.FACT_TABLE.match(name)), bool(words.LOOKUP_TABLE.match(name))
        is_wanted = is_fact or words.is_plan(words.subject_of(name))
        use = (node.name not in defined, not is_wanted, is_dimension, -exposed[node.unique_id])
        return (*use, "mart" not in node.path, -node.tests, name)

    # In a project that has metrics, a dimension table alone adds none.
    marts = [node for node in marts if not (covered and words.LOOKUP_TABLE.match(node.name.lower()))]
    return sorted(marts, key=rank)[:MOST_SUGGESTED]


def choose_marts(catalog: Catalog, names: Sequence[str]) -> list[Node]:
    """The named models, and the tables without a semantic model that their tests or their columns' names point to."""
    if len(names) > MOST_CHOSEN:
        raise InputError(f"A diff of more than {MOST_CHOSEN} models can't be reviewed. Name fewer, and run it again.")
    covered = semantic_models_by_table(catalog)
    chosen = {node.unique_id: node for node in (catalog.node(name, "model", "seed", "snapshot") for name in names)}
    for node in chosen.values():
        if not node.relation:
            raise InputError(f"{node.name} is ephemeral, so it has no table to measure. Name a model built on it.")
        if node.unique_id in covered:
            raise InputError(f"{node.name} has the semantic model {covered[node.unique_id][0]} already. Add to that.")
        if not _is_latest(catalog, node):
            raise InputError(f"Only the latest version of {node.name} can be drafted for. Name it without a version.")
    lookups = {
        words.singular(words.subject_of(n.name)): n for n in catalog.nodes("model") if words.LOOKUP_TABLE.match(n.name)
    }
    for node in list(chosen.values()):
        tested = [catalog.node(key.to_id) for key in node.join_keys if key.to_id]
        named = [lookups.get(words.KEY.sub("", words.snake(column.name))) for column in node.columns]
        for other in filter(None, (*tested, *named)):
            is_own = other.resource_type != "source" and not other.installed and _is_latest(catalog, other)
            if is_own and other.relation and other.unique_id not in covered:
                chosen.setdefault(other.unique_id, other)
    return list(chosen.values())


def models_folder(catalog: Catalog, near: Node | None = None) -> str:
    """Where new YAML goes: beside `near`, or else where most of the project's metrics are, or its models."""
    for nodes in ([near] if near else [], catalog.nodes("metric"), catalog.nodes("model")):
        own = [node for node in nodes if not node.installed and node.resource_type in ("model", "metric")]
        if own:
            return Counter(str(PurePosixPath(node.path).parent) for node in own).most_common(1)[0][0]
    return "models"


def _is_bare_budget(catalog: Catalog, seed: Node) -> bool:
    """A budget is often a spreadsheet that no model is built on."""
    return words.is_plan(words.subject_of(seed.name)) and not catalog.downstream_names(seed.unique_id, "model")


def _is_latest(catalog: Catalog, node: Node) -> bool:
    return node.version is None or catalog.node(node.name, "model").unique_id == node.unique_id
