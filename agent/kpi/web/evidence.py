"""A result's queries, worded for someone who has clicked a number and may not read SQL."""

from collections.abc import Iterator
from contextlib import suppress

from pydantic import BaseModel, JsonValue

from kpi.analyses.values.labels import column_labels
from kpi.errors import InputError, KpiError
from kpi.metrics.parts import HIDDEN_NAME
from kpi.question.conditions import in_words
from kpi.report.editions import with_labels
from kpi.request import Request
from kpi.result import Figure, Operation, Query, Result
from kpi.tools.evidence import Evidence
from kpi.units import NO_VALUE, Unit
from kpi.wording import Narrator, Wording
from kpi.workspace import Workspace

MOST_ROWS = 200


class Source(Query):
    """`headings` are what people call the columns, and `written` holds the rows as a report writes them."""

    headings: list[str]
    written: list[list[str]]


class Term(BaseModel):
    """A figure, with what it is of in words. Its `operands` are the ids of other terms."""

    id: str
    text: str
    role: str
    subject: str
    operation: Operation | None
    operands: list[str]


class Grounds(BaseModel):
    """A tool's result as the investigator saw it, the queries behind it, and a diagnosis's sums from their rows.

    Of a figure, `terms` are that figure and then those that it was worked out from.
    """

    id: str
    tool: str
    output: str
    queries: list[Source]
    arithmetic: list[str]
    terms: list[Term]


def explain(workspace: Workspace, evidence: Evidence, name: str) -> Grounds:
    """`name` is the result's own id, or that of one of its queries or figures, as in `e1.q2` and `e1.f3`."""
    result, diagnosis = evidence.diagnosis or evidence.result, evidence.diagnosis
    figures = _worked_from(result, name.partition(".")[2]) if result else []
    wanted = {name, *(f"{evidence.id}.{query}" for figure in figures for query in figure.queries)}
    # A table of values has one query, which goes by the result's own id.
    queries = [
        each
        for each in evidence.as_queries()
        if wanted & {evidence.id, each.id} or (figures and each.id == evidence.id)
    ]
    if name != evidence.id and not (queries or figures):
        raise InputError(f"The result {evidence.id} has no query or figure {name[:40]!r}.")
    labels, units = dict(evidence.labels), dict(evidence.units)
    say = Wording(result.language if result else "en")
    if result and (metric := result.request.metric):
        units = {each.metric: each.unit for each in result.figures} | units
        units |= {diagnosis.metric: diagnosis.unit} if diagnosis else {}
        columns = list({name for query in queries for name in query.columns})
        owners = {hidden[1] for name in columns if (hidden := HIDDEN_NAME.fullmatch(name))}
        # A project that can't be read just now only costs the labels.
        with suppress(KpiError):
            say = Wording(result.language, dimensions=workspace.metrics.dimensions(metric))
            labels = column_labels(workspace, result.language, columns, [metric]) | labels
            labels.update(pair for owner in owners for pair in _part_labels(workspace, result, owner))

    def source(query: Query) -> Source:
        rows = (evidence.rows if query.columns == evidence.columns else query.rows)[:MOST_ROWS]
        written = [list(map(_written, row, map(units.get, query.columns))) for row in rows]
        headings = [labels.get(name, name) for name in query.columns]
        fields = dict(query) | {
            "rows": rows,
            "purpose": with_labels(query.purpose if "." in query.id else evidence.title or query.purpose, say),
        }
        return Source(**fields, headings=headings, written=written)

    return Grounds(
        id=evidence.id,
        tool=evidence.tool,
        output=evidence.shown,
        queries=list(map(source, queries)),
        arithmetic=list(diagnosis.arithmetic) if diagnosis else [],
        terms=[_term(workspace, each, say) for each in figures],
    )


def _worked_from(result: Result, name: str) -> list[Figure]:
    """The figure of that id, if there is one, then its operands, then theirs."""
    figures = {each.id: each for each in result.figures}
    found = [name] if name in figures else []
    for each in found:
        found.extend(dict.fromkeys(operand for operand in figures[each].operands if operand not in found))
    return [figures[each] for each in found]


def _term(workspace: Workspace, figure: Figure, say: Wording) -> Term:
    label = figure.metric
    with suppress(KpiError):
        label = say.label(workspace.catalog.metric(figure.metric))
    about = (
        label,
        _rows_of(workspace, figure, say),
        say.segment(figure.segment),
        say.period(figure.period) if figure.period else "",
    )
    return Term(subject=" · ".join(filter(None, about)), **figure.model_dump(include=set(Term.model_fields)))


def _rows_of(workspace: Workspace, figure: Figure, say: Wording) -> str:
    """The filter under which it was measured, in words."""
    with suppress(KpiError):
        request = Request(metric=figure.metric, where=figure.where, language=say.language)
        return Narrator(say).say(in_words(workspace, request)) if figure.where else ""
    return figure.where or ""


def _written(cell: JsonValue, unit: Unit | None) -> str:
    """A number with no unit may be a year or an id, so it gets no comma."""
    if cell is None:
        return NO_VALUE
    if unit and isinstance(cell, int | float):
        return unit.value(cell)
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell)


def _part_labels(workspace: Workspace, result: Result, name: str) -> Iterator[tuple[str, str]]:
    """An analysis fetches a metric in parts, under names such as part1_of_cvr. An edit may have renumbered them."""
    catalog, say = workspace.catalog, Wording(result.language)
    if result.definitions.get(name) == catalog.metric(name).fingerprint:
        for part in workspace.metrics.formula(name).parts:
            yield part.name, say.label(catalog.metric(part.metric)) if part.metric else part.label
            yield part.rows, "count(*)"
