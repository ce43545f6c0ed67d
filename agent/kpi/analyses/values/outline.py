"""The report of a table of values."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from kpi.analyses.analysis import Length
from kpi.analyses.values.result import Values
from kpi.errors import InputError
from kpi.language import Phrases
from kpi.report.charts.rows import chart_from_rows
from kpi.report.document import Block, Cell, ChartBlock, Document, Number, Paragraph, Span, Table
from kpi.report.frame import frame
from kpi.request import TIME
from kpi.units import NO_VALUE
from kpi.wording import Wording

_ROWS_IN_BRIEF = 40
_STEPS_IN_BRIEF = 1_100
"""A trend is shown in full, up to three years of days."""


def outline(values: Values, length: Length = "full") -> Document:
    document = frame(values, length, opening=[*_chart(values), *_rows(values, length)])
    return document if length == "full" else replace(document, footer=Span(""))


def _is_trend(values: Values) -> bool:
    return any(name.startswith(TIME) for name in values.request.by) and not values.request.order


def _chart(values: Values) -> Iterator[Block]:
    """A trend, or two periods side by side. A table with too many series for one chart has none."""
    is_compared = len(values.drawn) > len(values.request.metrics)
    if len({values.units[name] for name in values.drawn}) != 1 or not (_is_trend(values) or is_compared):
        return
    labels = [values.labels.get(name, name) for name in values.columns]
    units = {values.labels.get(name, name): values.units[name] for name in values.drawn}
    kept = [at for at, label in enumerate(labels) if label in units or at < len(values.request.by)]
    rows = [[row[at] for at in kept] for row in values.rows]
    with suppress(InputError):
        yield ChartBlock(
            chart_from_rows([labels[at] for at in kept], rows, y=[*units], units=units, language=values.language)
        )


def _rows(values: Values, length: Length) -> Iterator[Block]:
    """A brief report leaves out a single row, which its conclusion states, and cuts a long table."""
    say, rows = Wording(values.language), values.rows
    if length != "full":
        rows = rows[-_STEPS_IN_BRIEF:] if _is_trend(values) else rows[: _ROWS_IN_BRIEF if values.request.by else 0]

    def cell(column: str, value: object) -> Cell:
        if column not in values.units:
            return Cell.of(say.value(value if value is None or isinstance(value, bool) else str(value)))
        if not isinstance(value, int | float):
            return Cell.of(NO_VALUE, tone="muted") if value is None else Cell.of(str(value))
        return Cell.counting(Number(value, values.units[column], values.forms.get(column, "value")), values.language)

    if rows or length == "full":
        headings = (Cell.of(values.labels.get(column, column)) for column in values.columns)
        yield Table(tuple(headings), tuple(tuple(map(cell, values.columns, row)) for row in rows))
    if 0 < len(rows) < len(values.rows):
        key = "note.latest_rows" if _is_trend(values) else "note.first_rows"
        said = Phrases("kpi.analyses.values", values.language)(key, shown=len(rows), rows=len(values.rows))
        yield Paragraph((Span(said),), "note")
