"""Turns the figures and citations in a report's blocks into buttons that name their evidence."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from markupsafe import Markup, escape

from kpi.report.document import Block, Bullets, Cell, Paragraph, Span, Table, Text
from kpi.tools.figures import figures_in

_CITATION = re.compile(r"\[(e\d+(?:\.q\d+)?(?:\s*[,、]\s*e\d+(?:\.q\d+)?)*)\]", re.ASCII)
_OPENING, _CLOSING = "(（「“", ")）」”,.;:、。"
_TOGETHER = Markup('<span class="together">{}{}{}</span>')


class _Linked(str):
    """Text that a template writes as `html`. Tables still measure the text itself."""

    html: str

    def __html__(self) -> str:
        return self.html


@dataclass(frozen=True)
class Linker:
    """`find` is given a figure and the queries that its row or sentence cites, and gives the ids that it rests on.

    A bare citation such as q2 is of the result `within`.
    """

    find: Callable[[str, Sequence[str]], Sequence[str]]
    within: str | None = None

    def blocks(self, blocks: Iterable[Block]) -> list[Block]:
        return [self._block(block) for block in blocks]

    def cell(self, cell: Cell) -> Cell:
        return self._row((cell,))[0]

    def _block(self, block: Block) -> Block:
        match block:
            case Paragraph(role="note"):
                # A note explains the method, so a figure in it is measured only if it cites a query.
                return replace(block, text=replace(self, find=lambda figure, cited: cited).cell(Cell(block.text)).text)
            case Paragraph():
                return replace(block, text=self.cell(Cell(block.text)).text)
            case Bullets():
                return replace(block, items=tuple(map(self.cell, block.items)))
            case Table():
                return replace(block, rows=tuple(map(self._row, block.rows)))
        return block

    def _row(self, cells: Sequence[Cell]) -> tuple[Cell, ...]:
        spans = [span for cell in cells for span in (*cell.text, *cell.note)]
        cited = [f"{self.within}.{span.text}" for span in spans if span.style == "evidence" and self.within]
        return tuple(
            replace(each, text=self._text(each.text, cited), note=self._text(each.note, cited)) for each in cells
        )

    def _text(self, text: Text, cited: Sequence[str]) -> Text:
        return tuple(self._span(span, cited) for span in text)

    def _span(self, span: Span, cited: Sequence[str]) -> Span:
        if span.style == "evidence" and self.within:
            return _written(Span(span.text), _button("evidence", span.text, [f"{self.within}.{span.text}"]))
        if span.url or span.style in ("evidence", "unverified"):
            return span
        return _written(replace(span), Markup().join(self._pieces(span.text, cited)))

    def _pieces(self, text: str, cited: Sequence[str]) -> Iterator[str]:
        for index, part in enumerate(_CITATION.split(text)):
            if index % 2:
                yield Markup(" ").join(_button("evidence", name, [name]) for name in re.findall(r"[\w.]+", part))
                continue
            at = 0
            for figure in figures_in(part):
                if sources := self.find(figure.text, cited):
                    # A line may break beside a button, which would strand a bracket or a comma.
                    before = part[at : figure.start].rstrip(_OPENING)
                    end = len(part) - len(part[figure.end :].lstrip(_CLOSING))
                    opening, closing = part[at + len(before) : figure.start], part[figure.end : end]
                    button = _button("figure", figure.text, sources)
                    yield before
                    yield _TOGETHER.format(opening, button, closing) if opening or closing else button
                    at = end
            yield part[at:]


def _button(kind: str, text: str, sources: Sequence[str]) -> Markup:
    button = Markup('<button type="button" class="{}" data-evidence="{}">{}</button>')
    return button.format(kind, " ".join(dict.fromkeys(sources)), text)


def _written(span: Span, html: Markup) -> Span:
    text = _Linked(span.text)
    text.html = escape(html)
    object.__setattr__(span, "text", text)
    return span
