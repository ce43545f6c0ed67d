"""The values of metrics, exactly as the semantic layer defines them."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from kpi.analyses.values.labels import column_labels, scope_label
from kpi.analyses.values.result import Values
from kpi.metrics import MetricQuery
from kpi.observation.query_log import QueryLog, as_json
from kpi.request import Request
from kpi.units import Unit
from kpi.warehouse import Table
from kpi.wording import Listed, Narrator, Quantity, Topic, Wording, Words, phrase
from kpi.workspace import Workspace

if TYPE_CHECKING:
    from kpi.observation.scope import Ask

_ROWS_WITH_FIGURES = 200


def metric_query(workspace: Workspace, request: Request) -> MetricQuery:
    order = request.order + request.by
    hours = request.hours and workspace.metrics.during_hours(request.hours, *request.metrics)
    where = f"({request.where}\n) and {hours}" if hours and request.where else hours or request.where
    return MetricQuery(request.metrics, request.by, request.period, where, order=order, limit=request.limit)


def look_up(workspace: Workspace, request: Request, ask: "Ask | None" = None) -> Values:
    layer, language, query = workspace.metrics, request.language or "en", metric_query(workspace, request)
    table, log = layer.query(query), QueryLog(workspace.warehouse)
    metrics = table.columns[len(request.by) :]
    units, labels = (
        {name: layer.unit(name) for name in metrics},
        column_labels(workspace, language, table.columns, metrics),
    )
    narrator = Narrator(Wording(language, "kpi.analyses.values"))
    title = narrator.say(_title(workspace, request, [labels.get(name, name) for name in table.columns], metrics))
    cells = list(_cells(table, request, units, log.record(table, title)))
    for cell in cells:
        narrator.record(cell)
    is_one_number = len(table.columns) == len(cells) == 1
    return narrator.result(
        Values,
        log.queries,
        request=request.changed(metric=metrics[0], other_metrics=metrics[1:], language=language),
        subject=title,
        conclusion=narrator.say(phrase("value", title=title, value=cells[0])) if is_one_number else title,
        warnings=tuple(layer.caveats(query, language)),
        columns=table.columns,
        rows=tuple(tuple(map(as_json, row)) for row in table.rows),
        truncated=table.truncated,
        units=units,
        labels=labels,
        definitions=workspace.fingerprints(metrics),
        bytes_billed=table.bytes_billed,
    )


def _title(workspace: Workspace, request: Request, labels: Sequence[str], metrics: Sequence[str]) -> Words:
    count = len(request.by)
    title: Words = Listed(labels[count:])
    if request.where:
        scope = scope_label(workspace, request.language or "en", request.where, metrics)
        title = phrase("title.scoped", subject=title, scope=scope)
    if count:
        title = phrase("title.split", subject=title, dimensions=Listed(labels[:count]))
    return phrase("title.dated", subject=title, period=request.hours or request.period) if request.period else title


def _cells(table: Table, request: Request, units: dict[str, Unit], query: str) -> Iterator[Quantity]:
    count = len(request.by)
    for row in table.rows[:_ROWS_WITH_FIGURES]:
        keys = zip(table.columns[:count], map(as_json, row), strict=False)
        segment = {name: str(value) if isinstance(value, list | dict) else value for name, value in keys}
        for metric, value in zip(units, map(as_json, row[count:]), strict=True):
            if isinstance(value, int | float):
                yield Topic(metric, units[metric], request.period, request.where, segment, (query,)).value(
                    "actual", value
                )
