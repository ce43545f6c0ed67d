"""Saved diagnoses, and what they leave in the team's memory."""

import re
from pathlib import Path

from kpi.analyses.diagnosis.result import Diagnosis
from kpi.analyses.saved import load_result, save_result
from kpi.project import Project
from kpi.workspace import Workspace


def save_diagnosis(workspace: Workspace, diagnosis: Diagnosis, *, remember: bool = True) -> Path:
    """Store it for `kpi report` and `kpi replay` and, if it found something, add that to memory."""
    path = save_result(workspace.project, diagnosis)
    # On a team server, a conclusion may quote rows that others can't see, or leave out rows that they can.
    remember = remember and not workspace.project.person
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
    return load_result(project, name, Diagnosis)


def _filters_on_personal_data(workspace: Workspace, diagnosis: Diagnosis) -> bool:
    """A conclusion quotes its filter, and memory is committed to git and shown to models."""
    named = set(re.findall(r"\w+", (diagnosis.request.where or "").lower()))
    every = workspace.metrics.group_bys((diagnosis.metric,)).distinct() if named else ()
    personal = {each.short_name.lower() for each in every if each.pii}
    return any(part in personal for name in named for part in name.split("__"))
