"""The CI gate: are the metrics documented, the annotations true and the knowledge current? It needs no warehouse."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from kpi.adoption.check_generated import check_generated
from kpi.adoption.check_problem import Problem
from kpi.adoption.check_written import check_written
from kpi.workspace import Workspace

_LISTED_WARNINGS_OF_A_KIND = 20


def check_project(workspace: Workspace, *, strict: bool = False, fix: bool = False) -> list[Problem]:
    """Every problem, errors first. `strict` makes each an error, and `fix` brings generated knowledge up to date."""
    workspace.project.settings  # noqa: B018  A kpi.yml that can't be read is refused before dbt runs.
    problems = [
        *_check_metrics(workspace),
        *_check_grains(workspace),
        *_check_annotations(workspace),
        *check_written(workspace),
        *check_generated(workspace, fix=fix),
    ]
    if strict:
        problems = [replace(problem, severity="error") for problem in problems]
    return sorted(problems, key=lambda problem: (problem.severity, problem.kind, problem.path))


def summarise(problems: Sequence[Problem]) -> Iterator[str]:
    """A line for each error and for the first warnings of each kind, then the count."""
    listed: dict[str, int] = {}
    for problem in problems:
        if problem.severity == "warning":
            listed[problem.kind] = listed.get(problem.kind, 0) + 1
        if problem.severity == "error" or listed[problem.kind] <= _LISTED_WARNINGS_OF_A_KIND:
            yield str(problem)
    for kind, count in listed.items():
        if count > _LISTED_WARNINGS_OF_A_KIND:
            yield f"{count - _LISTED_WARNINGS_OF_A_KIND:,} more `{kind}` warnings aren't shown. --json lists them all."
    warnings = sum(listed.values())
    counts = [(len(problems) - warnings, "error"), (warnings, "warning")]
    yield (
        ", ".join(f"{count:,} {noun}{'s' * (count != 1)}" for count, noun in counts) + "."
        if problems
        else "No problems."
    )


def _check_metrics(workspace: Workspace) -> Iterator[Problem]:
    for metric in workspace.catalog.metrics():
        # dbt makes the second sentence up for a measure with `create_metric` and no description.
        if metric.description.strip() in ("", f"Metric created from measure {metric.name}"):
            message = f"metric {metric.name} has no description. Add `description:` saying what it counts."
            yield Problem("error", "description", metric.path, message)
        if not metric.owner and not workspace.catalog.node(metric.unique_id).installed:
            message = f"metric {metric.name} has no owner. Add `owner:` under its `config.meta`."
            yield Problem("warning", "owner", metric.path, message)


def _check_grains(workspace: Workspace) -> Iterator[Problem]:
    for model in workspace.catalog.nodes("model"):
        if not (model.installed or model.grain or model.grain_note):
            where = "its `config.meta`" if model.yaml_path else "`config.meta` in a YAML entry for it"
            message = f"model {model.name} has no grain. Add `grain: [COLUMN]` under {where}, or a `unique` test."
            yield Problem("warning", "grain", model.yaml_path or model.path, message)


def _check_annotations(workspace: Workspace) -> Iterator[Problem]:
    for fault in workspace.catalog.annotation_faults():
        yield Problem(fault.severity, "annotation", fault.path, f"{fault.subject}: {fault.message} {fault.fix}")
