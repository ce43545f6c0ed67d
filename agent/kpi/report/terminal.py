"""The report for a terminal. Text reaches rich only as Text objects, so none of it is read as markup."""

from collections.abc import Iterable, Sequence
from functools import partial

from rich import box
from rich.cells import cell_len
from rich.console import Console, Group, RenderableType
from rich.padding import Padding
from rich.table import Table as Grid
from rich.text import Text as Line

from kpi.language import Phrases, language_of
from kpi.report.charts.characters import plot
from kpi.report.charts.text_waterfall import waterfall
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
from kpi.report.wrapping import Wrapped

_WIDEST = 100
_LEAST_COLUMN = 16
_TONES = {"good": "green", "bad": "red", "warning": "yellow", "accent": "cyan", "muted": "dim"}
_STYLES = {"strong": "bold", "emphasis": "italic", "evidence": "dim", "unverified": "yellow underline"}


def print_document(document: Document, console: Console | None = None, *, full: bool = False) -> None:
    """The finding comes first. In `full`, which runs to several screens, the whole conclusion also comes last."""
    console = console or Console()
    width, say = min(console.width, _WIDEST), document.say
    statement = _line(document.statement.text, say, "bold") + Line(plain(document.statement.note))
    parts: list[RenderableType] = [Wrapped(_line(document.subject, say)), "", Wrapped(statement)]
    parts += (Padding.indent(part, 2) for part in _drawn(document.supporting, say, width - 2))
    if document.headlines:
        parts += ["", Padding.indent(_headlines(document, width - 2, cited=full), 2)]
    for part in _drawn(document.opening, say, width):
        parts += ["", part]
    for section in document.sections:
        parts.append("")
        if not all(isinstance(block, ChartBlock) for block in section.blocks):
            parts.append(Line(section.title.text, "bold"))
        parts += (Padding.indent(part, 2) for part in _drawn(section.blocks, say, width - 2))
    if full:
        parts += ["", Line(say("sections.conclusion"), "bold cyan")]
        parts.append(Padding.indent(Wrapped(_line(document.in_full, say) or statement), 2))
    footer = document.footer.text if full else f"{document.footer.text}\n{say('more')}"
    _print(console, [*parts, "", Wrapped(Line(footer, "dim"))], width)


def _headlines(document: Document, width: int, *, cited: bool) -> RenderableType:
    """Side by side if they fit, and otherwise one under another."""
    say, grid = document.say, Grid.grid(padding=(0, 3))
    columns = [
        (
            Line(each.label, "dim"),
            _line(each.value.text, say, "bold"),
            _line(each.value.note if cited or index else (), say, "dim"),
        )
        for index, each in enumerate(document.headlines)
    ]
    fits = sum(max(line.cell_len for line in column) + 3 for column in columns) - 3 <= width
    for row in zip(*columns, strict=True) if fits else columns:
        grid.add_row(*row[:2], *map(Wrapped, row[2:]))
    for column in grid.columns[:2]:
        column.no_wrap = True
    return grid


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
            case ChartBlock() if block.chart.kind == "line":
                yield plot(block.chart, width)
            case ChartBlock() if block.chart.kind == "waterfall":
                yield waterfall(block.chart, width)
            case QueryBlock():
                purpose = _line((block.purpose, Span(f" · {block.facts.text}", tone="muted")), say)
                yield Wrapped(purpose, Line(f"{block.id.text:<4}", "dim"))
            case Code():
                yield Padding.indent(Line(block.source, overflow="fold"), 2)


def _item(marker: str, item: Cell, say: Phrases) -> Wrapped:
    return Wrapped(_cell(item, say), Line(f"{'  ' * item.depth}{marker} ", "dim"))


def _table(table: Table, say: Phrases, width: int) -> RenderableType:
    rows = [[_cell(cell, say) for cell in row] for row in table.rows]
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
    for row, cells in zip(rows, table.rows, strict=True):
        indents = (Line("  " * cell.depth) for cell in cells)
        grid.add_row(
            *(
                indent + line if keep else Wrapped(line, indent)
                for line, indent, keep in zip(row, indents, narrow, strict=True)
            )
        )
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


def _cell(cell: Cell, say: Phrases) -> Line:
    return Line("\n").join([_line(cell.text, say), *([_line(cell.note, say, "dim")] if cell.note else [])])


def _line(text: Text, say: Phrases, style: str = "") -> Line:
    line = Line()
    for span in text:
        looks = (style, _STYLES.get(span.style), _TONES.get(span.tone or ""))
        line.append(span.written(say), " ".join(filter(None, looks)))
    return line
