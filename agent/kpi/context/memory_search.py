"""Which entries of memory a search means."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from kpi.context.entry import Entry
from kpi.context.glossary import Glossary
from kpi.text.words import Lexicon, fold, stem, words

_MOST_TERMS = 30
# Hiragana, mostly grammar, separates Japanese words.
_WORD = re.compile(r"[0-9a-zß-ɏ]+|[ァ-ー]+|[^\W_0-9a-zぁ-ー]+")


@dataclass(frozen=True)
class Term:
    """One word of a search. `names` match as whole words, and `starts` at the start of any word."""

    names: tuple[str, ...]
    starts: tuple[str, ...] = ()

    @property
    def spellings(self) -> list[str]:
        return list(dict.fromkeys(map(fold, (*self.names, *self.starts))))


def search_terms(text: str, glossary: Glossary) -> list[Term]:
    typed = _WORD.findall(fold(text)) or fold(text).split()
    terms = [
        Term(glossary.synonyms("".join(words(word)) or word)[:_MOST_TERMS], (word, stem(word)))
        for word in [each for each in typed if not glossary.is_filler(each)] or typed[-1:]
    ]
    if len(typed) > 1 and len(whole := glossary.synonyms(text.strip())) > 1:
        terms.append(Term(whole[:_MOST_TERMS]))
    return list(dict.fromkeys(terms))[:_MOST_TERMS]


def best_matches(entries: Sequence[Entry], terms: Sequence[Term]) -> list[Entry]:
    """Those that hold any term, the most terms first. Equals keep their order."""
    lexicon = Lexicon[Term]()
    for term in terms:
        for name in term.names:
            lexicon.add(words(name), term)

    def score(entry: Entry) -> float:
        whole, parts = lexicon.find(words(entry.text)), _WORD.findall(fold(entry.text))
        return sum(1 if term in whole else any(part.startswith(term.starts) for part in parts) / 2 for term in terms)

    scored = sorted(((score(entry), entry) for entry in entries), key=lambda pair: -pair[0])
    return [entry for points, entry in scored if points]
