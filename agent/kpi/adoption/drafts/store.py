"""Drafts, kept in `.kpi/drafts/` with the copies of the project on which they run."""

import hashlib
import json
import os
import shutil
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from kpi.adoption.drafts.reading import Definitions
from kpi.errors import InputError, suggest
from kpi.files import read_text, write_atomically
from kpi.project import Project

_KEPT_COPIES = 3


class Draft(BaseModel):
    """Its id holds a digest of its definitions, so an answer that cites it always means the same thing."""

    model_config = ConfigDict(frozen=True)

    version: Literal[1] = 1
    id: str = Field(pattern=r"^\w+-[a-z]+$")
    created_at: datetime
    definitions: Definitions
    metrics: tuple[str, ...] = ()
    accepted: bool = False

    @property
    def name(self) -> str:
        return self.id.rpartition("-")[0]

    @property
    def saved_queries(self) -> tuple[str, ...]:
        return tuple(each["name"] for each in self.definitions.get("saved_queries", ()))


def new_draft(definitions: Definitions) -> Draft:
    first = definitions.get("saved_queries") or definitions.get("metrics") or definitions["semantic_models"]
    # Letters only, since digits in an answer are taken for figures.
    digest = "".join(chr(ord("a") + byte % 26) for byte in hashlib.sha256(json.dumps(definitions).encode()).digest())
    return Draft(id=f"{first[0]['name'][:60]}-{digest[:6]}", created_at=datetime.now(UTC), definitions=definitions)


def save(project: Project, draft: Draft) -> None:
    write_atomically(project.state_dir() / "drafts" / f"{draft.id}.json", draft.model_dump_json(indent=2))


def list_drafts(project: Project) -> list[Draft]:
    """Newest first."""
    return sorted(map(_read, _paths(project).values()), key=lambda draft: draft.created_at, reverse=True)


def find_draft(project: Project, name: str) -> Draft:
    """By its id, or by the start of just one."""
    paths, name = _paths(project), name.strip()
    found = [name] if name in paths else [each for each in paths if name and each.startswith(name)]
    if len(found) > 1:
        raise InputError(f"{name!r} could be {' or '.join(found[:8])}. Give the whole id.")
    if not found:
        raise InputError(f"There is no draft {name[:80]!r}.{suggest(name[:80], paths) or ' `kpi drafts` lists them.'}")
    return _read(paths[found[0]])


def delete(project: Project, draft: Draft) -> None:
    _paths(project)[draft.id].unlink()
    shutil.rmtree(copy_folder(project, draft), ignore_errors=True)


def copy_folder(project: Project, draft: Draft) -> Path:
    return _folder(project) / "copies" / draft.id


def make_room(project: Project, draft: Draft) -> None:
    """Only the copies last used are kept. Any other is made again when it is needed."""
    folder = copy_folder(project, draft)
    folder.mkdir(parents=True, exist_ok=True)
    os.utime(folder)
    others = sorted((each for each in folder.parent.iterdir() if each != folder), key=os.path.getmtime, reverse=True)
    for old in others[_KEPT_COPIES - 1 :]:
        shutil.rmtree(old, ignore_errors=True)


def _folder(project: Project) -> Path:
    return project.root / ".kpi" / "drafts"


def _paths(project: Project) -> dict[str, Path]:
    return {path.stem: path for path in sorted(_folder(project).glob("[!.]*.json"))}


def _read(path: Path) -> Draft:
    try:
        return Draft.model_validate_json(read_text(path))
    except ValidationError:
        raise InputError(f"{path} is damaged, or was written by a newer kpi. Upgrade kpi, or delete it.") from None
