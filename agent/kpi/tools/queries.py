"""Numbers, which come only through metric definitions, and a look at the rows behind them."""

import re
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from pydantic import Field

from kpi.diagnosis.result import Query
from kpi.diagnosis.wording import Wording
from kpi.errors import InputError, suggest
from kpi.language import Language, Phrases
from kpi.segment import Value
from kpi.tools.arithmetic import is_constant
from kpi.tools.casefile import Casefile
from kpi.tools.evidence import Result, plain_rows
from kpi.tools.labels import column_labels, scope_label
from kpi.tools.tool import Days, Input, Purpose, Where, tool
from kpi.workspace import Workspace

if TYPE_CHECKING:
    from kpi.warehouse import Table

ROWS_WITH_A_QUERY = 20


class QueryMetrics(Input):
    """Metric values. Group by dimensions such as visit__device, or metric_time__day, __week, __month."""

    metrics: list[str] = Field(min_length=1)
    by: list[str] = Field(default_factory=list)
    period: Days | None = None
    where: Where | None = None
    order: list[str] = Field([], description="A leading - is descending")
    limit: int | None = Field(None, ge=1)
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
def query_metrics(workspace: Workspace, casefile: Casefile, given: QueryMetrics) -> Result:
    from kpi.metrics import MetricQuery

    metrics, by = tuple(given.metrics), tuple(given.by)
    query = MetricQuery(metrics, by, given.period, given.where, order=tuple(given.order) or by, limit=given.limit)
    table = workspace.metrics.query(query)
    if given.where and not any(cell for row in table.rows for cell in row[len(by) :]):
        _refuse_unknown_values(workspace, given.where, metrics)
    purpose = ", ".join(metrics) + "".join(
        f" {word} {part}"
        for word, part in (("by", ", ".join(by)), ("in", given.period), ("where", given.where))
        if part
    )
    language = casefile.language or "en"
    result = measured(workspace, table, purpose, table.columns[len(by) :], language)
    title, caveats = _title(workspace, language, given, result), workspace.metrics.caveats(query, language)
    return result.model_copy(update={"title": title, "caveats": tuple(caveats)})


@tool("warehouse", "run")
def metric_sql(workspace: Workspace, casefile: Casefile, given: MetricSql) -> Result:
    return _run_sql(workspace, casefile, given.sql, {}, "metric SQL")


@tool("warehouse", "sample")
def dimension_values(workspace: Workspace, casefile: Casefile, given: DimensionValues) -> Result:
    table = workspace.metrics.values(given.metric, given.dimension, period=given.period, like=given.like, limit=200)
    return measured(workspace, table, f"values of {given.dimension}", [given.metric])


@tool("warehouse", "clarify")
def latest_day(workspace: Workspace, casefile: Casefile, given: LatestDay) -> Result:
    from kpi.diagnosis.extent import latest_complete_day

    day = latest_complete_day(workspace, workspace.catalog.metric(given.metric).name)
    return Result(text=f"{day} ({day:%A})", basis="recorded")


@tool("warehouse", "sample")
def sample(workspace: Workspace, casefile: Casefile, given: Sample) -> Result:
    table = workspace.metrics.sample(given.model, given.rows, period=given.period)
    return measured(workspace, table, f"sample of {given.model}", []).model_copy(update={"basis": "recorded"})


@tool("warehouse", "run")
def run_template(workspace: Workspace, casefile: Casefile, given: RunTemplate) -> Result:
    template = workspace.knowledge.template(given.name, given.area)
    parameters = dict(template.bind(given.parameters))
    return _run_sql(workspace, casefile, template.sql, parameters, f"template {template.name}")


@tool("files", "conclude")
def save_template(workspace: Workspace, casefile: Casefile, given: SaveTemplate) -> Result:
    workspace.metrics.compile_sql(given.sql, given.parameters)
    description = casefile.marked(given.description)
    saved = workspace.knowledge.save_template(given.name, given.sql, description, given.parameters, given.area)
    return Result(text=f"Saved {saved.name} in {saved.path}.", basis="echo")


def measured(
    workspace: Workspace, table: "Table", purpose: str, metrics: Iterable[str], language: Language | None = None
) -> Result:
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
    cut = " There are more: narrow the query before you rely on a total or a rank." if table.truncated else ""
    return Result(
        text=f"Rows: {len(rows)}.{cut}" if rows else "No rows. That is not zero: check the period and the filter.",
        columns=query.columns,
        rows=rows,
        basis="measured",
        units={each.name: workspace.metrics.unit(each.name) for each in found if each.name in table.columns},
        labels=column_labels(workspace, language or "en", table.columns, [each.name for each in found]),
        queries=(query,),
        definitions={each.name: each.fingerprint for each in found},
    )


def _title(workspace: Workspace, language: Language, given: QueryMetrics, result: Result) -> str:
    say, words, count = Phrases("kpi.tools", language), Wording(language), len(given.by)
    labels = [result.labels.get(column, column) for column in result.columns]
    title = words.listed(labels[count:])
    if given.where:
        scope = scope_label(workspace, language, given.where, result.columns[count:])
        title = say("title.scoped", subject=title, scope=scope)
    if count:
        title = say("title.split", subject=title, dimensions=words.listed(labels[:count]))
    return say("title.dated", subject=title, period=words.period(given.period)) if given.period else title


def _run_sql(
    workspace: Workspace, casefile: Casefile, sql: str, parameters: Mapping[str, Value], purpose: str
) -> Result:
    table = workspace.metrics.sql(sql, parameters)
    metrics = sorted(set(re.findall(r"\w+", sql.lower())) & workspace.catalog.metric_names().keys())
    literals = map(float, re.findall(r"(?<![\w.])\d*\.?\d+(?:e-?\d+)?", f"{sql} {parameters}", re.ASCII))
    supplied = tuple(literal for literal in literals if not is_constant(literal))
    return measured(workspace, table, purpose, metrics, casefile.language).model_copy(update={"supplied": supplied})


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
