"""The only queries that read a model's table without a metric: a masked sample, a count of repeated keys, and the
time spine's own periods."""

import re
from dataclasses import replace
from datetime import timedelta
from typing import TYPE_CHECKING, Any

from kpi.errors import InputError
from kpi.metrics.semantics import Semantics
from kpi.period import Period
from kpi.warehouse import Table, Warehouse
from kpi.warehouse.dialects import Dialect

if TYPE_CHECKING:
    from kpi.catalog import Node
    from kpi.metrics.definitions import Definitions

SAMPLE_ROWS = range(10, 101)
MASK = "***"


def sample(semantics: Semantics, warehouse: Warehouse, model: str, rows: int, period: Period | None) -> Table:
    if rows not in SAMPLE_ROWS:
        raise InputError(f"A sample has from {SAMPLE_ROWS[0]} to {SAMPLE_ROWS[-1]} rows. For totals, use `kpi query`.")
    node = semantics.catalog.node(model, "model", "seed", "snapshot", "source")
    if not node.relation:
        parents = ", ".join(semantics.catalog.node(parent).name for parent in node.parents)
        raise InputError(f"{node.name} is ephemeral, so it has no table. Sample a model beside it, such as {parents}.")
    table = None if period else warehouse.preview(node.relation, rows)
    table = table or warehouse.run(sample_sql(semantics, warehouse.syntax, node, rows, period))
    # A personal field of a STRUCT, such as `user.email`, hides its whole column.
    personal = {part for name in semantics.catalog.pii_columns(node.unique_id) for part in (name, name.split(".")[0])}
    masked = [column.lower() in personal for column in table.columns]
    shown = [tuple(MASK if hide else value for value, hide in zip(row, masked, strict=True)) for row in table.rows]
    return replace(table, rows=shown)


def sample_sql(semantics: Semantics, syntax: Dialect, node: "Node", rows: int, period: Period | None) -> str:
    where = ""
    if period:
        metrics = semantics.catalog.downstream_names(node.unique_id, "metric")
        time = _time_column(semantics, semantics.definitions(metrics[:20]) if metrics else None, node)
        if not time:
            raise InputError(f"{node.name} has no known date column to apply a period to. Leave --period out.")
        where = f" WHERE {_between(time, period, syntax)}"
    return f"SELECT * FROM {node.relation}{where} LIMIT {rows}"


def grain_check_sql(semantics: Semantics, syntax: Dialect, metric: str, model: str, period: Period) -> str | None:
    node = semantics.catalog.node(model)
    time = _time_column(semantics, semantics.definitions([metric]), node, metric)
    if not (node.relation and node.grain and time):
        return None
    keys = [key if re.fullmatch(r"\w+|.*[(|\"`].*", key, re.DOTALL) else syntax.name(key) for key in node.grain]
    source = f"{node.relation}\nWHERE {_between(time, period, syntax)}"
    day = f"CAST({time} AS DATE) AS metric_time__day"
    if len(keys) == 1:
        # As in dbt's `unique` test, rows without a key don't repeat one another.
        distinct = f"COUNT(DISTINCT {keys[0]}) + COUNT(*) - COUNT({keys[0]})"
        return f"SELECT {day}, COUNT(*) AS row_count, {distinct} AS key_count\nFROM {source}\nGROUP BY 1"
    named = ", ".join(f"{key} AS key_{number}" for number, key in enumerate(keys))
    positions = ", ".join(str(number + 1) for number in range(len(keys) + 1))
    return (
        "SELECT metric_time__day, SUM(copies) AS row_count, COUNT(*) AS key_count\n"
        f"FROM (\nSELECT {day}, {named}, COUNT(*) AS copies\nFROM {source}\nGROUP BY {positions}\n) keyed\nGROUP BY 1"
    )


def custom_grain_days(warehouse: Warehouse, spine: dict[str, Any]) -> list[tuple[Any, ...]]:
    """Each day of a time spine of the semantic manifest, in order, with its value of each custom granularity."""
    columns = ", ".join(each.get("column_name") or each["name"] for each in spine["custom_granularities"])
    day, relation = spine["primary_column"]["name"], spine["node_relation"]["relation_name"]
    return list(
        warehouse.run(f"SELECT DISTINCT CAST({day} AS DATE) AS spine_day, {columns} FROM {relation} ORDER BY 1").rows
    )


def _between(time: str, period: Period, syntax: Dialect) -> str:
    return f"{time} >= {syntax.literal(period.start)} AND {time} < {syntax.literal(period.end + timedelta(1))}"


def _time_column(
    semantics: Semantics, definitions: "Definitions | None", node: "Node", metric: str | None = None
) -> str | None:
    """SQL that dates a model's rows: its own time dimension, or its column that a model downstream is dated by."""
    times = []
    if definitions:
        used = (
            [(each.semantic_model, each.time_dimension) for each in definitions.aggregations(metric)] if metric else []
        )
        defaults = [(model.name, model.time_dimension) for model in definitions.models.values()]
        times = [(model, definitions.models[model].dimension(time).expr) for model, time in (*used, *defaults) if time]
    columns = {column.name.lower() for column in node.columns}
    own = [time for model, time in times if semantics.model_of(model) == node.unique_id]
    from_downstream = [time for _, time in times if time.lower() in columns]
    found = next(iter([*own, *from_downstream]), node.partition_column)
    return found and (found if re.fullmatch(r"\w+", found) else f"({found})")
