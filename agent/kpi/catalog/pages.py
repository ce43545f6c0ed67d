"""Descriptions, lineage and listings as plain data for JSON. Each is a bounded page that says how to get more."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import asdict
from typing import Any, TypeVar

from kpi.catalog.artifacts import Json
from kpi.catalog.index import Direction, Index
from kpi.catalog.values import RESOURCE_TYPES, Failure, Metric, Node, brief
from kpi.errors import InputError

T = TypeVar("T")

_NEIGHBOURS = 20
_LONG_TEXT = 2000


def describe(
    index: Index,
    node: Node,
    metric: Metric | None,
    personal: Collection[str],
    failures: Sequence[Failure],
    limit: int,
    offset: int,
) -> Json:
    """`personal` are the node's columns to mark as such, and `failures` are those of the whole project."""
    number = index.number(node.unique_id)
    columns, more = _page(node.columns, limit, offset, "columns")
    concerned = {number, *index.reached(number, "upstream")}
    failures = [each for each in failures if concerned & set(map(index.number, each.nodes))]
    page: Json = {
        "name": node.name,
        "resource_type": node.resource_type,
        "unique_id": node.unique_id,
        "description": node.description[:_LONG_TEXT] + "…" * (len(node.description) > _LONG_TEXT),
        **(_metric_facts(metric) if metric else _table_facts(node)),
        "owner": node.owner,
        "path": node.path,
        "usage": brief(node.usage, _LONG_TEXT),
        "risks": _capped([brief(str(risk), 400) for risk in index.risks(number)[::-1]]),
        "failures": _capped([brief(f"{each.kind} {each.name}: {each.status}. {each.message}") for each in failures]),
        "parents": _capped([index.node(at).name for at in index.neighbours(number, "upstream")]),
        "children": _capped(
            [row[0] for row in index.among("select name from nodes", index.neighbours(number, "downstream"))]
        ),
        "metrics": _capped(index.names_below(number, "metric")),
        "exposures": _capped(index.names_below(number, "exposure")),
        "same_name": _capped([unique_id for _, at, unique_id, _ in index.named(node.name) if at != number]),
        "columns": [
            _filled(
                asdict(column)
                | {"description": brief(column.description, 300), "usage": brief(column.usage, 300)}
                | {"pii": column.name.lower() in personal or None}
            )
            for column in columns
        ],
        "more": more,
    }
    return _filled(page)


def lineage(index: Index, name: str, direction: str, depth: int | None, limit: int, offset: int) -> Json:
    ways: list[Direction] = [way for way in ("upstream", "downstream") if direction in (way, "both")]  # type: ignore[misc]
    if not ways:
        raise InputError(f"{direction!r} is not a direction. Use upstream, downstream or both.")
    if depth is not None and depth < 1:
        raise InputError("The depth must be 1 or more.")
    number = index.number(name)
    node = index.node(number)
    page: Json = {"name": node.name, "resource_type": node.resource_type, "unique_id": node.unique_id}
    notes = []
    for way in ways:
        found = index.by_distance(number, way, depth)
        shown, more = _page(found, limit, offset, f"nodes {way}")
        page[way] = [_relative(index, *each) for each in shown]
        page[f"{way}_counts"] = dict(
            Counter(kind for (kind,) in index.among("select resource_type from nodes", (each[0] for each in found)))
        )
        notes.append(more)
    return page | _filled({"more": " ".join(filter(None, notes))})


def listing(index: Index, resource_type: str, limit: int, offset: int) -> Json:
    if resource_type not in RESOURCE_TYPES:
        raise InputError(f"{resource_type!r} is not one of {', '.join(RESOURCE_TYPES)}.")
    rows = index.rows("select id from nodes where resource_type = ? order by name, id", resource_type)
    shown, more = _page(rows, limit, offset, "in all")
    items = [
        {"name": node.name, "description": brief(node.description, 100)} for node in (index.node(at) for (at,) in shown)
    ]
    page = {"resource_type": resource_type, "total": len(rows), "items": items}
    return page | _filled({"more": more and f"{more} Searching is quicker."})


def check_page(limit: int, offset: int) -> None:
    if limit < 1 or offset < 0:
        raise InputError("The limit must be 1 or more, and the offset 0 or more.")


def _page(items: Sequence[T], limit: int, offset: int, what: str) -> tuple[Sequence[T], str | None]:
    check_page(limit, offset)
    end = offset + limit
    more = f"Showing {offset + 1} to {end} of {len(items):,} {what}. For more, pass offset {end}."
    return items[offset:end], more if end < len(items) else None


def _relative(index: Index, number: int, distance: int, via: int) -> Json:
    node = index.node(number)
    return _filled(
        {
            "name": node.name,
            "resource_type": node.resource_type,
            "unique_id": node.unique_id,
            "distance": distance,
            "via": index.node(via).unique_id,
            "ephemeral": node.materialized == "ephemeral" or None,
            "risks": sorted({risk.kind for risk in node.risks}),
        }
    )


def _table_facts(node: Node) -> Json:
    return {
        "relation": node.relation,
        "materialized": node.materialized,
        "version": node.version,
        "grain": brief(node.grain_text, 400),
        "join_keys": _capped([brief(str(key), 400) for key in node.join_keys]),
        "tests": node.tests or None,
        "columns_complete": node.columns_complete if node.columns else None,
    }


def _metric_facts(metric: Metric) -> Json:
    facts = ("label", "type", "definition", "unit", "aliases", "good_direction", "companions", "cross_check")
    return {fact: getattr(metric, fact) for fact in (*facts, "plan", "funnel")}


def _capped(items: Sequence[str]) -> list[str]:
    return [*items[:_NEIGHBOURS], *([f"and {len(items) - _NEIGHBOURS:,} more"] if len(items) > _NEIGHBOURS else [])]


def _filled(facts: dict[str, Any]) -> Json:
    return {key: value for key, value in facts.items() if value or value is False}
