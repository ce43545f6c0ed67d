"""Where drafted definitions go in a project's YAML, in the spec that its dbt reads."""

from collections.abc import Sequence
from typing import Any

from kpi.adoption import latest_spec, yaml_text
from kpi.adoption.changes import Change, exact_text, unused_path
from kpi.catalog import Node
from kpi.dbt.specs import IGNORES_LEGACY_SPEC, READS_NEW_SPEC
from kpi.errors import InputError
from kpi.workspace import Workspace

Json = dict[str, Any]

_SECTIONS = {"model": "models", "seed": "seeds", "snapshot": "snapshots"}


def uses_latest_spec(workspace: Workspace) -> bool:
    """dbt 1.12 reads both specs. It refuses some windows in the latest, so that waits until the project uses it."""
    version, catalog = workspace.project.dbt_version, workspace.catalog
    if not version or version < READS_NEW_SPEC:
        return False
    if not reads_legacy_spec(workspace):
        return True
    models = [catalog.semantic_model(node.name) for node in catalog.nodes("semantic_model")]
    return bool(models) and not any(model.measures for model in models)


def reads_legacy_spec(workspace: Workspace) -> bool:
    return (workspace.project.dbt_version or (1, 0)) < IGNORES_LEGACY_SPEC


def obstacle_to_latest_spec(node: Node) -> str:
    """Why a table can't have a semantic model in the latest spec. Empty if it can."""
    if node.resource_type != "model":
        return f"{node.name} is a {node.resource_type}"
    return f"{node.name} is {'versioned' if node.version else 'from a package'}" * bool(node.installed or node.version)


class YamlFiles:
    """Additions to a project's YAML. A new file is known by its `stem`: its path without `.yml`."""

    def __init__(self, workspace: Workspace, header: str = "") -> None:
        self._project, self._header = workspace.project, header
        self._edited: dict[str, Change] = {}
        self._new: dict[str, dict[str, list[Json]]] = {}

    def add(self, stem: str, section: str, entries: Sequence[Json]) -> None:
        if entries:
            self._new.setdefault(stem, {}).setdefault(section, []).extend(entries)

    def describe(self, node: Node, addition: Json, stem: str) -> None:
        """Adds to a model's entry. dbt allows each model one, so it goes into a new file only if there is none."""
        section = _SECTIONS[node.resource_type]
        if node.yaml_path:
            self.extend(node.yaml_path, section, node.name, addition)
            return
        entries = self._new.setdefault(stem, {}).setdefault(section, [])
        entries[:] = yaml_text.merged(entries, [{"name": node.name, **addition}])

    def extend(self, path: str, section: str, name: str, addition: Json) -> None:
        text, holder = self.text_of(path), (section, {"name": name})
        if not yaml_text.has(text, holder):
            raise InputError(f"{name} is not written plainly in {path}.")
        try:
            after = yaml_text.merge(text, holder, addition)
        except InputError:
            raise InputError(f"{name} in {path} can't be added to without changing what is there.") from None
        self._edited[path] = Change(path, after, self._edited[path].before if path in self._edited else text)

    def add_latest(self, node: Node, model: Json, metrics: Sequence[Json], stem: str, *, is_new: bool = True) -> None:
        """Adds a semantic model, or to one, in the latest spec. `metrics` are in that spec already."""
        if obstacle := obstacle_to_latest_spec(node):
            raise InputError(
                f"{obstacle}, which can't have a semantic model in dbt's latest spec. Build a model on it."
            )
        text = self.text_of(node.yaml_path) if node.yaml_path else ""
        occupied = [
            column.name.lower()
            for column in node.columns
            for role in ("entity", "dimension")
            if yaml_text.has(text, ["models", {"name": node.name}, "columns", {"name": column.name}, role])
        ]
        entry = latest_spec.model_entry(model, is_new=is_new, occupied=occupied)
        self.describe(node, entry | ({"metrics": list(metrics)} if metrics else {}), stem)

    def text_of(self, path: str) -> str:
        return self._edited[path].after if path in self._edited else exact_text(self._project.root / path) or ""

    def changes(self) -> list[Change]:
        changes = [each for each in self._edited.values() if each.after != each.before]
        for stem, content in self._new.items():
            sections = [yaml_text.dump({section: entries}) for section, entries in content.items()]
            text = "\n".join([f"{self._header}version: 2\n", *sections])
            changes.append(Change(unused_path(self._project, stem, ".yml"), text))
        return changes
