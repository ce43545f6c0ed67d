"""An Excel workbook: the report on its first sheet, then each chart with its data, then each query with its rows."""

import math
import re
from collections.abc import Iterable, Sequence
from io import BytesIO
from itertools import chain, count
from pathlib import Path
from typing import Any

from kpi.files import write_atomically
from kpi.report.charts.chart import Chart
from kpi.report.charts.editable import editable
from kpi.report.charts.excel import excel_chart
from kpi.report.document import Block, Bullets, Cell, ChartBlock, Code, Document, Number, Paragraph, QueryBlock, Table
from kpi.report.palette import COLOURS, OFFICE_FONTS
from kpi.report.spreadsheet import new_workbook, number_format, put
from kpi.report.typography import day_in, ems
from kpi.units import Unit

# The report's columns, in ems.
_COLUMNS = (23, 9, 9, 9, 9, 9)
_PIXELS_PER_EM = 14
_DAY: dict[str, object] = {"num_format": "yyyy-mm-dd", "align": "left"}
_ROLES: dict[str, dict[str, object]] = {
    "heading": {"bold": True},
    "note": {"font_color": COLOURS["muted"]},
    "warning": {"bg_color": COLOURS["caution"]},
}


def write(document: Document, path: Path) -> None:
    content = BytesIO()
    with new_workbook(content) as book:
        book.set_properties({"title": document.name})
        _Writer(book, document).report()
    write_atomically(path, content.getvalue())


class _Writer:
    def __init__(self, book: Any, document: Document) -> None:
        self.book, self.document, self.say = book, document, document.say
        self.looks: dict[str, Any] = {}
        self.sheet, self.row = self._new_sheet(self.say("sections.summary"), _COLUMNS), 0

    def report(self) -> None:
        document = self.document
        self._line(document.name + (f" · {document.verdict.text}" if document.verdict else ""), bold=True)
        if document.conclusion:
            self._line(
                self._words(Cell(document.conclusion)), font_size=12 if document.wordy else 14, bold=not document.wordy
            )
        self._blocks(document.supporting, document.title.text)
        self.row += bool(document.headlines)
        for headline in document.headlines:
            cells = (Cell.of(headline.label), Cell(headline.value.text, number=headline.value.number))
            self._cells((*cells, Cell(headline.value.note)), [False, True, False])
        self.row += 1
        self._blocks(document.opening, document.title.text)
        for section in document.sections:
            self.row += 1
            self._line(section.title.text, font_size=12, bold=True, font_color=COLOURS["accent"])
            self._blocks(section.blocks, section.title.text)
        self.row += 1
        self._line(document.footer.text, **_ROLES["note"])

    def _blocks(self, blocks: Iterable[Block], title: str) -> None:
        for block in blocks:
            match block:
                case Paragraph():
                    self._line(self._words(Cell(block.text)), **_ROLES.get(block.role, {}))
                case Bullets():
                    for marker, item in zip(block.markers, block.items, strict=True):
                        look = self._value(item, "")[1]
                        self._line(f"{marker} {self._words(item)}", indent=item.depth, **look)
                case Table():
                    numeric = block.numeric
                    self._cells(block.columns, numeric, font_color=COLOURS["muted"], bg_color=COLOURS["wash"])
                    for cells in block.rows:
                        self._cells(cells, numeric)
                case Code():
                    self._line(block.source, font_name="Consolas")
                case ChartBlock():
                    self._charts(block.chart.panels(), title)
                    self._blocks(block.key, title)
                case QueryBlock():
                    self._evidence(block)

    def _line(self, text: str, **look: Any) -> None:
        self._cells([Cell.of("")], [False], text, bottom=0, **look)

    def _cells(self, cells: Sequence[Cell], numeric: Sequence[bool], text: str | None = None, **look: Any) -> None:
        """A row of the report. Its last text runs on to the right edge, and the row is as tall as its text needs."""
        lines = 1
        for column, (cell, right) in enumerate(zip(cells, numeric, strict=True)):
            words = self._words(cell) if text is None else text
            value, written = self._value(cell, words)
            written |= {"align": "right" if right else "left", "indent": cell.depth or int(column > 0 and not right)}
            style = self._look({"bottom": 1, "text_wrap": True} | written | look)
            room = _COLUMNS[min(column, len(_COLUMNS) - 1)]
            if column == len(cells) - 1 and column < len(_COLUMNS) - 1 and not right:
                room = sum(_COLUMNS[column:])
                self.sheet.merge_range(self.row, column, self.row, len(_COLUMNS) - 1, "", style)
            put(self.sheet, self.row, column, value, style)
            scale = look.get("font_size", 10) / 10
            lines = max(lines, sum(math.ceil(ems(line) * scale / (room - 1)) or 1 for line in words.split("\n")))
        self.sheet.set_row(self.row, min(lines * look.get("font_size", 10) * 1.55 + 4, 409))
        self.row += 1

    def _value(self, cell: Cell, words: str) -> tuple[str | float, dict[str, object]]:
        look: dict[str, object] = {}
        if cell.text:
            look = {
                "bold": cell.text[0].style == "strong" and not cell.note,
                "font_color": COLOURS[cell.text[0].colour or "ink"],
            }
        if cell.shade:
            look["bg_color"] = COLOURS[f"shade{cell.shade}"]
        if not cell.number or cell.number.value is None:
            return words, look
        value, pattern = self._number(cell.number)
        return value, look | {"num_format": pattern}

    def _number(self, number: Number) -> tuple[float, str]:
        """A difference of percentages is stored in points, as it is shown. All else is stored as it is."""
        value, unit = number.value or 0, number.unit
        if number.form == "exact":
            return value, "General" if isinstance(value, float) else "0"
        decimal = re.search(r"\d\.(\d+)", number.text(self.document.language))
        if number.form in ("share", "change"):
            unit = Unit("percent")
        elif number.form == "gap" and unit.kind == "percent":
            value, unit = value * 100, Unit("number", self.say("points"))
        return value, number_format(unit, len(decimal[1]) if decimal else 0, signed=number.form in ("gap", "change"))

    def _words(self, cell: Cell) -> str:
        lines = ("".join(span.written(self.say) for span in text) for text in (cell.text, cell.note))
        return "\n".join(filter(None, lines))

    def _evidence(self, query: QueryBlock) -> None:
        sheet = self._new_sheet(query.id.text, [min(width + 3, 30) for width in query.rows.widths])
        label = f"{query.id.text}  {query.purpose.text} · {query.facts.text}"
        link = self._look({"font_color": COLOURS["accent"]})
        self.sheet.write_url(self.row, 0, f"internal:'{sheet.name}'!A1", link, query.id.text)
        put(self.sheet, self.row, 0, label, link)
        self.row += 1
        heading = self._look({"bold": True, "bg_color": COLOURS["wash"]})
        for column, name in enumerate(query.rows.columns):
            put(sheet, 0, column, self._words(name), heading)
        for row, cells in enumerate(query.rows.rows, 1):
            for column, cell in enumerate(cells):
                value, look = self._value(cell, "" if cell.text[0].tone else self._words(cell))
                day = day_in(value) if isinstance(value, str) else None
                put(sheet, row, column, day or value, self._look(_DAY if day else look))
        sheet.freeze_panes(1, 0)
        notes = [block.text for block in query.blocks(self.say, None) if isinstance(block, Paragraph)]
        beside = [label, *(self._words(Cell(note)) for note in notes), "", *query.sql.source.splitlines()]
        for row, line in enumerate(beside):
            put(
                sheet,
                row,
                len(query.rows.columns) + bool(query.rows.columns),
                line,
                self._look({"font_name": "Consolas"}),
            )

    def _charts(self, panels: Sequence[Chart], title: str) -> None:
        """They stand in the report, a pair side by side."""
        across = 2 if len(panels) == 2 else 1
        width = sum(_COLUMNS) * _PIXELS_PER_EM // across
        for first in range(0, len(panels), across):
            is_sideways = panels[first].kind in ("waterfall", "horizontal_bar")
            rows = max(9, (len(panels[first].x) + 1) * 3 // 2 + 4) if is_sideways else 15
            for place, panel in enumerate(panels[first : first + across]):
                drawn = self._chart(panel, title)
                drawn.set_size({"width": width, "height": rows * 20 - 4})
                self.sheet.insert_chart(self.row, 0, drawn, {"x_offset": place * width})
            for _ in range(rows + 1):
                self.sheet.set_row_pixels(self.row, 20)
                self.row += 1

    def _chart(self, chart: Chart, title: str) -> Any:
        """It draws on a sheet of its own, which also holds its title."""
        plan = editable(chart)
        sheet = self._new_sheet(title, [24 if chart.kind == "waterfall" else 11, *[11] * len(plan.layers)])
        columns: list[tuple[str, Sequence[Any]]] = [(chart.x_title, plan.categories)]
        for layer in plan.layers:
            columns.append(
                (self.say("chart.width", name=layer.name) if layer.role == "band" else layer.name, layer.values)
            )
        for column, (name, values) in enumerate(columns):
            put(sheet, 0, column, name, self._look({"bold": True, "align": "right" if column else "left"}))
            look = self._look({"num_format": plan.value_format} if column else _DAY if plan.calendar else {})
            for row, value in enumerate(values, 1):
                put(sheet, row, column, value, look)
        sheet.freeze_panes(1, 1)
        put(sheet, 0, len(columns) + 1, chart.title or title, self._look({"font_color": COLOURS["muted"]}))
        return excel_chart(self.book, sheet.name, chart, plan, title_at=(0, len(columns) + 1))

    def _new_sheet(self, title: str, widths: Sequence[float]) -> Any:
        stem = re.sub(r"[^\w -]+", " ", title).strip()[:26].strip() or "_"
        taken = {"history", *(sheet.name.lower() for sheet in self.book.worksheets())}
        names = chain([stem], (f"{stem} {number}" for number in count(2)))
        sheet = self.book.add_worksheet(next(name for name in names if name.lower() not in taken))
        for column, width in enumerate(widths):
            sheet.set_column_pixels(column, column, round(width * _PIXELS_PER_EM))
        sheet.hide_gridlines(2 if widths is _COLUMNS else 1)
        sheet.set_paper(9)
        sheet.fit_to_pages(1, 0)
        return sheet

    def _look(self, look: dict[str, object]) -> Any:
        font = OFFICE_FONTS[self.document.language == "ja"]
        usual = {"font_name": font, "font_size": 10, "valign": "top", "bottom_color": COLOURS["rule"]}
        if (key := repr(look)) not in self.looks:
            self.looks[key] = self.book.add_format(usual | look)
        return self.looks[key]
