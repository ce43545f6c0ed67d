"""One thing remembered."""

import datetime
import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

Kind = Literal["event", "finding", "trap", "todo", "definition", "correction"]

MAX_TEXT = 2000
EVERY_NODE = "the whole project"
"""Stands for the models of a commit that changed too many to list."""


@dataclass(frozen=True)
class Entry:
    """`end` is the last day of something that lasts, such as a campaign. Only a note can lack a `date`."""

    id: str
    date: datetime.date | None
    kind: Kind
    text: str
    source: str = "note"
    url: str | None = None
    end: datetime.date | None = None
    area: str | None = None
    retracted: bool = False
    details: Mapping[str, Any] = field(default_factory=dict)
    """What kpi keeps in the line's comment: a finding's metric and segments, a commit's models, a revision."""
    path: str = ""
    line: int = 0
    time: datetime.time | None = None
    """The time of day on `date`, on the business's clock."""

    @property
    def days(self) -> str:
        start = f"{self.date} {self.time:%H:%M}" if self.time else self.date
        return "..".join(str(day) for day in (start, self.end) if day)

    def __str__(self) -> str:
        return "  ".join(filter(None, (self.id, self.days, self.kind, self.text, "(retracted)" * self.retracted)))

    def as_json(self) -> dict[str, Any]:
        days = {"date": self.date and self.date.isoformat(), "end": self.end and self.end.isoformat()}
        named = ("kind", "text", "source", "url", "area", "path", "retracted")
        clock = self.time and f"{self.time:%H:%M}"
        return {"id": self.id, **days, "time": clock, **{name: getattr(self, name) for name in named}}


def digest(*parts: object, length: int = 12) -> str:
    """A short name that is the same for the same parts, on any machine and in any release."""
    joined = "\x1f".join("" if part is None else str(part) for part in parts)
    return hashlib.sha256(joined.encode(errors="replace")).hexdigest()[:length]
