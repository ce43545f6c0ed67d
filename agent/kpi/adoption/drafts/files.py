"""A draft as changes to files: a new one, and additions to the models and semantic models that the project has."""

from kpi.adoption import latest_spec
from kpi.adoption.changes import Change
from kpi.adoption.drafts.guard import ELEMENTS, existing_model, table_of
from kpi.adoption.drafts.reading import Json
from kpi.adoption.drafts.store import Draft
from kpi.adoption.marts.choice import models_folder
from kpi.adoption.semantic_models import semantic_models_by_table
from kpi.adoption.time_spine import draft_time_spine
from kpi.adoption.yaml_files import YamlFiles, uses_latest_spec
from kpi.catalog import Catalog
from kpi.errors import InputError
from kpi.workspace import Workspace


def changes_for(workspace: Workspace, draft: Draft) -> list[Change]:
    catalog, files = workspace.catalog, YamlFiles(workspace)
    models, metrics = (draft.definitions.get(section, []) for section in ("semantic_models", "metrics"))
    new_models = [entry for entry in models if not existing_model(catalog, entry)]
    has_no_home = new_models and not catalog.metric_names()
    folder = models_folder(catalog, table_of(catalog, new_models[0]) if has_no_home else None)
    stem = f"{folder}/{draft.name}"
    for entry in models:
        _refuse_changes(catalog, entry)
    if uses_latest_spec(workspace):
        placed = latest_spec.place_metrics(models, metrics, catalog.metric_names())
        for entry in models:
            table, is_new = table_of(catalog, entry), entry in new_models
            if is_new and (own := semantic_models_by_table(catalog).get(table.unique_id)):
                raise InputError(f"{table.name} can have one semantic model only. Add to {own[0]}, under that name.")
            files.add_latest(table, entry, placed.get(entry["name"], ()), stem, is_new=is_new)
        files.add(stem, "metrics", placed.get("", ()))
    else:
        for entry in models:
            if node := existing_model(catalog, entry):
                elements = {kind: entry[kind] for kind in ELEMENTS if kind in entry}
                files.extend(node.path, "semantic_models", node.name, elements)
        files.add(stem, "semantic_models", new_models)
        files.add(stem, "metrics", metrics)
    files.add(stem, "saved_queries", draft.definitions.get("saved_queries", ()))
    return [*files.changes(), *(draft_time_spine(workspace, folder) if new_models else ())]


def _refuse_changes(catalog: Catalog, entry: Json) -> None:
    """A draft can add to a semantic model of the project's own, and can change nothing in it."""
    if not (node := existing_model(catalog, entry)):
        return
    if node.installed:
        raise InputError(f"{node.name} is from a package. Draft a semantic model of another name.")
    if set(entry) - {"name", "model", *ELEMENTS} or not set(entry) & set(ELEMENTS):
        raise InputError(
            f"The semantic model {node.name} exists. Give only its name and its new {', '.join(ELEMENTS)}."
        )
    model = catalog.semantic_model(node.name)
    for kind in ELEMENTS:
        there = {each.name.lower() for each in getattr(model, kind)}
        if twice := [each["name"] for each in entry.get(kind, ()) if each["name"].lower() in there]:
            raise InputError(f"{node.name} has {twice[0]} already, and a draft only adds. Leave it out.")
