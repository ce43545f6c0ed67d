"""A result's queries, worded for someone who has clicked a number and may not read SQL."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from pydantic import BaseModel, JsonValue

from kpi.analyses.diagnosis.result import Diagnosis
from kpi.analyses.values.labels import column_labels
from kpi.errors import KpiError
from kpi.metrics.parts import HIDDEN_NAME
from kpi.result import Query
from kpi.tools.evidence import Evidence
from kpi.units import NO_VALUE, Unit
from kpi.wording import Wording
from kpi.workspace import Workspace

MOST_ROWS = 200


class Source(Query):
    """`headings` are what people call the columns, and `written` holds the rows as a report writes them."""

    headings: list[str]
    written: list[list[str]]


class Grounds(BaseModel):
    """A tool's result as the investigator saw it, the queries behind it, and a diagnosis's sums from their rows."""

    id: str
    tool: str
    output: str
    queries: list[Source]
    arithmetic: list[str]


def explain(workspace: Workspace, evidence: Evidence, queries: Sequence[Query]) -> Grounds:
    labels, units, diagnosis = dict(evidence.labels), dict(evidence.units), evidence.diagnosis
    if diagnosis:
        units[diagnosis.metric] = diagnosis.unit
        columns = list({name for query in queries for name in query.columns})
        owners = {hidden[1] for name in columns if (hidden := HIDDEN_NAME.fullmatch(name))}
        # A project that can't be read just now only costs the labels.
        with suppress(KpiError):
            labels |= column_labels(workspace, diagnosis.language, columns, [diagnosis.metric])
            labels.update(pair for owner in owners for pair in _part_labels(workspace, diagnosis, owner))

    def source(query: Query) -> Source:
        rows = (evidence.rows if query.columns == evidence.columns else query.rows)[:MOST_ROWS]
        written = [list(map(_written, row, map(units.get, query.columns))) for row in rows]
        headings = [labels.get(name, name) for name in query.columns]
        fields = dict(query) | {
            "rows": rows,
            "purpose": query.purpose if diagnosis else evidence.title or query.purpose,
        }
        return Source(**fields, headings=headings, written=written)

    return Grounds(
        id=evidence.id,
        tool=evidence.tool,
        output=evidence.shown,
        queries=list(map(source, queries)),
        arithmetic=list(diagnosis.arithmetic) if diagnosis else [],
    )


def _written(cell: JsonValue, unit: Unit | None) -> str:
    """A number with no unit may be a year or an id, so it gets no comma."""
    if cell is None:
        return NO_VALUE
    if unit and isinstance(cell, int | float):
        return unit.value(cell)
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell)


def _part_labels(workspace: Workspace, diagnosis: Diagnosis, name: str) -> Iterator[tuple[str, str]]:
    """A diagnosis fetches a metric in parts, under names such as part1_of_cvr. An edit may have renumbered them."""
    catalog, say = workspace.catalog, Wording(diagnosis.language)
    if diagnosis.definitions.get(name) == catalog.metric(name).fingerprint:
        for part in workspace.metrics.formula(name).parts:
            yield part.name, say.label(catalog.metric(part.metric)) if part.metric else part.label
            yield part.rows, "count(*)"
