"""Conversations on disk: their events, the messages that Claude sees, and the results of their tools."""

import json
import os
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from filelock import FileLock
from pydantic import Field, TypeAdapter, model_validator

from kpi.assistant.conversations.events import Answer, Event
from kpi.assistant.conversations.released import request_of
from kpi.assistant.conversations.signals import signal
from kpi.errors import InputError, KpiError
from kpi.project import Project
from kpi.question.asking import Gap
from kpi.record import Record
from kpi.request import Request
from kpi.tools.evidence import Evidence

# Append only. A database's `user_version` is the number of these that it has been through.
MIGRATIONS = [
    """
    create table conversations (
        id text primary key, title text not null, updated_at text not null, state text not null
    );
    create table events (
        conversation text not null references conversations on delete cascade,
        number integer not null, type text not null, body text not null, primary key (conversation, number)
    );
    create index events_by_type on events (type, conversation, number);
    create table messages (
        number integer primary key autoincrement,
        conversation text not null references conversations on delete cascade,
        current integer not null default 1, body text not null
    );
    create index messages_by_conversation on messages (conversation, current);
    create table evidence (
        conversation text not null references conversations on delete cascade,
        number integer not null, body text not null, primary key (conversation, number)
    );
    """,
]


class State(Record):
    """What a conversation carries from one turn to the next."""

    deep: bool = False
    request: Request | None = None
    """The last one that was run, which a follow-up changes."""
    gap: Gap | None = None
    """The last question, if it was asked back about. The next message may complete it."""
    subject: str | None = None
    """The first evidence about the change being explained. Hypotheses count from there."""
    first_evidence: int = 1
    """Evidence before this number was cleared."""
    system: tuple[str, ...] = ()
    prefix: str = ""
    """A digest of the model, system prompt and tools that the stored thinking is bound to."""
    told: int = 0
    """The last event that Claude's history covers."""
    context_tokens: int = 0
    layers: dict[str, int] = Field(default_factory=dict)

    @model_validator(mode="before")
    @classmethod
    def _from_the_first_release(cls, stored: Any) -> Any:
        is_released = isinstance(stored, dict) and stored.get("reading")
        return stored | {"request": request_of(stored["reading"])} if is_released else stored


@dataclass(frozen=True)
class Summary:
    id: str
    title: str
    updated_at: datetime
    turns: int


class Store:
    """One connection, which threads may share. Every write is committed before it returns."""

    def __init__(self, project: Project, *, temporary: bool = False) -> None:
        """A `temporary` one is outside the project, and goes with the program."""
        self.scratch = TemporaryDirectory(prefix="kpi-", ignore_cleanup_errors=True) if temporary else None
        self.path = (Path(self.scratch.name) if self.scratch else project.state_dir()) / "conversations.db"
        self._lock = threading.RLock()
        with self._explained():
            self._db = sqlite3.connect(self.path, timeout=30, check_same_thread=False)
            self._db.executescript("pragma foreign_keys = on; pragma synchronous = normal")
            if self._version() != len(MIGRATIONS):
                self._migrate()

    def create(self, conversation: str) -> None:
        self._run("insert into conversations values (?, '', ?, '{}')", conversation, _now())

    def delete(self, conversation: str) -> None:
        self._run("delete from conversations where id = ?", conversation)

    def title(self, conversation: str) -> str | None:
        rows = self._run("select title from conversations where id = ?", conversation)
        return rows[0][0] if rows else None

    def touch(self, conversation: str, title: str) -> None:
        """Bring it to the top of the list. It keeps the first title that it is given."""
        change = "update conversations set updated_at = ?, title = iif(title = '', ?, title) where id = ?"
        self._run(change, _now(), title, conversation)

    def summaries(self, limit: int) -> list[Summary]:
        rows = self._run(
            """select id, title, updated_at, (select count(*) from events where type = 'answer' and conversation = id)
            from conversations where title != '' order by updated_at desc limit ?""",
            limit,
        )
        return [Summary(name, title, datetime.fromisoformat(time), turns) for name, title, time, turns in rows]

    def state(self, conversation: str) -> State:
        return State.model_validate_json(self._run("select state from conversations where id = ?", conversation)[0][0])

    def update(self, conversation: str, **changes: object) -> None:
        with self._lock:
            state = self.state(conversation).model_copy(update=changes)
            self._run("update conversations set state = ? where id = ?", state.model_dump_json(), conversation)

    def append(self, conversation: str, event: Event, *, while_open: bool = False) -> int:
        """The event's number. With `while_open` it is dropped, and gets 0, if the last turn is already done."""
        rows = self._run(
            """insert into events select ?1, last + 1, ?2, ?3
            from (select coalesce(max(number), 0) as last from events where conversation = ?1)
            where not ?4 or (select type from events where conversation = ?1 and number = last) != 'done'
            returning number""",
            conversation,
            event.type,
            event.model_dump_json(),
            while_open,
        )
        signal(conversation)
        return int(rows[0][0]) if rows else 0

    def events(self, conversation: str, after: int = 0, *types: str) -> list[Event]:
        rows = self._run(
            """select number, body from events where conversation = ?1 and number > ?2
            and (?3 = '[]' or type in (select value from json_each(?3))) order by number""",
            conversation,
            after,
            json.dumps(types),
        )
        return [_events().validate_python(json.loads(body) | {"number": number}) for number, body in rows]

    def last(self, conversation: str, *types: str) -> int:
        """The number of the latest event of one of those types, or 0."""
        marks = ", ".join("?" * len(types))
        question = f"select max(number) from events where conversation = ? and type in ({marks})"
        return self._run(question, conversation, *types)[0][0] or 0

    def answer(self, field: str, value: str) -> Answer | None:
        """The latest answer, in any conversation, whose `field` has that value."""
        rows = self._run(
            "select body from events where type = 'answer' and json_extract(body, ?) = ? order by rowid desc limit 1",
            f"$.{field}",
            value,
        )
        return Answer.model_validate_json(rows[0][0]) if rows else None

    def messages(self, conversation: str) -> list[dict[str, Any]]:
        question = "select body from messages where conversation = ? and current order by number"
        return [json.loads(body) for (body,) in self._run(question, conversation)]

    def add_messages(self, conversation: str, messages: Sequence[dict[str, Any]], *, replace: bool = False) -> None:
        """Replaced messages stay in the log, and are no longer sent."""
        with self._lock, self._explained(), self._db:
            if replace:
                self._db.execute("update messages set current = 0 where conversation = ? and current", (conversation,))
            rows = [(conversation, json.dumps(message)) for message in messages]
            self._db.executemany("insert into messages (conversation, body) values (?, ?)", rows)

    def evidence(self, conversation: str, first: int = 1, last: int = 2**31) -> list[Evidence]:
        question = "select body from evidence where conversation = ? and number between ? and ? order by number"
        return [Evidence.model_validate_json(body) for (body,) in self._run(question, conversation, first, last)]

    def next_evidence(self, conversation: str) -> int:
        return int(self._run("select max(number) from evidence where conversation = ?", conversation)[0][0] or 0) + 1

    def add_evidence(self, conversation: str, evidence: Evidence) -> None:
        self._run(
            "insert into evidence values (?, ?, ?)", conversation, int(evidence.id[1:]), evidence.model_dump_json()
        )

    def _run(self, statement: str, *values: object) -> list[Any]:
        with self._lock, self._explained(), self._db:
            return self._db.execute(statement, values).fetchall()

    def _version(self) -> int:
        return int(self._db.execute("pragma user_version").fetchone()[0])

    def _migrate(self) -> None:
        with FileLock(self.path.with_suffix(".lock")):
            if self._version() > len(MIGRATIONS):
                raise InputError(f"{self.path} was written by a newer kpi. Upgrade kpi to open its conversations.")
            self._db.execute("pragma journal_mode = wal")
            for done in range(self._version(), len(MIGRATIONS)):
                with self._db:  # Rolls a failed one back, which frees the database for others.
                    self._db.executescript(f"begin; {MIGRATIONS[done]}; pragma user_version = {done + 1}")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            raise KpiError(f"Can't use {self.path}: {error}. Check that its folder is writable and has room.") from None
        except sqlite3.DatabaseError as error:
            raise KpiError(f"Can't read {self.path}: {error}. Move it aside to start afresh.") from None


def new_id() -> str:
    return f"c{os.urandom(4).hex()}"


@cache
def _events() -> TypeAdapter[Event]:
    return TypeAdapter(Event)


def _now() -> str:
    return datetime.now(UTC).isoformat()
