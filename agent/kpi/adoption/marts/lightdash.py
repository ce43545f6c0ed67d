"""The metrics that a team has defined for Lightdash, in its models' `meta`."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import yaml
from sqlglot import exp

from kpi.adoption.expressions import JINJA, checked_formula, checked_row_expression
from kpi.adoption.marts import words
from kpi.adoption.marts.aggregates import balance_date
from kpi.adoption.marts.lightdash_filters import condition_sql
from kpi.adoption.marts.mart import Field, Mart
from kpi.adoption.marts.metric import DraftedMetric
from kpi.adoption.yaml_text import LOADER
from kpi.catalog import Node
from kpi.errors import InputError
from kpi.files import read_text
from kpi.language import Phrases
from kpi.metrics.guard.parsing import write
from kpi.project import Project
from kpi.warehouse.dialects import Dialect

Json = dict[str, Any]

_AGGREGATES = ("sum", "count", "count_distinct", "average", "min", "max", "median", "percentile")
_REFERENCE = re.compile(r"\$\{\s*([\w.]+)\s*\}")
_CURRENCIES = {"usd": "USD", "$": "USD", "eur": "EUR", "€": "EUR", "gbp": "GBP", "£": "GBP", "jpy": "JPY", "¥": "JPY"}
_DEEPEST = 10


@dataclass
class LightdashModel:
    meta: Json = field(default_factory=dict)
    metrics: dict[str, tuple[str | None, Json]] = field(default_factory=dict)
    """By name, each with the column under which it is defined."""
    dimensions: dict[str, Json] = field(default_factory=dict)

    @property
    def time_column(self) -> str:
        return str(_mapping(self.meta.get("default_time_dimension")).get("field") or "")


def read_lightdash(project: Project, nodes: Sequence[Node]) -> dict[str, LightdashModel]:
    """By the model's name. The manifest's index keeps no other tool's `meta`, so this reads the YAML."""
    found: dict[str, LightdashModel] = {}
    names = {node.name for node in nodes}
    for path in {node.yaml_path for node in nodes if node.yaml_path and not node.installed}:
        text = read_text(project.root / path)
        if "meta" in text:
            with suppress(yaml.YAMLError):
                entries = _mapping(yaml.load(text, LOADER)).get("models") or ()
                found |= {each["name"]: _model(each) for each in entries if each.get("name") in names}
    return found


def _model(entry: Json) -> LightdashModel:
    model = LightdashModel(_meta(entry))
    for column in entry.get("columns") or ():
        meta, name = _meta(column), str(column.get("name"))
        dimensions = {name: meta.get("dimension")} | _mapping(meta.get("additional_dimensions"))
        model.dimensions |= {str(key).lower(): _mapping(each) for key, each in dimensions.items()}
        model.metrics |= {str(key): (name, _mapping(each)) for key, each in _mapping(meta.get("metrics")).items()}
    model.metrics |= {str(key): (None, _mapping(each)) for key, each in _mapping(model.meta.get("metrics")).items()}
    return model


def _meta(entry: Json) -> Json:
    older, newer = _mapping(entry.get("meta")), _mapping(_mapping(entry.get("config")).get("meta"))
    both = {key: _mapping(older[key]) | each for key, each in newer.items() if key in older and isinstance(each, dict)}
    return older | newer | both


def _mapping(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def plain_text(value: object) -> str:
    """A label or a description, unless it is Jinja."""
    text = " ".join(str(value or "").split())
    return "" if JINJA.search(text) else text


class Importer:
    """`dimension_of(mart, table, column)` is MetricFlow's name for a column of a table that the mart joins."""

    def __init__(
        self,
        marts: Sequence[Mart],
        models: dict[str, LightdashModel],
        syntax: Dialect,
        dimension_of: Callable[[Mart, str, str], tuple[str, Field] | None],
    ) -> None:
        self._marts = {mart.node.name: mart for mart in marts if mart.node.name in models}
        self._models, self._syntax, self._dimension_of = models, syntax, dimension_of
        self._done: dict[tuple[str, str], DraftedMetric] = {}

    def metrics(self) -> Iterator[DraftedMetric]:
        """Those that can be carried over. Each of the others gets a note."""
        for table, mart in self._marts.items():
            for name in self._models[table].metrics:
                try:
                    yield self._metric(table, name)
                except InputError as error:
                    mart.notes.append(f"the Lightdash metric {name} was not carried over: {str(error).rstrip('.')}.")

    def _metric(self, table: str, name: str, depth: int = 0) -> DraftedMetric:
        if (table, name) in self._done:
            return self._done[table, name]
        if table not in self._marts or name not in self._models[table].metrics or depth > _DEEPEST:
            raise InputError(f"it is made from {table}.{name}, which is not a metric that was carried over")
        mart, (column, entry) = self._marts[table], self._models[table].metrics[name]
        kind, label = str(entry.get("type")).lower(), plain_text(entry.get("label"))
        about = Phrases("kpi.adoption", mart.language)("about.imported", label=label or words.label(name), table=table)
        wishes = (words.english(name), f"{mart.noun}_{words.english(name)}")
        description = plain_text(entry.get("description")) or about
        metric = DraftedMetric(mart, wishes, description, label, unit=_unit(entry), is_imported=True)
        if kind in _AGGREGATES:
            self._aggregate(metric, kind, column, entry)
        elif kind == "number":
            self._formula(metric, entry, depth)
        else:
            raise InputError(f"MetricFlow has nothing like its type, {kind}")
        self._done[table, name] = metric
        return metric

    def _aggregate(self, metric: DraftedMetric, agg: str, column: str | None, entry: Json) -> None:
        mart, model = metric.mart, self._models[metric.mart.node.name]
        if not mart.time:
            raise InputError("its model has no date to measure by")
        if not (column or entry.get("sql")):
            raise InputError("it has no `sql`")
        sql = self._expanded(mart, str(entry["sql"])) if entry.get("sql") else self._dimension_sql(mart, column or "")
        read = self._checked(mart, sql, counted=agg.startswith("count"))
        conditions = list(self._conditions(metric, entry.get("filters") or []))
        if always := model.meta.get("sql_filter") or model.meta.get("sql_where"):
            conditions.append(f"({self._expanded(mart, str(always))})")
        for condition in conditions:
            self._checked(mart, condition)
        metric.column = read[0] if len(read) == 1 else None
        if metric.column and metric.column.role == "time" and not agg.startswith("count"):
            raise InputError("its value is a date, and not a number")
        sql = f"CASE WHEN {' AND '.join(conditions)} THEN {sql} END" if conditions else sql
        metric.agg, metric.expr = (
            agg,
            write(checked_row_expression(sql, None, self._syntax.sqlglot), self._syntax.sqlglot),
        )
        if agg == "percentile":
            if not isinstance(entry.get("percentile", 50), int | float):
                raise InputError("its `percentile` is not a number")
            metric.percentile = entry.get("percentile", 50) / 100
        metric.at = balance_date(metric.column) if metric.column and agg == "sum" else None
        own_time = mart.field(str(_mapping(entry.get("default_time_dimension")).get("field")))
        metric.time = own_time if own_time and own_time.role == "time" and own_time is not mart.time else None

    def _conditions(self, metric: DraftedMetric, filters: object) -> Iterator[str]:
        """The SQL of the filters on the model's own columns. Those on a joined table's go into `metric.filters`."""
        mart = metric.mart
        if not isinstance(filters, list) or not all(isinstance(each, dict) and len(each) == 1 for each in filters):
            raise InputError("its `filters` are not a list of one field each")
        for target, value in (pair for each in filters for pair in each.items()):
            table, _, name = str(target).rpartition(".")
            if table in ("", mart.node.name):
                declared = self._models[mart.node.name].dimensions.get(name.lower(), {}).get("type")
                column = mart.field(name)
                kind = str(declared or (column.kind if column else "text"))
                yield condition_sql(self._dimension_sql(mart, name), kind, value, self._syntax)
            elif joined := self._dimension_of(mart, table, name):
                condition = condition_sql("THE_DIMENSION", joined[1].kind, value, self._syntax)
                if JINJA.search(condition):
                    raise InputError("a filter's value would be read as Jinja")
                metric.filters += (condition.replace("THE_DIMENSION", f"{{{{ Dimension('{joined[0]}') }}}}"),)
            else:
                raise InputError(f"it filters on {target}, which is not a dimension of a table that it joins")

    def _formula(self, metric: DraftedMetric, entry: Json, depth: int) -> None:
        inputs: list[DraftedMetric] = []

        def placeholder(reference: re.Match[str]) -> str:
            table, _, name = reference[1].rpartition(".")
            if name == "TABLE" or (name not in self._models[metric.mart.node.name].metrics and metric.mart.field(name)):
                raise InputError("it aggregates columns in its own SQL. Make each aggregate a metric, and name those")
            used = self._metric(table or metric.mart.node.name, name, depth + 1)
            inputs.extend([] if used in inputs else [used])
            return f"input_{inputs.index(used)}"

        sql = _REFERENCE.sub(placeholder, str(entry.get("sql") or ""))
        if not inputs or entry.get("filters"):
            raise InputError("a `number` is carried over only as arithmetic on other metrics, with no filters")
        tree = checked_formula(sql, {f"input_{number}" for number in range(len(inputs))}, self._syntax.sqlglot)
        text = write(tree, self._syntax.sqlglot)
        is_ratio = isinstance(tree, exp.Div) and re.fullmatch(r"input_0 / (?:input_1|NULLIF\(input_1, 0\))", text)
        metric.inputs = tuple(inputs)
        if not is_ratio:
            metric.formula = re.sub(r"\binput_(\d+)\b", r"{\1}", text.replace("{", "{{").replace("}", "}}"))

    def _dimension_sql(self, mart: Mart, name: str, depth: int = 0) -> str:
        own = self._models[mart.node.name].dimensions.get(name.lower(), {}).get("sql")
        if own and depth < _DEEPEST:
            return f"({self._expanded(mart, str(own), depth + 1)})"
        if not (column := mart.field(name)):
            raise InputError(f"it reads {name}, which is not a column of the table")
        return column.sql

    def _expanded(self, mart: Mart, sql: str, depth: int = 0) -> str:
        def expanded(reference: re.Match[str]) -> str:
            table, _, name = reference[1].rpartition(".")
            if table not in ("", mart.node.name):
                raise InputError(f"it reads {reference[1]}, which is outside its own table")
            return self._dimension_sql(mart, name, depth)

        return _REFERENCE.sub(expanded, re.sub(r"\$\{\s*TABLE\s*\}\.", "", sql))

    def _checked(self, mart: Mart, sql: str, *, counted: bool = False) -> list[Field]:
        """The columns that the SQL reads. A personal one may only be counted."""
        tree = checked_row_expression(sql, {each.name.lower() for each in mart.fields}, self._syntax.sqlglot)
        read = [each for column in tree.find_all(exp.Column) if (each := mart.field(column.parts[0].name))]
        personal = [each for each in read if each.role == "personal"]
        if personal and not (counted and isinstance(tree, exp.Column)):
            raise InputError(f"it reads {personal[0].name}, which is personal data")
        return list(dict.fromkeys(read))


def _unit(entry: Json) -> str:
    spelling = str(entry.get("format") or "").lower()
    if spelling == "percent" or spelling.endswith("%"):
        return "percent"
    # `[$€]` is a spreadsheet's way to write the euro sign.
    spelling = re.sub(r"\[\$(?=[^\]])", "", spelling)
    return next((code for sign, code in _CURRENCIES.items() if sign in spelling), "")
