"""The drafts as changes to files: a new one for each mart, and annotations in the YAML that it has."""

from collections.abc import Iterator, Sequence
from typing import Any

from kpi.adoption import yaml_text
from kpi.adoption.changes import Change, exact_text, unused_path
from kpi.adoption.marts import Drafted
from kpi.adoption.marts.choice import models_folder
from kpi.adoption.marts.mart import Mart
from kpi.errors import InputError
from kpi.workspace import Workspace

_HEADER = "# Drafted by `kpi init` from the model's tests, types and data. Check each metric, and edit freely.\n"
_SECTIONS = {"model": "models", "seed": "seeds", "snapshot": "snapshots"}


def changes_for(workspace: Workspace, drafts: Sequence[Drafted]) -> tuple[list[Change], list[str]]:
    """The changes, and a note on each annotation that could not be added."""
    project = workspace.project
    edits: dict[str, Change] = {}
    new, notes = [], []
    for draft in drafts:
        node, content = draft.mart.node, dict[str, Any]()
        annotations = [] if node.installed or node.version else list(_annotations(draft.mart))
        if node.yaml_path and annotations:
            text = exact_text(project.root / node.yaml_path) or ""
            edit = edits.get(node.yaml_path) or Change(node.yaml_path, text, text)
            try:
                edits[edit.path] = Change(edit.path, _annotated(edit.after, draft.mart, annotations), edit.before)
            except InputError as error:
                notes.append(f"{node.name} is not annotated in {node.yaml_path}: {error}.")
        elif annotations:
            content[_SECTIONS[node.resource_type]] = [_entry(node.name, annotations)]
        if draft.definitions:
            content |= {"semantic_models": [draft.definitions.semantic_model], "metrics": draft.definitions.metrics}
        if sections := [yaml_text.dump({key: value}) for key, value in content.items() if value]:
            stem = f"{models_folder(workspace.catalog, node)}/{node.name}{'_semantic' * bool(draft.definitions)}"
            new.append(Change(unused_path(project, stem, ".yml"), "\n".join([f"{_HEADER}version: 2\n", *sections])))
    return [*(edit for edit in edits.values() if edit.after != edit.before), *new], notes


def _annotations(mart: Mart) -> Iterator[tuple[str | None, str, object]]:
    """The column, if it is a column's, with the key and the value of each that the team has not written itself."""
    node = mart.node
    if mart.grain and not node.grain_note and (node.grain_inferred or not node.grain):
        yield None, "grain", list(mart.grain)
    if mart.links and all(key.inferred for key in node.join_keys):
        keys = [
            {
                "column": link.column.name,
                "to": f"{link.to.name}.{link.to_column}",
                "cardinality": "one_to_one" if link.column == mart.key else "many_to_one",
            }
            for link in mart.links
        ]
        yield None, "join_keys", keys
    declared = {column.name.lower() for column in node.columns if column.pii}
    yield from ((each.name, "pii", True) for each in mart.playing("personal") if each.name.lower() not in declared)


def _entry(name: str, annotations: Sequence[tuple[str | None, str, object]]) -> dict[str, Any]:
    meta = {key: value for column, key, value in annotations if not column}
    columns = [{"name": column, "config": {"meta": {key: value}}} for column, key, value in annotations if column]
    return {"name": name} | ({"config": {"meta": meta}} if meta else {}) | ({"columns": columns} if columns else {})


def _annotated(text: str, mart: Mart, annotations: Sequence[tuple[str | None, str, object]]) -> str:
    for column, key, value in annotations:
        holder: list[yaml_text.Step] = [_SECTIONS[mart.node.resource_type], {"name": mart.node.name}]
        if not yaml_text.has(text, holder):
            raise InputError("its name is not written plainly there")
        holder += ["columns", {"name": column}] if column else []
        # dbt refuses an entry that has `meta` in both places.
        meta = ["meta"] if yaml_text.has(text, [*holder, "meta"]) else ["config", "meta"]
        text = yaml_text.add(text, [*holder, *meta, key], value)
    return text
