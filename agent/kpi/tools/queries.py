"""Numbers, which come only through metric definitions, and a look at the rows behind them."""

import re
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from pydantic import Field

from kpi.analyses.values import ValuesArguments
from kpi.analyses.values.labels import column_labels
from kpi.errors import InputError, suggest
from kpi.language import Language
from kpi.result import Query
from kpi.segment import Value
from kpi.tools.arithmetic import is_constant
from kpi.tools.casefile import Casefile
from kpi.tools.evidence import Output, Scope, plain_rows
from kpi.tools.scopes import sql_scope
from kpi.tools.tool import Days, Input, Purpose, tool
from kpi.workspace import Workspace

if TYPE_CHECKING:
    from kpi.warehouse import Table

ROWS_WITH_A_QUERY = 20


class QueryMetrics(ValuesArguments, Input):
    __doc__ = ValuesArguments.__doc__

    step: Purpose | None = None


class MetricSql(Input):
    """Read-only SQL whose only table is `metrics`, with metrics and dimensions as columns. In a SELECT on it, the
    dimensions selected are the grouping and metrics are already aggregated. Around it, CTEs, joins and windows are
    free. Filter days with metric_time__day."""

    sql: str
    step: Purpose | None = None


class DimensionValues(Input):
    """A dimension's real values, commonest first."""

    metric: str
    dimension: str
    like: str | None = Field(None, description="Text within the value")
    period: Days | None = None


class LatestDay(Input):
    """A metric's latest complete day of data."""

    metric: str


class Sample(Input):
    """Some rows of a model, to see NULLs and odd values. Not for totals."""

    model: str
    rows: int = Field(10, ge=10, le=100)
    period: Days | None = None


class RunTemplate(Input):
    """Run a saved metric SQL query. read_knowledge lists them."""

    name: str
    parameters: dict[str, str] = Field(default_factory=dict)
    area: str | None = None


class SaveTemplate(Input):
    """Save metric SQL to the team's knowledge. Write its parameters as :name, and give each a default."""

    name: str
    sql: str
    description: str
    parameters: dict[str, str] = Field(default_factory=dict)
    area: str | None = None


@tool("warehouse", "run")
def query_metrics(workspace: Workspace, casefile: Casefile, given: QueryMetrics) -> Output:
    from kpi.analyses.values.look_up import look_up

    values = look_up(workspace, given.request("values", workspace).changed(language=casefile.language))
    request = values.request
    if request.where and not any(cell for row in values.rows for cell in row[len(request.by) :]):
        _refuse_unknown_values(workspace, request.where, request.metrics)
    return Output(
        text=_size(len(values.rows), values.truncated),
        title=values.subject,
        caveats=values.warnings,
        basis="measured",
        result=values,
        **{name: getattr(values, name) for name in ("columns", "rows", "units", "labels", "queries", "definitions")},
    )


@tool("warehouse", "run")
def metric_sql(workspace: Workspace, casefile: Casefile, given: MetricSql) -> Output:
    return _run_sql(workspace, casefile, given.sql, {}, "metric SQL")


@tool("warehouse", "sample")
def dimension_values(workspace: Workspace, casefile: Casefile, given: DimensionValues) -> Output:
    table = workspace.metrics.values(given.metric, given.dimension, period=given.period, like=given.like, limit=200)
    found = measured(workspace, table, f"values of {given.dimension}", [given.metric])
    return found.model_copy(update={"scope": Scope(period=given.period)})


@tool("warehouse", "clarify")
def latest_day(workspace: Workspace, casefile: Casefile, given: LatestDay) -> Output:
    from kpi.observation.extent import latest_complete_day

    day = latest_complete_day(workspace, workspace.catalog.metric(given.metric).name)
    return Output(text=f"{day} ({day:%A})", basis="recorded")


@tool("warehouse", "sample")
def sample(workspace: Workspace, casefile: Casefile, given: Sample) -> Output:
    table = workspace.metrics.sample(given.model, given.rows, period=given.period)
    return measured(workspace, table, f"sample of {given.model}", []).model_copy(update={"basis": "recorded"})


@tool("warehouse", "run")
def run_template(workspace: Workspace, casefile: Casefile, given: RunTemplate) -> Output:
    template = workspace.knowledge.template(given.name, given.area)
    parameters = dict(template.bind(given.parameters))
    return _run_sql(workspace, casefile, template.sql, parameters, f"template {template.name}")


@tool("files", "conclude")
def save_template(workspace: Workspace, casefile: Casefile, given: SaveTemplate) -> Output:
    workspace.metrics.compile_sql(given.sql, given.parameters)
    description = casefile.marked(given.description)
    saved = workspace.knowledge.save_template(given.name, given.sql, description, given.parameters, given.area)
    return Output(text=f"Saved {saved.name} in {saved.path}.", basis="echo")


def measured(
    workspace: Workspace, table: "Table", purpose: str, metrics: Iterable[str], language: Language | None = None
) -> Output:
    rows, found = plain_rows(table.rows), [workspace.catalog.metric(name) for name in metrics]
    query = Query(
        id="q1",
        sql=table.sql,
        purpose=purpose,
        columns=tuple(table.columns),
        rows=rows[:ROWS_WITH_A_QUERY],
        row_count=len(rows),
        seconds=table.seconds,
        bytes_billed=table.bytes_billed,
    )
    return Output(
        text=_size(len(rows), table.truncated),
        columns=query.columns,
        rows=rows,
        basis="measured",
        units={each.name: workspace.metrics.unit(each.name) for each in found if each.name in table.columns},
        labels=column_labels(workspace, language or "en", table.columns, [each.name for each in found]),
        queries=(query,),
        definitions={each.name: each.fingerprint for each in found},
    )


def _size(rows: int, truncated: bool) -> str:
    cut = " There are more: narrow the query before you rely on a total or a rank." if truncated else ""
    return f"Rows: {rows}.{cut}" if rows else "No rows. That is not zero: check the period and the filter."


def _run_sql(
    workspace: Workspace, casefile: Casefile, sql: str, parameters: Mapping[str, Value], purpose: str
) -> Output:
    table = workspace.metrics.sql(sql, parameters)
    metrics = sorted(set(re.findall(r"\w+", sql.lower())) & workspace.catalog.metric_names().keys())
    literals = map(float, re.findall(r"(?<![\w.])\d*\.?\d+(?:e-?\d+)?", f"{sql} {parameters}", re.ASCII))
    supplied = tuple(literal for literal in literals if not is_constant(literal))
    found = measured(workspace, table, purpose, metrics, casefile.language)
    return found.model_copy(update={"supplied": supplied, "scope": sql_scope(sql, parameters)})


def _refuse_unknown_values(workspace: Workspace, where: str, metrics: tuple[str, ...]) -> None:
    """A mistyped value must not be reported as zero."""
    layer = workspace.metrics
    for dimension, values in layer.filter_values(where, *metrics).items():
        if layer.dimension(dimension, *metrics).kind == "time":
            continue
        for value in (value for value in values if isinstance(value, str)):
            if value not in layer.values(metrics[0], dimension, like=value, limit=1_000).column(dimension):
                real = [str(each) for each in layer.values(metrics[0], dimension, limit=200).column(dimension)]
                raise InputError(
                    f"{dimension} has no value {value!r}.{suggest(value, real)} Its commonest: {', '.join(real[:8])}."
                )
