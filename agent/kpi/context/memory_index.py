"""A SQLite copy of every `memory.md`, so that a large memory is searched and never loaded whole.

The files are the truth. A file is read again when its size, time or inode changes, and the index may be deleted.
"""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import date, time
from typing import Any

from kpi.context.entry import Entry
from kpi.context.layout import LOCK_SECONDS, Page, pages
from kpi.context.memory_format import read_entries
from kpi.errors import KpiError
from kpi.project import Project
from kpi.text.words import fold

# Raise the number in the name whenever the tables, or the way that lines are read, change.
_FILE = "memory-3.sqlite"
_TABLES = """
create table if not exists files (path text primary key, stamp text, faults text);
create table if not exists entries (
    id text, start text, kind text, text text, source text, url text, finish text, area text,
    retracted integer, details text, path text, line integer, folded text, clock text
);
create index if not exists by_id on entries (id);
create index if not exists by_start on entries (kind, start);
create index if not exists by_finish on entries (kind, finish) where finish is not null;
create table if not exists repeats (diagnosis text primary key, finding text);
"""


class MemoryIndex:
    def __init__(self, database: sqlite3.Connection, *, hides_findings: bool = False) -> None:
        self._database = database
        # A diagnosis or a dbt failure that is filed under no hidden area may still quote one's rows.
        self._entries = (
            "(select *, rowid from entries where source not in ('diagnosis', 'dbt'))" if hides_findings else "entries"
        )

    def select(self, condition: str, values: Sequence[object] = ()) -> list[Entry]:
        return list(map(_entry, self._database.execute(f"select * from {self._entries} where {condition}", values)))

    def find(self, name: str) -> Entry | None:
        return next(iter(self.select("id = ?", [name])), None)

    def faults(self) -> list[str]:
        rows = self._database.execute("select faults from files order by path")
        return [fault for (faults,) in rows for fault in json.loads(faults)]

    def note_repeat(self, diagnosis: str, finding: str) -> None:
        """Remember that a diagnosis reached a finding that was already written, so that its id can retract it."""
        with self._database:
            self._database.execute("replace into repeats values (?, ?)", (diagnosis, finding))

    def refresh(self, files: Sequence[Page]) -> None:
        known = dict(self._database.execute("select path, stamp from files"))
        for page in files:
            # The stamp is taken first, so an edit made while the file is being read is seen next time.
            if known.pop(page.shown, None) != (now := stamp(page)):
                contents = read_entries(page.read(), page)
                with self._database:
                    self._forget(page.shown)
                    self._insert(contents.entries)
                    row = (page.shown, now, json.dumps(contents.faults))
                    self._database.execute("insert into files values (?, ?, ?)", row)
        for gone in known:
            with self._database:
                self._forget(gone)

    def require_unchanged(self, page: Page, now: str) -> None:
        """Refuse to write by line numbers into a file that a person saved after it was indexed."""
        row = self._database.execute("select stamp from files where path = ?", (page.shown,)).fetchone()
        if (row[0] if row else "") != now:
            raise KpiError(f"{page.shown} was edited while kpi was changing it, so it was left alone. Try again.")

    def appended(self, page: Page, before: str, entries: Iterable[Entry]) -> None:
        """Take in lines that were just appended to a file whose stamp was `before`, without reading it again."""
        with self._database:
            update = "update files set stamp = ? where path = ? and stamp = ?"
            if self._database.execute(update, (stamp(page), page.shown, before)).rowcount:
                self._insert(entries)

    def _forget(self, path: str) -> None:
        self._database.execute("delete from entries where path = ?", (path,))
        self._database.execute("delete from files where path = ?", (path,))

    def _insert(self, entries: Iterable[Entry]) -> None:
        self._database.executemany(f"insert into entries values ({', '.join('?' * 14)})", map(_row, entries))


@contextmanager
def open_index(project: Project) -> Iterator[MemoryIndex]:
    """The index, up to date. Where it can't be kept on disk, as in a read-only folder, it is built in memory."""
    files = pages(project, "memory.md")
    database = _on_disk(project, files) or _refreshed(":memory:", files)
    with closing(database):
        try:
            yield MemoryIndex(database, hides_findings=bool(project.hidden_areas))
        except sqlite3.Error as error:
            raise KpiError(f"The index of memory failed: {error}. Delete .kpi/{_FILE}; it is rebuilt.") from None


def stamp(page: Page) -> str:
    if not page.path.exists():
        return ""
    status = page.path.stat()
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"


def _on_disk(project: Project, files: Sequence[Page]) -> sqlite3.Connection | None:
    try:
        path = project.state_dir() / _FILE if files else None
    except KpiError:
        return None
    try:
        return _refreshed(str(path), files) if path else None
    except sqlite3.OperationalError:
        return None
    except sqlite3.DatabaseError:
        if path:
            path.unlink(missing_ok=True)
        return None


def _refreshed(location: str, files: Sequence[Page]) -> sqlite3.Connection:
    database = sqlite3.connect(location, timeout=LOCK_SECONDS)
    try:
        database.executescript(f"pragma synchronous = off; {_TABLES}")
        MemoryIndex(database).refresh(files)
    except BaseException:
        database.close()
        raise
    return database


def _row(entry: Entry) -> tuple[object, ...]:
    start, end = entry.date and entry.date.isoformat(), entry.end and entry.end.isoformat()
    details = json.dumps(entry.details) if entry.details else ""
    said = (entry.kind, entry.text, entry.source, entry.url)
    place, clock = (entry.path, entry.line), entry.time and entry.time.isoformat()
    return entry.id, start, *said, end, entry.area, entry.retracted, details, *place, fold(entry.text), clock


def _entry(row: Sequence[Any]) -> Entry:
    name, start, kind, text, source, url, end, area, retracted, details, path, line, _, clock, *_ = row
    start, end = start and date.fromisoformat(start), end and date.fromisoformat(end)
    details = json.loads(details) if details else {}
    clock = clock and time.fromisoformat(clock)
    return Entry(name, start, kind, text, source, url, end, area, bool(retracted), details, path, line, clock)
