"""The subjects of a question, each with the ways that a project might spell it."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from pathlib import Path

from kpi.catalog.search.words import UNSPACED, WORD, identifiers, normalised, pairs, stems
from kpi.language import Phrases

_INSIDE_A_NAME, _SYNONYM, _SHORTENED, _RELATED, _LOOSELY_RELATED = 0.8, 0.5, 0.5, 0.4, 0.3
_ASIDE = 0.5
_BEFORE_A_VERB = ("i", "we", "you", "they")
_SHORTEST_PART, _SHORTEST_PREFIX = 4, 6
_ACRONYM_LENGTHS = (3, 4, 5)
_INSIDE_A_TERM = {"per", "of", "to", "on", "through"}
_MOST_COMPOUNDS = 60
_PARTICLES = re.compile("[のをはがにでともへや]")
_HIRAGANA = re.compile("[ぁ-ゖ]+")


@dataclass(frozen=True)
class Term:
    word: str
    weight: float = 1.0
    spellings: dict[str, float] = field(default_factory=dict)
    """Each token that stands for the word, and how surely. One that ends in `*` is a prefix."""

    def queries(self) -> Iterator[tuple[str, float]]:
        """An FTS5 query for each degree of sureness, the surest first."""
        for sureness in sorted(set(self.spellings.values()), reverse=True):
            tokens = [token for token, each in self.spellings.items() if each == sureness]
            yield " OR ".join(f'"{token.rstrip("*")}"{"*" * token.endswith("*")}' for token in tokens), sureness


def read_terms(text: str, name_words: Collection[str]) -> list[Term]:
    """`name_words` are those that the project's names of tables and columns are made of."""
    text = normalised(text)
    words = [part for word in WORD.findall(UNSPACED.sub(" ", text)) for part in _parts(word, name_words)]
    terms = [*_spaced_terms(words, name_words), *_unspaced_terms(text)]
    # A question of nothing but stop words, such as "data", is still a question.
    return terms or [Term(word, spellings={word: 1}) for word in dict.fromkeys(words)]


def _parts(word: str, name_words: Collection[str]) -> list[str]:
    """`orderItems` is two words, as it is in the index of names. A brand such as `eBay` is one."""
    parts = identifiers(word).lower().split()
    return parts if word.lower() not in name_words and all(part in name_words for part in parts) else [word.lower()]


def _spaced_terms(words: list[str], name_words: Collection[str]) -> list[Term]:
    english = Phrases("kpi.catalog", "en")
    stop_words = set(english.entry("search.stop_words").split())
    asides = set(english.entry("search.asides").split())
    groups = [group.split() for group in english.entry("search.synonyms")]
    joined = [first + second for first, second in pairwise(words)]
    stem_of = stems([*words, *joined, *(word for group in groups for word in group)])
    terms: dict[str, Term] = {}
    for at, word in enumerate(words):
        if word in stop_words:
            continue
        stem = stem_of[word]
        # In "how many invoices did we issue", the subject is the noun.
        weight = _ASIDE if word in asides or (at and words[at - 1] in _BEFORE_A_VERB) else 1.0
        spellings = terms.setdefault(stem, Term(word, weight)).spellings
        # "sign up" may be `signup`.
        wholes = [each for each in joined[max(0, at - 1) : at + 1] if each in name_words or stem_of[each] in name_words]
        meanings = {stem, *(stem_of[whole] for whole in joined[at : at + 1])}
        close, loose = _related(stem)
        acronyms = list(_acronyms(words, at, name_words, stop_words))
        for sureness, tokens in (
            (_LOOSELY_RELATED, set(loose) - stop_words),
            (_RELATED, set(close) - stop_words),
            (_SYNONYM, (each for group in groups if meanings & {stem_of[each] for each in group} for each in group)),
            (_SHORTENED, (word[:end] for end in range(_SHORTEST_PART, len(stem) - 1) if word[:end] in name_words)),
            # The stemmer keeps "diagnosed" and "diagnosis" apart.
            (_INSIDE_A_NAME, [f"{stem}*"] * (len(stem) >= _SHORTEST_PREFIX)),
            (_INSIDE_A_NAME, _compounds(stem, word, name_words)),
            # Three initials often spell a name by chance.
            (_SHORTENED, acronyms),
            (_INSIDE_A_NAME, (each for each in acronyms if len(each) > min(_ACRONYM_LENGTHS))),
            (1.0, [word, *wholes]),
        ):
            spellings |= {token: max(sureness, spellings.get(token, 0)) for token in tokens}
    return list(terms.values())


def _related(stem: str) -> tuple[list[str], list[str]]:
    """The words close in meaning to this one, and those more loosely related."""
    _, _, rest = _related_table().partition(f"\n{stem}:")
    close, _, loose = rest[: rest.find("\n")].partition(":")
    return close.split(), loose.split()


@cache
def _related_table() -> str:
    return (Path(__file__).parents[1] / "text" / "related.txt").read_text(encoding="utf-8")


def _compounds(stem: str, word: str, name_words: Collection[str]) -> list[str]:
    """The names that run the word together with others: `lineitem` holds "item", but `discount` has no "count"."""

    def is_word(part: str) -> bool:
        return len(part) >= _SHORTEST_PART - 1 and part in name_words

    root = stem if word.startswith(stem) else stem[:-1]
    if len(root) < _SHORTEST_PART - 1:
        return []
    found = []
    for name in (name for name in name_words if root in name and len(name) >= len(root) + _SHORTEST_PART - 1):
        before, _, after = name.partition(root)
        endings = range(min(len(after), 5) + 1)
        rests = [
            after[end:]
            for end in endings
            if not end or word.startswith(root + after[:end]) or is_word(root + after[:end])
        ]
        if (not before or is_word(before)) and any(is_word(rest) or (before and rest in ("", "s")) for rest in rests):
            found.append(name)
    return found[:_MOST_COMPOUNDS]


def _acronyms(words: list[str], at: int, name_words: Collection[str], stop_words: set[str]) -> Iterator[str]:
    """The initials of each phrase around a word that the project uses in names, as `cpc` for "cost per click"."""
    for length in _ACRONYM_LENGTHS:
        for start in range(max(0, at - length + 1), min(at, len(words) - length) + 1):
            phrase = words[start : start + length]
            initials = "".join(word[0] for word in phrase)
            # A rate can begin with "per", as in "per user per month".
            edges = {phrase[0], phrase[-1]} - {"per"}
            is_phrase = stop_words.isdisjoint(edges | (set(phrase) - _INSIDE_A_TERM))
            if is_phrase and initials in name_words and initials not in stop_words:
                yield initials


def _unspaced_terms(text: str) -> Iterator[Term]:
    japanese = Phrases("kpi.catalog", "ja")
    whole = UNSPACED.findall(text)
    for word in japanese.entry("search.stop_words").split():
        text = text.replace(normalised(word), " ")
    runs = UNSPACED.findall(text)
    # Hiragana is mostly grammar, so it counts only as a long word between particles, or when it is all there is.
    words = [word for run in runs for word in _HIRAGANA.split(run) if word]
    words += [word for run in runs for word in _PARTICLES.split(run) if len(word) > 2 and _HIRAGANA.fullmatch(word)]
    for word in dict.fromkeys(words or runs or whole):
        tokens = pairs(word) or [f"{word}*"]
        translated = {known: each for known, each in japanese.entry("search.english").items() if known in word}
        for token in tokens:
            english = [each for known, text in translated.items() if token in known for each in text.split()]
            yield Term(word, len(tokens) ** -0.5, dict.fromkeys(english, _SYNONYM) | {token: 1.0})
