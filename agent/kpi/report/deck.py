"""Slides that a conversation gathers and revises."""

from collections.abc import Iterator

from pydantic import Field, JsonValue

from kpi.language import Language
from kpi.report.charts.chart import Chart, Drawn
from kpi.report.document import Block, Bullets, Cell, ChartBlock, Document, Section, Span
from kpi.report.queries import table_of
from kpi.report.typography import printable
from kpi.units import Unit


class SlideTable(Drawn):
    """`units` says how to write the numbers of a column."""

    columns: tuple[str, ...] = Field(min_length=1, max_length=20)
    rows: tuple[tuple[JsonValue, ...], ...] = Field(max_length=500)
    units: dict[str, Unit] = Field(default_factory=dict)


class Slide(Drawn):
    """What doesn't fit on one slide continues on the next."""

    title: str
    bullets: tuple[str, ...] = ()
    chart: Chart | None = None
    table: SlideTable | None = None
    notes: str = ""


class Deck(Drawn):
    title: str
    subtitle: str = ""
    slides: tuple[Slide, ...] = Field(default=(), max_length=100)
    language: Language = "en"


def deck_document(deck: Deck) -> Document:
    sections = (
        Section(Span(slide.title), tuple(_blocks(slide, deck.language)), notes=printable(slide.notes))
        for slide in deck.slides
    )
    return Document(deck.language, deck, Span(deck.title), Span(deck.subtitle), sections=tuple(sections))


def _blocks(slide: Slide, language: Language) -> Iterator[Block]:
    if slide.chart:
        yield ChartBlock(
            slide.chart.model_copy(update={"title": ""}) if slide.chart.title == slide.title else slide.chart
        )
    if slide.bullets:
        yield Bullets(tuple(map(Cell.of, slide.bullets)))
    if slide.table:
        yield table_of(slide.table.columns, slide.table.rows, language, slide.table.units)
