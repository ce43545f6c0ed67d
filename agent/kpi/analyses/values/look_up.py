"""The values of metrics, exactly as the semantic layer defines them, and what is worked out from them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from kpi.analyses.values.arithmetic import worked_out
from kpi.analyses.values.labels import column_labels
from kpi.analyses.values.measuring import GRAINS, Key, Meter, as_cell, metric_query
from kpi.analyses.values.narration import Found, conclude, supporting, title_of
from kpi.analyses.values.result import Values
from kpi.errors import InputError
from kpi.metrics import MetricQuery
from kpi.observation.query_log import QueryLog
from kpi.period import Period
from kpi.question.conditions import flattened
from kpi.reference import USUAL
from kpi.request import CHANGE, DAY_OF_WEEK, SIZE_OF_CHANGE, TIME, WEEKDAYS, WEEKEND, Request
from kpi.wording import Narrator, Wording, phrase
from kpi.workspace import Workspace

if TYPE_CHECKING:
    from kpi.observation.scope import Ask

_ROWS_WITH_FIGURES = 1_100


def look_up(workspace: Workspace, request: Request, ask: "Ask | None" = None) -> Values:
    request = _checked(workspace, request)
    language = request.language or "en"
    say = Wording(language, "kpi.analyses.values", dimensions=workspace.metrics.dimensions(*request.metrics))
    narrator, meter = Narrator(say), Meter(workspace, say, QueryLog(workspace.warehouse))
    labels = column_labels(workspace, language, request.by, request.metrics)
    title = meter.purpose = narrator.say(title_of(workspace, request, labels))
    found = _find(meter, request)
    for key in found.keys[:_ROWS_WITH_FIGURES]:
        for column in found.columns:
            if key in column.cells and isinstance(column.cells[key].value, int | float):
                narrator.record(column.cells[key])
    names = meter.names or request.by
    labels = column_labels(workspace, language, (*names, *request.metrics), request.metrics)
    worked = [each for each in found.columns if each.name not in request.metrics]
    billed = [each.bytes_billed for each in meter.log.queries if each.bytes_billed is not None]
    return narrator.result(
        Values,
        meter.log.queries,
        question=request.question,
        request=flattened(workspace, request).without_words().changed(language=language, reference=request.reference),
        subject=title,
        conclusion=narrator.say(
            phrase("nothing", title=title) if _has_no_rows(meter, found) else conclude(title, found)
        ),
        support=narrator.say_each(supporting(meter, found)),
        warnings=(
            *narrator.say_each(meter.notes),
            *workspace.metrics.caveats(metric_query(workspace, request), language),
        ),
        assumptions=request.notes,
        columns=(*names, *(each.name for each in found.columns)),
        rows=tuple((*map(as_cell, key), *(each.value(key) for each in found.columns)) for key in found.keys),
        truncated=meter.truncated,
        units={each.name: each.unit for each in found.columns},
        forms={each.name: each.form for each in found.columns if each.form != "value"},
        labels=labels | {each.name: each.label for each in worked},
        drawn=tuple(each.name for each in (*found.references, *found.main)),
        definitions=workspace.fingerprints([*request.metrics, *filter(None, [_divisor(request)])]),
        bytes_billed=sum(billed) if billed else None,
    )


def _checked(workspace: Workspace, request: Request) -> Request:
    """With names as the project spells them."""
    say, layer = Wording(request.language or "en", "kpi.analyses.values"), workspace.metrics
    if not request.metrics:
        raise InputError(say("refuse.no_metric"))
    metrics = tuple(dict.fromkeys(workspace.catalog.metric(name).name for name in request.metrics))
    by_days = {DAY_OF_WEEK, WEEKEND}.intersection(request.by)
    if not request.period and (
        request.reference.kind != "usual" or request.per in GRAINS or request.weekdays or by_days
    ):
        raise InputError(say("refuse.no_period"))
    weekdays = tuple(name.lower()[:3] for name in request.weekdays)
    if not set(weekdays) <= set(WEEKDAYS):
        raise InputError(say("refuse.no_such_weekday", names=", ".join(WEEKDAYS)))
    if request.share and request.per:
        raise InputError(say("refuse.share_and_per"))
    if len(by_days) > 1:
        raise InputError(say("refuse.two_kinds_of_day"))
    ranked = {name.removeprefix("-") for name in request.order}.difference(metrics)
    if request.reference == USUAL and ranked & {CHANGE, SIZE_OF_CHANGE}:
        raise InputError(say("refuse.no_change"))

    def named(names: Sequence[str]) -> tuple[str, ...]:
        return tuple(name if name in (DAY_OF_WEEK, WEEKEND) else layer.dimension(name, *metrics).name for name in names)

    is_plain = not (request.share or request.per or request.reference.kind != "usual")
    return request.changed(
        metrics=metrics,
        by=request.by if is_plain else named(request.by),
        share=named(request.share),
        per=workspace.catalog.metric(divisor).name if (divisor := _divisor(request)) else request.per,
        weekdays=weekdays,
    )


def _find(meter: Meter, request: Request) -> Found:
    """Where the warehouse can order and cut the rows, it does."""
    has_reference, earlier = request.reference.kind != "usual", None
    if has_reference or request.per in GRAINS:
        from kpi.analyses.values import references

        days = references.choose_days(meter, request)
        request, earlier = request.changed(period=days.period), days.earlier
        meter.notes += days.notes
    if earlier and request.period and _is_one_series(request, earlier):
        both = sorted((earlier, request.period))
        parts = [_find(meter, request.changed(period=each, reference=USUAL)) for each in both]
        return parts[0].followed_by(parts[1])
    is_ordered_here = has_reference or request.per or {DAY_OF_WEEK, WEEKEND}.intersection(request.by)
    measured = meter.read(request.changed(order=(), limit=None) if is_ordered_here else request)
    main = worked_out(meter, request, measured)
    found = Found(request, [*{each.name: each for each in (*measured, *main)}.values()], main, [*measured[0].cells])
    if has_reference:
        before = references.reference_columns(meter, request, earlier, main)
        changes = [references.changes(meter, request, *pair) for pair in zip(main, before, strict=True)]
        columns = [each for now, then, own in zip(main, before, changes, strict=True) for each in (now, then, *own)]
        columns = [*(each for each in measured if each.name not in {worked.name for worked in main}), *columns]
        is_over_time = any(name.startswith(TIME) for name in request.by)
        keys = found.keys if is_over_time else [*dict.fromkeys((*found.keys, *before[0].cells))]
        found = Found(request, columns, main, keys, before, [own[0] for own in changes], earlier)
    if is_ordered_here and request.order and meter.truncated:
        meter.notes.append(phrase("note.ranked_in_part"))
    return replace(found, keys=_ordered(found)[: request.limit]) if is_ordered_here else found


def _has_no_rows(meter: Meter, found: Found) -> bool:
    """A count of no rows is zero, which must not pass for a measured zero on days that have no data at all."""
    cells = [each.value(key) for each in found.columns for key in found.keys]
    if any(cells) or all(each is None for each in cells) or not found.request.period:
        return all(each is None for each in cells)
    layer = meter.workspace.metrics
    counts = [*dict.fromkeys(part.rows for name in found.request.metrics for part in layer.formula(name).parts)]
    table, _ = meter.log.run(layer.compile(MetricQuery(tuple(counts), period=found.request.period)), meter.purpose)
    return not any(cell for row in table.rows for cell in row)


def _is_one_series(request: Request, earlier: Period) -> bool:
    """Over time, "January against February" is both months in a row. A year earlier stands beside this one."""
    is_apart = request.period and (earlier.end < request.period.start or request.period.end < earlier.start)
    grains = [name.removeprefix(TIME) for name in request.by if name.startswith(TIME)]
    has_own_rows = grains == ["day"] or (grains == ["month"] and earlier.start.day == 1)
    return bool(is_apart and has_own_rows and request.reference.kind != "last_year" and not request.order)


def _ordered(found: Found) -> list[Key]:
    """Rows with no value come last, as they do in the warehouse."""
    request, keys = found.request, found.keys
    columns = dict(zip(request.metrics, found.main, strict=True))
    columns |= {each.name: each for each in found.columns if each.name not in columns}
    columns = dict.fromkeys((CHANGE, SIZE_OF_CHANGE), found.changes[0]) | columns if found.changes else columns
    for typed in reversed(request.order):
        name = typed.removeprefix("-")
        values: dict[Key, Any]
        if name in columns:
            values = {key: columns[name].value(key) for key in keys}
        elif name in request.by:
            values = {key: key[request.by.index(name)] for key in keys}
        else:
            known = " or ".join([*request.by, *columns])
            raise InputError(f"Can't order by {typed[:80]!r}. Use {known}, with - for descending.")
        known_keys = [key for key in keys if values[key] is not None]
        sizes = {key: abs(values[key]) for key in known_keys} if name == SIZE_OF_CHANGE else values
        known_keys.sort(key=sizes.__getitem__, reverse=name != typed)
        keys = [*known_keys, *(key for key in keys if values[key] is None)]
    return keys


def _divisor(request: Request) -> str | None:
    return None if request.per in GRAINS else request.per
