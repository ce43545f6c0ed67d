"""A Word document built on named styles, so that it can be edited and restyled like any other."""

from collections.abc import Iterable
from io import BytesIO
from pathlib import Path

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.oxml.xmlchemy import BaseOxmlElement
from docx.shared import Mm, Pt, RGBColor
from docx.table import _Cell
from docx.text.paragraph import Paragraph as WordParagraph

from kpi.files import replacing
from kpi.report.charts.svg import chart_svg, describe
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
)
from kpi.report.palette import COLOURS, OFFICE_FONTS
from kpi.report.typesetter import to_png
from kpi.report.typography import with_firm_signs

_WIDTH = Mm(170)
_INDENT = 16
# Name: size in points, colour, bold, and the space before and after.
_STYLES = {
    "Normal": (10.5, "ink", False, 0, 6),
    "Title": (15, "ink", True, 6, 8),
    "Subtitle": (11.5, "muted", False, 0, 4),
    "Heading 1": (13, "ink", True, 20, 6),
    "Heading 2": (10.5, "ink", True, 12, 4),
    "Footer": (8, "muted", False, 0, 0),
    "Item": (10.5, "ink", False, 0, 4),
    "Note": (9, "muted", False, 6, 6),
    "Caution": (10, "ink", False, 8, 8),
    "Table Text": (9.5, "ink", False, 3, 3),
    "Key Figure": (17, "ink", True, 0, 8),
    "Code": (7.5, "ink", False, 8, 8),
}
_SHADED = {"Caution": "caution", "Code": "wash"}
_ROLES = {"body": "Normal", "heading": "Heading 2", "note": "Note", "warning": "Caution"}


def write(document: Document, path: Path) -> None:
    writer = _Writer(document)
    writer.head()
    writer.blocks(document.opening)
    for section in document.sections:
        heading = writer.file.add_heading(section.title.text)
        heading.paragraph_format.page_break_before = any(isinstance(block, QueryBlock) for block in section.blocks)
        writer.blocks(section.blocks)
    with replacing(path) as scratch:
        writer.file.save(str(scratch))


class _Writer:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.file = docx.Document()
        properties = self.file.core_properties
        properties.title, properties.author, properties.comments = document.name[:255], "kpi", ""
        page = self.file.sections[0]
        page.page_width, page.page_height = Mm(210), Mm(297)
        page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(20)
        footer = page.footer.paragraphs[0]
        footer.add_run(f"{document.footer.text} · " if document.footer.text else "")
        footer._p.append(_xml("fldSimple", 'w:instr="PAGE"'))
        self._define_styles()

    def _define_styles(self) -> None:
        latin, japanese = OFFICE_FONTS
        styles = self.file.styles
        for name, (size, colour, bold, before, after) in _STYLES.items():
            style = styles[name] if name in styles else styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
            # The template's fonts follow its theme, which would win over any that are named here.
            for inherited in style.element.xpath("w:rPr | w:pPr/w:pBdr | w:pPr/w:contextualSpacing"):
                inherited.getparent().remove(inherited)
            if fill := COLOURS.get(_SHADED.get(name, ""), "")[1:]:
                # A border in the colour of the shading is the only padding that a paragraph can have.
                padding, edge = _xml("pBdr"), f'w:val="single" w:sz="4" w:space="5" w:color="{fill}"'
                padding.extend(_xml(side, edge) for side in ("top", "left", "bottom", "right"))
                style.element.get_or_add_pPr().extend([padding, _xml("shd", f'w:val="clear" w:fill="{fill}"')])
            style.font.name = "Consolas" if name == "Code" else latin
            style.font.size, style.font.bold, style.font.color.rgb = Pt(size), bold, _rgb(colour)
            style.element.rPr.rFonts.set(qn("w:eastAsia"), japanese)
            style.element.rPr.append(_xml("lang", 'w:val="en-US" w:eastAsia="ja-JP"'))
            spacing = style.paragraph_format
            spacing.space_before, spacing.space_after, spacing.line_spacing = Pt(before), Pt(after), 1.0

    def head(self) -> None:
        document = self.document
        if not document.conclusion:
            self.file.add_paragraph(document.title.text, "Title")
            self.file.add_paragraph(document.subtitle.text, "Subtitle")
            return
        self._text(self.file.add_paragraph(style="Subtitle"), document.subject)
        if document.wordy:
            font = self.file.styles["Title"].font
            font.size, font.bold = Pt(13), False
        self._text(self.file.add_paragraph(style="Title"), document.statement.text)
        if asides := document.statement.note:
            self._text(paragraph := self.file.add_paragraph(), asides)
            paragraph.paragraph_format.space_after = Pt(12)
        self.blocks(document.supporting)
        if not document.headlines:
            return
        grid, wanted = self.file.add_table(1, len(document.headlines)), sum(each.width for each in document.headlines)
        grid.autofit = False
        self.file.styles["Key Figure"].font.size = Pt(min(_STYLES["Key Figure"][0], int(_WIDTH.pt / wanted)))
        for headline, column, cell in zip(document.headlines, grid.columns, grid.rows[0].cells, strict=True):
            column.width = cell.width = Pt(_WIDTH.pt * headline.width / wanted)
            _rule(cell, "rule", "top", "bottom")
            cell.paragraphs[0].style = "Table Text"
            self._text(cell.paragraphs[0], (Span(headline.label, tone="muted"),))
            self._cell(cell.add_paragraph(style="Key Figure"), headline.value)
        self.file.add_paragraph(style="Footer")

    def blocks(self, blocks: Iterable[Block]) -> None:
        for block in blocks:
            match block:
                case Paragraph():
                    self._text(self.file.add_paragraph(style=_ROLES[block.role]), block.text)
                case Bullets():
                    for marker, item in zip(block.markers, block.items, strict=True):
                        paragraph = self.file.add_paragraph(f"{marker}\t", "Item")
                        paragraph.paragraph_format.left_indent = Pt(_INDENT * (item.depth + 1))
                        paragraph.paragraph_format.first_line_indent = Pt(-_INDENT)
                        self._cell(paragraph, item)
                case Table():
                    self._table(block)
                case ChartBlock():
                    picture = self.file.add_picture(BytesIO(to_png(chart_svg(block.chart, margin=0))), _WIDTH)
                    picture._inline.docPr.set("descr", describe(block.chart))
                    picture._inline.attrib.update({"distL": "0", "distR": "0"})
                case Code():
                    self.file.add_paragraph(block.source, "Code")
                case QueryBlock():
                    heading = self.file.add_heading(f"{block.id.text}  {block.purpose.text}", 2)
                    self._text(heading, (Span(f"  {block.facts.text}"),), quiet=True)
                    self.blocks(block.blocks(self.document.say, most=5))

    def _table(self, table: Table) -> None:
        grid = self.file.add_table(0, len(table.columns))
        grid.autofit = False
        size = _STYLES["Table Text"][0]
        widths = [Pt(width * size) for width in table.fitted(_WIDTH.pt / size)]
        for column, width in zip(grid.columns, widths, strict=True):
            column.width = width
        numeric, style = table.numeric, self.file.styles["Table Text"].style_id
        for number, contents in enumerate((table.columns, *table.rows)):
            row = grid.add_row()
            row._tr.get_or_add_trPr().extend([_xml("cantSplit"), *([] if number else [_xml("tblHeader")])])
            for cell, content, right in zip(row.cells, contents, numeric, strict=True):
                _rule(cell, "rule" if number else "rest", "bottom")
                if content.shade:
                    fill = COLOURS[f"shade{content.shade}"][1:]
                    cell._tc.get_or_add_tcPr().append(_xml("shd", f'w:val="clear" w:fill="{fill}"'))
                paragraph = cell.paragraphs[0]
                # Setting a style by its name searches every style, for every cell.
                paragraph._p.style = style
                paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT if right else None
                paragraph.paragraph_format.left_indent = Pt(_INDENT * content.depth)
                paragraph.paragraph_format.keep_with_next = number < min(len(table.rows), 4)
                if number:
                    self._cell(paragraph, content)
                else:
                    self._text(paragraph, content.text, quiet=True)

    def _cell(self, paragraph: WordParagraph, cell: Cell) -> None:
        self._text(paragraph, cell.text)
        if cell.note:
            paragraph.add_run().add_break()
            self._text(paragraph, cell.note, quiet=True)

    def _text(self, paragraph: WordParagraph, text: Text, *, quiet: bool = False) -> None:
        for span in text:
            run = paragraph.add_run(with_firm_signs(span.written(self.document.say)))
            run.bold, run.italic = span.style == "strong" or None, span.style == "emphasis" or None
            if quiet or span.style == "evidence":
                run.bold, run.font.size, run.font.color.rgb = False, Pt(8.5), _rgb("muted")
            if span.style == "code":
                run.font.name = "Consolas"
            if span.colour:
                run.font.color.rgb = _rgb(span.colour)
            if span.url:
                link = OxmlElement("w:hyperlink")
                link.set(qn("r:id"), paragraph.part.relate_to(span.url, RELATIONSHIP_TYPE.HYPERLINK, is_external=True))
                paragraph._p.append(link)
                link.append(run._r)


def _rule(cell: _Cell, colour: str, *sides: str) -> None:
    borders = _xml("tcBorders")
    borders.extend(_xml(side, f'w:val="single" w:sz="4" w:color="{COLOURS[colour][1:]}"') for side in sides)
    cell._tc.get_or_add_tcPr().append(borders)


def _xml(tag: str, attributes: str = "") -> BaseOxmlElement:
    return parse_xml(f"<w:{tag} {nsdecls('w')} {attributes}/>")


def _rgb(colour: str) -> RGBColor:
    return RGBColor.from_string(COLOURS[colour][1:])
