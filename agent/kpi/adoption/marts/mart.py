"""What is known of a mart: its columns, what a row is, and the tables that it joins."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from kpi.adoption.marts import words
from kpi.catalog import Node
from kpi.language import Language
from kpi.policy import drafts as policy

Kind = Literal["time", "boolean", "integer", "number", "text", "other"]
Role = Literal["time", "key", "category", "flag", "state", "sum", "balance", "average", "personal", "none"]
"""A `flag` says what became of a row. A `state` is a flag, and a `balance` a number, that holds at a point in time."""
Shape = Literal["events", "periodic", "members", "plan", "lookup"]
"""What a row is: something that happened; a member's day, week or month; something that lasts, such as a customer,
dated by when it began; a period's budget; or an entry with no date."""

_SPELT_DATE = re.compile(r"(?:19|20)\d\d([-/]?)(?:0[1-9]|1[0-2])(?:\1(0[1-9]|[12]\d|3[01])(?:[ T]\d\d:.*)?)?")


@dataclass(eq=False)
class Field:
    """A column. Its counts and extremes are None when the data was not read."""

    name: str
    kind: Kind
    sql: str
    description: str = ""
    role: Role = "none"
    label: str = ""
    """The team's own, from Lightdash."""
    filled: int | None = None
    distinct: int | None = None
    low: Any = None
    high: Any = None
    total: Any = None
    answers: int | None = None
    """Of text, how many values are a yes or a no."""
    values: tuple[str, ...] = ()
    """Of a status or an event type, all that it holds."""
    quotient: tuple["Field", "Field"] | None = None
    """Of a stored rate, the two columns that it was computed from."""

    @cached_property
    def word(self) -> str:
        """Its name in English snake_case."""
        return words.english(self.name, self.description)

    @property
    def japanese(self) -> str:
        return words.japanese_label(self.name, self.description)

    @property
    def date_format(self) -> str | None:
        """`%Y%m%d`, `%Y-%m` or the like, if it holds dates as text or as numbers."""
        found = [_SPELT_DATE.fullmatch(str(each)) for each in (self.low, self.high)]
        if self.kind in ("text", "integer") and words.TIME.search(self.word) and found[0] and found[1]:
            return found[0][1].join(["%Y", "%m", "%d"][: 3 if found[0][2] else 2])
        return None

    @property
    def has_clock(self) -> bool:
        """Whether it holds times of day, and not only days."""
        return any(getattr(each, "hour", 0) or getattr(each, "minute", 0) for each in (self.low, self.high))

    @property
    def can_split(self) -> bool:
        """Whether it has few enough values, and more than one, to be searched for drivers."""
        return self.role != "key" if self.distinct is None else 1 < self.distinct <= policy.MOST_CATEGORIES

    @property
    def is_yes_or_no(self) -> bool:
        if self.kind == "integer":
            is_count = words.COUNTED.search(self.word) or re.fullmatch(r"(?!is_|has_)\w+s", self.word)
            return (self.low, self.high) == (0, 1) and not is_count
        return self.kind == "boolean" or bool(self.filled and self.answers == self.filled)

    @property
    def is_true(self) -> str:
        """Of a flag, SQL for its being set."""
        spellings = {"boolean": "{}", "text": "UPPER({}) IN ('Y', 'YES', 'TRUE')"}
        return spellings.get(self.kind, "{} = 1").format(self.sql)


@dataclass(frozen=True)
class Link:
    """A column that names one row of another table."""

    column: Field
    to: Node
    to_column: str


@dataclass(eq=False)
class Mart:
    node: Node
    fields: tuple[Field, ...]
    is_built: bool = True
    source: str = ""
    """The SQL for the rows that are profiled: the table, or its recent partitions."""
    rows: int | None = None
    """How many of those there are. None when the data was not read."""
    shape: Shape = "lookup"
    time: Field | None = None
    time_grain: str = "day"
    grain: tuple[str, ...] = ()
    members: tuple[Field, ...] = ()
    """Of a periodic table, the columns that name a row within its period."""
    header: Field | None = None
    """Of a table of lines, the key that the lines of one event share, such as `order_id`."""
    links: list[Link] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @cached_property
    def subject(self) -> str:
        return words.subject_of(self.node.name, self.node.description)

    @property
    def noun(self) -> str:
        """What one row is: `order_item`."""
        return words.singular(self.subject)

    @property
    def japanese(self) -> str:
        """The table's name in Japanese, if it has one: `注文` for a model described as `注文テーブル`."""
        name = words.japanese_label(self.node.name, self.node.description)
        return re.sub(r"^[a-z]+_|の?(?:テーブル|データ|マスター?|一覧|履歴|実績|ファクト)$", "", name)

    @cached_property
    def language(self) -> Language:
        """That of the labels."""
        return "ja" if sum(bool(each.japanese) for each in self.fields) * 2 >= len(self.fields) else "en"

    @property
    def key(self) -> Field | None:
        """The one column that names a row."""
        found = self.field(self.grain[0]) if len(self.grain) == 1 else None
        return found if found and found.role not in ("time", "personal") else None

    @property
    def is_calendar(self) -> bool:
        return all(words.CALENDAR.search(each) for each in self.subject.split("_"))

    def field(self, name: str) -> Field | None:
        alike = [each for each in self.fields if each.name.lower() == name.lower()]
        return next((each for each in alike if each.name == name), alike[0] if alike else None)

    def playing(self, *roles: Role) -> list[Field]:
        return [each for each in self.fields if each.role in roles]

    def leave_out(self, columns: list[Field], reason: str) -> None:
        for column in columns:
            column.role = "none"
        if columns:
            self.notes.append(f"no metric for {', '.join(each.name for each in columns)}: {reason}.")
