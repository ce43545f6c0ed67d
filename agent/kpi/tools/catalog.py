"""Finding and understanding models and metrics. Nothing here queries the warehouse."""

from collections.abc import Iterator, Mapping
from typing import Literal

from pydantic import Field

from kpi.errors import InputError
from kpi.tools.casefile import Casefile
from kpi.tools.evidence import Output
from kpi.tools.privacy import without_quoted_values
from kpi.tools.tool import Input, tool
from kpi.workspace import Workspace

_HITS = 8
_ITEMS = 1_000


class Search(Input):
    """Find metrics, models and columns by a few words, in English or Japanese. Best first, with grain and risks."""

    text: str = Field(min_length=1, max_length=300)
    type: Literal["metric", "model", "source", "column"] | None = None
    page: int = Field(1, ge=1, le=100)


class Describe(Input):
    """A metric's definition and dimensions, or a model's columns, grain and join keys, with inherited risks."""

    name: str


class Lineage(Input):
    """What a metric or model is built from, and what is built on it, nearest first."""

    name: str
    direction: Literal["upstream", "downstream", "both"] = "both"


class JoinPath(Input):
    """How two models join, with any risk of fan-out."""

    left: str
    right: str


class ColumnLineage(Input):
    """How a model's column is computed, back to its sources."""

    model: str
    column: str


class PipelineStatus(Input):
    """Models, tests and freshness checks that failed in the last dbt build, and the metrics that they affect."""


@tool("catalog", "plan")
def search_catalog(workspace: Workspace, casefile: Casefile, given: Search) -> Output:
    kinds = (given.type,) if given.type else ()
    hits = workspace.catalog.search(given.text, _HITS + 1, resource_types=kinds, offset=(given.page - 1) * _HITS)
    lines = []
    for hit in hits[:_HITS]:
        facts = {"why": hit.why, "grain": hit.grain, "risks": hit.risks, "metrics": hit.metrics}
        lines.append(f"{hit.name} ({hit.resource_type}): {hit.description} {_inline(facts)}")
    if len(hits) > _HITS:
        lines.append(f"For more, pass page={given.page + 1}.")
    return Output(text="\n".join(lines) or "Nothing matches. Try fewer words, or a synonym.")


@tool("catalog", "plan")
def describe(workspace: Workspace, casefile: Casefile, given: Describe) -> Output:
    facts = workspace.catalog.describe(given.name, limit=_ITEMS)
    if facts["resource_type"] == "metric":
        try:
            facts["dimensions"] = [
                {"name": each.name, "description": each.description[:100]}
                for each in workspace.metrics.dimensions(facts["name"])
            ]
        except InputError as error:
            facts["dimensions"] = f"unknown: {error}"
    return Output(text=without_quoted_values("\n".join(_outline(facts)), workspace.catalog))


@tool("catalog", "plan")
def lineage(workspace: Workspace, casefile: Casefile, given: Lineage) -> Output:
    facts = workspace.catalog.lineage(given.name, direction=given.direction, limit=_ITEMS)
    counts = {key: value for key, value in facts.items() if key.endswith("_counts")}
    rows = [
        (way, node["distance"], node["name"], node["resource_type"], node["via"].split(".", 2)[-1], node.get("risks"))
        for way in ("upstream", "downstream")
        for node in facts.get(way, ())
    ]
    return Output(
        text="\n".join(_outline({facts["resource_type"]: facts["name"], **counts})),
        columns=("direction", "distance", "name", "type", "via", "risks"),
        rows=tuple((*row, ", ".join(risks or ())) for *row, risks in sorted(rows, key=lambda row: row[1])),
    )


@tool("catalog", "plan")
def join_path(workspace: Workspace, casefile: Casefile, given: JoinPath) -> Output:
    path = workspace.catalog.join_path(given.left, given.right)
    return Output(
        text="\n".join(path.warnings),
        columns=("left", "right", "on", "cardinality", "inferred"),
        rows=tuple((step.left, step.right, step.on, step.cardinality, step.inferred) for step in path.steps),
    )


@tool("catalog", "plan")
def column_lineage(workspace: Workspace, casefile: Casefile, given: ColumnLineage) -> Output:
    trail = workspace.catalog.column_lineage(given.model, given.column)
    lines = [
        f"{step.model}.{step.column} {_inline({'computed as': step.expression, 'from': step.inputs})}"
        for step in trail.steps
    ]
    return Output(text="\n".join([*lines, *trail.notes]))


@tool("catalog", "sanity")
def pipeline_status(workspace: Workspace, casefile: Casefile, given: PipelineStatus) -> Output:
    catalog = workspace.catalog
    status = catalog.pipeline_status()
    lines = [
        f"The last build seen ended at {status.built_at:%Y-%m-%d %H:%M} UTC."
        if status.built_at
        else "No dbt build has been seen, so the lack of failures proves nothing."
    ]
    if status.built_at and not status.from_build:
        lines.append("Another dbt command has replaced its results since, so a later build may have gone unseen.")
    lines.append(f"Failures: {len(status.failures)}, most upstream first.")
    rows = []
    for failure in status.failures[:_ITEMS]:
        metrics = list(
            dict.fromkeys(name for node in failure.nodes for name in catalog.downstream_names(node, "metric"))
        )
        message = without_quoted_values(failure.message, catalog) if "error" in failure.status else failure.message
        rows.append((failure.name, failure.kind, failure.status, message, ", ".join(metrics)))
    columns = ("name", "kind", "status", "message", "metrics affected") if rows else ()
    return Output(text="\n".join(lines), columns=columns, rows=tuple(rows), basis="recorded")


def _outline(facts: Mapping[str, object]) -> Iterator[str]:
    """One fact to a line, which pages well and costs fewer tokens than JSON."""
    for key, value in facts.items():
        if isinstance(value, list) and value and isinstance(value[0], dict):
            yield f"{key}:"
            yield from (f"- {each['name']} {_inline(each | {'name': None})}".rstrip() for each in value)
        else:
            yield f"{key}: {_plain(value)}"


def _inline(facts: Mapping[str, object]) -> str:
    filled = "; ".join(f"{key}: {_plain(value)}" for key, value in facts.items() if value)
    return f"({filled})" if filled else ""


def _plain(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key} {each}" for key, each in value.items())
    return ", ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
