"""Results kept in `.kpi/diagnoses/`, one JSON file each."""

import json
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from kpi.analyses import read_result
from kpi.errors import InputError, UnclearError
from kpi.files import read_text, write_atomically
from kpi.project import Project
from kpi.result import FORMAT_VERSION, Result

_CHOICES_SHOWN = 5

ResultT = TypeVar("ResultT", bound=Result)


def save_result(project: Project, result: Result) -> Path:
    path = project.state_dir() / "diagnoses" / f"{result.id}.json"
    write_atomically(path, result.model_dump_json(indent=1))
    return path


def load_result(project: Project, name: str, kind: type[ResultT]) -> ResultT:
    """By its id, by the start or end of its id, or as `last`, which is the last of its `kind`."""
    paths, name = _paths(project), name.strip()
    is_last = name.lower() == "last"
    found = (
        paths
        if is_last
        else [each for each in paths if name and name in (each.stem[: len(name)], each.stem[-len(name) :])]
    )
    if not is_last and len(found) > 1:
        choices = [path.stem for path in found[:_CHOICES_SHOWN]]
        raise UnclearError(f"Several diagnoses match {name!r}: {', '.join(choices)}. Give more of the id.", choices)
    for result in map(_read, found):
        if isinstance(result, kind):
            return result
    if is_last or not paths:
        raise InputError("No diagnosis has been saved in this project. Run `kpi diagnose` without --no-save.")
    latest = ", ".join(path.stem for path in paths[:_CHOICES_SHOWN])
    raise InputError(f"There is no saved diagnosis {name[:80]!r}. The latest are {latest}.")


def _paths(project: Project) -> list[Path]:
    paths = (project.state_path / "diagnoses").glob("[!.]*.json")
    return sorted(paths, key=lambda path: (path.stem[:15], path.stat().st_mtime_ns), reverse=True)


def _read(path: Path) -> Result:
    try:
        content = json.loads(read_text(path))
        if content.get("format_version", FORMAT_VERSION) > FORMAT_VERSION:
            raise InputError(f"{path} was saved by a newer kpi. Upgrade kpi to open it.")
        return read_result(content)
    except (json.JSONDecodeError, ValidationError, TypeError, AttributeError):
        raise InputError(f"{path} is damaged. Delete it, and run the diagnosis again.") from None
