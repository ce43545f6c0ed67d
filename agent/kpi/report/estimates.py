"""The blocks that reports of an estimate share: a figure with its interval, a table of figures, and short notes."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TypeAlias

from kpi.language import Language, Phrases
from kpi.report.document import Block, Cell, Headline, Number, Paragraph, Section, Span, Table
from kpi.report.palette import Tone

Row: TypeAlias = Sequence[str | Number | Cell]


def headline(label: str, number: Number, language: Language, note: str = "", tone: Tone | None = None) -> Headline:
    return Headline(label, replace(Cell.counting(number, language, tone=tone), note=(Span(note),) if note else ()))


def between(low: Number, high: Number, say: Phrases) -> str:
    """By `range` in the analysis's catalog, since the usual dash is lost among minus signs."""
    return say("range", low=low.text(say.language), high=high.text(say.language))


def table(columns: Iterable[str], rows: Iterable[Row], language: Language) -> Table:
    def cell(content: str | Number | Cell) -> Cell:
        if isinstance(content, Number):
            return Cell.counting(content, language)
        return Cell.of(content) if isinstance(content, str) else content

    return Table(tuple(map(Cell.of, columns)), tuple(tuple(map(cell, row)) for row in rows))


def note(text: str) -> Paragraph:
    return Paragraph((Span(text),), "note")


def sections(say: Phrases, contents: Mapping[str, Iterable[Block]], messages: Mapping[str, str]) -> list[Section]:
    """Each is titled by its key under `sections` in the catalog. Empty ones are left out."""
    filled = {key: tuple(blocks) for key, blocks in contents.items()}
    return [
        Section(Span(say(f"sections.{key}")), blocks, message=messages.get(key, ""))
        for key, blocks in filled.items()
        if blocks
    ]
