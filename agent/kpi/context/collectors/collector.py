"""What a collector is given, and what it gives back."""

import os
from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, datetime, time, tzinfo
from typing import Annotated, ClassVar, TypeAlias
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator

from kpi.errors import KpiError
from kpi.project import Project
from kpi.settings.section import Section

Day: TypeAlias = date
TimeOfDay: TypeAlias = time


@dataclass(frozen=True)
class Item:
    """One event at a source. `key` stays the same when the item is edited."""

    key: str
    date: Day
    text: str
    url: str | None = None
    end: Day | None = None
    body: str = ""
    """More of it, such as a whole thread, for a summariser to read. It is never stored."""
    nodes: tuple[str, ...] = ()
    """The dbt models and metrics that it changed."""
    withdrawn: bool = False
    time: TimeOfDay | None = None


@dataclass
class Run:
    """One source's turn. What a collector puts in `marks` comes back next time, if this turn ends well."""

    project: Project
    zone: tzinfo
    now: datetime
    since: datetime
    """When the last good run began, or else `earliest`."""
    earliest: datetime
    marks: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    complete_from: date | None = None
    """Set by a source that lists everything each time: from this day on, what it leaves out has been removed."""

    def day(self, moment: datetime | str) -> date:
        """The business's date at a moment."""
        return self._local(moment).date()

    def time(self, moment: datetime | str) -> TimeOfDay | None:
        """The business's time of day at a moment, to the minute. A date alone has none."""
        is_a_date = isinstance(moment, str) and ":" not in moment
        return None if is_a_date else self._local(moment).time().replace(second=0, microsecond=0)

    def _local(self, moment: datetime | str) -> datetime:
        """A moment that names no zone is in the business's already."""
        moment = datetime.fromisoformat(moment) if isinstance(moment, str) else moment
        return moment.astimezone(self.zone) if moment.tzinfo else moment


class Collector(Section):
    """Its fields are the source's keys in `kpi.yml`. One that ends in `_env` names a variable that holds a secret.

    A change to any field starts the source afresh, unless it has `exclude=True`. Give that to a new field, or every
    stored cursor is lost.
    """

    first_days: ClassVar[int] = 365
    worth_summarising: ClassVar[bool] = True
    lists_everything: ClassVar[bool] = False

    @property
    @abstractmethod
    def subject(self) -> str:
        """What it reads, such as a channel or a repository. Its entries' ids are made from this."""

    @abstractmethod
    def fetch(self, run: Run) -> Iterator[Item]:
        """What is new or edited since `run.since`. Giving an item again does no harm."""


def secret(variable: str, needed: str) -> str:
    value = os.environ.get(variable, "").strip()
    if not value:
        raise KpiError(f"{variable} is not set. Put {needed} in it; cron doesn't read your shell's profile.")
    if not (value.isascii() and value.isprintable()) or " " in value:
        raise KpiError(f"{variable} holds a space or an unusual character. Copy it again.")
    return value


def _as_list(value: object) -> object:
    return [each.strip() for each in value.split(",") if each.strip()] if isinstance(value, str) else value


def fit_for_a_token(url: str) -> str:
    parts = urlsplit(url if "://" in url else f"https://{url}")
    is_local = parts.scheme == "http" and parts.hostname in ("127.0.0.1", "::1", "localhost")
    if not parts.hostname or not (parts.scheme == "https" or is_local) or "@" in parts.netloc:
        raise ValueError("a token is sent there, so it must start with https:// and hold no login")
    return parts.geturl().rstrip("/")


Names = Annotated[tuple[str, ...], BeforeValidator(_as_list)]
ServiceUrl = Annotated[str, AfterValidator(fit_for_a_token)]
