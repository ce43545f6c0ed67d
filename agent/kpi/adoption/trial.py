"""Trying changes on a copy of the project, with dbt, MetricFlow and the warehouse."""

import os
import re
import shutil
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from pathlib import Path

from kpi.adoption.changes import Change, exact_text, forget_parses
from kpi.catalog import open_catalog
from kpi.catalog.staleness import watched_paths
from kpi.dbt.program import Version
from kpi.errors import InputError, KpiError
from kpi.files import write_atomically
from kpi.metrics import MetricQuery
from kpi.period import Period
from kpi.project import Project
from kpi.workspace import Workspace

_PARSED = (".sql", ".yml", ".yaml", ".md", ".py", ".jinja", ".csv", ".dbtignore")
_DIMENSIONS_AT_ONCE = 40
_ANY_WEEK = Period(date(2020, 1, 6), date(2020, 1, 12))


@dataclass(frozen=True, kw_only=True)
class _Copy(Project):
    original: Project

    @property
    def environment(self) -> dict[str, str]:
        """The original's `.env` may hold secrets, so it is not copied."""
        return self.original.environment

    @cached_property
    def dbt_version(self) -> Version | None:
        return self.original.dbt_version

    @property
    def artifacts_dir(self) -> Path:
        """A `target-path` can be absolute, and so lead back to the original's artifacts."""
        return self.root / "target"


def require_drafter(project: Project) -> None:
    """A draft can define a metric on any table, and so reaches rows that no area's filter does."""
    if project.person:
        project.person.require("editor", "draft metrics")
        project.person.require_all_rows("draft metrics")


def open_trial(workspace: Workspace, changes: Sequence[Change], folder: Path) -> Workspace:
    """The project as it would be after the changes, on the same warehouse. A copy left in `folder` is reused."""
    project = workspace.project
    require_drafter(project)
    files = set(_parsed_files(project))
    # Model paths may climb out of the project, and must not climb out of the folder.
    height = max(Path(os.path.normpath(path)).parts.count("..") for path in files)
    root = folder.joinpath(*project.root.parts[-height - 1 :])
    copy = _Copy(root, project.profiles_dir, project.target, project.dbt, original=project)
    _mirror(project, copy, files, changes)
    trial = Workspace(project, workspace.progress)
    trial.warehouse = workspace.warehouse
    try:
        trial.catalog = open_catalog(copy)
    except KpiError as error:
        said = re.sub(r"(?m)^[\d:]{8} +", "", str(error).partition("reports:\n")[2] or str(error))
        kept = [line for line in said.splitlines() if not line.startswith(("Running with", "Registered", "Unable to"))]
        raise InputError("dbt refuses the draft:\n" + "\n".join(kept).replace(str(copy.root), ".")) from None
    return trial


def require_metrics(workspace: Workspace, metrics: Sequence[str]) -> None:
    """dbt passes over YAML that it does not understand with no more than a warning."""
    if missing := [name for name in metrics if name not in workspace.catalog.metric_names()]:
        raise InputError(f"dbt parsed the draft, but did not read {missing[0]} from it. Check `dbt --version`.")


def try_metrics(trial: Workspace, metrics: Sequence[str], tables: Collection[str], *, connect: bool = True) -> None:
    """Each metric must compile by day and by its dimensions in `tables`. The warehouse checks the SQL alone."""
    layer = trial.metrics
    groups: dict[tuple[str, ...], list[str]] = {}
    for metric in metrics:
        found = layer.dimensions(metric, entities=True)
        # MetricFlow refuses a query in which an entity and a metric share a name.
        names = [each.name for each in found if each.model in tables and each.name not in metrics]
        time = f"metric_time__{layer.formula(metric).grain}"
        for start in range(0, len(names) or 1, _DIMENSIONS_AT_ONCE):
            groups.setdefault((time, *names[start : start + _DIMENSIONS_AT_ONCE]), []).append(metric)
    for by, group in groups.items():
        try_query(trial, MetricQuery(tuple(group), by, _ANY_WEEK), connect=connect)


def try_query(trial: Workspace, query: MetricQuery, *, connect: bool = True) -> None:
    sql = trial.metrics.compile(query)
    if connect and trial.warehouse.estimate(sql) is None:
        trial.warehouse.run(f"{sql}\nLIMIT 0")


def _parsed_files(project: Project) -> Iterator[str]:
    """What dbt reads of the project and its installed packages, as paths from the project."""
    packages = project.root / str(project.definition.get("packages-install-path") or "dbt_packages")
    for home in (project.root, *(each.parent for each in packages.glob("*/dbt_project.yml"))):
        package = Project(home)
        analyses = package.definition.get("analysis-paths", ["analyses"])
        names = [*watched_paths(package), "selectors.yml", *(analyses if isinstance(analyses, list) else ())]
        for name in (name for name in names if not Path(name).is_absolute()):
            for path in _files_in(home / name):
                if path.name.endswith(_PARSED):
                    yield os.path.relpath(path, project.root)


def _files_in(top: Path) -> Iterator[Path]:
    if top.is_file():
        yield top
    for parent, folders, names in os.walk(top):
        folders[:] = [name for name in folders if not name.startswith(".")]
        yield from (path for name in names if (path := Path(parent, name)).is_file())


def _mirror(project: Project, copy: Project, files: set[str], changes: Sequence[Change]) -> None:
    """Files that are the same already keep their times, so that dbt runs only when something has changed."""
    changed = {os.path.normpath(change.path): change.after for change in changes}
    if (copy.root / "dbt_project.yml").is_file():
        for gone in set(_parsed_files(Project(copy.root))) - files - changed.keys():
            (copy.root / gone).unlink()
    for name in files - changed.keys():
        source, target = project.root / name, Path(os.path.normpath(copy.root / name))
        if not target.exists() or _size_and_time(source) != _size_and_time(target):
            target.parent.mkdir(parents=True, exist_ok=True)
            target.unlink(missing_ok=True)
            shutil.copy2(source, target)
    for name, text in changed.items():
        if exact_text(copy.root / name) != text:
            write_atomically(copy.root / name, text)
    forget_parses(copy)


def _size_and_time(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns
