"""The report of cohorts: any split, the triangle as a heat map, and the average curve."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

from kpi.analyses.analysis import Length
from kpi.analyses.cohort.result import Average, CohortCell, Cohorts
from kpi.analyses.cohort.triangle import last_active_age
from kpi.language import Phrases
from kpi.report.charts.chart import Chart, Series
from kpi.report.document import Block, Cell, ChartBlock, Document, Number, Span
from kpi.report.estimates import Row, note, sections, table
from kpi.report.frame import frame
from kpi.report.palette import SHADES
from kpi.report.typography import day_text

_AGES_SHOWN = {"full": 12, "brief": 9, "glance": 9}


def outline(result: Cohorts, length: Length = "full") -> Document:
    say, lively = Phrases("kpi.analyses.cohort", result.language), _lively_ages(result)
    shown = lively[: _AGES_SHOWN[length] if result.unit.kind == "percent" else _AGES_SHOWN[length] * 2 // 3]
    curves = {each.label: each.averages for each in result.split} or {say("columns.average"): result.averages}
    curve = _curve(result, curves, lively, say) if length == "full" else []
    contents = {
        "split": [*curve, _split(result, shown, say)] if result.split else [],
        result.measure: _triangle(result, shown, lively, say),
        "curve": [] if result.split else curve,
    }
    return frame(result, length, sections=sections(say, contents, {}))


def _lively_ages(result: Cohorts) -> range:
    """A first column that is all 100% says nothing, and of columns in which nobody is back, one is enough."""
    first = int(result.measure != "value" and all(each.cells[0].value == 1 for each in result.cohorts))
    return range(first, min(len(result.cohorts[0].cells), last_active_age(result.cohorts) + 2))


def _triangle(result: Cohorts, ages: range, lively: range, say: Phrases) -> list[Block]:
    cells = [cell for each in result.cohorts for cell in each.cells if cell.age in ages]
    largest = max((cell.value or 0 for cell in cells if cell.is_finished), default=0)

    def shaded(counted: CohortCell) -> Cell:
        number = Number(counted.value, result.unit)
        if not counted.is_finished:
            return Cell((Span(f"{number.text(say.language)}*", tone="muted"),), number=number)
        shade = math.ceil(max(counted.value or 0, 0) / largest * len(SHADES)) if largest > 0 else 0
        return replace(Cell.counting(number, say.language), shade=shade)

    rows: list[Row] = [
        (
            day_text(each.period.start, say.language, "full" if result.grain in ("day", "week") else "month"),
            Number(each.size),
            *(shaded(each.cells[age]) if age < len(each.cells) else Cell() for age in ages),
        )
        for each in result.cohorts
    ]
    averages = (Cell.counting(Number(each.value, result.unit), say.language, "strong") for each in result.averages)
    rows.append((Cell.of(say("columns.average"), "strong"), Cell(), *_at(ages, list(averages))))
    notes = [] if all(cell.is_finished for cell in cells) else ["unfinished"]
    if result.measure == "value" and len({each.cohorts for each in result.averages}) > 1:
        notes.append("older")
    if ages.stop < len(result.cohorts[0].cells):
        notes.append("more" if ages.stop < lively.stop else "none_later")
    columns = (say("columns.cohort"), say("columns.size"), *_headings(result, ages, say))
    return [table(columns, rows, say.language), *(note(say(f"notes.{key}")) for key in notes)]


def _split(result: Cohorts, ages: range, say: Phrases) -> Block:
    def cells(averages: Sequence[Average]) -> list[Cell]:
        return _at(ages, [Cell.counting(Number(each.value, result.unit), say.language) for each in averages])

    rows: list[Row] = [(each.label, Number(each.size), *cells(each.averages)) for each in result.split]
    return table((say("columns.segment"), say("columns.size"), *_headings(result, ages, say)), rows, say.language)


def _curve(result: Cohorts, curves: Mapping[str, Sequence[Average]], ages: range, say: Phrases) -> list[Block]:
    ages = ages[: len(result.averages) - ages.start]
    if len(ages) < 3:
        return []
    series = tuple(
        Series(name=name, values=tuple(own[age].value if age < len(own) else None for age in ages), unit=result.unit)
        for name, own in curves.items()
    )
    return [ChartBlock(Chart(x=_headings(result, ages, say), series=series, language=say.language))]


def _at(ages: range, cells: Sequence[Cell]) -> list[Cell]:
    return [cells[age] if age < len(cells) else Cell() for age in ages]


def _headings(result: Cohorts, ages: range, say: Phrases) -> tuple[str, ...]:
    return tuple(say(f"short_age.{result.grain}", age=age) for age in ages)
