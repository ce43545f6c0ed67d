"""A mart's grain and joins: what its tests say, and else what its names suggest and its data bears out."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from kpi.adoption.marts import words
from kpi.adoption.marts.mart import Field, Link, Mart
from kpi.adoption.semantic_models import semantic_models_by_table
from kpi.catalog import Node
from kpi.errors import KpiError
from kpi.workspace import Workspace

# With more columns than this, rows are apt to differ by chance.
_LONGEST_GRAIN = 5
_LEAST_MATCHED = 0.9


def find_grain(workspace: Workspace, mart: Mart) -> None:
    known = [mart.field(name) for name in mart.node.grain]
    if len(known) == 1 and known[0] and mart.rows and (known[0].distinct or mart.rows) < (known[0].filled or 0):
        mart.notes.append(
            f"{known[0].name} should be unique, but repeats. Nothing is joined to it, to avoid a fan-out."
        )
        return
    unique = [each for each in mart.fields if mart.rows and each.distinct == mart.rows]
    # A timestamp or an amount can be unique by chance.
    keys = [each for each in unique if each.role == "key"] or [
        each for each in unique if each is mart.fields[0] and each.role == "category"
    ]
    keys.sort(key=lambda each: words.KEY.sub("", each.word) not in ("", words.singular(mart.subject)))
    segments = _rollup_columns(
        workspace, mart, [each for each in mart.playing("key", "category") if each not in unique]
    )
    mart.is_rollup = bool(segments)
    mart.grain = mart.node.grain or tuple(each.name for each in keys[:1] or segments)


def find_links(workspace: Workspace, mart: Mart, marts: Sequence[Mart]) -> None:
    catalog = workspace.catalog
    declared = {
        key.columns[0].lower(): (catalog.node(key.to_id), key.to_columns[0])
        for key in mart.node.join_keys
        if key.to_id and len(key.columns) == len(key.to_columns) == 1
    }
    keyed = [(each.node, each.key.name) for each in marts if each.key]
    for table in map(catalog.node, semantic_models_by_table(catalog)):
        keyed += [(table, key[0]) for key in table.unique_keys if len(key) == 1 and key[0].isidentifier()]
    keyed = [(table, key) for table, key in keyed if table.unique_id != mart.node.unique_id]
    for column in mart.playing("key", "category"):
        if target := declared.get(column.name.lower()):
            found = (each for each in keyed if (each[0], each[1].lower()) == (target[0], target[1].lower()))
        else:
            found = (
                each for each in _namesakes(column, mart, keyed) if _matches(workspace, mart, column, *each, marts)
            )
        if link := next(found, None):
            mart.links.append(Link(column, *link))


def _rollup_columns(workspace: Workspace, mart: Mart, segments: Sequence[Field]) -> list[Field]:
    """The day and the segments, if no two rows share them."""
    time, rows = mart.time, mart.rows
    if not (time and rows and mart.playing("sum", "average")) or len(segments) >= _LONGEST_GRAIN:
        return []
    if time.kind == "time" and any(getattr(each, "minute", 0) for each in (time.low, time.high)):
        return []
    columns = [time, *(each for each in segments if each.distinct != 1)]
    groups = f"SELECT DISTINCT {', '.join(each.sql for each in columns)} FROM {mart.node.relation}"
    with suppress(KpiError):
        if workspace.warehouse.run(f"SELECT COUNT(*) FROM ({groups}) combinations").rows[0][0] == rows:
            return columns
    return []


def _namesakes(column: Field, mart: Mart, keyed: Sequence[tuple[Node, str]]) -> Iterator[tuple[Node, str]]:
    """The keys that a column may name: `customer_id` for `customers.id`, and then any of the very same name."""
    stem = words.KEY.sub("", column.word)
    yield from (each for each in keyed if stem == words.singular(words.subject_of(each[0].name)))
    if stem and column is not mart.key:
        yield from (each for each in keyed if words.snake(each[1]) == column.word)


def _matches(workspace: Workspace, mart: Mart, column: Field, table: Node, key: str, marts: Sequence[Mart]) -> bool:
    """Whether nearly all of the column's values are among the key's. Without data, only a shared `_id` name counts."""
    if not mart.rows:
        return column.role == "key" and words.snake(key) in (column.word, "id")
    theirs = next((each.key.sql for each in marts if each.node == table and each.key), key)
    sql = (
        f"SELECT COUNT(theirs.{theirs}), COUNT(ours.{column.sql}) FROM {mart.node.relation} ours "
        f"LEFT JOIN {table.relation} theirs ON ours.{column.sql} = theirs.{theirs}"
    )
    try:
        matched, joined = workspace.warehouse.run(sql).rows[0]
    except KpiError:
        return False
    return bool(joined == column.filled and matched >= _LEAST_MATCHED * joined)
