"""What the server keeps in `.kpi/team.db`: people, their sign-ins and tokens, shared links, and the audit log."""

import hashlib
import json
import secrets
import sqlite3
import threading
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from kpi.errors import InputError

DAY = 86_400

# Append only. A database's `user_version` is the number of these that it has been through.
MIGRATIONS = [
    """
    create table people (email text primary key, name text not null, groups text not null, seen real not null);
    create table secrets (
        digest text primary key, email text not null, kind text not null, label text not null, expires real not null
    );
    create table shares (
        digest text primary key, email text not null, folder text not null, kind text not null, name text not null,
        areas text not null
    );
    create table audit (
        time real not null, email text not null, kind text not null, detail text not null, amount integer not null
    );
    create index audit_by_person on audit (email, kind, time);
    create table done (key text primary key, value text not null, time real not null);
    """,
]

SecretKind = Literal["sign_in", "token"]


@dataclass(frozen=True)
class Account:
    """What the provider said at the last sign-in."""

    email: str
    name: str
    groups: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Token:
    id: str
    label: str
    expires: float


@dataclass(frozen=True)
class Share:
    """`areas` are the limited ones that its owner could see, and so that it may hold."""

    email: str
    folder: str
    kind: Literal["conversation", "result"]
    name: str
    areas: frozenset[str]


@dataclass(frozen=True)
class Happening:
    """`amount` is the bytes billed for a query, or the model tokens of an answer."""

    time: float
    email: str
    kind: str
    detail: str
    amount: int


class Records:
    """Secrets are kept only as digests. Every write is committed before it returns."""

    def __init__(self, path: Path) -> None:
        path.touch(mode=0o600)
        self._lock = threading.Lock()
        self._db = sqlite3.connect(path, timeout=30, check_same_thread=False)
        self._db.executescript("pragma journal_mode = wal; pragma synchronous = normal")
        ((version,),) = self._run("pragma user_version")
        if version > len(MIGRATIONS):
            raise InputError(f"{path} was written by a newer kpi. Upgrade kpi to serve this team.")
        for done in range(version, len(MIGRATIONS)):
            self._db.executescript(f"begin; {MIGRATIONS[done]}; pragma user_version = {done + 1}; commit")

    def signed_in(self, account: Account) -> None:
        row = account.email, account.name, json.dumps(sorted(account.groups)), time.time()
        self._run("replace into people values (?, ?, ?, ?)", *row)

    def account(self, email: str, since: float = 0) -> Account | None:
        rows = self._run("select name, groups from people where email = ? and seen >= ?", email, since)
        return next((Account(email, name, frozenset(json.loads(groups))) for name, groups in rows), None)

    def issue(self, email: str, kind: SecretKind, seconds: float, label: str = "") -> str:
        secret = f"kpi_{secrets.token_urlsafe(32)}"
        self._run(
            "insert into secrets values (?, ?, ?, ?, ?)", _digest(secret), email, kind, label, time.time() + seconds
        )
        return secret

    def holder(self, secret: str, kind: SecretKind) -> Account | None:
        query = "select email from secrets where digest = ? and kind = ? and expires > ?"
        return next((self.account(email) for (email,) in self._run(query, _digest(secret), kind, time.time())), None)

    def sign_out(self, secret: str) -> None:
        self._run("delete from secrets where digest = ?", _digest(secret))

    def tokens(self, email: str) -> list[Token]:
        query = "select substr(digest, 1, 12), label, expires from secrets where email = ? and kind = 'token'"
        return [Token(*row) for row in self._run(f"{query} and expires > ? order by expires", email, time.time())]

    def revoke(self, email: str, token_id: str) -> bool:
        query = "delete from secrets where email = ? and kind = 'token' and substr(digest, 1, 12) = ? returning 1"
        return bool(self._run(query, email, token_id))

    def revoke_all(self, email: str) -> None:
        """Their sign-ins, tokens and links, and the groups by which Slack knows them."""
        for table in ("secrets", "shares", "people"):
            self._run(f"delete from {table} where email = ?", email)

    def share(self, share: Share) -> str:
        secret = secrets.token_urlsafe(24)
        row = share.email, share.folder, share.kind, share.name, json.dumps(sorted(share.areas))
        self._run("insert into shares values (?, ?, ?, ?, ?, ?)", _digest(secret), *row)
        return secret

    def shared(self, secret: str) -> Share | None:
        rows = self._run("select email, folder, kind, name, areas from shares where digest = ?", _digest(secret))
        return next((Share(*row[:4], frozenset(json.loads(row[4]))) for row in rows), None)  # type: ignore[call-arg]

    def unshare(self, folder: str, name: str) -> None:
        self._run("delete from shares where folder = ? and name = ?", folder, name)

    def log(self, email: str, kind: str, detail: str, amount: int = 0) -> None:
        text = detail.encode(errors="replace").decode()
        self._run("insert into audit values (?, ?, ?, ?, ?)", time.time(), email, kind, text, amount)

    def spent(self, email: str, kind: str, since: float) -> int:
        query = "select total(amount) from audit where email = ? and kind = ? and time >= ?"
        return int(self._run(query, email, kind, since)[0][0])

    def happenings(self, limit: int, email: str | None = None, kinds: Iterable[str] = ()) -> list[Happening]:
        query = """select * from audit where (?1 is null or email = ?1)
            and (?2 = '[]' or kind in (select value from json_each(?2))) order by rowid desc limit ?3"""
        return [Happening(*row) for row in self._run(query, email, json.dumps(list(kinds)), limit)]

    def usage(self, since: float) -> list[tuple[str, int, int, int, int]]:
        """For each person: questions, queries, bytes and tokens."""
        return self._run(
            """select email, sum(kind = 'asked'), sum(kind = 'query'), sum(amount * (kind = 'query')),
            sum(amount * (kind = 'tokens')) from audit where time >= ? group by 1 order by 2 desc""",
            since,
        )

    def once(self, key: str, value: str = "") -> bool:
        """Whether this is the first time for the key, in any process."""
        return bool(self._run("insert or ignore into done values (?, ?, ?) returning 1", key, value, time.time()))

    def recall(self, key: str) -> str | None:
        return next((value for (value,) in self._run("select value from done where key = ?", key)), None)

    def note(self, key: str, value: str) -> None:
        self._run("replace into done values (?, ?, ?)", key, value, time.time())

    def forget_before(self, moment: float) -> None:
        self._run("delete from secrets where expires < ?", time.time())
        for table in ("audit", "done"):
            self._run(f"delete from {table} where time < ?", moment)

    def _run(self, statement: str, *values: object) -> list[Any]:
        with self._lock, self._db:
            return self._db.execute(statement, values).fetchall()


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
