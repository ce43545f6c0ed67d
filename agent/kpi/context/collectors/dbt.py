"""Changes to models and metric definitions in the dbt project's own git history.

Each event keeps the names that changed, so that it counts for every metric downstream of them and for no other.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any, ClassVar

import yaml

from kpi.context.collectors.collector import Item, Run
from kpi.context.collectors.git import Commit, Git, git
from kpi.context.entry import EVERY_NODE

MAX_NODES = 300

_NAMED = 4
_DEFINED_IN_YAML = ("metrics", "semantic_models", "models", "sources", "seeds", "snapshots")
_ONLY_DESCRIBES = frozenset(
    ("description", "label", "meta", "docs", "tags", "tests", "data_tests", "freshness", "group", "data_type")
)
_COMMENTS = re.compile(r"(?s)('[^'\n]*')|--[^\n]*|/\*.*?\*/|\{#.*?#\}")


class Dbt(Git):
    worth_summarising: ClassVar[bool] = False

    def fetch(self, run: Run) -> Iterator[Item]:
        for commit in self.commits(run):
            # The first commit, or the first of a shallow clone, only seems to add everything.
            if commit.parent and (nodes := sorted(_changed_nodes(self.folder(run), commit, run.project.definition))):
                more = f" and {len(nodes) - _NAMED} more" if len(nodes) > _NAMED else ""
                text = f"{commit.item.text[:200]} (changed {', '.join(nodes[:_NAMED])}{more})"
                yield replace(commit.item, text=text, nodes=tuple(nodes) if len(nodes) <= MAX_NODES else (EVERY_NODE,))


def _changed_nodes(folder: Path, commit: Commit, project: dict[str, Any]) -> set[str]:
    """Names whose definition differs. One that was only moved, reformatted or documented has not changed."""
    before: dict[tuple[str, str], object] = {}
    after: dict[tuple[str, str], object] = {}
    for path, old, new in _changed_files(folder, commit):
        before |= _definitions(path, old, project)
        after |= _definitions(path, new, project)
    changed = {key for key in before.keys() | after.keys() if before.get(key) != after.get(key)}
    names = {name for kind, name in changed if kind != "macro"}
    if macros := [part for kind, name in changed if kind == "macro" for part in ("-e", name)]:
        users = git(folder, "grep", "-lwFz", *macros, commit.sha, "--", "*.sql", check=False).decode(errors="replace")
        paths = [PurePosixPath(each.partition(":")[2]) for each in users.split("\0") if each]
        names |= {name for path in paths for kind, name in _definitions(path, "x", project) if kind == "sql"}
    return names


def _changed_files(folder: Path, commit: Commit) -> Iterator[tuple[PurePosixPath, str, str]]:
    kinds = ("*.sql", "*.py", "*.csv", "*.yml", "*.yaml")
    raw = git(folder, "diff-tree", "-r", "-z", "--relative", str(commit.parent), commit.sha, "--", *kinds)
    fields = raw.decode(errors="replace").split("\0")
    blobs = [blob for record in fields[:-1:2] for blob in record.split()[2:4]]
    stream = git(folder, "cat-file", "--batch", given="".join(f"{blob}\n" for blob in blobs).encode())
    contents, position = [], 0
    for _ in blobs:
        end = stream.index(b"\n", position)
        size = stream[position:end].split()[-1]
        # The side on which a file doesn't exist is reported as missing, with no content.
        position = end + 1 + (int(size) + 1 if size.isdigit() else 0)
        contents.append(stream[end + 1 : position].decode(errors="replace"))
    return zip(map(PurePosixPath, fields[1::2]), contents[::2], contents[1::2], strict=True)


def _definitions(path: PurePosixPath, text: str, project: dict[str, Any]) -> dict[tuple[str, str], object]:
    def is_under(setting: str, default: str) -> bool:
        folders = project.get(setting)
        return any(map(path.is_relative_to, map(str, folders) if isinstance(folders, list) else [default]))

    if not text or is_under("test-paths", "tests") or is_under("analysis-paths", "analyses"):
        return {}
    if path.suffix in (".yml", ".yaml"):
        return _in_yaml(text)
    if path.suffix == ".csv":
        return {("seed", path.stem): text.split()} if is_under("seed-paths", "seeds") else {}
    if path.suffix == ".py" and "def model(" not in text:
        return {}
    code = " ".join(_COMMENTS.sub(lambda found: found[1] or " ", text).split())
    if is_under("macro-paths", "macros"):
        macros = re.findall(r"\{%-? ?macro (?:\w+?__)?(\w+)(.*?)endmacro", code)
        return {("macro", name): [body for other, body in macros if other == name] for name, _ in macros}
    return {("sql", name): code for name in (path.stem, re.sub(r"_v\d+$", "", path.stem))}


def _in_yaml(text: str) -> dict[tuple[str, str], object]:
    try:
        document = yaml.safe_load(text)
        sections = {kind: document.get(kind) for kind in _DEFINED_IN_YAML} if isinstance(document, dict) else {}
        listed = [(kind, each) for kind, nodes in sections.items() if isinstance(nodes, list) for each in nodes]
        nodes = [(kind, each) for kind, each in listed if isinstance(each, dict) and "name" in each]
        return {(kind, str(each["name"])): kept for kind, each in nodes if (kept := _what_computes(each))}
    except (yaml.YAMLError, ValueError, RecursionError):
        return {}


def _what_computes(value: Any, key: str = "") -> Any:
    """`value` without its documentation. Nothing is left of a node or a column that has only a name and that."""
    if isinstance(value, list):
        return [kept for each in value if (kept := _what_computes(each, key)) not in (None, {})]
    if not isinstance(value, dict):
        return value
    pairs = ((name, _what_computes(each, name)) for name, each in value.items() if name not in _ONLY_DESCRIBES)
    kept = {name: each for name, each in pairs if each not in (None, {}, [])}
    return {} if list(kept) == ["name"] and key in ("", "columns", "tables") else kept
