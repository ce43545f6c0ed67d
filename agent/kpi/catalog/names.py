"""The ways to spell a node's name, and which node a spelling means."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

from kpi.catalog.artifacts import Json
from kpi.catalog.values import TABLE_TYPES

# A name that several kinds of node share means the first of these. Within one rank, it is a clash.
_RANKS = {"model": 0, "seed": 0, "snapshot": 0, "metric": 1, "source": 2, "semantic_model": 3}
_OTHER_RANK = 4
_SECOND_NAME = 10
_CALL = re.compile(r"\b(ref|source)\s*\(([^()]*)\)")


def spellings(unique_id: str, entry: Json) -> Iterator[tuple[str, int]]:
    """Each name in lower case, with its rank: the lowest wins."""
    name, package = str(entry["name"]).lower(), str(entry.get("package_name")).lower()
    rank = _RANKS.get(entry["resource_type"], _OTHER_RANK)
    version = entry.get("version") if entry["resource_type"] == "model" else None
    names = [name] if version is None or str(version) == str(entry.get("latest_version")) else []
    if version is not None:
        names += [f"{name}.v{version}".lower(), f"{name}_v{version}".lower()]
    if source := entry.get("source_name"):
        names.append(f"{source.lower()}.{name}")
    yield unique_id.lower(), -1
    for each in names:
        yield each, rank
        yield f"{package}.{each}", rank
    if (alias := str(entry.get("alias") or entry.get("identifier") or name).lower()) not in (name, *names):
        yield alias, rank + _SECOND_NAME


def referenced_name(text: str) -> str | None:
    """The name in the first `ref(...)` or `source(...)` of `text`, spelt as `spellings` would."""
    call = _CALL.search(text)
    if not call:
        return None
    version = re.search(r"\b(?:v|version)\s*=\s*['\"]?([\w.]+)", call[2])
    words = re.findall(r"['\"]([^'\"]+)['\"]", call[2][: version.start()] if version else call[2])
    return ".".join([*words, *([f"v{version[1]}"] if version else [])])


class TableNames:
    """Finds the table that an annotation or a test names."""

    def __init__(self, entries: Mapping[str, Json]) -> None:
        self._found: dict[str, list[tuple[int, str, str]]] = defaultdict(list)
        for unique_id, entry in entries.items():
            if entry["resource_type"] in TABLE_TYPES:
                for spelling, rank in spellings(unique_id, entry):
                    self._found[spelling].append((rank, str(entry.get("package_name")), unique_id))

    def find(self, name: str, package: str) -> str | None:
        """As in dbt's `ref`, the asking package's own table comes first."""
        found = self._found.get((referenced_name(name) or name).lower())
        return min(found, key=lambda each: (each[0], each[1] != package))[2] if found else None
