"""What a tool gives back, and the record that is kept of it."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, time
from decimal import Decimal
from textwrap import wrap
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, JsonValue, SerializeAsAny

from kpi.analyses import read_result
from kpi.analyses.diagnosis.result import Diagnosis, Hypothesis
from kpi.period import Period
from kpi.record import Record
from kpi.result import Query, Result
from kpi.segment import Value
from kpi.tools.figures import MARK, Numeral, figures_in
from kpi.units import Unit

PAGE_TOKENS = 2_000
MAX_CELL_CHARACTERS = 200
_FOOTER_TOKENS = 40
_LINE_TOKENS = 700
_TAG = re.compile(r"\{f\d+\}")

Row = tuple[JsonValue, ...]


class File(Record):
    """A file in the reports folder. `content` is a chart's own data, from which a deck can draw it again."""

    name: str
    kind: Literal["chart", "deck", "report"]
    title: str
    content: JsonValue = None


class Scope(Record):
    """The days and the values that a query was narrowed to. `is_open` if it has conditions beyond those."""

    period: Period | None = None
    values: tuple[tuple[str, Value], ...] = ()
    is_open: bool = False


class Output(Record):
    text: str = ""
    tagged_text: str = ""
    """The text with each figure's id after it, as in `14.8%{f3}`, for a model that writes figures by reference."""
    columns: tuple[str, ...] = ()
    rows: tuple[Row, ...] = ()
    basis: Literal["measured", "recorded", "reference", "echo"] = "reference"
    """The first two can test a hypothesis. An `echo` of the caller's own words can't even support a figure."""
    supplied: tuple[float, ...] = ()
    """Numbers that the caller put in. Finding them in the result proves nothing either."""
    units: dict[str, Unit] = Field(default_factory=dict)
    title: str = ""
    labels: dict[str, str] = Field(default_factory=dict)
    """What people call its columns. A model is given their names, which it can query."""
    caveats: tuple[str, ...] = ()
    queries: tuple[Query, ...] = ()
    definitions: dict[str, str] = Field(default_factory=dict)
    diagnosis: Diagnosis | None = None
    result: Annotated[SerializeAsAny[Result], BeforeValidator(read_result)] | None = None
    """Of any other analysis."""
    scope: Scope | None = None
    """Of a table that metric SQL gave."""
    hypothesis: Hypothesis | None = None
    files: tuple[File, ...] = ()
    source: str | None = None
    """The evidence that this is a further part of."""

    @property
    def is_empty(self) -> bool:
        """Whether it is a table that holds no value."""
        return bool(self.columns) and all(cell is None for row in self.rows for cell in row)

    @property
    def headings(self) -> tuple[str, ...]:
        return tuple(self.labels.get(column, column) for column in self.columns)

    @property
    def heading_units(self) -> dict[str, Unit]:
        return {self.labels.get(column, column): unit for column, unit in self.units.items()}


class Evidence(Output):
    id: str
    tool: str
    input: dict[str, JsonValue]
    call_id: str | None = None

    @property
    def shown(self) -> str:
        """The first page, or the page of another result that this one holds."""
        return self.text if self.tool == "read_result" else untagged(self.page(1))

    @property
    def shown_with_ids(self) -> str:
        return self.tagged_text or self.text if self.tool == "read_result" else self.page(1)

    def page(self, number: int) -> str:
        pages = self.pages()
        lines = pages[number - 1]
        more = f'\n(Page {number} of {len(pages)}. For more: read_result(id="{self.id}", page={number + 1}).)'
        return f"[{self.id}] " + "\n".join(lines).strip() + (more if number < len(pages) else "")

    def pages(self) -> list[list[str]]:
        """The lines, divided so that each page is within the cap. A table's header is repeated."""
        header = [within(" | ".join(self.columns), _LINE_TOKENS)] if self.columns else []
        lines = [*(self.tagged_text or self.text).split("\n"), *self.caveats]
        prose = [part for line in lines for part in wrap(line, _LINE_TOKENS, break_on_hyphens=False)]
        table = [within(" | ".join(map(written, row)), _LINE_TOKENS) for row in self.rows]
        pages: list[list[str]] = [[]]
        room = PAGE_TOKENS - _FOOTER_TOKENS
        for index, line in enumerate([*prose, *header, *table]):
            size = estimate_tokens(line) + 1
            if size > room:
                pages.append([*header] if index > len(prose) else [])
                room = PAGE_TOKENS - _FOOTER_TOKENS - estimate_tokens("".join(pages[-1]))
            pages[-1].append(line)
            room -= size
        return pages

    def as_queries(self) -> Iterator[Query]:
        """Its queries, under ids that are unique in a conversation: `e3`, or `e1.q2` within an analysis."""
        analysed = self.diagnosis or self.result
        for query in analysed.queries if analysed and not self.queries else ():
            yield query.model_copy(update={"id": f"{self.id}.{query.id}"})
        for query in self.queries:
            yield query.model_copy(update={"id": self.id})


def untagged(text: str) -> str:
    return _TAG.sub("", text)


def citable(text: str) -> Iterator[Numeral]:
    """The figures of a recorded text. One that was marked when it was stored stays unsupported."""
    return (figure for figure in figures_in(text) if not text.startswith(MARK, figure.end))


def estimate_tokens(text: str) -> int:
    """On the high side for prose: three bytes of UTF-8 a token, which makes a Japanese character one."""
    return math.ceil(len(text.encode(errors="replace")) / 3)


def within(text: str, tokens: int) -> str:
    """The text, cut short if it is estimated at more than that."""
    return text if estimate_tokens(text) <= tokens else text.encode()[: tokens * 3 - 3].decode(errors="ignore") + "…"


def written(cell: JsonValue) -> str:
    """A cell on one line. A fraction keeps six significant digits, and a large number all of its whole part."""
    if isinstance(cell, float):
        return f"{cell:.2f}".removesuffix(".00") if abs(cell) >= 10_000 else f"{cell:.6g}"
    text = "null" if cell is None else " ".join(str(cell).replace("|", "¦").split())
    return text if len(text) <= MAX_CELL_CHARACTERS else text[:MAX_CELL_CHARACTERS] + "…"


def plain_rows(rows: Iterable[Sequence[object]]) -> tuple[Row, ...]:
    """A warehouse's rows as JSON can hold them."""
    return tuple(tuple(map(_plain, row)) for row in rows)


def _plain(cell: object) -> JsonValue:
    if isinstance(cell, float | Decimal):
        return float(cell) if math.isfinite(cell) else None
    if isinstance(cell, date | time):
        return cell.isoformat()
    return cell if cell is None or isinstance(cell, str | int) else str(cell)
