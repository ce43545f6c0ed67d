"""What is known of a mart, and the part that each of its columns can play."""

import re
from dataclasses import dataclass, field
from datetime import date
from typing import Any, Literal

from kpi.adoption.marts import words
from kpi.catalog import Node

Kind = Literal["time", "boolean", "integer", "number", "text", "other"]
Role = Literal["time", "flag", "sum", "average", "key", "category", "personal", "none"]

MAX_CATEGORIES = 1_000
_MAX_CODES = 50
_DAY = re.compile(r"(?:19|20)\d\d(-?)(?:0[1-9]|1[0-2])\1(?:0[1-9]|[12]\d|3[01])(?:[ T]\d\d:.*)?")


@dataclass(frozen=True)
class Field:
    """A column. Its counts and extremes are None when the data was not read."""

    name: str
    kind: Kind
    sql: str
    description: str = ""
    personal: bool = False
    filled: int | None = None
    distinct: int | None = None
    low: Any = None
    high: Any = None

    @property
    def word(self) -> str:
        return words.snake(self.name)

    @property
    def is_spelt_day(self) -> bool:
        """Whether it holds days as text or as numbers, such as 20240131."""
        is_named_so = self.kind in ("text", "integer") and words.TIME.search(self.word)
        return bool(is_named_so and all(_DAY.fullmatch(str(each)) for each in (self.low, self.high)))

    @property
    def role(self) -> Role:
        if self.personal:
            return "personal"
        if self.kind == "other" or self.filled == 0:
            return "none"
        if self.kind == "time" or self.is_spelt_day:
            return "time"
        if words.KEY.search(self.word):
            return "key"
        if self.kind == "text":
            return "none" if words.FREE_TEXT.search(self.word) or words.CALENDAR_PART.search(self.word) else "category"
        return self._role_of_number()

    @property
    def can_split(self) -> bool:
        """Whether it has few enough values, and more than one, to be searched for drivers."""
        return self.role != "key" if self.distinct is None else 1 < self.distinct <= MAX_CATEGORIES

    def _role_of_number(self) -> Role:
        is_quantity = words.QUANTITY.search(self.word)
        is_binary = self.kind == "integer" and (self.low, self.high) == (0, 1) and not is_quantity
        if self.kind == "boolean" or (is_binary and not self.word.endswith("s")):
            is_trait = words.TRAIT.search(self.word)
            return "none" if words.CALENDAR_PART.search(self.word) else "category" if is_trait else "flag"
        if self.kind == "integer" and words.CODE.search(self.word) and not is_quantity:
            return "category" if self.distinct and self.distinct <= _MAX_CODES else "key"
        if words.AVERAGED.search(self.word):
            return "average"
        return "none" if words.NOT_A_QUANTITY.search(self.word) and not is_quantity else "sum"


@dataclass(frozen=True)
class Link:
    """A column that names one row of another table."""

    column: Field
    to: Node
    to_column: str


@dataclass
class Mart:
    node: Node
    fields: tuple[Field, ...]
    is_built: bool = True
    rows: int | None = None
    """None unless the whole table was read."""
    grain: tuple[str, ...] = ()
    is_rollup: bool = False
    """Whether it has one row for each day and segment, so that its rows are not events worth counting."""
    links: list[Link] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def subject(self) -> str:
        return words.subject_of(self.node.name)

    @property
    def key(self) -> Field | None:
        """The one column that names a row."""
        found = self.field(self.grain[0]) if len(self.grain) == 1 else None
        return found if found and found.role not in ("time", "personal") else None

    @property
    def time(self) -> Field | None:
        """When a row's event happened. A dimension table has none."""

        def rank(each: Field) -> tuple[object, ...]:
            return (
                each.name.lower() == (self.node.partition_column or "").lower(),
                not words.NOT_THE_EVENT.search(each.word),
                round((each.filled or 0) / (self.rows or 1), 1),
                words.singular(self.subject)[:5] in each.word,
                bool(words.THE_EVENT.search(each.word)),
            )

        is_lookup = re.match(r"dim_|d_|.*_dim$", self.node.name.lower()) or self.node.resource_type == "seed"
        return None if is_lookup else max(self.playing("time"), key=rank, default=None)

    @property
    def time_grain(self) -> str:
        """`week` or `month` where the data has just one date in each."""
        time = self.time
        if (
            time
            and isinstance(time.low, date)
            and isinstance(time.high, date)
            and (steps := (time.distinct or 1) - 1) > 2
        ):
            if (time.high - time.low).days == 7 * steps:
                return "week"
            months = 12 * (time.high.year - time.low.year) + time.high.month - time.low.month
            if time.low.day == time.high.day == 1 and months == steps:
                return "month"
        return "day"

    @property
    def is_calendar(self) -> bool:
        return all(words.CALENDAR.search(each) or each == "time" for each in self.subject.split("_"))

    def field(self, name: str) -> Field | None:
        return next((each for each in self.fields if each.name.lower() == name.lower()), None)

    def playing(self, *roles: Role) -> list[Field]:
        return [each for each in self.fields if each.role in roles]
