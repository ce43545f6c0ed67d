"""The subjects of a question, each with the ways that a project might spell it."""

import json
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from pathlib import Path

from kpi.catalog.index import Index
from kpi.catalog.search.words import UNSPACED, WORD, identifiers, normalised, pairs
from kpi.language import Phrases
from kpi.policy import search as policy
from kpi.text.synonyms import same_terms
from kpi.text.words import stem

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
        for sureness in sorted(set(self.spellings.values()) - {0}, reverse=True):
            tokens = [token for token, each in self.spellings.items() if each == sureness]
            yield " OR ".join(f'"{token.rstrip("*")}"{"*" * token.endswith("*")}' for token in tokens), sureness


def read_terms(text: str, index: Index) -> list[Term]:
    text = normalised(text)
    # The words that the project's names of tables and columns are made of.
    name_words = dict.fromkeys(index.fact("name_words"))
    words = [part for word in WORD.findall(UNSPACED.sub(" ", text)) for part in _parts(word, name_words)]
    terms = [*_english_terms(words, name_words, index), *_japanese_terms(text, index)]
    # A question of nothing but stop words, such as "data", is still a question, or the start of one.
    return terms or [
        Term(word, spellings={word: 1, f"{word}*": policy.PART_OF_A_NAME}) for word in dict.fromkeys(words)
    ]


def _forms(index: Index, words: Iterable[str]) -> list[str]:
    """Every inflection of these words that the project uses."""
    query = "select word from forms where stem in (select value from json_each(?))"
    return [word for (word,) in index.rows(query, json.dumps([*map(stem, words)]))]


def _parts(word: str, name_words: Collection[str]) -> list[str]:
    """`orderItems` is two words, as it is in the index of names. A brand such as `eBay` is one."""
    parts = identifiers(word).lower().split()
    return parts if word.lower() not in name_words and all(part in name_words for part in parts) else [word.lower()]


def _english_terms(words: list[str], name_words: Collection[str], index: Index) -> list[Term]:
    stop_words = set(Phrases("kpi.catalog", "en").entry("search.stop_words").split())
    joined = [first + second for first, second in pairwise(words)]
    terms: dict[str, Term] = {}
    for at, word in enumerate(words):
        if word in stop_words:
            continue
        word_stem = stem(word)
        spellings = terms.setdefault(word_stem, Term(word)).spellings
        # "sign up" may be `signup`.
        wholes = [each for each in joined[max(0, at - 1) : at + 1] if each in name_words or stem(each) in name_words]
        synonyms = [each for said in (word, *joined[at : at + 1]) for each in _synonyms().get(stem(said), ())]
        acronyms = list(_acronyms(words, at, name_words, stop_words))
        for sureness, others in (
            (policy.RELATED, set(_related(word_stem)) - stop_words),
            (policy.SYNONYM, synonyms),
            (
                policy.ABBREVIATION,
                [word[:n] for n in range(_SHORTEST_PART, len(word_stem) - 1) if word[:n] in name_words],
            ),
            (policy.ABBREVIATION, acronyms),
            # Three initials often spell a name by chance, and more seldom do.
            (policy.PART_OF_A_NAME, [each for each in acronyms if len(each) > min(_ACRONYM_LENGTHS)]),
            (policy.PART_OF_A_NAME, _compounds(word_stem, word, name_words)),
            (1.0, [word, *wholes]),
        ):
            spellings |= {form: max(sureness, spellings.get(form, 0)) for form in _forms(index, others)}
        spellings[word] = 1.0
        if len(word_stem) >= _SHORTEST_PREFIX:
            # The stemmer keeps "diagnosed" and "diagnosis" apart.
            spellings[f"{word_stem}*"] = policy.PART_OF_A_NAME
        elif len(words) == 1 or (at == len(words) - 1 and not _forms(index, [word])):
            # The last word may be only half typed.
            spellings[f"{word}*"] = policy.PART_OF_A_NAME
    return list(terms.values())


@cache
def _synonyms() -> dict[str, list[str]]:
    """For each stem, the single English words that mean the same."""
    found: dict[str, list[str]] = {}
    for group in map(_same_in_english, same_terms()):
        for word in group:
            found.setdefault(stem(word), []).extend(group)
    return found


def _same_in_english(term: str) -> list[str]:
    return [each for each in (term, *same_terms().get(term, ())) if each.isascii() and each.isalpha()]


def _related(word_stem: str) -> list[str]:
    _, _, rest = _related_table().partition(f"\n{word_stem}:")
    return rest[: rest.find("\n")].split()


@cache
def _related_table() -> str:
    return (Path(__file__).parents[1] / "text" / "related.txt").read_text(encoding="utf-8")


def _compounds(word_stem: str, word: str, name_words: Collection[str]) -> list[str]:
    """The names that run the word together with others: `lineitem` holds "item", but `discount` has no "count"."""

    def is_word(part: str) -> bool:
        return len(part) >= _SHORTEST_PART - 1 and part in name_words

    root = word_stem if word.startswith(word_stem) else word_stem[:-1]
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


def _japanese_terms(text: str, index: Index) -> Iterator[Term]:
    japanese = Phrases("kpi.catalog", "ja")
    whole = UNSPACED.findall(text)
    for word in japanese.entry("search.stop_words").split():
        text = text.replace(normalised(word), " ")
    runs = UNSPACED.findall(text)
    # Hiragana is mostly grammar, so it counts only as a long word between particles, or when it is all there is.
    words = [word for run in runs for word in _HIRAGANA.split(run) if word]
    words += [word for run in runs for word in _PARTICLES.split(run) if len(word) > 2 and _HIRAGANA.fullmatch(word)]
    # Many teams ask in Japanese about tables that are named in English.
    english_of = [
        (normalised(name), term) for term, names in same_terms().items() for name in names if not name.isascii()
    ]
    for word in dict.fromkeys(words or runs or whole):
        tokens = pairs(word) or [f"{word}*"]
        for token in tokens:
            meant = [each for name, term in english_of if name in word and token in name for each in term.split()]
            english = _forms(index, [each for said in meant for each in _same_in_english(said)])
            yield Term(word, len(tokens) ** -0.5, dict.fromkeys(english, policy.SYNONYM) | {token: 1.0})
