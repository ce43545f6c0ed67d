"""Reads a model's Markdown into plain blocks. Its emphasis, lists and tables are kept; nothing in it can act."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from kpi.report.document import Block, Bullets, Cell, Code, Number, Paragraph, Span, Style, Table, Text, plain

_PARSER = MarkdownIt("commonmark", {"html": False}).enable("table")
_CITATION = re.compile(r"\[(q\d+(?:\s*[,、]\s*q\d+)*)\]")
_RESULT_CITATION = re.compile(r"(\[e\d+(?:\.q\d+)?(?:\s*[,、]\s*e\d+(?:\.q\d+)?)*\])")
_STYLES: dict[str, Style] = {"strong": "strong", "em": "emphasis"}
# CommonMark doesn't see bold between Japanese punctuation and a letter, as in **「広告」**が.
_MISSED_BOLD = re.compile(r"\*\*([^*\s][^*]*)\*\*")
_FIGURE = re.compile(r"[-+−–]?[¥$€£]?[\d,.]+ ?\S{0,4}|[-–]?")


def read_markdown(text: str, unverified: Sequence[str] = ()) -> tuple[Block, ...]:
    """`unverified` are figures, as written, to mark wherever they stand."""
    return tuple(_Reader(unverified).blocks(SyntaxTreeNode(_PARSER.parse(text))))


def marked(text: str, unverified: Sequence[str]) -> Text:
    """Plain text with its unverified figures marked."""
    return tuple(_Reader(unverified).figures(text, "plain"))


class _Reader:
    def __init__(self, unverified: Sequence[str]) -> None:
        figures = "|".join(map(re.escape, sorted(filter(None, unverified), key=len, reverse=True)))
        self._unverified = re.compile(rf"(?<!\d)(?<!\d[.,])({figures})(?![.,]?\d)") if figures else None

    def blocks(self, parent: SyntaxTreeNode) -> Iterator[Block]:
        for node in parent.children:
            match node.type:
                case "paragraph":
                    yield Paragraph(self._text(node))
                case "heading":
                    yield Paragraph(self._text(node), "heading")
                case "bullet_list" | "ordered_list":
                    yield from self._list(node)
                case "fence" | "code_block":
                    yield Code(node.content)
                case "table":
                    head, *body = (row.children for part in node.children for row in part.children)
                    columns = tuple(Cell(self._text(cell)) for cell in head)
                    yield _aligned(Table(columns, tuple(tuple(Cell(self._text(c)) for c in row) for row in body)))
                case _:
                    yield from self.blocks(node)

    def _list(self, node: SyntaxTreeNode) -> Iterator[Block]:
        """A list, broken off wherever an item holds a table or code."""
        start = int(node.attrs.get("start", 1)) if node.type == "ordered_list" else None
        items: list[Cell] = []
        for position, item in enumerate(node.children):
            for order, block in enumerate(list(self.blocks(item)) or [Paragraph(())]):
                if isinstance(block, Paragraph):
                    items.append(Cell(block.text, depth=min(order, 1)))
                elif isinstance(block, Bullets):
                    items += (replace(inner, depth=inner.depth + 1) for inner in block.items)
                else:
                    if items:
                        yield Bullets(tuple(items), start)
                    yield block
                    items, start = [], None if start is None else int(node.attrs.get("start", 1)) + position + 1
        if items:
            yield Bullets(tuple(items), start)

    def _text(self, node: SyntaxTreeNode) -> Text:
        return tuple(self._spans(node, "plain"))

    def _spans(self, parent: SyntaxTreeNode, style: Style) -> Iterator[Span]:
        for node in parent.children:
            if node.type in ("text", "text_special"):
                for index, part in enumerate(_MISSED_BOLD.split(node.content)):
                    yield from self._words(part, "strong" if index % 2 else style)
            elif node.type == "code_inline":
                yield from self.figures(node.content, "code")
            elif node.type in ("softbreak", "hardbreak"):
                yield Span(" ")
            else:
                inner = tuple(self._spans(node, _STYLES.get(node.type, style)))
                yield from inner
                # A link's address can carry data away, so it is shown and never followed.
                address = node.attrs.get("href") or node.attrs.get("src")
                if address and address != plain(inner):
                    yield Span(f" ({address})", tone="muted")

    def _words(self, text: str, style: Style) -> Iterator[Span]:
        for index, part in enumerate(_CITATION.split(text)):
            if index % 2:
                for order, query in enumerate(re.findall(r"q\d+", part)):
                    yield from (Span(" "), Span(query, "evidence"))[not order :]
            else:
                for order, words in enumerate(_RESULT_CITATION.split(part)):
                    yield from [Span(words, tone="muted")] if order % 2 else self.figures(words, style)

    def figures(self, text: str, style: Style) -> Iterator[Span]:
        for index, part in enumerate(self._unverified.split(text) if self._unverified else [text]):
            if part:
                yield Span(part, "unverified" if index % 2 else style)


def _aligned(table: Table) -> Table:
    """Columns of figures are set as numbers. Their values stay the text that the model wrote."""
    figures = [all(_FIGURE.fullmatch(plain(cell.text)) for cell in column) for column in zip(*table.rows, strict=True)]
    rows = (
        tuple(replace(cell, number=Number(None)) if figure else cell for cell, figure in zip(row, figures, strict=True))
        for row in table.rows
    )
    return Table(table.columns, tuple(rows))
