"""The brief report for a terminal. Text reaches rich only as Text objects, so none of it is read as markup."""

from collections.abc import Iterable, Sequence
from functools import partial

from rich import box
from rich.cells import cell_len
from rich.console import Console, Group, RenderableType
from rich.padding import Padding
from rich.table import Table as Grid
from rich.text import Text as Line

from kpi.diagnosis.result import Diagnosis
from kpi.language import Phrases, language_of
from kpi.report.charts.characters import plot
from kpi.report.document import Block, Bullets, Cell, Code, Figure, Paragraph, Span, Table, Text
from kpi.report.outline import outline
from kpi.report.wrapping import Wrapped

_WIDEST = 100
_LEAST_COLUMN = 16
_TONES = {"good": "green", "bad": "red", "warning": "yellow", "accent": "cyan", "muted": "dim"}
_STYLES = {"strong": "bold", "emphasis": "italic", "evidence": "dim", "unverified": "yellow underline"}


def print_diagnosis(diagnosis: Diagnosis, console: Console | None = None) -> None:
    console = console or Console()
    document = outline(diagnosis, brief=True)
    width, say = min(console.width, _WIDEST), document.say
    heading = (Span(document.title.text, "strong"), Span(f" · {document.subtitle.text} · "), document.verdict)
    figures = Grid.grid(padding=(0, 2))
    for headline in document.headlines:
        value = headline.value
        figures.add_row(Line(headline.label), _line(value.text, say, "bold"), _line(value.note, say, "dim"))
    parts: list[RenderableType] = [Wrapped(_line(tuple(filter(None, heading)), say)), ""]
    parts += [Wrapped(_line(document.conclusion, say, "bold")), "", Padding.indent(figures, 2)]
    for part in _drawn(document.opening, say, width):
        parts += ["", part]
    for section in document.sections:
        parts += ["", Line(section.title.text, "bold")]
        parts += (Padding.indent(part, 2) for part in _drawn(section.blocks, say, width - 2))
    _print(console, [*parts, "", Wrapped(Line(document.footer.text, "dim"))], width)


def print_markdown(text: str, console: Console | None = None, unverified: Sequence[str] = ()) -> None:
    """A model's answer, with no escape code or link of its own."""
    from kpi.report.narrative import read_markdown

    console = console or Console()
    width = min(console.width, _WIDEST)
    drawn = _drawn(read_markdown(text, unverified), Phrases("kpi.report", language_of(text)), width)
    _print(console, [part for each in drawn for part in ("", each)][1:], width)


def _print(console: Console, parts: Iterable[RenderableType], width: int) -> None:
    """Without the spaces that rich pads lines with, which get in the way when the text is pasted."""
    options = console.options.update_width(width)
    lines = []
    for part in parts:
        for segments in console.render_lines(part, options, pad=False):
            line = Line.assemble(*((each.text, each.style or "") for each in segments))
            line.rstrip()
            lines.append(line)
    console.print(Line("\n").join(lines), soft_wrap=True)


def _drawn(blocks: Iterable[Block], say: Phrases, width: int) -> Iterable[RenderableType]:
    for block in blocks:
        match block:
            case Paragraph(role="warning"):
                yield Wrapped(_line(block.text, say, "yellow"), Line("! ", "bold yellow"))
            case Paragraph():
                yield Wrapped(_line(block.text, say, {"heading": "bold", "note": "dim"}.get(block.role, "")))
            case Bullets():
                yield Group(*map(partial(_item, say=say), block.markers, block.items))
            case Table():
                yield _table(block, say, width)
            case Figure() if block.chart.kind == "line":
                yield plot(block.chart, width)
            case Code():
                yield Padding.indent(Line(block.source, overflow="fold"), 2)


def _item(marker: str, item: Cell, say: Phrases) -> Wrapped:
    return Wrapped(_cell(item, say), Line(f"{'  ' * item.depth}{marker} ", "dim"))


def _table(table: Table, say: Phrases, width: int) -> RenderableType:
    rows = [[_cell(cell, say, "" if column else "  ") for column, cell in enumerate(row)] for row in table.rows]
    names = [_line(column.text, say) for column in table.columns]
    needs = [
        max(cell_len(line) for cell in column for line in cell.plain.split("\n"))
        for column in zip(names, *rows, strict=True)
    ]
    narrow = table.narrow
    if (
        sum(need if keep else min(need, _LEAST_COLUMN) for need, keep in zip(needs, narrow, strict=True))
        + 2 * len(needs)
        - 2
        > width
    ):
        return _records(names, rows)
    grid = Grid(
        box=box.SIMPLE_HEAD,
        show_edge=False,
        pad_edge=False,
        padding=(0, 1, 0, 0),
        header_style="dim",
        border_style="dim",
    )
    for name, numeric, keep in zip(names, table.numeric, narrow, strict=True):
        grid.add_column(name, justify="right" if numeric else "left", no_wrap=keep, overflow="fold")
    for row in rows:
        grid.add_row(*(cell if keep else Wrapped(cell) for cell, keep in zip(row, narrow, strict=True)))
    return grid


def _records(names: Sequence[Line], rows: Sequence[Sequence[Line]]) -> Group:
    """A table too wide for the window, as a paragraph for each row, so that no figure is cut."""
    records = []
    for first, *others in rows:
        fields = (
            Line.assemble((f"{name} ", "dim"), cell) for name, cell in zip(names[1:], others, strict=True) if cell
        )
        records.append(Wrapped(Line("\n").join([first, Line(" · ").join(fields)]), Line("• ", "dim")))
    return Group(*records)


def _cell(cell: Cell, say: Phrases, note_indent: str = "") -> Line:
    return Line("\n").join(
        [_line(cell.text, say), *([Line(note_indent) + _line(cell.note, say, "dim")] if cell.note else [])]
    )


def _line(text: Text, say: Phrases, style: str = "") -> Line:
    line = Line()
    for span in text:
        looks = (style, _STYLES.get(span.style), _TONES.get(span.tone or ""))
        line.append(span.written(say), " ".join(filter(None, looks)))
    return line
