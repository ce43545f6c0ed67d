"""Dated events, conclusions, definitions, to-dos and traps, kept in each area's `memory.md`."""

import datetime
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import get_args

from kpi.context.entry import MAX_TEXT, Entry, Kind, digest
from kpi.context.findings import alike, pairs_of, repeats, without_quotes
from kpi.context.knowledge import Knowledge
from kpi.context.layout import pages, writing
from kpi.context.markdown import one_line, safe_url
from kpi.context.memory_editor import Editor
from kpi.context.memory_index import MemoryIndex, open_index
from kpi.context.memory_search import SEARCHED, best_matches, search_terms
from kpi.errors import InputError, UnclearError
from kpi.period import Period
from kpi.project import Project
from kpi.segment import Segment
from kpi.text.dates import YEARS
from kpi.text.words import fold

MAX_EVENTS = 5000
_SHORTEST_PREFIX = 4
_FINDINGS_BETWEEN = "kind = 'finding' and start <= ? and coalesce(finish, start) >= ?"


class Memory:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.knowledge = Knowledge(project)

    def events(self, period: Period, around: datetime.date | None = None) -> list[Entry]:
        """Every area's events that touch `period`, by date. Past `MAX_EVENTS`, those nearest to `around` are kept."""
        days = (str(period.start), str(period.end), str(around or period.end))
        starting = "select rowid from entries where kind = 'event' and start between ?1 and ?2"
        lasting = "select rowid from entries where kind = 'event' and finish >= ?1 and +start < ?1"
        # A cause comes first, so a day after counts as far as a week before.
        gaps = (f"julianday(?3) - julianday({day})" for day in ("start", "coalesce(finish, start)"))
        distance = f"min({', '.join(f'max({gap}, -7 * ({gap}))' for gap in gaps)})"
        condition = f"rowid in ({starting} union all {lasting}) and not retracted order by {distance}"
        with open_index(self.project) as index:
            found = index.select(f"{condition} limit {MAX_EVENTS}", days)
        return _once(sorted(found, key=lambda entry: (entry.date, entry.path, entry.line)))

    def search(
        self,
        text: str = "",
        kinds: Iterable[str] = (),
        area: str | None = None,
        limit: int = 20,
        *,
        retracted: bool = False,
    ) -> list[Entry]:
        """Entries with the most words of `text` or their synonyms, then the newest. An area sees everyone's too.

        The start of a word counts half. With `retracted`, only retracted entries are searched, and otherwise none is.
        """
        condition, values = "retracted = ?", list[object]([retracted])
        if wanted := [_kind(kind) for kind in kinds]:
            condition += f" and kind in ({', '.join('?' * len(wanted))})"
            values += wanted
        if area:
            condition += " and (area is null or area = ?)"
            values.append(self.knowledge.area(area).name)
        if terms := search_terms(text, self.knowledge.glossary()):
            # SQL finds `ad` inside `load`, so it only narrows the choice.
            found_in = f"instr({SEARCHED}, ?) > 0"
            hits = " + ".join(f"({' or '.join([found_in] * len(term.spellings))})" for term in terms)
            spellings = [spelling for term in terms for spelling in term.spellings]
            query = f"{condition} and {hits} > 0 order by {hits} desc, start desc limit ?"
            values += [*spellings, *spellings, limit * 50]
        else:
            query, values = f"{condition} order by start desc, rowid desc limit ?", [*values, limit]
        with open_index(self.project) as index:
            found = _once(index.select(query, values))
            found = found if retracted else _without_retracted_events(index, found)
        return best_matches(found, terms)[:limit] if terms else found

    def faults(self) -> list[str]:
        """Lines that look like entries and can't be read, each with its place and its fix."""
        with open_index(self.project) as index:
            return index.faults()

    def today(self) -> datetime.date:
        from zoneinfo import ZoneInfo

        return datetime.datetime.now(ZoneInfo(self.project.settings.timezone)).date()

    def add(
        self,
        text: str,
        kind: str = "event",
        date: datetime.date | None = None,
        area: str | None = None,
        *,
        end: datetime.date | None = None,
        url: str | None = None,
        source: str = "note",
        time: datetime.time | None = None,
    ) -> Entry:
        """Write a note, unless the same one is there. A correction goes to `learned-corrections.md`."""
        text, known_kind, date = one_line(text), _kind(kind), date or self.today()
        if not text:
            raise InputError("There is nothing to remember. Give the note's text.")
        if len(text) > MAX_TEXT:
            raise InputError(f"A note can have {MAX_TEXT:,} characters at most. Shorten it, and link to the rest.")
        if url and not safe_url(url):
            raise InputError(f"The link {url[:80]!r} is not a web address. It must start with https:// or http://.")
        for day in (date, end or date):
            if day.year not in YEARS:
                raise InputError(f"{day} is in the year {day.year}. Write the year in full, as in 2026-03-07.")
        Period(date, end or date)
        area = self.knowledge.area(area).name if area else None
        name = digest(known_kind, area, date, end, text, *([time] if time else []))
        entry = Entry(name, date, known_kind, text, source, safe_url(url), end, area, time=time)
        if known_kind == "correction":
            return self.knowledge.add_correction(entry)
        with self.editing() as editor:
            known = editor.find(name)
            if known and known.retracted:
                editor.replace(known, entry)
            elif not known:
                editor.append(entry)
        return editor.placed(entry)

    def retract(self, name: str, reason: str = "") -> list[Entry]:
        """Strike through the entry with this id, or a diagnosis's finding, and the to-dos and traps that came of it."""
        with self.editing() as editor:
            found = _with_its_notes(editor.index, name.strip())
            for entry in found:
                editor.strike(entry, reason)
        found = found or self.knowledge.retract_correction(name.strip(), reason)
        if not found:
            raise InputError(f"Memory has no entry {name[:60]!r}. Find its id with `kpi retract --find WORDS`.")
        return [replace(entry, retracted=True) for entry in found]

    def restore(self, name: str) -> list[Entry]:
        """Undo `retract`."""
        with self.editing() as editor:
            found = _with_its_notes(editor.index, name.strip())
            for entry in found:
                if "withdrawn" in entry.details:
                    raise InputError(f"{entry.id} was withdrawn at its source, {entry.source}. Put it back there.")
                editor.restore(entry)
        found = found or self.knowledge.restore_correction(name.strip())
        if not found:
            raise InputError(f"Memory has no retracted entry {name[:60]!r}. List them with `kpi retract --undo`.")
        return [replace(entry, retracted=False) for entry in found]

    def retractable(self, text: str = "") -> list[Entry]:
        """The entries and corrections that match `text` or, with none, the latest conclusions."""
        return self._matching(text, retracted=False) if text.strip() else self.search(kinds=["finding"])

    def retracted(self, text: str = "") -> list[Entry]:
        """The retracted entries and corrections that match `text` or, with none, the latest. Ticked to-dos count."""
        return self._matching(text, retracted=True)

    def record_finding(
        self,
        *,
        diagnosis_id: str,
        metric: str,
        period: Period,
        area: str | None,
        verdict: str,
        segments: Iterable[Segment],
        conclusion: str,
        direction: int = 0,
        where: str | None = None,
        todos: Iterable[str] = (),
        traps: Iterable[str] = (),
    ) -> Entry:
        """Write back a diagnosis. `where` is any filter besides the area's.

        The same finding is never written twice: not in another language, over nearly the same days, or once retracted.
        """
        area = self.knowledge.area(area).name if area else None
        moved = sorted(set(pairs_of(*segments)))
        details: dict[str, object] = {
            "diagnosis": diagnosis_id,
            "metric": metric,
            "verdict": verdict,
            "segments": moved,
        }
        details |= {"direction": direction} if direction else {}
        details |= {"where": digest(*where.split(), length=8)} if where else {}
        name = digest("finding", area, period, *(value for key, value in details.items() if key != "diagnosis"))
        end = period.end if period.days > 1 else None
        text = one_line(conclusion)[:MAX_TEXT]
        finding = Entry(name, period.start, "finding", text, "diagnosis", None, end, area, details=details)
        notes: Mapping[Kind, Iterable[str]] = {"todo": todos, "trap": traps}
        with self.editing() as editor:
            near = editor.index.select(_FINDINGS_BETWEEN, [str(period.end), str(period.start)])
            if known := editor.find(name) or next((each for each in near if repeats(finding, each)), None):
                editor.index.note_repeat(diagnosis_id, known.id)
                return known
            editor.append(finding)
            for kind, texts in notes.items():
                for text in filter(None, (one_line(each)[:MAX_TEXT] for each in texts)):
                    note = Entry(digest(kind, area, text), period.end, kind, text, "diagnosis", area=area)
                    if not editor.find(note.id):
                        editor.append(replace(note, details={"finding": name}))
        return editor.placed(finding)

    def recall(
        self, *, metric: str, period: Period, segments: Iterable[Segment] = (), area: str | None = None, limit: int = 3
    ) -> list[Entry]:
        """Earlier conclusions about the same metric or segments, likest first."""
        condition = "kind = 'finding' and not retracted and start <= ? order by start desc limit 2000"
        with open_index(self.project) as index:
            if not (findings := _once(index.select(condition, [str(period.end)]))):
                return []
            found = alike(findings, self.knowledge.glossary(), metric, period, segments, area)[:limit]
            return _without_retracted_events(index, found)

    def findings(self, metric: str, period: Period) -> list[Entry]:
        """What diagnoses concluded about the whole of a metric for `period`, or up to the day before it."""
        with open_index(self.project) as index:
            found = index.select(
                f"{_FINDINGS_BETWEEN} and not retracted", [str(period.end), str(period.shifted(-1).start)]
            )
            found = _without_retracted_events(index, found)
        return [entry for entry in found if entry.details.get("metric") == metric and "where" not in entry.details]

    @contextmanager
    def editing(self) -> Iterator[Editor]:
        """Gather changes under the lock. They are written when the block ends well, each file at once."""
        with writing(self.project), open_index(self.project) as index:
            editor = Editor(self.project, index)
            yield editor
            editor.save()
            # The writer pays for reading a changed file again, and not the next diagnosis.
            index.refresh(pages(self.project, "memory.md"))

    def _matching(self, text: str, *, retracted: bool) -> list[Entry]:
        corrections = self.knowledge.correction_entries(retracted=retracted)
        return [
            *(each for each in corrections if fold(text) in fold(each.text)),
            *self.search(text, retracted=retracted),
        ]


def _with_its_notes(index: MemoryIndex, name: str) -> list[Entry]:
    """The entry that an id, its start or a diagnosis's id names, then the to-dos and traps that came of it."""
    found = index.select("id = ? or id in (select finding from repeats where diagnosis = ?)", [name] * 2)
    found = found or index.select("kind = 'finding' and instr(details, ?)", [f'"diagnosis": {json.dumps(name)}'])
    if not found and len(name) >= _SHORTEST_PREFIX:
        found = index.select("substr(id, 1, length(?1)) = lower(?1)", [name])
    if len(choices := _once(found)) > 1:
        listed = [f"{entry.id} {entry.text[:60]}" for entry in choices[:10]]
        raise UnclearError(f"Several entries start with {name!r}. Give more of the id: {listed}", listed)
    return found and found + index.select("instr(details, ?)", [f'"finding": "{found[0].id}"'])


def _without_retracted_events(index: MemoryIndex, entries: list[Entry]) -> list[Entry]:
    """A conclusion is stored as it was worded, so an event that was retracted since is cut from it as it is read."""
    events = index.select("kind = 'event' and retracted") if any(each.source == "diagnosis" for each in entries) else []
    kept = (
        replace(each, text=without_quotes(each.text, events)) if each.source == "diagnosis" else each
        for each in entries
    )
    return [entry for entry in kept if entry.text]


def _kind(name: str) -> Kind:
    kinds: Sequence[Kind] = get_args(Kind)
    for kind in kinds:
        if kind == name.strip().lower().replace("-", "").removesuffix("s"):
            return kind
    raise InputError(f"There is no kind {name[:40]!r}. Choose from {', '.join(kinds)}.")


def _once(entries: Iterable[Entry]) -> list[Entry]:
    """A merge of two branches can leave one entry in a file twice."""
    return list({entry.id: entry for entry in entries}.values())
