"""Dated events, conclusions, definitions, to-dos and traps, kept in each area's `memory.md`."""

import datetime
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import get_args

from kpi.context.entry import MAX_TEXT, Entry, Kind, digest
from kpi.context.findings import alike, pairs_of, repeats
from kpi.context.knowledge import Knowledge
from kpi.context.layout import pages, writing
from kpi.context.markdown import one_line, safe_url
from kpi.context.memory_editor import Editor
from kpi.context.memory_index import open_index
from kpi.errors import InputError, UnclearError
from kpi.period import Period
from kpi.project import Project
from kpi.segment import Segment
from kpi.text.words import Lexicon, fold, words

MAX_EVENTS = 5000
_SEARCH_TERMS = 30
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
        self, text: str = "", kinds: Iterable[str] = (), area: str | None = None, limit: int = 20
    ) -> list[Entry]:
        """Entries with the most words of `text` or their synonyms, then the newest. An area sees everyone's too."""
        condition, values = "not retracted", list[object]()
        if wanted := [_kind(kind) for kind in kinds]:
            condition += f" and kind in ({', '.join('?' * len(wanted))})"
            values += wanted
        if area:
            condition += " and (area is null or area = ?)"
            values.append(self.knowledge.area(area).name)
        terms = self._terms(text)
        hits = " + ".join(f"({' or '.join(['instr(folded, ?) > 0'] * len(group))})" for group in terms)
        spellings = [fold(spelling) for group in terms for spelling in group]
        with open_index(self.project) as index:
            if not terms:
                return _once(index.select(f"{condition} order by start desc, rowid desc limit ?", [*values, limit]))
            query = f"{condition} and {hits} > 0 order by {hits} desc, start desc limit ?"
            found = _once(index.select(query, [*values, *spellings, *spellings, limit * 50]))
        # SQL finds `ad` inside `load`. Whole words decide.
        lexicon = Lexicon[int]()
        for number, group in enumerate(terms):
            for spelling in group:
                lexicon.add(words(spelling), number)
        scored = [(len(lexicon.find(words(entry.text))), entry) for entry in found]
        return [entry for score, entry in sorted(scored, key=lambda pair: -pair[0]) if score][:limit]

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
    ) -> Entry:
        """Write a note, unless the same one is there. A correction goes to `learned-corrections.md`."""
        text, known_kind, date = one_line(text), _kind(kind), date or self.today()
        if not text:
            raise InputError("There is nothing to remember. Give the note's text.")
        if len(text) > MAX_TEXT:
            raise InputError(f"A note can have {MAX_TEXT:,} characters at most. Shorten it, and link to the rest.")
        if url and not safe_url(url):
            raise InputError(f"The link {url[:80]!r} is not a web address. It must start with https:// or http://.")
        Period(date, end or date)
        area = self.knowledge.area(area).name if area else None
        name = digest(known_kind, area, date, end, text)
        entry = Entry(name, date, known_kind, text, source, safe_url(url), end, area)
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
        name = name.strip()
        with self.editing() as editor:
            found = editor.index.select("id = ? or id in (select finding from repeats where diagnosis = ?)", [name] * 2)
            written_by = f'"diagnosis": {json.dumps(name)}'
            found = found or editor.index.select("kind = 'finding' and instr(details, ?)", [written_by])
            if not found and len(name) >= _SHORTEST_PREFIX:
                found = editor.index.select("substr(id, 1, length(?1)) = lower(?1)", [name])
            if len(choices := _once(found)) > 1:
                listed = [f"{entry.id} {entry.text[:60]}" for entry in choices[:10]]
                raise UnclearError(f"Several entries start with {name!r}. Give more of the id: {listed}", listed)
            if found:
                found += editor.index.select("instr(details, ?)", [f'"finding": "{found[0].id}"'])
            for entry in found:
                editor.strike(entry, reason)
        found = found or self.knowledge.retract_correction(name, reason)
        if not found:
            raise InputError(f"Memory has no entry {name[:60]!r}. Find its id with `kpi retract --find WORDS`.")
        return found

    def retractable(self, text: str = "") -> list[Entry]:
        """The entries and corrections that match `text` or, with none, the latest conclusions."""
        if not text.strip():
            return self.search(kinds=["finding"])
        return [
            *(each for each in self.knowledge.correction_entries() if fold(text) in fold(each.text)),
            *self.search(text),
        ]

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
            findings = _once(index.select(condition, [str(period.end)]))
        return alike(findings, self.knowledge.glossary(), metric, period, segments, area)[:limit] if findings else []

    def findings(self, metric: str, period: Period) -> list[Entry]:
        """What diagnoses concluded about the whole of a metric for `period`, or up to the day before it."""
        with open_index(self.project) as index:
            found = index.select(
                f"{_FINDINGS_BETWEEN} and not retracted", [str(period.end), str(period.shifted(-1).start)]
            )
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

    def _terms(self, text: str) -> list[tuple[str, ...]]:
        """The words of a search, each with its synonyms. Hiragana, mostly grammar, separates Japanese words."""
        glossary = self.knowledge.glossary()
        pieces = re.findall(r"[0-9a-zß-ɏ]+|[ァ-ー]+|[^\W_0-9a-zぁ-ー]+", fold(text)) or fold(text).split()
        groups = [
            glossary.synonyms("".join(words(piece)) or piece) for piece in pieces if not glossary.is_filler(piece)
        ]
        if len(pieces) > 1 and len(whole := glossary.synonyms(text.strip())) > 1:
            groups.append(whole)
        return list(dict.fromkeys(group[:_SEARCH_TERMS] for group in groups))[:_SEARCH_TERMS]


def _kind(name: str) -> Kind:
    kinds: Sequence[Kind] = get_args(Kind)
    for kind in kinds:
        if kind == name.strip().lower().replace("-", "").removesuffix("s"):
            return kind
    raise InputError(f"There is no kind {name[:40]!r}. Choose from {', '.join(kinds)}.")


def _once(entries: Iterable[Entry]) -> list[Entry]:
    """A merge of two branches can leave one entry in a file twice."""
    return list({entry.id: entry for entry in entries}.values())
