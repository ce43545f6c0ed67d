"""What every analysis gives back: a conclusion, with the figures and the queries that it rests on."""

from datetime import datetime
from typing import Literal

from pydantic import Field, JsonValue

from kpi.language import Language
from kpi.period import Period
from kpi.record import Record
from kpi.request import Request
from kpi.segment import Segment, Value
from kpi.units import Unit

FORMAT_VERSION = 2
"""Format 1 was a diagnosis with no `analysis`, `figures` or `sentences`, and is read as it stands."""

Form = Literal["value", "gap", "share", "change", "times", "count"]
"""How a figure is written: in its metric's unit, the same with a sign, as 4%, as +4%, as 3.2×, or as a plain count."""

Operation = Literal["sum", "difference", "quotient", "relative_change"]


class Query(Record):
    """A query that was run. `rows` holds the first of its `row_count` rows."""

    id: str
    sql: str
    purpose: str = ""
    columns: tuple[str, ...] = ()
    rows: tuple[tuple[JsonValue, ...], ...] = ()
    row_count: int = 0
    seconds: float = 0.0
    bytes_billed: int | None = None


class Figure(Record):
    """A number that knows what it is.

    `role` says what it is of its metric: `actual`, `expected`, `gap`, `change`, `contribution`, `share` and so on.
    It comes from `queries`, or from the figures whose ids are its `operands`.
    """

    id: str
    role: str
    value: float
    text: str
    form: Form = "value"
    metric: str
    unit: Unit
    period: Period | None = None
    where: str | None = None
    segment: dict[str, Value] = Field(default_factory=dict)
    queries: tuple[str, ...] = ()
    operation: Operation | None = None
    operands: tuple[str, ...] = ()


class Mention(Record):
    """The characters of a sentence that state a figure."""

    start: int
    end: int
    figure: str


class Result(Record):
    """Its sentences are in its `language`. Each analysis adds fields of its own."""

    format_version: int = FORMAT_VERSION
    id: str
    created_at: datetime
    analysis: str
    engine: Literal["builtin", "claude"] = "builtin"
    language: Language = "en"
    question: str | None = None
    reading: str = ""
    request: Request
    """The request with every choice filled in, so that it can be run again."""
    subject: str = ""
    """The metric's label, with whatever narrows it."""
    conclusion: str
    headline: str = ""
    """The finding in about twenty words. Where it is empty, the conclusion is that short."""
    support: tuple[str, ...] = ()
    """Two or three short lines of evidence, to stand under the headline."""
    narrative: str = ""
    """Claude's answer in Markdown, when Claude investigated."""
    warnings: tuple[str, ...] = ()
    assumptions: tuple[str, ...] = ()
    unverified: tuple[str, ...] = ()
    figures: tuple[Figure, ...] = ()
    sentences: dict[str, tuple[Mention, ...]] = Field(default_factory=dict)
    """For each of its sentences that states figures, where it states which."""
    queries: tuple[Query, ...] = ()
    definitions: dict[str, str] = Field(default_factory=dict)
    """A fingerprint of each metric's definition, by which a replay sees that one has changed."""
    bytes_billed: int | None = None

    def figure(self, role: str, metric: str | None = None, segment: Segment | None = None) -> Figure | None:
        """The first with that role: of the request's metric and of no segment, unless others are named."""
        wanted = role, metric or self.request.metric, dict(segment or {})
        return next((each for each in self.figures if (each.role, each.metric, each.segment) == wanted), None)
