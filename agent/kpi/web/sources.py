"""Turns the numbers and citations in a report's blocks into buttons that name their figure or their evidence."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from markupsafe import Markup, escape

from kpi.report.document import Block, Bullets, Cell, Paragraph, Span, Table, Text
from kpi.result import Figure
from kpi.tools.figures import figures_in
from kpi.web.figures import Figures

_CITATION = re.compile(r"\[(e\d+(?:\.q\d+)?(?:\s*[,、]\s*e\d+(?:\.q\d+)?)*)\]", re.ASCII)
_OPENING, _CLOSING = "(（「“", ")）」”,.;:、。"
_TOGETHER = Markup('<span class="together">{}{}{}</span>')


class _Linked(str):
    """Text that a template writes as `html`. Tables still measure the text itself."""

    html: str

    def __html__(self) -> str:
        return self.html


@dataclass(frozen=True)
class _Row:
    """What a cell's numbers may rest on: the queries that its row cites, and the figures beside it."""

    cited: Sequence[str]
    beside: Sequence[Figure]


@dataclass(frozen=True)
class Linker:
    """A number that is one of the `figures` of the result `within` opens that figure, as `e1.f3`.

    For any other, `find` is given its text and the queries that its row cites, and gives the ids that it rests on.
    """

    find: Callable[[str, Sequence[str]], Sequence[str]]
    within: str | None = None
    figures: Figures | None = None

    def blocks(self, blocks: Iterable[Block]) -> list[Block]:
        return [self._block(block) for block in blocks]

    def cells(self, cells: Sequence[Cell]) -> tuple[Cell, ...]:
        """Cells about the result as a whole, such as the large figures under its conclusion."""
        return self._rows([cells], self.figures.of_the_whole if self.figures else ())[0]

    def _block(self, block: Block) -> Block:
        match block:
            case Paragraph(role="note"):
                # A note explains the method, so a number in it is measured only if it is a figure or cites a query.
                return replace(block, text=replace(self, find=lambda _, cited: cited).cells([Cell(block.text)])[0].text)
            case Paragraph():
                return replace(block, text=self._rows([[Cell(block.text)]])[0][0].text)
            case Bullets():
                return replace(block, items=tuple(row[0] for row in self._rows([[item] for item in block.items])))
            case Table():
                return replace(block, rows=tuple(self._rows(block.rows)))
        return block

    def _rows(self, rows: Sequence[Sequence[Cell]], beside: Sequence[Figure] = ()) -> list[tuple[Cell, ...]]:
        held: Iterable[Sequence[Figure | None]] = ([None] * len(cells) for cells in rows)
        if self.figures:
            held = self.figures.in_cells(rows)
        linked = []
        for cells, figures in zip(rows, held, strict=True):
            spans = [span for cell in cells for span in (*cell.text, *cell.note)]
            cited = [f"{self.within}.{span.text}" for span in spans if span.style == "evidence" and self.within]
            row = _Row(cited, [*filter(None, figures), *beside])
            linked.append(tuple(self._cell(cell, figure, row) for cell, figure in zip(cells, figures, strict=True)))
        return linked

    def _cell(self, cell: Cell, figure: Figure | None, row: _Row) -> Cell:
        if figure and len(cell.text) == 1:
            text: Text = (_written(replace(cell.text[0]), _button("figure", cell.text[0].text, self._id(figure))),)
        else:
            text = tuple(self._span(span, row) for span in cell.text)
        return replace(cell, text=text, note=tuple(self._span(span, row) for span in cell.note))

    def _span(self, span: Span, row: _Row) -> Span:
        if span.style == "evidence" and self.within:
            return _written(Span(span.text), _button("evidence", span.text, [f"{self.within}.{span.text}"]))
        if span.url or span.style in ("evidence", "unverified"):
            return span
        return _written(replace(span), Markup().join(self._pieces(span.text, row)))

    def _pieces(self, text: str, row: _Row) -> Iterator[str]:
        for index, part in enumerate(_CITATION.split(text)):
            if index % 2:
                yield Markup(" ").join(_button("evidence", name, [name]) for name in re.findall(r"[\w.]+", part))
                continue
            at = 0
            for start, stop, sources in self._numbers(part, row):
                # A line may break beside a button, which would strand a bracket or a comma.
                before, end = part[at:start].rstrip(_OPENING), len(part) - len(part[stop:].lstrip(_CLOSING))
                opening, closing = part[at + len(before) : start], part[stop:end]
                button = _button("figure", part[start:stop], sources)
                yield before
                yield _TOGETHER.format(opening, button, closing) if opening or closing else button
                at = end
            yield part[at:]

    def _numbers(self, text: str, row: _Row) -> Iterator[tuple[int, int, Sequence[str]]]:
        if self.figures and (places := self.figures.in_sentences(text)):
            yield from ((start, end, self._id(figure)) for start, end, figure in places)
            return
        for number in figures_in(text):
            figure = self.figures and self.figures.written_as(number.text, text, row.beside)
            if sources := self._id(figure) if figure else self.find(number.text, row.cited):
                yield number.start, number.end, sources

    def _id(self, figure: Figure) -> list[str]:
        return [f"{self.within}.{figure.id}"]


def _button(kind: str, text: str, sources: Sequence[str]) -> Markup:
    button = Markup('<button type="button" class="{}" data-evidence="{}">{}</button>')
    return button.format(kind, " ".join(dict.fromkeys(sources)), text)


def _written(span: Span, html: Markup) -> Span:
    text = _Linked(span.text)
    text.html = escape(html)
    object.__setattr__(span, "text", text)
    return span
