"""Changes to `memory.md`, which touch only their own lines."""

from collections.abc import Callable
from dataclasses import replace

from kpi.context.entry import Entry
from kpi.context.layout import page
from kpi.context.memory_format import read_entries, strike, unstrike, write_entry
from kpi.context.memory_index import MemoryIndex, stamp
from kpi.project import Project


class Editor:
    """Changes to memory that are waiting to be written."""

    def __init__(self, project: Project, index: MemoryIndex) -> None:
        self.index = index
        self._project = project
        self._added: dict[str, Entry] = {}
        self._replaced: list[tuple[Entry, Entry]] = []
        self._edited: list[tuple[Entry, Callable[[str], str]]] = []

    def find(self, name: str) -> Entry | None:
        return self._added.get(name) or self.index.find(name)

    def placed(self, entry: Entry) -> Entry:
        return replace(entry, path=page(self._project, "memory.md", entry.area).shown)

    def append(self, entry: Entry) -> None:
        self._added[entry.id] = entry

    def replace(self, old: Entry, new: Entry) -> None:
        self._replaced.append((old, new))

    def strike(self, entry: Entry, reason: str) -> None:
        if not entry.retracted:
            self._edited.append((entry, lambda line: strike(line, reason)))

    def restore(self, entry: Entry) -> None:
        if entry.retracted:
            self._edited.append((entry, unstrike))

    def save(self) -> None:
        touched = [*self._added.values(), *(entry for entry, _ in (*self._replaced, *self._edited))]
        for area in dict.fromkeys(entry.area for entry in touched):
            self._save(area)

    def _save(self, area: str | None) -> None:
        file = page(self._project, "memory.md", area)
        before = stamp(file)
        self.index.require_unchanged(file, before)
        changed = {old.line: write_entry(new) for old, new in self._replaced if old.area == area}
        if edits := [(entry.line, edit) for entry, edit in self._edited if entry.area == area]:
            lines = file.read().split("\n")
            changed |= {number: edit(lines[number - 1]) for number, edit in edits}
        added = [write_entry(entry) for entry in self._added.values() if entry.area == area]
        first = file.rewrite(changed, added, "Memory")
        if changed or not before:
            return
        entries = read_entries("\n".join(added), file).entries
        self.index.appended(file, before, (replace(entry, line=entry.line + first - 1) for entry in entries))
