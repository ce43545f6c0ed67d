"""Which entries of memory a search means."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta

from kpi.context.entry import Entry
from kpi.context.glossary import Glossary
from kpi.errors import InputError
from kpi.text.dates import leading_dates
from kpi.text.words import Lexicon, fold, stem, words

SEARCHED = "folded || ' ' || kind || ' ' || lower(source) || ' ' || coalesce(url, '') || ' ' || coalesce(start, '')"
"""SQL for a text that holds a spelling of every term that an entry can match."""

_MOST_TERMS = 30
_MOST_DAYS = 31
# It stands in for the year of a date that has none, and has a February 29.
_ANY_YEAR = 1904
_WORD_START = re.compile(r"(?<![\w./-])\w|(?<=[ぁ-鿿])\d", re.ASCII)
# A release's own text seldom has the word, but its link does.
_LINKED = re.compile(r"/(release|pull|issue|commit)s?/")
# Hiragana, mostly grammar, separates Japanese words.
_WORD = re.compile(r"[0-9a-zß-ɏ]+|[ァ-ー]+|[^\W_0-9a-zぁ-ー]+")


@dataclass(frozen=True)
class Term:
    """One word or date of a search. `names` match as whole words, and `starts` at the start of any word."""

    names: tuple[str, ...]
    starts: tuple[str, ...] = ()
    days: tuple[str, ...] = ()
    """How the entry's date may end: 2026-03-07, or -03-07 for any year."""

    @property
    def spellings(self) -> list[str]:
        return list(dict.fromkeys(map(fold, (*self.names, *self.starts, *self.days))))


def search_terms(text: str, glossary: Glossary) -> list[Term]:
    dates, text = _dates(text)
    typed = _WORD.findall(fold(text)) or fold(text).split()
    terms = [
        Term(glossary.synonyms("".join(words(word)) or word)[:_MOST_TERMS], (word, stem(word)))
        for word in [each for each in typed if not glossary.is_filler(each)] or typed[-1:] * (not dates)
    ]
    if len(typed) > 1 and len(whole := glossary.synonyms(text.strip())) > 1:
        terms.append(Term(whole[:_MOST_TERMS]))
    return list(dict.fromkeys([*dates, *terms]))[:_MOST_TERMS]


def _dates(text: str) -> tuple[list[Term], str]:
    """The first date or range in the text, and the text without it."""
    for start in (each.start() for each in _WORD_START.finditer(text[:200])):
        with suppress(InputError):
            if found := leading_dates(text[start:], year=_ANY_YEAR):
                count = min(((found.end or found.start) - found.start).days + 1, _MOST_DAYS)
                days = (str(found.start + timedelta(each)) for each in range(count))
                written = text[start : len(text) - len(found.rest)]
                term = Term((written,), days=tuple(each.removeprefix(str(_ANY_YEAR)) for each in days))
                return [term], f"{text[:start]} {found.rest}"
    return [], text


def best_matches(entries: Sequence[Entry], terms: Sequence[Term]) -> list[Entry]:
    """Those whose text, kind, source or date fits any term, the most terms first. Equals keep their order."""
    lexicon = Lexicon[Term]()
    for term in terms:
        for name in term.names:
            lexicon.add(words(name), term)

    def score(entry: Entry) -> float:
        described = " | ".join([entry.text, entry.kind, entry.source, *_LINKED.findall(entry.url or "")])
        whole, parts = lexicon.find(words(described)), _WORD.findall(fold(entry.text))
        whole |= {term for term in terms if str(entry.date).endswith(term.days)}
        return sum(1 if term in whole else any(part.startswith(term.starts) for part in parts) / 2 for term in terms)

    scored = sorted(((score(entry), entry) for entry in entries), key=lambda pair: -pair[0])
    return [entry for points, entry in scored if points]
