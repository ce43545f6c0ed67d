"""Merging what a source gave with what memory holds. A person's edit or retraction always stands."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date

from kpi.context.entry import Entry, digest
from kpi.context.memory_index import MemoryIndex

_FARTHEST_MOVE = 90


@dataclass
class Merge:
    added: list[Entry] = field(default_factory=list)
    updated: list[tuple[Entry, Entry]] = field(default_factory=list)
    withdrawn: list[Entry] = field(default_factory=list)


def revision(entry: Entry) -> str:
    """What a line says. Stored with the line, it shows later whether a person has edited it."""
    return digest(entry.kind, entry.date, entry.end, entry.text, entry.url, *[entry.time] * bool(entry.time), length=6)


def is_ours(entry: Entry) -> bool:
    """Whether a line still stands as it was collected."""
    return entry.details.get("rev") == revision(entry) and (not entry.retracted or "withdrawn" in entry.details)


def merge(index: MemoryIndex, fetched: Sequence[Entry], origin: str, complete_from: date | None) -> Merge:
    """`fetched` entries that are `retracted` were withdrawn at the source."""
    result = Merge()
    for entry in fetched:
        known = index.find(entry.id)
        if not known:
            result.added += [] if entry.retracted else [entry]
        elif is_ours(known) and entry.retracted:
            result.withdrawn += [] if known.retracted else [known]
        elif is_ours(known) and known.details != entry.details:
            result.updated.append((known, replace(entry, area=known.area)))
    if complete_from:
        stored = index.select("not retracted and instr(details, ?)", [f'"of": "{origin}"'])
        _follow_removals(result, stored, fetched, complete_from)
    return result


def _follow_removals(result: Merge, stored: Sequence[Entry], fetched: Sequence[Entry], complete_from: date) -> None:
    """A row that has gone was moved or renamed if a new one has its text or its dates, and otherwise was removed."""
    present = {entry.id for entry in fetched}
    times_said = Counter(entry.text for entry in stored)
    new: dict[object, list[Entry]] = {}
    for entry in result.added:
        new.setdefault(entry.text, []).append(entry)
        new.setdefault((entry.date, entry.end), []).append(entry)
    taken = set()
    for old in stored:
        if old.id in present or not old.date or not is_ours(old):
            continue
        was_listed = old.date >= complete_from
        same_text = new.get(old.text, []) if was_listed or times_said[old.text] == 1 else []
        near = [each for each in same_text if each.date and abs((each.date - old.date).days) <= _FARTHEST_MOVE]
        if successor := next(
            (each for each in (*near, *new.get((old.date, old.end), ())) if each.id not in taken), None
        ):
            taken.add(successor.id)
            result.updated.append((old, replace(successor, area=old.area)))
        elif was_listed:
            result.withdrawn.append(old)
    result.added = [entry for entry in result.added if entry.id not in taken]
