"""A draft as changes to files: a new one, and additions to the semantic models that the project has."""

from kpi.adoption import yaml_text
from kpi.adoption.changes import Change, exact_text, unused_path
from kpi.adoption.drafts.guard import ELEMENTS, existing_model, table_of
from kpi.adoption.drafts.reading import Json
from kpi.adoption.drafts.store import Draft
from kpi.adoption.marts.choice import models_folder
from kpi.adoption.time_spine import draft_time_spine
from kpi.catalog import Node
from kpi.errors import InputError
from kpi.workspace import Workspace


def changes_for(workspace: Workspace, draft: Draft) -> list[Change]:
    catalog, project = workspace.catalog, workspace.project
    edits: dict[str, Change] = {}
    new_models = []
    for entry in draft.definitions.get("semantic_models", ()):
        if node := existing_model(catalog, entry):
            text = exact_text(project.root / node.path) or ""
            edit = edits.get(node.path) or Change(node.path, text, text)
            edits[node.path] = Change(node.path, _extended(edit.after, node, entry), edit.before)
        else:
            new_models.append(entry)
    has_no_home = new_models and not catalog.metric_names()
    folder = models_folder(catalog, table_of(catalog, new_models[0]) if has_no_home else None)
    content = draft.definitions | {"semantic_models": new_models}
    changes = list(edits.values())
    if sections := [yaml_text.dump({key: value}) for key, value in content.items() if value]:
        path = unused_path(project, f"{folder}/{draft.name}", ".yml")
        changes.append(Change(path, "\n".join(["version: 2\n", *sections])))
    return [*changes, *(draft_time_spine(workspace, folder) if new_models else ())]


def _extended(text: str, node: Node, entry: Json) -> str:
    holder: list[yaml_text.Step] = ["semantic_models", {"name": node.name}]
    if node.installed or not yaml_text.has(text, holder):
        raise InputError(f"{node.name} is not written plainly in {node.path}. Draft a semantic model of another name.")
    if set(entry) - {"name", "model", *ELEMENTS} or not set(entry) & set(ELEMENTS):
        raise InputError(
            f"The semantic model {node.name} exists. Give only its name and its new {', '.join(ELEMENTS)}."
        )
    for kind in ELEMENTS:
        for element in entry.get(kind, ()):
            steps: list[yaml_text.Step] = [*holder, kind, {"name": element["name"]}]
            if yaml_text.has(text, steps):
                raise InputError(f"{node.name} has {element['name']} already, and a draft only adds. Leave it out.")
            try:
                text = yaml_text.add(text, steps, element)
            except InputError as error:
                raise InputError(f"{node.name} in {node.path}: {error}.") from None
    return text
