"""A range of whole hours on the business's clock, which leaves out its end."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from kpi.errors import InputError
from kpi.period import Period

HOUR = timedelta(hours=1)
_TIME = r"(\d\d?)(?::(\d\d)(?::(\d\d))?|時)?(Z|[-+]\d\d:\d\d)?"
_MOMENT = re.compile(rf"(?:(.+?)(?:[Tt ]+|(?<=日)))?{_TIME}", re.ASCII)
_HAS_A_TIME = re.compile(r"\d:\d\d|\d[Tt]\d|\d時")


@dataclass(frozen=True)
class Hours:
    """Both ends are naive, in the time zone of `kpi.yml`."""

    start: datetime
    end: datetime

    def __post_init__(self) -> None:
        if self.end <= self.start:
            raise InputError(f"The hours {self} end before they start. The end is left out: 14:00..15:00 is one hour.")

    @classmethod
    def parse(cls, text: str, timezone: str = "UTC") -> "Hours | None":
        """None if the text names no time of day. The second end may leave out the day, and one time is that hour.

        >>> str(Hours.parse("2026-03-09 14:00..17:00"))
        '2026-03-09T14:00..2026-03-09T17:00'
        """
        plain = re.sub(r"\.{3}|[~〜]", "..", unicodedata.normalize("NFKC", text))
        if not _HAS_A_TIME.search(plain):
            return None
        first, _, last = plain.partition("..")
        start = _moment(first, None, timezone, text)
        return cls(start, _moment(last, start, timezone, text) if last else start + HOUR)

    @property
    def count(self) -> int:
        return (self.end - self.start) // HOUR

    @property
    def period(self) -> Period:
        """The days that it touches."""
        return Period(self.start.date(), (self.end - HOUR).date())

    def __str__(self) -> str:
        return f"{self.start:%Y-%m-%dT%H:%M}..{self.end:%Y-%m-%dT%H:%M}"


def _moment(part: str, start: datetime | None, timezone: str, whole: str) -> datetime:
    match = _MOMENT.fullmatch(part.strip())
    days = Period.parse(match[1]) if match and match[1] else start and Period(start.date(), start.date())
    if not match or not days or days.days > 1 or int(match[2]) > 24:
        raise InputError(f"Can't read the hours {whole[:80]!r}. Write them as in 2026-03-09T14:00..2026-03-09T17:00.")
    minutes, seconds = int(match[3] or 0), int(match[4] or 0)
    moment = datetime.combine(days.start, datetime.min.time()) + timedelta(
        hours=int(match[2]), minutes=minutes, seconds=seconds
    )
    if match[5]:
        moment = (
            datetime.fromisoformat(moment.isoformat() + match[5]).astimezone(ZoneInfo(timezone)).replace(tzinfo=None)
        )
    if moment.minute or moment.second:
        raise InputError(f"{part.strip()[:40]!r} is not a whole hour in {timezone}. Hours are the finest grain.")
    return moment
