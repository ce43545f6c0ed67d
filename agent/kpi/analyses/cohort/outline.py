"""The report of cohorts: the triangle, and the average curve."""

from kpi.analyses.analysis import Length
from kpi.analyses.cohort.result import CohortCell, Cohorts
from kpi.language import Phrases
from kpi.report.charts.chart import Chart, Series
from kpi.report.document import Block, Cell, ChartBlock, Document, Number, Paragraph, Section, Span, Table
from kpi.report.frame import frame
from kpi.report.typography import day_text

_AGES_SHOWN = {"full": 12, "brief": 9, "glance": 9}


def outline(result: Cohorts, length: Length = "full") -> Document:
    say = Phrases("kpi.analyses.cohort", result.language)
    sections = [Section(Span(say(f"sections.{result.measure}")), _triangle(result, say, _AGES_SHOWN[length]))]
    if length == "full" and len(result.averages) > 2:
        sections.append(Section(Span(say("sections.curve")), (ChartBlock(_curve(result, say)),)))
    return frame(result, length, verdict=Span(say("verdict"), "strong", "accent"), sections=sections)


def _first_age(result: Cohorts) -> int:
    """A first column that is all 100% says nothing."""
    return int(result.measure != "value" and all(each.cells[0].value == 1 for each in result.cohorts))


def _triangle(result: Cohorts, say: Phrases, most: int) -> tuple[Block, ...]:
    language, first, oldest = result.language, _first_age(result), len(result.cohorts[0].cells)
    ages = range(first, min(oldest, first + (most if result.unit.kind == "percent" else most * 2 // 3)))

    def cell(counted: CohortCell) -> Cell:
        number = Number(counted.value, result.unit)
        if counted.is_finished:
            return Cell.counting(number, language)
        return Cell((Span(f"{number.text(language)}*", tone="muted"),), number=number)

    form = "full" if result.grain in ("day", "week") else "month"
    rows = [
        (
            Cell.of(day_text(each.period.start, language, form)),
            Cell.counting(Number(each.size), language),
            *(cell(each.cells[age]) if age < len(each.cells) else Cell() for age in ages),
        )
        for each in result.cohorts
    ]
    averages = [Cell.counting(Number(each.value, result.unit), language, "strong") for each in result.averages]
    rows.append(
        (
            Cell.of(say("columns.average"), "strong"),
            Cell(),
            *(averages[age] if age < len(averages) else Cell() for age in ages),
        )
    )
    columns = (say("columns.cohort"), say("columns.size"), *(say(f"short_age.{result.grain}", age=age) for age in ages))
    notes = [say("notes.unfinished")] * any(
        not one.is_finished for each in result.cohorts for one in each.cells[: ages.stop]
    )
    notes += [say("notes.more")] * (oldest > ages.stop)
    return Table(tuple(map(Cell.of, columns)), tuple(rows)), *(Paragraph((Span(each),), "note") for each in notes)


def _curve(result: Cohorts, say: Phrases) -> Chart:
    shown = result.averages[_first_age(result) :]
    return Chart(
        x=tuple(say(f"short_age.{result.grain}", age=each.age) for each in shown),
        series=(Series(name=say("columns.average"), values=tuple(each.value for each in shown), unit=result.unit),),
        language=result.language,
    )
