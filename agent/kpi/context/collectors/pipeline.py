"""`kpi collect`: each source in turn is fetched, summarised if there is a summariser, and merged into memory."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, time, timedelta
from importlib import import_module
from typing import TypeAlias
from zoneinfo import ZoneInfo

from pydantic import ValidationError

from kpi.context.collectors import COLLECTORS
from kpi.context.collectors.collector import Collector, Item, Run
from kpi.context.collectors.cursors import Cursor, load_cursor, save_cursor
from kpi.context.collectors.merge import Merge, is_ours, merge, revision
from kpi.context.collectors.secrets import Secrets
from kpi.context.entry import Entry, digest
from kpi.context.markdown import one_line, safe_url, shorten
from kpi.context.memory import Memory
from kpi.context.memory_index import open_index
from kpi.errors import InputError, KpiError, suggest
from kpi.project import Project
from kpi.settings.collectors import Source
from kpi.text.dates import YEARS

Summariser: TypeAlias = Callable[[Sequence[Item], str | None], Sequence[str | None]]
"""Given a few items and their area, the text to keep for each, or None for noise. It can't change dates or links."""

MAX_TEXT = 400
MAX_BODY = 6000
BATCH = 20

# Clocks differ, search indexes lag, and Notion rounds to the minute.
_OVERLAP = timedelta(hours=1)


@dataclass
class Outcome:
    """What one source gave. Items that came before an `error` are kept, and the next run asks for the same span."""

    name: str
    added: list[Entry] = field(default_factory=list)
    updated: list[Entry] = field(default_factory=list)
    withdrawn: list[Entry] = field(default_factory=list)
    dropped: int = 0
    notes: list[str] = field(default_factory=list)
    error: str | None = None

    def as_json(self) -> dict[str, object]:
        changes = {name: [each.as_json() for each in getattr(self, name)] for name in ("added", "updated", "withdrawn")}
        return {"source": self.name, **changes, "dropped": self.dropped, "notes": self.notes, "error": self.error}


def collect(
    project: Project,
    names: Sequence[str] = (),
    *,
    dry_run: bool = False,
    since: date | None = None,
    summarise: Summariser | None = None,
) -> Iterator[Outcome]:
    """Gather from the sources in `kpi.yml`, or from those that `names` gives by name or type."""
    chosen = _chosen(project.settings.collect, names)
    secrets = Secrets(filter(None, map(_collector_if_valid, project.settings.collect)))
    for source in chosen:
        outcome = Outcome(one_line(source.name or source.type))
        try:
            turn = _Turn(Memory(project), source, secrets, outcome)
            turn.take(dry_run, since, summarise)
        except KpiError as error:
            outcome.error = outcome.error or str(error)
        outcome.error = outcome.error and one_line(secrets.hide(outcome.error))
        yield outcome


def source_faults(project: Project) -> list[str]:
    """What is wrong with the sources in `kpi.yml`, as far as can be told without reaching them."""
    faults = []
    for source in project.settings.collect:
        try:
            _Turn(Memory(project), source, Secrets(()), Outcome(""))
        except InputError as error:
            faults.append(f"kpi.yml: {source.name or source.type}: {error}")
    return faults


class _Turn:
    def __init__(self, memory: Memory, source: Source, secrets: Secrets, outcome: Outcome) -> None:
        self._memory, self._source, self._secrets, self._outcome = memory, source, secrets, outcome
        self._collector = _collector(source)
        self._type = source.type.strip().lower()
        self._area = memory.knowledge.area(source.area).name if source.area else None
        self._origin = digest(self._type, self._collector.subject, self._area, length=8)
        if not source.name:
            outcome.name = one_line(secrets.hide(f"{self._type} {self._collector.subject}"))

    def take(self, dry_run: bool, since: date | None, summarise: Summariser | None) -> None:
        project, outcome = self._memory.project, self._outcome
        # Any change to the source's settings may widen what it should have read, so it starts afresh.
        name = digest(self._origin, self._collector.model_dump_json(), self._source.days)
        cursor = load_cursor(project, name)
        run = self._run(cursor, since)
        items = self._fetch(run)
        dropped = list(cursor.dropped)
        is_judged = self._source.summarise and self._collector.worth_summarising
        entries = self._entries(items, dropped, summarise if is_judged else None)
        merged = self._merge(entries, None if outcome.error else run.complete_from, dry_run)
        outcome.added, outcome.withdrawn, outcome.notes = merged.added, merged.withdrawn, run.notes
        outcome.updated = [new for _, new in merged.updated]
        outcome.dropped = len(dropped) - len(cursor.dropped)
        leaves_a_gap = since and run.since > (cursor.moment or self._run(cursor, None).since)
        if not outcome.error and not leaves_a_gap:
            cursor = Cursor(run.now.isoformat(), run.marks)
        if not dry_run:
            save_cursor(project, name, replace(cursor, dropped=dropped))

    def _run(self, cursor: Cursor, since: date | None) -> Run:
        project, now = self._memory.project, datetime.now(UTC)
        zone = ZoneInfo(project.settings.timezone)
        if since:
            start = min(datetime.combine(since, time(), zone), now)
            return Run(project, zone, now, start, start)
        earliest = now - timedelta(self._source.days or self._collector.first_days)
        start = min(cursor.moment, now) - _OVERLAP if cursor.moment else earliest
        return Run(project, zone, now, start, min(earliest, start), dict(cursor.marks))

    def _fetch(self, run: Run) -> list[Item]:
        items, hide = {}, self._secrets.hide
        try:
            for item in self._collector.fetch(run):
                # Secrets go before the text is cut, or half of one could stay.
                text, body = shorten(hide(item.text), MAX_TEXT), hide(item.body)[:MAX_BODY]
                end = item.end if item.end and item.end > item.date else None
                if text and item.date.year in YEARS:
                    items[item.key] = replace(item, text=text, body=body, url=safe_url(hide(item.url or "")), end=end)
        except KpiError as error:
            self._outcome.error = str(error)
        except (KeyError, IndexError, TypeError, ValueError, AttributeError, OSError) as error:
            self._outcome.error = f"Its answer can't be read ({type(error).__name__}: {error}). Check its settings."
        return sorted(items.values(), key=lambda item: item.date)

    def _entries(self, items: list[Item], dropped: list[str], summarise: Summariser | None) -> list[Entry]:
        """An entry for each item that is new or changed. An unchanged one keeps its line, and costs no summary."""
        entries, pending, noise = [], [], set(dropped)
        with open_index(self._memory.project) as index:
            for item in items:
                known = index.find(self._id(item))
                is_same = known and known.details.get("from") == _fingerprint(item) and not known.retracted
                if known and is_same and not item.withdrawn and is_ours(known) and known.time not in (None, item.time):
                    entries.append(self._entry(item, known.text))
                elif known and (not is_ours(known) or (is_same and not item.withdrawn)):
                    entries.append(known)
                elif summarise and not item.withdrawn and _fingerprint(item) not in noise:
                    pending.append(item)
                elif item.withdrawn or _fingerprint(item) not in noise:
                    entries.append(self._entry(item, item.text))
        try:
            for start in range(0, len(pending), BATCH):
                batch = pending[start : start + BATCH]
                for item, text in zip(batch, summarise(batch, self._area) if summarise else (), strict=True):
                    if text := shorten(self._secrets.hide(text or ""), MAX_TEXT):
                        entries.append(self._entry(item, text))
                    else:
                        dropped.append(_fingerprint(item))
        except KpiError as error:
            self._outcome.error = f"{error} To collect without summaries, add --engine builtin."
        return entries

    def _id(self, item: Item) -> str:
        return digest(self._origin, item.key)

    def _entry(self, item: Item, text: str) -> Entry:
        entry = Entry(
            self._id(item), item.date, "event", text, self._type, item.url, item.end, self._area, time=item.time
        )
        details: dict[str, object] = {"rev": revision(entry), "from": _fingerprint(item)}
        if self._collector.lists_everything:
            details["of"] = self._origin
        if item.nodes:
            details["nodes"] = list(item.nodes)
        return replace(entry, details=details, retracted=item.withdrawn)

    def _merge(self, entries: list[Entry], complete_from: date | None, dry_run: bool) -> Merge:
        if dry_run:
            with open_index(self._memory.project) as index:
                return merge(index, entries, self._origin, complete_from)
        with self._memory.editing() as editor:
            merged = merge(editor.index, entries, self._origin, complete_from)
            for entry in merged.added:
                editor.append(entry)
            for old, new in merged.updated:
                editor.replace(old, new)
            for old in merged.withdrawn:
                editor.replace(old, replace(old, retracted=True, details={**old.details, "withdrawn": True}))
        return merged


def _fingerprint(item: Item) -> str:
    return digest(item.key, item.date, item.end, item.text, item.url, item.body, *item.nodes, length=10)


def _chosen(sources: Sequence[Source], names: Sequence[str]) -> list[Source]:
    if not sources:
        raise InputError("kpi.yml lists no sources. Add some under `collect:`, starting with `- type: dbt`.")
    known = {name.casefold() for source in sources for name in (source.type, source.name) if name}
    for name in names:
        if name.casefold() not in known:
            listed = suggest(name, known) or f" It has {', '.join(sorted(known))}."
            raise InputError(f"kpi.yml has no source {name!r}.{listed}")
    wanted = {name.casefold() for name in names} or known
    return [source for source in sources if wanted & {source.type.casefold(), (source.name or "").casefold()}]


def _collector(source: Source) -> Collector:
    kind = source.type.strip().lower()
    if kind not in COLLECTORS:
        raise InputError(f"There is no type {source.type!r}. Choose from {', '.join(COLLECTORS)}.")
    collector: type[Collector] = getattr(import_module(f"kpi.context.collectors.{kind}"), COLLECTORS[kind])
    try:
        return collector.model_validate(source.options)
    except ValidationError as error:
        faults = (
            ": ".join((*map(str, each["loc"]), each["msg"].removeprefix("Value error, "))) for each in error.errors()
        )
        raise InputError(f"Fix it in kpi.yml: {'; '.join(faults)}") from None


def _collector_if_valid(source: Source) -> Collector | None:
    try:
        return _collector(source)
    except InputError:
        return None
