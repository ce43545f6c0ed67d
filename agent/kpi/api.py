"""The functions for notebooks and scripts. Each opens the project, does its work and lets go of the warehouse."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

from kpi.analyses import reports
from kpi.analyses.diagnosis import ANALYSIS, DiagnosisArguments, investigator
from kpi.analyses.diagnosis.result import Diagnosis
from kpi.errors import InputError
from kpi.language import Language
from kpi.metrics import MetricQuery
from kpi.project import Project
from kpi.warehouse import Table
from kpi.workspace import Workspace

Location: TypeAlias = str | PathLike[str]


def diagnose(
    question: str | None = None,
    *,
    metric: str | None = None,
    period: str | None = None,
    baseline: str | None = None,
    where: str | None = None,
    area: str | None = None,
    deep: bool = False,
    language: Language | None = None,
    project_dir: Location | None = None,
    profiles_dir: Location | None = None,
    target: str | None = None,
    against: str | None = None,
    by: str | Sequence[str] = (),
) -> Diagnosis:
    """Explain why a metric moved, with the built-in engine. Nothing is saved, and no model is called."""
    if language not in (None, "en", "ja"):
        raise InputError(f"There is no language {language!r}. Choose 'en' or 'ja'.")
    arguments = DiagnosisArguments(
        question=question,
        metric=metric,
        period=_text(period),
        against=_text(against),
        baseline=_text(baseline),
        by=list(_names(by)),
        where=where,
        area=area,
        deep=deep,
    )
    with _workspace(project_dir, profiles_dir, target) as workspace:
        request = arguments.request(ANALYSIS.name, workspace)
        return investigator.diagnose(workspace, request.changed(language=language))


def query(
    metrics: str | Sequence[str],
    *,
    by: str | Sequence[str] = (),
    period: str | None = None,
    where: str | None = None,
    project_dir: Location | None = None,
    profiles_dir: Location | None = None,
    target: str | None = None,
) -> list[dict[str, Any]]:
    """The values of metrics: a row for each group, in the order of `by`."""
    with _workspace(project_dir, profiles_dir, target) as workspace:
        days = None if period is None else workspace.calendar.parse(str(period))
        wanted = MetricQuery(_names(metrics), _names(by), days, where, order=_names(by))
        return _all_of(workspace.metrics.query(wanted))


def sql(
    statement: str,
    parameters: Mapping[str, str] | None = None,
    *,
    project_dir: Location | None = None,
    profiles_dir: Location | None = None,
    target: str | None = None,
) -> list[dict[str, Any]]:
    """The rows of a SELECT on the table `metrics`. `parameters` holds the value of each `:name` in it."""
    with _workspace(project_dir, profiles_dir, target) as workspace:
        return _all_of(workspace.metrics.sql(statement, dict(parameters or {})))


def write_report(diagnosis: Diagnosis, path: Location) -> None:
    """Write a report in the format that the file's extension names."""
    reports.write_report(diagnosis, Path(path))


def _workspace(project_dir: Location | None, profiles_dir: Location | None, target: str | None) -> Workspace:
    folder, profiles = (None if each is None else Path(each) for each in (project_dir, profiles_dir))
    return Workspace(Project.find(folder, profiles, target))


def _text(given: object) -> str | None:
    """A date or a Period is taken as it prints."""
    return None if given is None else str(given)


def _names(names: str | Sequence[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)


def _all_of(table: Table) -> list[dict[str, Any]]:
    """A list has no room for a warning, and a sum over some of the rows would pass for the total."""
    if table.truncated:
        raise InputError(f"The result has over {len(table.rows):,} rows. Narrow it, or raise limits.rows in kpi.yml.")
    return table.records()
