"""English and Japanese words in the forms by which they are compared.

`stem` is for finding things, where a loose match only adds a candidate. `singular` is for deciding that a text names
something, where it would mislead: "conversation" and "conversion" have one stem, and so do "directly" and "direct".
"""

import re
import unicodedata
from collections.abc import Hashable, Iterator
from functools import lru_cache
from typing import Generic, TypeAlias, TypeVar

from Stemmer import Stemmer

Words: TypeAlias = tuple[str, ...]
Meaning = TypeVar("Meaning", bound=Hashable)

# Japanese has no spaces, so each of its characters counts as a word. The end of a clause is kept as a word too.
_WORD = re.compile(r"[0-9a-zß-ɏͰ-ԯ]+|[^\W_]|[,;、。]|\.(?=\s)")
_SHORTEST_INSIDE_KATAKANA = 4
_SHORTEST_WITH_A_TYPO = 5
_FIRST_KANJI = "㐀"
_NOT_PLURALS = ("ss", "us", "is", "ios", "news", "sales", "sms", "sns")
# With its cache off it keeps no state between calls, so threads can share it.
_STEMMER = Stemmer("english", 0)


def fold(text: str) -> str:
    """Lower case, with full-width and half-width characters in their ordinary forms."""
    return unicodedata.normalize("NFKC", text).casefold()


def words(text: str) -> Words:
    """Folded and in the singular.

    >>> words("Paid_Searches 広告")
    ('paid', 'search', '広', '告')
    """
    return tuple(map(singular, _WORD.findall(fold(text))))


@lru_cache(maxsize=50_000)
def singular(word: str) -> str:
    """
    >>> [singular(each) for each in ("categories", "statuses", "boxes", "sales")]
    ['category', 'status', 'box', 'sales']
    """
    if not word.endswith("s") or len(word) < 3 or word.endswith(_NOT_PLURALS):
        return word
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("ches", "shes", "sses", "xes", "tuses")) else word[:-1]


def stem(word: str) -> str:
    """What the inflections of an English word in lower case have in common, by the Snowball stemmer.

    >>> stem("cancellations"), stem("cancelled")
    ('cancel', 'cancel')
    """
    if word in ("rating", "ratings"):  # no kind of rate
        return "rating"
    return str(_STEMMER.stemWord(word)) if word.isascii() else word


def is_typo(typed: str, name: str) -> bool:
    """Whether one letter after the first was added, dropped, changed or swapped. Short words must be exact.

    >>> is_typo("reveune", "revenue"), is_typo("plan12", "plan13"), is_typo("クリック数", "クリック率")
    (True, False, False)
    """
    if min(len(typed), len(name)) < _SHORTEST_WITH_A_TYPO or abs(len(typed) - len(name)) > 1 or typed[0] != name[0]:
        return False
    from rapidfuzz.distance import OSA

    return OSA.distance(typed, name, score_cutoff=1) == 1 and _digits_and_kanji(typed) == _digits_and_kanji(name)


def _digits_and_kanji(word: str) -> list[str]:
    """One of these carries a meaning alone, so a different one is no slip."""
    return [each for each in word if each.isdigit() or each >= _FIRST_KANJI]


class Lexicon(Generic[Meaning]):
    """Phrases with their meanings. The longest phrase wins, so `New York` is not also `York`."""

    def __init__(self) -> None:
        self._meanings: dict[Words, set[Meaning]] = {}
        self._lengths: dict[str, list[int]] = {}

    def add(self, phrase: Words, meaning: Meaning) -> None:
        if phrase:
            self._meanings.setdefault(phrase, set()).add(meaning)
            lengths = self._lengths.setdefault(phrase[0], [])
            if len(phrase) not in lengths:
                lengths.append(len(phrase))
                lengths.sort(reverse=True)

    def __contains__(self, phrase: Words) -> bool:
        return phrase in self._meanings

    def scan(self, text: Words) -> Iterator[tuple[int, int, set[Meaning]]]:
        """The start, end and meanings of each phrase in `text`."""
        end = 0
        for start in [place for place, word in enumerate(text) if word in self._lengths]:
            if start < end:
                continue
            for length in self._lengths[text[start]]:
                phrase = text[start : start + length]
                if phrase in self._meanings and not _splits_a_loanword(text, start, start + len(phrase)):
                    end = start + len(phrase)
                    yield start, end, self._meanings[phrase]
                    break

    def find(self, text: Words) -> set[Meaning]:
        return {meaning for _, _, meanings in self.scan(text) for meaning in meanings}


def _splits_a_loanword(text: Words, start: int, end: int) -> bool:
    """Whether a short katakana phrase is only a piece of a longer word, as セール is of セールス."""
    if end - start >= _SHORTEST_INSIDE_KATAKANA:
        return False
    edges = (edge for edge in (start, end) if 0 < edge < len(text))
    return any("ァ" <= text[edge - 1] <= "ー" and "ァ" <= text[edge] <= "ー" for edge in edges)
