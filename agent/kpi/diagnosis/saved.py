"""Diagnoses kept in `.kpi/diagnoses/`, one JSON file each, and what they leave in the team's memory."""

import json
import re
from pathlib import Path

from pydantic import ValidationError

from kpi.diagnosis.result import FORMAT_VERSION, Diagnosis
from kpi.errors import InputError, UnclearError
from kpi.files import read_text, write_atomically
from kpi.project import Project
from kpi.workspace import Workspace

_CHOICES_SHOWN = 5


def save_diagnosis(workspace: Workspace, diagnosis: Diagnosis, *, remember: bool = True) -> Path:
    """Store it for `kpi report` and `kpi replay` and, if it found something, add that to memory."""
    path = workspace.project.state_dir() / "diagnoses" / f"{diagnosis.id}.json"
    write_atomically(path, diagnosis.model_dump_json(indent=1))
    if remember and diagnosis.verdict != "no_change" and not _filters_on_personal_data(workspace, diagnosis):
        is_broken, request = diagnosis.verdict == "data_issue", diagnosis.request
        area_filter = workspace.knowledge.area(request.area).filter if request.area else None
        workspace.memory.record_finding(
            diagnosis_id=diagnosis.id,
            metric=diagnosis.metric,
            period=diagnosis.period,
            area=request.area,
            where=request.where if request.where != area_filter else None,
            verdict=diagnosis.verdict,
            segments=[driver.segment for driver in diagnosis.drivers[:3]],
            conclusion=diagnosis.conclusion,
            direction=-1 if (diagnosis.actual or 0) < (diagnosis.expected or 0) else 1,
            todos=diagnosis.next_steps[:2],
            traps=[each.finding for each in diagnosis.hypotheses if each.status == "supported"][:1]
            if is_broken
            else (),
        )
    return path


def load_diagnosis(project: Project, name: str) -> Diagnosis:
    """By its id, by the start or end of its id, or as `last`."""
    paths, name = _paths(project), name.strip()
    if not paths:
        raise InputError("No diagnosis has been saved in this project. Run `kpi diagnose` without --no-save.")
    found = [path for path in paths if name and (path.stem.startswith(name) or path.stem.endswith(name))]
    found = paths[:1] if name.lower() == "last" else found
    if len(found) > 1:
        choices = [path.stem for path in found[:_CHOICES_SHOWN]]
        raise UnclearError(f"Several diagnoses match {name!r}: {', '.join(choices)}. Give more of the id.", choices)
    if not found:
        latest = ", ".join(path.stem for path in paths[:_CHOICES_SHOWN])
        raise InputError(f"There is no saved diagnosis {name[:80]!r}. The latest are {latest}.")
    return _read(found[0])


def _filters_on_personal_data(workspace: Workspace, diagnosis: Diagnosis) -> bool:
    """A conclusion quotes its filter, and memory is committed to git and shown to models."""
    named = set(re.findall(r"\w+", (diagnosis.request.where or "").lower()))
    every = workspace.metrics.group_bys((diagnosis.metric,)).distinct() if named else ()
    personal = {each.short_name.lower() for each in every if each.pii}
    return any(part in personal for name in named for part in name.split("__"))


def _paths(project: Project) -> list[Path]:
    paths = (project.root / ".kpi" / "diagnoses").glob("[!.]*.json")
    return sorted(paths, key=lambda path: (path.stem[:15], path.stat().st_mtime_ns), reverse=True)


def _read(path: Path) -> Diagnosis:
    try:
        content = json.loads(read_text(path))
        if isinstance(content, dict) and content.get("format_version", FORMAT_VERSION) > FORMAT_VERSION:
            raise InputError(f"{path} was saved by a newer kpi. Upgrade kpi to open it.")
        return Diagnosis.model_validate(content)
    except (json.JSONDecodeError, ValidationError, TypeError):
        raise InputError(f"{path} is damaged. Delete it, and run the diagnosis again.") from None
