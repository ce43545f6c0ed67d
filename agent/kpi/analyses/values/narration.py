"""A table of values in words: its title, what it shows at a glance, and a line or two in support."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from kpi.analyses.values.labels import reference_in_words
from kpi.analyses.values.measuring import GRAINS, Column, Key, Meter, day_of, is_total
from kpi.period import Period
from kpi.question.conditions import in_words
from kpi.request import CHANGE, SIZE_OF_CHANGE, TIME, WEEKDAYS, Request
from kpi.wording import Joined, Listed, Quantity, Values, Words, phrase
from kpi.workspace import Workspace


@dataclass(frozen=True)
class Found:
    """`main` has, for each metric, the column that was asked for. `references` and `changes` go with those."""

    request: Request
    columns: Sequence[Column]
    main: Sequence[Column]
    keys: list[Key]
    references: Sequence[Column] = ()
    changes: Sequence[Column] = ()
    earlier: Period | None = None

    def followed_by(self, later: "Found") -> "Found":
        pairs = zip(self.columns, later.columns, strict=True)
        columns = {each.name: replace(each, cells={**each.cells, **more.cells}) for each, more in pairs}
        return Found(
            later.request, [*columns.values()], [columns[each.name] for each in self.main], self.keys + later.keys
        )


def title_of(workspace: Workspace, request: Request, labels: Mapping[str, str]) -> Words:
    catalog = workspace.catalog
    title: Words = Listed([*map(catalog.metric, request.metrics)])
    if request.share:
        title = phrase("title.share", subject=title)
    elif request.per in GRAINS and TIME + request.per not in request.by:
        title = phrase(f"column.per_{request.per}", metric=title)
    elif request.per and request.per not in GRAINS:
        title = phrase("column.per", metric=title, divisor=catalog.metric(request.per))
    if request.where or request.filters or request.areas or request.excluded_areas or request.weekdays:
        scope = Joined([in_words(workspace, request), _weekdays(request)], "segment.comma")
        title = phrase("title.scoped", subject=title, scope=scope)
    if request.by:
        title = phrase("title.split", subject=title, dimensions=Listed([labels.get(each, each) for each in request.by]))
    if request.period:
        title = phrase("title.dated", subject=title, period=request.hours or request.period)
    if (reference := request.reference).kind == "usual":
        return title
    return phrase("title.compared", subject=title, baseline=reference_in_words(workspace, reference))


def conclude(title: str, found: Found) -> Words:
    """The one figure, or the row that leads a ranking. Any other table is summed up by its title."""
    request = found.request
    if not request.by and found.keys and (said := [_figure(found, at, ()) for at in range(len(found.main))])[0]:
        if not said[1:]:
            return phrase("value", title=title, value=said[0])
        named = [
            phrase("finding.named", name=each.label, value=one)
            for each, one in zip(found.main, said, strict=True)
            if one
        ]
        return phrase("summary", title=title, finding=Joined(named, "list.semicolon"))
    ranked = request.order[0].removeprefix("-") if request.order else None
    at = (
        request.metrics.index(ranked)
        if ranked in request.metrics
        else 0
        if ranked in (CHANGE, SIZE_OF_CHANGE)
        else None
    )
    if at is None or not found.keys or not (value := _figure(found, at, found.keys[0])):
        return title
    key, is_descending = found.keys[0], request.order[0].startswith("-")
    kind = "highest" if is_descending else "lowest"
    if ranked not in request.metrics:
        gap = found.changes[0].cells[key].value or 0
        is_that_way = ranked == SIZE_OF_CHANGE or (gap > 0 if is_descending else gap < 0)
        kind = (
            ("rose_most" if gap > 0 else "fell_most") if is_that_way else "none_rose" if is_descending else "none_fell"
        )
    elif found.keys[1:] and found.main[at].cells[key].value == found.main[at].value(found.keys[1]):
        kind = f"joint_{kind}"
    return phrase("summary", title=title, finding=phrase(f"finding.{kind}", row=_row(request, key), value=value))


def supporting(meter: Meter, found: Found) -> Iterator[Words]:
    request, first = found.request, found.main[0]
    formula = meter.workspace.metrics.formula(request.metrics[0])
    is_sum = is_total(formula) and formula.additive and first.name == request.metric
    if found.earlier and request.reference.kind in ("previous", "last_year"):
        yield phrase("support.earlier", period=found.earlier)
    if found.earlier and request.period and found.earlier.days != request.period.days and is_total(formula):
        if first.name == request.metric and not request.weekdays:
            yield phrase("support.lengths", before=found.earlier.days, after=request.period.days)
        if is_sum and not request.by and not request.weekdays and first.value(()) and found.references[0].value(()):
            now, then = _daily(first.cells[()], request.period), _daily(found.references[0].cells[()], found.earlier)
            yield phrase("support.daily", now=now, then=then, change=now.change_from(then))
    cells = {key: first.cells[key] for key in found.keys if isinstance(first.value(key), int | float)}
    if len(request.by) == 1 and request.by[0].startswith(TIME) and len(cells) > 2 and not request.order:
        high, low = (pick(cells, key=lambda key: cells[key].value or 0) for pick in (max, min))
        rows = {"high_row": _row(request, high), "low_row": _row(request, low)}
        yield phrase("support.range", metric=first.label, high=cells[high], low=cells[low], **rows)
        if is_sum and request.by == (f"{TIME}day",) and request.limit is None and not meter.truncated:
            whole = replace(cells[high].topic, segment={}, period=request.period)
            total = whole.value("total", sum(each.value or 0 for each in cells.values()))
            average = whole.value("per_day", (total.value or 0) / len(cells))
            average = average.made_by("quotient", total, whole.count("days", len(cells)))
            yield phrase("support.average", total=total.made_by("sum", *cells.values()), average=average)


def _figure(found: Found, at: int, key: Key) -> Words:
    """A row's figure, with its change or with the two amounts behind its share."""
    cell = found.main[at].cells.get(key)
    if found.references and key in found.changes[at].cells and (gap := found.changes[at].cells[key]).value is not None:
        now, then = gap.operands
        change = now.change_from(then)
        is_plain_gap = change.form == "gap" or now.topic.unit.kind == "percent" or now.form == "share"
        return phrase(
            "finding.gap" if is_plain_gap else "finding.change", value=now, other=then, gap=gap, change=change
        )
    if not cell or not isinstance(cell.value, int | float):
        return ""
    return (
        phrase("finding.share", share=cell, part=cell.operands[0], whole=cell.operands[1])
        if found.request.share
        else cell
    )


def _row(request: Request, key: Key) -> Words:
    def name(dimension: str, value: str) -> Words:
        grain = dimension.removeprefix(TIME)
        if not (dimension.startswith(TIME) and grain in GRAINS and value):
            return Values([value])
        day = day_of(value)
        return phrase(
            f"step.{grain}", day=day, month=f"{day:%B}", number=day.month, quarter=(day.month + 2) // 3, year=day.year
        )

    return Joined([*map(name, request.by, key)], "segment.comma")


def _weekdays(request: Request) -> Words:
    kind = {WEEKDAYS[:5]: "weekdays", WEEKDAYS[5:]: "weekends"}.get(request.weekdays)
    return phrase(f"days.{kind}") if kind else Listed([phrase(f"days.{name}") for name in request.weekdays], most=7)


def _daily(total: Quantity, period: Period) -> Quantity:
    days = total.topic.count("days", period.days)
    return total.topic.value("per_day", (total.value or 0) / period.days).made_by("quotient", total, days)
