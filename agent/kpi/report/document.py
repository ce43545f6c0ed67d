"""What a report says, apart from how it looks. Results and decks become a Document, and every format draws one."""

import math
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, Literal, TypeAlias

from kpi.language import Language, Phrases
from kpi.report.palette import Tone
from kpi.report.typography import aligned_gap, ems, one_line, printable, shortened
from kpi.units import NO_VALUE, Unit, percent

if TYPE_CHECKING:
    from pydantic import BaseModel

    from kpi.report.charts.chart import Chart

Style = Literal["plain", "strong", "emphasis", "code", "evidence", "unverified"]
Form = Literal["value", "gap", "share", "change", "exact"]

_HEADLINE_EMS = 115
_SHORT_EMS = 9
_FLAG_EMS = 60
_WEB_ADDRESS = re.compile(r"https?://\S{1,2000}")


@dataclass(frozen=True)
class Span:
    """A run of text on one line. Whatever it is given, it holds no control character and no link but to the web."""

    text: str
    style: Style = "plain"
    tone: Tone | None = None
    url: str | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "text", one_line(printable(self.text)))
        if not (self.url and self.url.isprintable() and _WEB_ADDRESS.fullmatch(self.url)):
            object.__setattr__(self, "url", None)

    @property
    def colour(self) -> Tone | None:
        return "accent" if self.url else "warning" if self.style == "unverified" else self.tone

    def written(self, say: Phrases) -> str:
        """The text for a format that has no badges, where the words alone must tell what it is."""
        if self.style == "unverified":
            return say("marked_unverified", figure=self.text)
        return f"[{self.text}]" if self.style == "evidence" else self.text


Text: TypeAlias = tuple[Span, ...]


def plain(text: Text) -> str:
    return "".join(span.text for span in text)


def cited(text: str, evidence: tuple[str, ...] = ()) -> Text:
    """A sentence, followed by the ids of the queries that it rests on."""
    return (Span(text), *(span for query in evidence for span in (Span(" "), Span(query, "evidence"))))


@dataclass(frozen=True)
class Number:
    """What a cell stands for, so that a spreadsheet can hold the number itself. A gap lines up with `largest`."""

    value: float | None
    unit: Unit = Unit()  # noqa: RUF009
    form: Form = "value"
    largest: float | None = None

    def text(self, language: Language) -> str:
        if self.value is None or not math.isfinite(self.value):
            return NO_VALUE
        if self.form == "exact":
            return str(self.value) if isinstance(self.value, int) else f"{self.value:.10g}"
        if self.form in ("share", "change"):
            return percent(self.value, signed=self.form == "change")
        if self.form == "gap":
            return aligned_gap(self.value, self.largest or self.value, self.unit, language)
        return self.unit.value(self.value)


@dataclass(frozen=True)
class Cell:
    """`note` is a quieter second line, and `depth` an indent. List items are cells too, and may choose a `marker`.

    `shade` is the cell's place in the palette's SHADES, from 1.
    """

    text: Text = ()
    note: Text = ()
    number: Number | None = None
    depth: int = 0
    marker: str = ""
    shade: int = 0

    @classmethod
    def of(cls, text: str, style: Style = "plain", tone: Tone | None = None) -> "Cell":
        return cls((Span(text, style, tone),))

    @classmethod
    def counting(cls, number: Number, language: Language, style: Style = "plain", tone: Tone | None = None) -> "Cell":
        return cls((Span(number.text(language), style, tone),), number=number)


@dataclass(frozen=True)
class Paragraph:
    kind: ClassVar[str] = "paragraph"
    text: Text
    role: Literal["body", "heading", "note", "warning"] = "body"


@dataclass(frozen=True)
class Bullets:
    """Items are numbered from `start`, if there is one."""

    kind: ClassVar[str] = "bullets"
    items: tuple[Cell, ...]
    start: int | None = None

    @property
    def markers(self) -> list[str]:
        markers, number = [], self.start
        for item in self.items:
            if item.depth or number is None:
                markers.append(item.marker or ("–" if item.depth else "•"))
            else:
                markers.append(f"{number}.")
                number += 1
        return markers


@dataclass(frozen=True)
class Table:
    kind: ClassVar[str] = "table"
    columns: tuple[Cell, ...]
    rows: tuple[tuple[Cell, ...], ...]
    digest: "tuple[Table | Paragraph, ...]" = ()
    """What stands in its place on paper and slides, if it is too long for them."""

    @property
    def numeric(self) -> list[bool]:
        """Which columns hold numbers, and so are set flush right."""
        return [any(row[index].number for row in self.rows) for index in range(len(self.columns))]

    @property
    def widths(self) -> list[float]:
        """The longest line of each column, in ems."""
        return [
            max(max(ems(plain(cell.text)) + 1.5 * cell.depth, ems(plain(cell.note)) * 0.9) for cell in column)
            for column in zip(self.columns, *self.rows, strict=True)
        ]

    @property
    def narrow(self) -> list[bool]:
        """Which columns are short enough never to wrap. The widest text takes whatever room is left."""
        widths, numeric = self.widths, self.numeric
        widest = max(range(len(widths)), key=lambda index: (not numeric[index], max(widths[index], _SHORT_EMS), index))
        return [index != widest and (numeric[index] or width <= _SHORT_EMS) for index, width in enumerate(widths)]

    @property
    def stacks(self) -> bool:
        """Whether a phone does best with each row's name on a line of its own, above its figures."""
        short = [numeric or width <= _SHORT_EMS for numeric, width in zip(self.numeric, self.widths, strict=True)]
        return 4 <= len(self.columns) <= 6 and not self.numeric[0] and all(short[1:])

    def fitted(self, room: float) -> list[float]:
        """Column widths that add up to `room` ems, padding included, for formats that can't work them out."""
        narrow = self.narrow
        # A figure must not wrap even in bold, or in a wider font that stands in for a missing one.
        wanted = [width * (1.2 if keep else 1) + 1.4 for width, keep in zip(self.widths, narrow, strict=True)]
        if sum(wanted) <= room:
            return [width * room / sum(wanted) for width in wanted]
        fixed = sum(width for width, keep in zip(wanted, narrow, strict=True) if keep)
        if fixed > room * 0.8:
            return [room * width**0.5 / sum(each**0.5 for each in wanted) for width in wanted]
        # Long text gives way more than short text does.
        weights = [0 if keep else width**0.7 for width, keep in zip(wanted, narrow, strict=True)]
        return [
            (room - fixed) * weight / sum(weights) if weight else width
            for width, weight in zip(wanted, weights, strict=True)
        ]


@dataclass(frozen=True)
class ChartBlock:
    kind: ClassVar[str] = "figure"
    chart: "Chart"

    @property
    def key(self) -> tuple[Paragraph, ...]:
        """What its flags stand for, in formats whose charts can't say so themselves."""
        flags = [f"{mark.label}: {shortened(mark.text, _FLAG_EMS)}" for mark in self.chart.marks if mark.text]
        return (Paragraph((Span("  ·  ".join(flags)),), "note"),) if flags else ()


@dataclass(frozen=True)
class Code:
    kind: ClassVar[str] = "code"
    source: str

    def __post_init__(self) -> None:
        object.__setattr__(self, "source", printable(self.source).strip("\n").expandtabs(4))


@dataclass(frozen=True)
class QueryBlock:
    """A query, folded away where the format can. `rows` are those that were kept of its `row_count`."""

    kind: ClassVar[str] = "evidence"
    id: Span
    purpose: Span
    facts: Span
    sql: Code
    rows: Table
    row_count: int

    def blocks(self, say: Phrases, most: int | None = 10) -> list[Paragraph | Table | Code]:
        """The SQL and its first rows, with a word on those that are left out."""
        shown = self.rows.rows[:most] if self.rows.columns else ()
        blocks: list[Paragraph | Table | Code] = [self.sql]
        if shown:
            blocks.append(Table(self.rows.columns, shown))
        if len(shown) < self.row_count:
            note = say("evidence.first" if shown else "evidence.not_kept", shown=len(shown), count=self.row_count)
            blocks.append(Paragraph((Span(note),), "note"))
        return blocks


Block: TypeAlias = Paragraph | Bullets | Table | ChartBlock | Code | QueryBlock


@dataclass(frozen=True)
class Section:
    """`notes` are for whoever presents it. An `appendix` is for look-up, so slides put it last.

    `message` is what it comes to, in a line. Its slide has that for a title.
    """

    title: Span
    blocks: tuple[Block, ...]
    notes: str = ""
    appendix: bool = False
    message: str = ""


@dataclass(frozen=True)
class Headline:
    """One of the few large figures under the conclusion."""

    label: str
    value: Cell

    @property
    def width(self) -> float:
        """The room it wants, in ems of its figure's font."""
        return (
            max(ems(plain(self.value.text)) * 1.25, ems(plain(self.value.note)) * 0.5, ems(self.label) * 0.65, 3) + 0.6
        )


@dataclass(frozen=True)
class Document:
    language: Language
    source: "BaseModel"
    title: Span
    subtitle: Span = Span("")
    verdict: Span | None = None
    conclusion: Text = ()
    support: tuple[Text, ...] = ()
    """Short lines of evidence, to stand under the conclusion."""
    in_full: Text = ()
    """The whole conclusion, where `conclusion` is only its headline."""
    headlines: tuple[Headline, ...] = ()
    opening: tuple[Block, ...] = ()
    sections: tuple[Section, ...] = ()
    footer: Span = Span("")

    @property
    def say(self) -> Phrases:
        return Phrases("kpi.report", self.language)

    @property
    def statement(self) -> Cell:
        """The conclusion, with its muted asides as a note."""
        main = tuple(span for span in self.conclusion if span.tone != "muted")
        return Cell(main, self.conclusion[len(main) :])

    @property
    def subject(self) -> Text:
        """The title, the subtitle and the verdict on one line."""
        after = (each for each in (self.subtitle, self.verdict) if each and each.text)
        return (Span(self.title.text, "strong"), *(span for each in after for span in (Span(" · "), each)))

    @property
    def supporting(self) -> tuple[Bullets, ...]:
        return (Bullets(tuple(map(Cell, self.support))),) if self.support else ()

    @property
    def wordy(self) -> bool:
        """Whether the conclusion is too long to be set as a headline."""
        return ems(plain(self.statement.text)) > _HEADLINE_EMS

    @property
    def name(self) -> str:
        return " · ".join(filter(None, (self.title.text, self.subtitle.text)))
