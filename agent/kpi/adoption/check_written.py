"""Checks the knowledge that people write against the project's metrics."""

import re
from collections.abc import Iterator
from itertools import islice, product

from kpi.adoption.check_problem import Problem
from kpi.context import Area, Template
from kpi.context.collectors.pipeline import source_faults
from kpi.errors import InputError, suggest
from kpi.metrics import MetricQuery
from kpi.project import Project
from kpi.workspace import Workspace

# A parameter with no default has no known type, so a template passes if it compiles with a date or a number there.
_STAND_INS = ("2000-01-01", "1")
_MOST_ATTEMPTS = 64
# A line of equals signs alone can be a heading's underline, so only the other markers count.
_CONFLICT = re.compile(rb"^(?:\xef\xbb\xbf)?(?:<{7}|>{7}|\|{7})(?:[ \r]|$)", re.MULTILINE)


def check_written(workspace: Workspace) -> Iterator[Problem]:
    yield from check_conflicts(workspace.project)
    for template in workspace.knowledge.templates():
        if refusal := _refusal(workspace, template):
            message = f"the template {template.name} doesn't compile. {refusal}"
            yield Problem("error", "template", f"{template.path}:{template.lines[0]}", message)
    for area in workspace.knowledge.areas():
        yield from _check_area(workspace, area)
    for fault in (*workspace.knowledge.faults(), *workspace.memory.faults()):
        path, _, message = fault.partition(": ")
        yield Problem("warning", "knowledge", path, message)
    for fault in source_faults(workspace.project):
        path, _, message = fault.partition(": ")
        yield Problem("error", "collector", path, message)


def check_conflicts(project: Project) -> Iterator[Problem]:
    for path in sorted(project.knowledge_dir.rglob("[!.]*.[mM][dD]")):
        if path.is_file() and (marker := _CONFLICT.search(content := path.read_bytes())):
            line = content.count(b"\n", 0, marker.start()) + 1
            message = (
                "a merge conflict was left here. Keep the right lines, and delete the <<<<<<<, ======= and >>>>>>>."
            )
            yield Problem("error", "conflict", f"{path.relative_to(project.root).as_posix()}:{line}", message)


def _refusal(workspace: Workspace, template: Template) -> InputError | None:
    open_names = [parameter.name for parameter in template.parameters if parameter.default is None]
    refusals = []
    for values in islice(product(_STAND_INS, repeat=len(open_names)), _MOST_ATTEMPTS):
        try:
            workspace.metrics.compile_sql(template.sql, template.bind(dict(zip(open_names, values, strict=True))))
        except InputError as refusal:
            refusals.append(refusal)
        else:
            return None
    return refusals[0]


def _check_area(workspace: Workspace, area: Area) -> Iterator[Problem]:
    path = f"knowledge/areas/{area.name}/area.md"
    for name in area.metrics:
        try:
            metric = workspace.catalog.metric(name).name
        except InputError:
            fix = suggest(name, workspace.catalog.metric_names()) or " Remove it, or define it."
            yield Problem("error", "area", path, f"there is no metric {name}.{fix}")
            continue
        try:
            if area.filter:
                by = (f"metric_time__{workspace.metrics.formula(metric).grain}",)
                workspace.metrics.compile(MetricQuery((metric,), by=by, where=area.filter))
        except InputError as refusal:
            yield Problem("error", "area", path, f"the filter doesn't apply to {metric}. {refusal}")
