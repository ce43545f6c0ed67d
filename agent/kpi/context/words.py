"""Finding known phrases in English and Japanese text, whatever their case, width, plural or separators."""

import re
import unicodedata
from collections.abc import Hashable, Iterator
from functools import lru_cache
from typing import Generic, TypeAlias, TypeVar

Words: TypeAlias = tuple[str, ...]
Meaning = TypeVar("Meaning", bound=Hashable)

# Japanese has no spaces, so each of its characters counts as a word. The end of a clause is kept as a word too.
_WORD = re.compile(r"[0-9a-zß-ɏͰ-ԯ]+|[^\W_]|[,;、。]|\.(?=\s)")
_SHORTEST_INSIDE_KATAKANA = 4


def fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def words(text: str) -> Words:
    """
    >>> words("Paid_Searches 広告")
    ('paid', 'search', '広', '告')
    """
    return tuple(map(_singular, _WORD.findall(fold(text))))


@lru_cache(maxsize=50_000)
def _singular(word: str) -> str:
    if (
        not word.endswith("s")
        or len(word) < 3
        or word.endswith(("ss", "us", "is", "ios", "news", "sales", "sms", "sns"))
    ):
        return word
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("ches", "shes", "sses", "xes")) else word[:-1]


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
