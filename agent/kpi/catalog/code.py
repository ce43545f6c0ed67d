"""A model's SQL with its Jinja gone, from wherever that can be had without running dbt."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from kpi.catalog.index import Index
from kpi.catalog.names import referenced_name
from kpi.catalog.values import Node

_DIALECTS = {"sqlserver": "tsql", "synapse": "tsql", "fabric": "tsql", "glue": "spark", "alloydb": "postgres"}
_SILENT_JINJA = re.compile(r"\{#.*?#\}|\{\{-?\s*config\s*\(.*?\)\s*-?\}\}", re.DOTALL)
_REFERENCE = re.compile(r"\{\{-?\s*(?:ref|source)\s*\([^()]*\)\s*-?\}\}")


@dataclass(frozen=True)
class Code:
    index: Index
    root: Path | None
    target_folder: Path | None

    @property
    def dialect(self) -> str | None:
        from sqlglot import Dialect

        adapter = str(self.index.metadata.get("adapter_type"))
        name = _DIALECTS.get(adapter, adapter)
        return name if Dialect.get(name) else None

    def written(self, number: int) -> str:
        """Compiled if the manifest had it so, and otherwise as in the model's file."""
        found = self.index.among("select sql from code", [number])
        return found[0][0] if found else ""

    def sql(self, number: int) -> str | None:
        """`dbt parse` leaves no compiled SQL in the manifest, but the last build's files may still be good."""
        found = self.index.among("select compiled, sql from code", [number])
        if not found:
            return None
        is_compiled, text = found[0]
        return (
            text if is_compiled else self._with_references(number, text) or self._compiled_file(self.index.node(number))
        )

    def _with_references(self, number: int, text: str) -> str | None:
        parents = set(self.index.neighbours(number, "upstream"))

        def relation(call: re.Match[str]) -> str:
            meant = [at for _, at, _, _ in self.index.named(referenced_name(call[0]) or "") if at in parents]
            return (self.index.node(meant[0]).relation or self.index.node(meant[0]).name) if meant else call[0]

        plain = _REFERENCE.sub(relation, _SILENT_JINJA.sub("", text))
        return None if "{{" in plain or "{%" in plain else plain

    def _compiled_file(self, node: Node) -> str | None:
        if self.root and self.target_folder:
            path = self.target_folder / "compiled" / node.package / node.path
            with suppress(OSError, ValueError):
                if node.installed or path.stat().st_mtime >= (self.root / node.path).stat().st_mtime:
                    return path.read_text(encoding="utf-8")
        return None
