"""A mart's grain and joins: what its tests say, and else what its names suggest and its data bears out."""

import re
from collections.abc import Iterator, Sequence

from kpi.adoption.marts import words
from kpi.adoption.marts.mart import Field, Link, Mart
from kpi.adoption.marts.survey import select
from kpi.adoption.semantic_models import semantic_models_by_table
from kpi.catalog import Node
from kpi.errors import KpiError
from kpi.policy import drafts as policy
from kpi.workspace import Workspace


def find_key(mart: Mart) -> None:
    known = [mart.field(name) for name in mart.node.grain]
    if len(known) == 1 and known[0] and mart.rows and (known[0].distinct or mart.rows) < (known[0].filled or 0):
        mart.notes.append(
            f"{known[0].name} should be unique, but repeats. Nothing is joined to it, to avoid a fan-out."
        )
        return
    # A column that is unique in the recent partitions may repeat in the whole table.
    is_whole = mart.rows and mart.source == mart.node.relation
    unique = [each for each in mart.fields if is_whole and each.distinct == mart.rows]
    # A timestamp or an amount can be unique by chance.
    keys = [each for each in unique if each.role == "key"] or [
        each for each in unique if each is mart.fields[0] and each.role == "category"
    ]
    keys.sort(key=lambda each: entity_word(each) not in ("", mart.noun))
    mart.grain = mart.node.grain or tuple(each.name for each in keys[:1])


def entity_word(column: Field) -> str:
    """What a key names: `store` for `store_id` and for `store_code`."""
    return re.sub(r"(?:^|_)(?:code|no|num|number)$", "", words.KEY.sub("", column.word))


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


def _namesakes(column: Field, mart: Mart, keyed: Sequence[tuple[Node, str]]) -> Iterator[tuple[Node, str]]:
    """The keys that a column may name: `customer_id` for `customers.id`, any of the same name, then a longer name."""
    stem = entity_word(column)
    nouns = [words.singular(words.subject_of(table.name, table.description)) for table, _ in keyed]
    yield from (each for each, noun in zip(keyed, nouns, strict=True) if stem == noun)
    if stem and column is not mart.key:
        yield from (each for each in keyed if words.snake(each[1]) == words.snake(column.name))
        yield from (each for each, noun in zip(keyed, nouns, strict=True) if stem.endswith(f"_{noun}"))


def _matches(workspace: Workspace, mart: Mart, column: Field, table: Node, key: str, marts: Sequence[Mart]) -> bool:
    """Whether nearly all of the column's values are among the key's. Without data, only a shared `_id` name counts."""
    if not mart.rows:
        return column.role == "key" and words.snake(key) in (column.word, "id")
    theirs = next((each.key.sql for each in marts if each.node == table and each.key), key)
    source = f"{mart.source} ours LEFT JOIN {table.relation} theirs ON ours.{column.sql} = theirs.{theirs}"
    try:
        matched, joined = select(workspace.warehouse, [f"COUNT(theirs.{theirs})", f"COUNT(ours.{column.sql})"], source)[
            0
        ]
    except KpiError:
        return False
    return bool(joined == column.filled and matched >= policy.LEAST_MATCHED * joined)
