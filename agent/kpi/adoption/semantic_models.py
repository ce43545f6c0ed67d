"""The semantic models that a project has already."""

from kpi.catalog import Catalog


def semantic_models_by_table(catalog: Catalog) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for node in catalog.nodes("semantic_model"):
        for table in node.parents:
            found.setdefault(table, []).append(node.name)
    return found
