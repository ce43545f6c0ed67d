"""A PowerPoint deck: a slide for each section, with real titles, text, tables and charts, all editable."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any

from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Pt

from kpi.files import replacing
from kpi.report.charts.powerpoint import add_chart, rgb
from kpi.report.document import (
    Block,
    Bullets,
    Cell,
    ChartBlock,
    Code,
    Document,
    Paragraph,
    QueryBlock,
    Span,
    Table,
    Text,
    plain,
)
from kpi.report.formats.slide_master import BOTTOM, LEFT, TITLE_SIZE, TOP, WIDTH, blank_deck
from kpi.report.palette import COLOURS
from kpi.report.typography import ems, with_firm_signs

_GAP = 14
_COVER_ROOM = 115
_COVER_SIZES = (30, 28, 24, 22, 20, 18)
_INDENT = 24
_LINE = 1.35
_TABLE_SIZE = 14
_NOTE = 0.85
_SPARSE = 0.7
_LARGE = (20, 18)
"""The sizes of an item and of those under it, on a slide with room to spare."""
_SIZES = {"body": 18, "heading": 18, "note": 13, "warning": 16}
_PLAIN_TABLE = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}"


def write(document: Document, path: Path) -> None:
    writer = _Writer(document)
    opening, sections = document.opening, sorted(document.sections, key=lambda section: section.appendix)
    words = [block for block in opening if isinstance(block, Paragraph | Bullets)]
    asides = [each for each in words if isinstance(each, Paragraph) and each.role == "note"]
    rest = [each for each in words if each not in asides]
    # A few words of opening stand on the cover, or else under the first section, rather than alone on a slide.
    is_words = bool(document.conclusion) and len(words) == len(opening)
    if is_words and _is_short([*document.supporting, *words]):
        writer.cover([*document.supporting, *words])
    elif is_words and _is_short(rest) and (not rest or (sections and not sections[0].appendix)):
        writer.cover(document.supporting)
        writer.slide.notes_slide.notes_text_frame.text = "\n".join(plain(each.text) for each in asides)
        sections[:1] = (replace(each, blocks=(*each.blocks, *rest)) for each in sections[:1])
    else:
        writer.cover(document.supporting)
        writer.flow(document.say("sections.summary") if document.conclusion else document.title.text, opening)
    appendices = [each.title.text for each in sections if each.appendix]
    for before, section in zip([None, *sections], sections, strict=False):
        if section.appendix and not (before and before.appendix) and len(appendices) > 2:
            writer.divider(document.say("sections.appendix"), appendices)
        queries = [block for block in section.blocks if isinstance(block, QueryBlock)]
        if queries:
            writer.evidence(section.title.text, queries)
        else:
            writer.flow(section.message or section.title.text, section.blocks, section.notes)
    with replacing(path) as scratch:
        writer.deck.save(str(scratch))


def _is_short(remarks: Sequence[Paragraph | Bullets]) -> bool:
    return sum(map(_block_height, remarks)) <= _COVER_ROOM


class _Writer:
    def __init__(self, document: Document) -> None:
        self.document, self.say = document, document.say
        self.deck = blank_deck(document.name)
        self.slide: Any = None
        self.title, self.y = "", float(BOTTOM)

    def cover(self, remarks: Sequence[Paragraph | Bullets]) -> None:
        document = self.document
        if document.opening and not document.conclusion:
            return
        self.slide = self.deck.slides.add_slide(self.deck.slide_layouts[0])
        title, subtitle = self.slide.placeholders
        headline, asides = document.statement.text or (document.title,), document.statement.note
        room = 170 - (_height(Cell(asides), 15, WIDTH) + 8 if asides else 0)
        size = next((each for each in _COVER_SIZES if _height(Cell(headline), each, WIDTH * 0.9) <= room), 16)
        self._runs(title.text_frame.paragraphs[0], headline, size)
        if asides:
            self._runs(below := title.text_frame.add_paragraph(), asides, 15)
            below.space_before = Pt(8)
        for paragraph in title.text_frame.paragraphs[0 if document.wordy else 1 :]:
            for run in paragraph.runs:
                run.font.bold = False
        self._runs(
            subtitle.text_frame.paragraphs[0], document.subject if document.conclusion else (document.subtitle,), 20
        )
        if not document.conclusion:
            title.left, title.top, title.width, title.height = map(Pt, (LEFT, 130, WIDTH, 150))
            subtitle.left, subtitle.top, subtitle.width, subtitle.height = map(Pt, (LEFT, 285, WIDTH, 70))
            title.text_frame.vertical_anchor, subtitle.text_frame.vertical_anchor = MSO_ANCHOR.BOTTOM, MSO_ANCHOR.TOP
        wants = [each.width * 32 for each in document.headlines]
        left, scale = float(LEFT), WIDTH / max(sum(wants), WIDTH)
        for each, want in zip(document.headlines, wants, strict=True):
            frame = self._box(left, 285, WIDTH * want / sum(wants), 100)
            self._runs(frame.paragraphs[0], (Span(each.label),), 14, "muted")
            self._runs(
                frame.add_paragraph(),
                tuple(Span(span.text, "strong", span.tone) for span in each.value.text),
                32 * scale,
            )
            self._runs(frame.add_paragraph(), each.value.note, 14 * scale, "muted")
            left += WIDTH * want / sum(wants)
        self._runs(self._box(LEFT, BOTTOM + 10, WIDTH, 20).paragraphs[0], (document.footer,), 11, "muted")
        self.title = self.say("sections.summary")
        self.y = BOTTOM - _COVER_ROOM + 8 if document.headlines else 285
        for block in remarks:
            self._text(
                _shrunk(_paragraphs(block), BOTTOM + 8 - self.y),
                isinstance(block, Paragraph) and block.role == "warning",
            )
        self.y = BOTTOM

    def divider(self, title: str, contents: Sequence[str]) -> None:
        self.flow(title, (Bullets(tuple(map(Cell.of, contents))),))
        self.y = BOTTOM

    def flow(self, title: str, blocks: Sequence[Block], notes: str = "") -> None:
        """Lay blocks down a new slide, and go on to another where they don't fit."""
        if not blocks and (self.document.conclusion or title == self.document.title.text):
            return
        self.title = title
        self._new_slide(title)
        blocks = [each for block in blocks for each in _with_key(block)]
        if notes:
            self.slide.notes_slide.notes_text_frame.text = notes
        # A few lines alone on a slide are set larger, so that they fill it.
        is_sparse = sum(map(_block_height, blocks)) < (BOTTOM - TOP) * _SPARSE
        for position, block in enumerate(blocks):
            match block:
                case ChartBlock():
                    self._figure(block, sum(map(_block_height, blocks[position + 1 :])))
                case Table():
                    self._table(block, is_sparse)
                case Paragraph() | Bullets() | Code():
                    paragraphs = _paragraphs(block)
                    if is_sparse and isinstance(block, Bullets) and sum(not each.depth for each in block.items) <= 4:
                        paragraphs = [(marker, cell, _LARGE[bool(cell.depth)]) for marker, cell, _ in paragraphs]
                    self._text(paragraphs, isinstance(block, Paragraph) and block.role == "warning")

    def evidence(self, title: str, queries: Sequence[QueryBlock]) -> None:
        """A list of the queries, whose SQL is folded away in the notes."""
        for first in range(0, len(queries), 8):
            some = queries[first : first + 8]
            items = (
                Cell(
                    (
                        Span(each.id.text, "strong"),
                        Span(f"  {each.purpose.text}"),
                        Span(f"  {each.facts.text}", tone="muted"),
                    )
                )
                for each in some
            )
            blocks = (Bullets(tuple(items)), Paragraph((Span(self.say("evidence.in_notes")),), "note"))
            sql = "\n\n".join(f"-- {each.id.text}\n{each.sql.source}" for each in some)
            self.flow(self.say("continued", title=title) if first else title, blocks, sql)

    def _new_slide(self, title: str | None = None) -> None:
        self.slide = self.deck.slides.add_slide(self.deck.slide_layouts[1])
        title = self.say("continued", title=self.title) if title is None else title
        size = TITLE_SIZE if ems(title) * TITLE_SIZE < WIDTH * 1.7 else 16
        self._runs(self.slide.shapes.title.text_frame.paragraphs[0], (Span(title),), size)
        footer = f"{self.document.name}  ·  {len(self.deck.slides)}"
        self._runs(self._box(LEFT, BOTTOM + 10, WIDTH, 20).paragraphs[0], (Span(footer),), 11, "muted")
        self.y = TOP

    def _make_room(self, height: float) -> None:
        if self.y + height > BOTTOM and self.y > TOP:
            self._new_slide()

    def _figure(self, figure: ChartBlock, following: float) -> None:
        """The chart leaves room for what follows, if that still leaves it large enough to read."""
        chart = figure.chart
        rows = len(chart.x) + 1 if chart.kind == "waterfall" else 0
        least = max(150, 26 * rows) if rows else 190
        self._make_room(least)
        height = BOTTOM - self.y - _GAP - following
        if height < least:
            height = min(BOTTOM - self.y - _GAP, 64 * rows or math.inf)
        panels = chart.panels()
        for index, panel in enumerate(panels):
            add_chart(
                self.slide.shapes, panel, (LEFT + index * WIDTH / len(panels), self.y, WIDTH / len(panels), height)
            )
        self.y += height + _GAP

    def _text(self, paragraphs: Iterable[tuple[str, Cell, int]], shaded: bool) -> None:
        frame, start, depth = None, "", 0
        for marker, cell, size in paragraphs:
            height = _paragraph_height(marker, cell, size)
            # Programs differ on whether a count goes on past sub-items, so the next item opens a box of its own.
            if depth and not cell.depth:
                frame, self.y = None, self.y + _GAP
            depth = cell.depth
            if self.y + height > BOTTOM + 8 and self.y > TOP:
                self._new_slide()
                frame = None
            paragraph = frame.add_paragraph() if frame else None
            if not frame:
                frame, top, start = self._box(LEFT, self.y, WIDTH, height, shaded), self.y, ""
                paragraph = frame.paragraphs[0]
            self._cell(paragraph, cell, size, "muted" if size == _SIZES["note"] else "ink")
            # PowerPoint counts for itself, from the number that all the items in a box say they start at.
            start = start or marker[:-1]
            _hang(paragraph, str(max(int(start), 1)) if marker.endswith(".") else marker, cell.depth)
            self.y += height
            frame._parent.height = Pt(self.y - top)
        self.y += 6

    def _table(self, table: Table, is_sparse: bool) -> None:
        size = _table_size(table, is_sparse)
        widths, heights = _measured(table, size)
        self._make_room(sum(heights) if sum(heights) <= BOTTOM - TOP else sum(heights[:4]))
        pages = _pages(heights, self.y, BOTTOM)
        # The slides are filled evenly, so that no row is left alone on the last.
        bottom = BOTTOM
        while (
            pages and pages[-1] and (shorter := _pages(heights, self.y, bottom - 10))[-1] == pages[-1] and bottom > TOP
        ):
            pages, bottom = shorter, bottom - 10
        for number, (row, below) in enumerate(pairwise(table.rows)):
            if row[0].depth < below[0].depth:
                pages[number] = pages[number + 1]
        for page, numbers in groupby(range(len(table.rows)), pages.__getitem__):
            if page:
                self._new_slide()
            rows = [(table.columns, heights[0]), *((table.rows[number], heights[number + 1]) for number in numbers)]
            self._grid(rows, widths, table.numeric, size)

    def _grid(
        self, rows: Sequence[tuple[Sequence[Cell], float]], widths: Sequence[float], numeric: list[bool], size: int
    ) -> None:
        height = sum(height for _, height in rows)
        grid = self.slide.shapes.add_table(len(rows), len(widths), *map(Pt, (LEFT, self.y, sum(widths), height))).table
        grid._tbl.tblPr[0].text = _PLAIN_TABLE
        for column, width in zip(grid.columns, widths, strict=True):
            column.width = Pt(width)
        for number, (row, (cells, tall)) in enumerate(zip(grid.rows, rows, strict=True)):
            row.height = Pt(tall)
            for box, cell, right in zip(row.cells, cells, numeric, strict=True):
                box.margin_left, box.margin_right = (
                    Pt(_INDENT * cell.depth),
                    Pt(0 if cell is cells[-1] and not right else 14),
                )
                box.margin_top = box.margin_bottom = Pt(4)
                box.vertical_anchor = MSO_ANCHOR.MIDDLE
                paragraph = box.text_frame.paragraphs[0]
                paragraph.alignment = PP_ALIGN.RIGHT if right else PP_ALIGN.LEFT
                self._cell(paragraph, cell, size, "ink" if number else "muted")
                colour = f'<a:solidFill><a:srgbClr val="{COLOURS["rule" if number else "rest"][1:]}"/></a:solidFill>'
                box._tc.get_or_add_tcPr().append(parse_xml(f'<a:lnB {nsdecls("a")} w="9525">{colour}</a:lnB>'))
                if cell.shade:
                    box.fill.solid()
                    box.fill.fore_color.rgb = rgb(f"shade{cell.shade}")
        self.y += height + _GAP

    def _box(self, left: float, top: float, width: float, height: float, shaded: bool = False) -> Any:
        shape = self.slide.shapes.add_textbox(Pt(left), Pt(top), Pt(width), Pt(height))
        frame = shape.text_frame
        frame.word_wrap = True
        frame.margin_left = frame.margin_right = Pt(10 if shaded else 0)
        frame.margin_top, frame.margin_bottom = Pt(5 if shaded else 0), 0
        if shaded:
            shape.fill.solid()
            shape.fill.fore_color.rgb = rgb("caution")
        return frame

    def _cell(self, paragraph: Any, cell: Cell, size: float, colour: str) -> None:
        self._runs(paragraph, cell.text or (Span(" "),), size, colour)
        if cell.note:
            paragraph.add_line_break()
            self._runs(paragraph, cell.note, size * _NOTE, "muted")

    def _runs(self, paragraph: Any, text: Text, size: float, colour: str = "ink") -> None:
        for span in text:
            run = paragraph.add_run()
            run.text = with_firm_signs(span.written(self.say))
            font, cited = run.font, span.style == "evidence"
            font.size = Pt(round(size * (0.8 if cited else 1)))
            font.bold, font.italic = span.style == "strong" or None, span.style == "emphasis" or None
            font.color.rgb = rgb(span.colour or ("muted" if cited else colour))
            font.name = "Consolas" if span.style == "code" else None
            # PowerPoint keeps punctuation from the start of a line only in text that is marked as Japanese.
            font._rPr.set("lang", "ja-JP" if self.document.language == "ja" else "en-US")
            run.hyperlink.address = span.url


def _hang(paragraph: Any, marker: str, depth: int) -> None:
    paragraph.space_after = Pt(8)
    if marker:
        properties = paragraph._p.get_or_add_pPr()
        properties.set("marL", str(Pt(_INDENT * (depth + 1))))
        properties.set("indent", str(Pt(-_INDENT)))
        bullet = 'buAutoNum type="arabicPeriod" startAt="{}"' if marker[0].isdigit() else 'buChar char="{}"'
        properties.append(parse_xml(f"<a:{bullet.format(marker)} {nsdecls('a')}/>"))


def _paragraphs(block: Paragraph | Bullets | Code) -> list[tuple[str, Cell, int]]:
    """Each with its marker and its size."""
    if isinstance(block, Bullets):
        size = _TABLE_SIZE if any(item.note for item in block.items) else _SIZES["body"]
        return [(marker, item, size) for marker, item in zip(block.markers, block.items, strict=True)]
    if isinstance(block, Code):
        return [("", Cell.of(line, "code"), 11) for line in block.source.splitlines()]
    text = (Span(plain(block.text), "strong"),) if block.role == "heading" else block.text
    return [("", Cell(text), _SIZES[block.role])]


def _height(cell: Cell, size: float, width: float) -> float:
    lines = (
        math.ceil(ems(plain(text)) * scale * size / width) * scale
        for text, scale in ((cell.text, 1), (cell.note, _NOTE))
    )
    return max(sum(lines), 1) * size * _LINE


def _paragraph_height(marker: str, cell: Cell, size: int) -> float:
    return _height(cell, size, WIDTH - _INDENT * (cell.depth + bool(marker))) + 8


def _shrunk(paragraphs: Sequence[tuple[str, Cell, int]], room: float) -> list[tuple[str, Cell, int]]:
    """At the largest size that fits, as long as that can still be read."""
    for most in (_SIZES["body"], 16, _TABLE_SIZE):
        smaller = [(marker, cell, min(size, most)) for marker, cell, size in paragraphs]
        if sum(_paragraph_height(*each) for each in smaller) <= room:
            break
    return smaller


def _table_size(table: Table, is_sparse: bool = False) -> int:
    """Larger on a slide with room to spare, and smaller where that keeps a long table on one."""
    if is_sparse and len(table.rows) <= 7 and sum(table.widths) * 1.5 * _SIZES["body"] < WIDTH:
        return _SIZES["body"]
    return _TABLE_SIZE - 2 * (len(table.rows) > 11)


def _measured(table: Table, size: int) -> tuple[list[float], list[float]]:
    """The widths of its columns and the heights of its rows, the heading's first."""
    # Across a whole slide, the eye would lose its way from a short name to its figure.
    room = min(WIDTH / size, max(2 * sum(table.widths), 28))
    widths = [width * size for width in table.fitted(room)]
    return widths, [
        max(
            _height(cell, size, max((width - 14 - _INDENT * cell.depth) * 0.93, 14))
            for cell, width in zip(row, widths, strict=True)
        )
        + 9
        for row in (table.columns, *table.rows)
    ]


def _pages(heights: Sequence[float], top: float, bottom: float) -> list[int]:
    """The slide that each row of a table falls on, counting from the present one, where it starts at `top`."""
    pages, used, page = [], top + heights[0], 0
    for number, height in enumerate(heights[1:]):
        if used + height > bottom and number:
            used, page = TOP + heights[0], page + 1
        used += height
        pages.append(page)
    return pages


def _block_height(block: Block) -> float:
    if isinstance(block, Table):
        return sum(_measured(block, _table_size(block))[1]) + _GAP
    if isinstance(block, ChartBlock | QueryBlock):
        return BOTTOM
    return sum(_paragraph_height(*paragraph) for paragraph in _paragraphs(block)) + 6


def _with_key(block: Block) -> tuple[Block, ...]:
    return (block, *block.key) if isinstance(block, ChartBlock) else (block,)
