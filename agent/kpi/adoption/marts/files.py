"""The drafts as changes to files: annotations, and each mart's semantic model and metrics."""

from typing import Any

from kpi.adoption import latest_spec, yaml_text
from kpi.adoption.changes import Change
from kpi.adoption.marts import DraftedMarts
from kpi.adoption.marts.choice import models_folder
from kpi.adoption.marts.mart import Mart
from kpi.adoption.yaml_files import YamlFiles, reads_legacy_spec, uses_latest_spec
from kpi.errors import InputError
from kpi.workspace import Workspace

Json = dict[str, Any]

_HEADER = "# Drafted by `kpi init` from the model's tests, types and data. Check each metric, and edit freely.\n"


def changes_for(workspace: Workspace, drafted: DraftedMarts) -> tuple[list[Change], list[str]]:
    """The changes, and a note on each annotation that could not be added."""
    files, notes = YamlFiles(workspace, _HEADER), []
    is_latest = uses_latest_spec(workspace)
    for mart in drafted.marts:
        node, definitions = mart.node, drafted.definitions.get(mart)
        stem = f"{models_folder(workspace.catalog, node)}/{node.name}{'_semantic' * bool(definitions)}"
        if not (node.installed or node.version) and (annotations := _annotations(mart, files)):
            try:
                files.describe(node, annotations, stem)
            except InputError as error:
                notes.append(f"{node.name} is not annotated: {error}")
        if not definitions:
            continue
        model = definitions.semantic_model
        if is_latest:
            placed = latest_spec.place_metrics([model], definitions.metrics, ())
            try:
                files.add_latest(node, model, placed.get(model["name"], ()), stem)
                files.add(stem, "metrics", placed.get("", ()))
                continue
            except InputError:
                if not reads_legacy_spec(workspace):
                    raise
        files.add(stem, "semantic_models", [model])
        files.add(stem, "metrics", definitions.metrics)
    return files.changes(), notes


def _annotations(mart: Mart, files: YamlFiles) -> Json:
    """Those that the team has not written itself, in the shape of the model's entry."""
    node = mart.node
    text = files.text_of(node.yaml_path) if node.yaml_path else ""

    def placed(meta: Json, *steps: yaml_text.Step) -> Json:
        # dbt refuses an entry that has `meta` in both places.
        is_older = yaml_text.has(text, [f"{node.resource_type}s", {"name": node.name}, *steps, "meta"])
        return {} if not meta else {"meta": meta} if is_older else {"config": {"meta": meta}}

    meta: Json = {}
    if mart.grain and not node.grain_note and (node.grain_inferred or not node.grain):
        meta["grain"] = list(mart.grain)
    if mart.links and all(key.inferred for key in node.join_keys):
        meta["join_keys"] = [
            {
                "column": link.column.name,
                "to": f"{link.to.name}.{link.to_column}",
                "cardinality": "one_to_one" if link.column is mart.key else "many_to_one",
            }
            for link in mart.links
        ]
    declared = {column.name.lower() for column in node.columns if column.pii}
    personal = [each.name for each in mart.playing("personal") if each.name.lower() not in declared]
    columns = [{"name": name, **placed({"pii": True}, "columns", {"name": name})} for name in personal]
    return placed(meta) | ({"columns": columns} if columns else {})
