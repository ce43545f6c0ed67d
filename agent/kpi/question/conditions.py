"""The rows that a request is about: its filters and areas as one SQL condition, and back again."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from kpi.errors import InputError
from kpi.language import Phrases
from kpi.request import Filter, Request
from kpi.segment import Value
from kpi.wording import Joined, Listed, Words, phrase
from kpi.workspace import Workspace

if TYPE_CHECKING:
    from sqlglot import exp

    from kpi.context import Area

_ROW_FIELDS = {"where", "filters", "area", "other_areas", "excluded_areas"}


def flattened(workspace: Workspace, request: Request) -> Request:
    """The request with every condition in `where`. An area that stands alone is still named."""
    kept, excluded = ([*map(workspace.knowledge.area, names)] for names in (request.areas, request.excluded_areas))
    values = (value_filter(each, workspace.warehouse.dialect) for each in request.filters)
    return request.changed(
        where=all_of([request.where, *_area_filters(kept, excluded), *values]),
        areas=[area.name for area in kept if len(kept) == 1],
        excluded_areas=(),
        filters=(),
    )


def editable(workspace: Workspace, request: Request) -> Request:
    """The same rows, with whatever `where` says of areas and plain values moved to the fields for those."""
    if not (request.where and request.metric):
        return request
    # Kept from one command to the next, which then needn't import sqlglot.
    given = request.model_dump(mode="json", include={*_ROW_FIELDS, "hours"})
    fields = workspace.metrics.cached(
        "editable",
        [request.metric],
        [
            given,
            workspace.project.settings.timezone,
            [(each.name, each.filter) for each in workspace.knowledge.areas()],
        ],
        lambda: _taken_apart(workspace, request).model_dump(mode="json", include=_ROW_FIELDS),
    )
    parts = Request.model_validate(fields)
    return request.changed(**{name: getattr(parts, name) for name in _ROW_FIELDS})


def _taken_apart(workspace: Workspace, request: Request) -> Request:
    assert request.where
    assert request.metric
    dialect = workspace.warehouse.dialect
    rest, areas = _conjuncts(request.where, dialect), [*workspace.knowledge.areas()]
    if not rest:
        return request
    kept, excluded = list(request.areas), list(request.excluded_areas)

    def take(condition: str) -> bool:
        parts = _conjuncts(condition, dialect)
        is_there = bool(parts) and all(part in rest for part in parts)
        rest[:] = [part for part in rest if not (is_there and part in parts)]
        return is_there

    if request.hours:
        take(workspace.metrics.during_hours(request.hours, request.metric, every_week=True))
    for area in sorted((each for each in areas if each.filter), key=lambda each: each.name not in kept):
        if kept in ([], [area.name]) and take(area.filter or ""):
            kept = [area.name]
        elif take(_area_filters([], [area])[0]):
            excluded.append(area.name)
    listed = [area for area in areas if area.filter and _bracketed(area.filter) in request.where]
    if not kept and listed[1:] and take(_area_filters(listed, [])[0]):
        kept = [area.name for area in listed]
    filters = {part: found for part in rest if (found := _as_filter(workspace, part, request.metric))}
    where = all_of([part.sql(dialect) for part in rest if part not in filters])
    return request.changed(
        where=where if filters or len(rest) < len(_conjuncts(request.where, dialect)) else request.where,
        filters=tuple(dict.fromkeys((*request.filters, *filters.values()))),
        areas=kept,
        excluded_areas=tuple(dict.fromkeys(excluded)),
    )


def in_words(workspace: Workspace, request: Request) -> Words:
    """Every condition, by its labels. SQL that has none stands as written, which is always exact."""
    request, say = editable(workspace, request), Phrases("kpi.question", request.language or "en")

    def without(name: Words) -> Words:
        before, after = say.entry("rows.without")
        return Joined([before, name, after], "")

    def parts() -> Iterator[Words]:
        for name in request.excluded_areas:
            yield without(workspace.knowledge.area(name))
        for each in request.filters:
            others = (part for value in each.values[1:] for part in (say("rows.or"), {each.dimension: value}))
            named = Joined([{each.dimension: each.values[0]}, *others], "")
            yield without(named) if each.excluded else named
        yield " ".join((request.where or "").split())

    rows, areas = [each for each in parts() if each], Listed([workspace.knowledge.area(name) for name in request.areas])
    narrowed = Joined(rows, "segment.comma")
    return phrase("segment.in_area", rows=narrowed, area=areas) if rows and areas.items else narrowed if rows else areas


def value_filter(chosen: Filter, dialect: str) -> str:
    """One condition. Leaving a value out keeps the rows that have none, unless None is left out too."""
    from sqlglot import exp

    if not re.fullmatch(r"\w+", chosen.dimension) or not chosen.values:
        raise InputError(f"A filter needs a dimension's name and at least one value, unlike {chosen.dimension[:80]!r}.")
    column, values = exp.column(chosen.dimension), [exp.convert(each) for each in chosen.values if each is not None]
    is_null = column.is_(exp.null())
    if not values:
        return (is_null.not_() if chosen.excluded else is_null).sql(dialect)
    matches: exp.Condition = column.eq(values[0]) if len(values) == 1 else column.isin(*values)
    if chosen.excluded:
        matches = column.neq(values[0]) if len(values) == 1 else matches.not_()
    return (matches.or_(is_null) if chosen.excluded != (None in chosen.values) else matches).sql(dialect)


def all_of(conditions: Sequence[str | None]) -> str | None:
    """One condition, leaving out any that an earlier one already holds, as a saved request's does when it is rerun."""
    kept: list[str] = []
    for each in filter(None, (each and each.strip() for each in conditions)):
        if not any(each == other or (_bracketed(each) in other and _is_a_conjunct(each, other)) for other in kept):
            kept.append(each)
    return " AND ".join(map(_bracketed, kept)) if len(kept) > 1 else next(iter(kept), None)


def filters_on(area: "Area", dimension: str) -> bool:
    return bool(re.search(rf"\b{re.escape(dimension)}\b", area.filter or ""))


def shared_dimensions(areas: Sequence["Area"]) -> list[str]:
    """The dimensions that every one of the areas filters on."""
    names = re.findall(r"\w+__\w+", areas[0].filter or "") if areas else []
    return [name for name in dict.fromkeys(names) if all(filters_on(area, name) for area in areas)]


def _area_filters(kept: Sequence["Area"], excluded: Sequence["Area"]) -> list[str]:
    conditions = [f"{_bracketed(area.filter)} IS NOT TRUE" for area in excluded if area.filter]
    filters = [area.filter for area in kept if area.filter]
    if filters and len(filters) == len(kept):
        conditions.insert(0, filters[0] if len(filters) == 1 else " OR ".join(map(_bracketed, sorted(filters))))
    return conditions


def _bracketed(condition: str) -> str:
    """A closing comment must not swallow the bracket."""
    return f"({condition}\n)" if "--" in condition or "#" in condition else f"({condition})"


def _is_a_conjunct(part: str, whole: str) -> bool:
    parts = _conjuncts(whole, None)
    return all(each in parts for each in _conjuncts(part, None))


def _conjuncts(condition: str, dialect: str | None) -> list["exp.Expr"]:
    """What AND joins. There are none in SQL that can't be read, which the metric layer then refuses."""
    from sqlglot import errors, exp, parse_one

    def split(node: exp.Expr) -> list[exp.Expr]:
        node = node.unnest()
        return [*split(node.left), *split(node.right)] if isinstance(node, exp.And) else [node]

    try:
        return split(parse_one(condition, dialect=dialect))
    except (errors.SqlglotError, RecursionError):
        return []


def _as_filter(workspace: Workspace, condition: "exp.Expr", metric: str) -> Filter | None:
    """The filter whose SQL is exactly this condition, if there is one."""
    from sqlglot import exp

    dialect, column = workspace.warehouse.dialect, condition.find(exp.Column)
    literals: list[Value] = [
        each.this if each.is_string or isinstance(each, exp.Boolean) else (int if each.is_int else float)(each.this)
        for each in condition.find_all(exp.Literal, exp.Boolean, bfs=False)
    ]
    for values in filter(None, (tuple(literals), (*literals, None)) if column else ()):
        for excluded in (False, True):
            with suppress(InputError):
                found = Filter(dimension=column.name if column else "", values=values, excluded=excluded)
                if _conjuncts(value_filter(found, dialect), dialect) == [condition]:
                    dimension = workspace.metrics.dimension(found.dimension, metric)
                    return found.model_copy(update={"dimension": dimension.name}) if dimension.kind != "time" else None
    return None
