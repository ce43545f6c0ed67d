"""A Markdown text as passages: its sentences and table cells, each with the text that it stands under."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

from kpi.tools.claims.cues import has
from kpi.tools.figures import MARK, fold

# A sentence that begins "That is" says what the number before it was, so the two are read as one.
_SENTENCE = re.compile(
    r"\S.*?(?:(?:(?<!\bvs)(?<!\be\.g)(?<!\bi\.e)(?<!approx)[.!?](?! That(?: is|'s) )"
    r"(?=\s+[^a-z\d]|\s+i[A-Z]|\s+\d+[.,%]|\s*$)|。(?!これ[はが]))"
    r"(?:\s*\[e\d[^\]]*\])*|$)"
)
_BULLET = re.compile(r"\s*(?:[-*+]\s|\d\d?[.)]\s|[・•])\s*")
_HEADING = re.compile(r"\s*(#+)\s|\s*(?:\*\*[^*]+\*\*:?|【[^】]+】|[■◆●].+?)\s*(?:\[e\d+\]\s*)*$")
_RULE = re.compile(r"[\s|:-]+$")
_CELL = re.compile(r"[^|]+")
_LABEL = re.compile(r"[^:。.]{1,60}:")
_QUOTATION = re.compile(r"“[^”]*”|「[^」]*」")
_BOLD_HEADING_DEPTH = 7

Span = tuple[int, int]


@dataclass(frozen=True)
class Passage:
    span: Span
    block: int
    """Passages of one paragraph, list or table share it."""
    line: Span
    under: tuple[Span, ...] = ()
    """Its label, parent bullets, lead-in and headings, the nearest first."""
    header: Span | None = None
    row: tuple[Span, ...] = ()
    """Of a table's cell: its column's header, and the other cells of its row."""


def plain(text: str) -> str:
    """The text with ordinary characters for full-width ones, and spaces for emphasis. Every offset stays."""
    forms = (unicodedata.normalize("NFKC", each) for each in re.sub("[①-⑳]", " ", text))
    text = "".join(form if len(form) == 1 else each for each, form in zip(text, forms, strict=True))
    text = re.sub("[⇒➡⟶⇨]", "→", text)
    return re.sub(r"[*`]", " ", fold(text).replace(MARK, " " * len(MARK)))


def is_asserted(text: str, passage: Passage) -> bool:
    """A question is not, nor a sentence within a quotation, nor an item under "Ruled out"."""
    start, end = passage.span
    is_quoted = any(each.start() < start < each.end() for each in _QUOTATION.finditer(text))
    is_ruled_out = any(has("cause.denied", text[slice(*each)]) for each in (*passage.under[:1], *passage.row))
    return not (is_quoted or is_ruled_out or re.search(r"(?:[?？]|か。)\W*(?:\[e\d[^\]]*\])*$", text[start:end]))


def passages(text: str) -> Iterator[Passage]:
    read = plain(text)
    headings: list[tuple[int, Span]] = []
    parents: list[tuple[int, Span]] = []
    lead_in: list[Span] = []
    header: list[Span] = []
    block, kind = 0, ""
    for match in re.finditer(r"^.*$", text, re.MULTILINE):
        line, span = match[0], match.span()
        bullet, heading = _BULLET.match(line), _HEADING.match(line)
        before, kind = kind, "row" if line.count("|") > 1 else "item" if bullet else "prose" if line.strip() else ""
        block += kind != before
        if not kind or _RULE.match(line):
            continue
        if heading and kind == "prose":
            depth = len(heading[1]) if heading[1] else _BOLD_HEADING_DEPTH
            headings, lead_in = [each for each in headings if each[0] < depth], []
            yield Passage(span, block, span, tuple(each for _, each in reversed(headings)))
            headings.append((depth, span))
            continue
        indent = len(line) - len(line.lstrip())
        parents = [each for each in parents if each[0] < indent]
        above = (*(each for _, each in reversed(parents)), *(lead_in if kind != "prose" else ()))
        under = (*above, *(each for _, each in reversed(headings)))
        if kind == "row":
            cells = [each.span() for each in _CELL.finditer(read, span[0] + indent, span[0] + len(line.rstrip()))]
            header = header if before == "row" else cells
            for column, cell in enumerate(cells):
                top = header[column] if column < len(header) and header is not cells else None
                # The table's corner says what all of it is of.
                corner = (header[0], *under) if top and column else under
                yield Passage(cell, block, span, corner, top, tuple(each for each in cells if each != cell and top))
            continue
        start = span[0] + (bullet.end() if bullet else 0)
        sentences = [each.span() for each in _SENTENCE.finditer(read, start, span[1])]
        label = _LABEL.match(read, start, span[1]) if bullet else None
        for index, sentence in enumerate(sentences):
            yield Passage(sentence, block, span, (label.span(), *under) if label and index else under)
        if bullet:
            parents.append((indent, (start, span[1])))
        else:
            lead_in = sentences[-1:]
