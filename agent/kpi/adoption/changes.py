"""Edits to a project's files, which are shown as a diff first and then made all or not at all."""

import difflib
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from kpi.errors import InputError, KpiError
from kpi.files import read_text, write_atomically
from kpi.project import Project


@dataclass(frozen=True)
class Change:
    """`path` is from the project's folder. `before` is None for a new file."""

    path: str
    after: str
    before: str | None = None


def exact_text(path: Path) -> str | None:
    """A file's text with its line endings and byte order mark, or None if there is no such file."""
    if not path.exists():
        return None
    read_text(path)
    return path.read_bytes().decode()


def unused_path(project: Project, stem: str, suffix: str) -> str:
    path, number = f"{stem}{suffix}", 1
    while (project.root / path).exists():
        number += 1
        path = f"{stem}_{number}{suffix}"
    return path


def diff(changes: Sequence[Change]) -> str:
    return "".join(line for change in changes for line in _diff_lines(change))


def apply(project: Project, changes: Sequence[Change]) -> None:
    with FileLock(project.state_dir() / "changes.lock"):
        for change in changes:
            path = project.root / change.path
            if exact_text(path) != change.before:
                raise InputError(f"{change.path} has changed since the diff was made. Nothing was written. Try again.")
            if change.before is not None and not os.access(path, os.W_OK):
                raise KpiError(f"{change.path} is read-only. Nothing was written. Make it writable.")
        begun = []
        try:
            for change in changes:
                begun.append(change)
                write_atomically(project.root / change.path, change.after)
        except BaseException:
            for change in begun:
                _undo(project.root / change.path, change.before)
            raise
        forget_parses(project)


def forget_parses(project: Project) -> None:
    """Makes dbt read every file next time. Its partial parse can miss what is added to a semantic model's YAML."""
    name = "partial_parse.msgpack"
    for cache in (project.artifacts_dir / name, *project.root.glob(f".kpi/catalog/*/parsed/{name}")):
        with suppress(OSError):
            cache.unlink()


def _undo(path: Path, before: str | None) -> None:
    with suppress(OSError, KpiError):
        if before is None:
            path.unlink(missing_ok=True)
        else:
            write_atomically(path, before)


def _diff_lines(change: Change) -> Iterator[str]:
    old, new = ((text or "").splitlines(keepends=True) for text in (change.before, change.after))
    origin = "/dev/null" if change.before is None else f"a/{change.path}"
    for line in difflib.unified_diff(old, new, origin, f"b/{change.path}"):
        yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"
