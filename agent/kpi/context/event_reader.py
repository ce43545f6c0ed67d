"""Reads an event's text: which segments, metrics, models and areas it names, and which cues it holds.

A cue is a word that shows what sort of event it is, such as a release, a campaign or mere talk.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from kpi.context.areas import Area
from kpi.context.change import Change
from kpi.context.glossary import Glossary
from kpi.segment import Value
from kpi.text.words import Lexicon, Words, fold, words


class Mention(NamedTuple):
    """`sort` is moved, part (of a moved value), other (value), area, metric, related, lever, model or cue."""

    sort: str
    name: str
    dimension: str = ""


DEEDS = frozenset(("done", "happening", "outage", "force", "stop", "campaign"))
"""The cues that tell of something that took place."""

_IDLE = frozenset(Mention("cue", name) for name in ("talk", "upkeep"))
_DEEDS = frozenset(Mention("cue", name) for name in DEEDS)
_INFLECTED_CUES = ("happening", "data", "surface")
_CLAUSE = re.compile(r".+?(?:[;。↳？！]|[.?!](?=\s)|$)")
_STATUS = re.compile(r"^([A-Z][A-Z\d_]*-\d+ .*) → ([^→]{1,40})$")
_QUESTION = re.compile(r"\?(?!\S)|？")


@dataclass(frozen=True)
class MovedValue:
    """One value of a segment that moved. `parts` are its words that no other value of the dimension has."""

    dimension: str
    name: str
    parts: tuple[str, ...]
    area: str | None


class EventReader:
    """Reads texts for one change. `vocabulary` holds every word of those texts, so that unused values cost little."""

    def __init__(self, change: Change, glossary: Glossary, areas: Sequence[Area], vocabulary: set[str]) -> None:
        self._glossary = glossary
        self._terms = set(glossary.terms())
        self._vocabulary = vocabulary
        self._areas = {words(name): area for area in areas for name in area.names}
        # Values compete with each other for the longest match, but a word can be both a value and a cue.
        self._values = Lexicon[Mention]()
        self._topics = Lexicon[Mention]()
        self._cues = Lexicon[Mention]()
        others = {_short(dimension): values for dimension, values in change.other_values.items()}
        self.segments = [
            [self._moved(_short(dimension), value, others) for dimension, value in segment.items()]
            for segment in change.segments
        ]
        self._add_other_values(others)
        self._add_topics(change)
        for area in areas:
            for name in area.names:
                self._add(self._values, name, Mention("area", area.name))
        for cue, terms in glossary.cues().items():
            for term in terms:
                for form in _inflected(term) if cue in _INFLECTED_CUES else (term,):
                    if vocabulary.issuperset(said := words(form)):
                        self._cues.add(said, Mention("cue", cue))
        self._forms, self._unfinished = glossary.forms(), Lexicon[bool]()
        for status in glossary.unfinished_statuses():
            self._unfinished.add(words(status), True)
        # A longer term that means something else must hide the value inside it.
        for listed in self._terms:
            if len(listed) > 1 and not listed[0].isascii():
                self._values.add(listed, Mention("", ""))

    def find(self, text: str, said: Words) -> set[Mention]:
        """`said` is `words(text)`. A ticket's status says whether it is done, and its title what it is."""
        if not (ticket := _STATUS.match(text)):
            return self._find_deeds(text, said)
        found = self._find_deeds(ticket[1], words(ticket[1]))
        if self._unfinished.find(words(ticket[2])):
            return found - _DEEDS | {Mention("cue", "talk")}
        return found | {Mention("cue", "happening")}

    def _find_deeds(self, text: str, said: Words) -> set[Mention]:
        """Release notes and threads mix deeds with talk, and then only the deeds count."""
        found = self._find(text, said)
        if found.isdisjoint(_IDLE) or len(clauses := _CLAUSE.findall(text)) < 2:
            return found
        parts = (self._find(clause, words(clause)) for clause in clauses)
        active = set[Mention]().union(*(part for part in parts if part.isdisjoint(_IDLE)))
        return found if active.isdisjoint(_DEEDS) else active

    def _find(self, text: str, said: Words) -> set[Mention]:
        found, named = self._topics.find(said), set[int]()
        for start, end, meanings in self._values.scan(said):
            found |= {each for each in meanings if not _is_mistaken_code(each, text)}
            named.update(range(start, end) if any(each.sort for each in meanings) else ())
        for start, _, cues in self._cues.scan(said):
            # A category called Party is not talk, and the channel Paid Search is not the site's search.
            found |= cues - _IDLE - {Mention("cue", "surface")} if start in named else cues
        folded = fold(text).strip()
        found |= {Mention("cue", cue) for cue, form in self._forms.items() if form.search(folded)}
        return found | {Mention("cue", "talk")} if _QUESTION.search(text) else found

    def _moved(self, dimension: str, value: Value, others: Mapping[str, Iterable[Value]]) -> MovedValue:
        name = _spoken(dimension, value)
        said = words(name)
        self._add(self._values, name, Mention("moved", name, dimension))
        parts: list[str] = []
        if len(said) > 1 and name.isascii() and isinstance(value, str):
            shared = {word for other in others.get(dimension, ()) if other != value for word in words(str(other))}
            parts = [word for word in said if word not in shared and self._is_telling(word) and not word.isdigit()]
        for part in parts:
            self._add(self._values, part, Mention("part", f"{name} {part}", dimension))
        area = self._areas.get(said)
        return MovedValue(dimension, name, tuple(parts), area.name if area else None)

    def _add_other_values(self, others: Mapping[str, Iterable[Value]]) -> None:
        moved = {words(each.name) for segment in self.segments for each in segment}
        for dimension, values in others.items():
            for value in values:
                # Short codes and everyday words, such as `new`, say too little to count against an event.
                if not isinstance(value, str) or (said := words(value)) in moved or said in self._areas:
                    continue
                # The region of a city that moved is no rival to it.
                if said not in self._terms or moved.isdisjoint(map(words, self._glossary.narrower(value))):
                    self._add(self._values, value, Mention("other", value, dimension), said)

    def _add_topics(self, change: Change) -> None:
        topics = [*(("related", term) for term in change.related_terms), *(("metric", t) for t in change.metric_terms)]
        known = Lexicon[Words]()
        for listed in self._terms:
            known.add(listed, listed)
        families: set[Words] = set()
        for sort, term in topics:
            self._add(self._topics, term, Mention(sort, term))
            inside = known.find(words(term))
            families |= inside
            for piece in [*map(" ".join, inside), *(word for word in words(term) if len(word) > 3)]:
                self._add(self._topics, piece, Mention("related", term))
        families |= {words(each.name) for segment in self.segments for each in segment}
        for members, levers in self._glossary.levers():
            if any(words(each) in families for member in members for each in self._glossary.synonyms(member)):
                for lever in levers:
                    self._topics.add(words(lever), Mention("lever", lever))
        for name in change.upstream:
            if len(said := words(name)) > 1 and name not in change.metric_terms:
                self._topics.add(said, Mention("model", name))

    def _add(self, lexicon: Lexicon[Mention], term: str, mention: Mention, said: Words | None = None) -> None:
        said = words(term) if said is None else said
        is_listed = said in self._terms and not self._glossary.is_filler(term)
        others = (*self._glossary.synonyms(term), *self._glossary.narrower(term)) if is_listed else ()
        spellings = [said, *map(words, others)]
        for spelling in spellings:
            if self._vocabulary.issuperset(spelling) and (len(spelling) != 1 or self._is_telling(spelling[0])):
                lexicon.add(spelling, mention)

    def _is_telling(self, word: str) -> bool:
        if word.isdigit():
            return len(word) > 2
        return (len(word) > 1 or word > "ー") and word != "new" and not self._glossary.is_filler(word)


def _inflected(term: str) -> list[str]:
    """`tag` with tagged and tagging. Forms that are no words do no harm."""
    stems = (term, term.removesuffix("e"), term + term[-1]) if term.isascii() and len(term) > 2 else ()
    return [term, *(stem + ending for stem in stems for ending in ("ed", "ing"))]


def _is_mistaken_code(mention: Mention, text: str) -> bool:
    """The airport DAY is not "the next day". A code counts against an event only where it is written as one."""
    name = mention.name
    return mention.sort == "other" and name.isascii() and name.isupper() and len(name) <= 4 and name not in text


def _short(dimension: str) -> str:
    return dimension.rpartition("__")[2]


def _spoken(dimension: str, value: Value) -> str:
    """How a text would refer to a value: `is_member = true` as member, and `tier = 2` as tier 2."""
    if value is None or isinstance(value, bool):
        return dimension.removeprefix("is_").removeprefix("has_")
    text = str(value)
    return f"{dimension} {text}" if text.isascii() and len(text) < (3 if text.isdigit() else 2) else text
