"""Text reduced to the forms in which names are compared."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache

from kpi.question import vocabulary
from kpi.text.synonyms import same_terms
from kpi.text.words import is_typo, stem

_JAPANESE = "ぁ-ゖァ-ヺー㐀-鿿々"
# Japanese has no spaces, so each of its characters is a word.
WORD = re.compile(rf"[{_JAPANESE}]|[^\W_{_JAPANESE}]+")
_PUNCTUATION = str.maketrans("‘’`´“”‐‑–—−", "''''\"\"-----")


def tidy(text: str) -> str:
    """Text with ordinary widths, quotes and spaces, and no control characters."""
    narrow = unicodedata.normalize("NFKC", text.translate(_PUNCTUATION))
    return " ".join("".join(each if each.isprintable() else " " for each in narrow).split())


def spell_out(text: str) -> str:
    """Tidy text with the shorthand of chat written in full, and without its mentions, links and emoji codes."""
    for section in vocabulary.sections("shorthand"):
        for short, full in section.items():
            for match in reversed([*vocabulary.pattern(short).finditer(fold(text))]):
                text = text[: match.start()] + match.expand(full) + text[match.end() :]
    return " ".join(text.split())


def without_phrases(kind: str, text: str) -> str:
    """Text without the phrases that the catalogs list under `kind`."""
    text = tidy(text)
    for found in reversed([*vocabulary.pattern(f"<{kind}>").finditer(fold(text))]):
        text = f"{text[: found.start()]} {text[found.end() :]}"
    return " ".join(text.split())


def fold(text: str) -> str:
    """Lower case without accents, character for character, so that positions stay the same."""
    return text.lower() if text.isascii() else "".join(map(_fold_character, text))


def split(name: str) -> list[str]:
    return WORD.findall(fold(name if name.isascii() else tidy(name)))


def meanings(stems: Sequence[str]) -> Iterator[tuple[int, int, tuple[str, ...]]]:
    """Each run of stems, as (first, past the last, its terms in the glossary). Light words are skipped."""
    glossary, light = _glossary(), stems_of("light")
    at = 0
    while at < len(stems):
        length = 1
        terms: tuple[str, ...] = () if stems[at] in light else (stems[at],)
        for phrase, meaning in glossary.get(stems[at], ()):
            if tuple(stems[at : at + len(phrase)]) == phrase:
                length, terms = len(phrase), meaning
                break
        if terms:
            yield at, at + length, terms
        at += length


def terms_of(name: str) -> tuple[str, ...]:
    """A name in the glossary's terms: "CVR" and "コンバージョン率" give those of "conversion rate"."""
    return tuple(term for _, _, terms in meanings([*map(stem, split(name))]) for term in terms)


@cache
def stems_of(kind: str) -> frozenset[str]:
    return frozenset(map(stem, vocabulary.words(kind)))


@cache
def filler_stems() -> frozenset[str]:
    """An adverb stands only for itself: "basically" says nothing, but "basic" may be a plan."""
    return frozenset(word if word.endswith("ly") else stem(word) for word in vocabulary.words("filler"))


def meant(typed: str) -> str | None:
    """The word of time or direction that a slip was meant to be: "Febrary", "wek", "dwon"."""
    for word in sorted(vocabulary.words("spelling")) if typed not in vocabulary.words("spelling") else ():
        # In a short word another letter makes another word.
        is_slip = is_typo(typed, word) if len(word) > 5 else typed in _dropped_or_swapped(word)
        if is_slip and not typed.startswith(word):
            return word
    return None


def _dropped_or_swapped(word: str) -> Iterator[str]:
    for at in range(1, len(word) - 1):
        yield word[:at] + word[at + 1 :]
        yield word[:at] + word[at + 1] + word[at] + word[at + 2 :]


@cache
def _glossary() -> dict[str, list[tuple[tuple[str, ...], tuple[str, ...]]]]:
    """Phrases with their meanings, longest first, under their first stems."""
    phrases = {
        tuple(map(stem, split(phrase))): tuple(each for each in map(stem, split(term)) if each not in stems_of("light"))
        for term, others in same_terms().items()
        for phrase in (term, *others)
    }
    by_first: dict[str, list[tuple[tuple[str, ...], tuple[str, ...]]]] = {}
    for phrase in sorted(phrases, key=len, reverse=True):
        by_first.setdefault(phrase[0], []).append((phrase, phrases[phrase]))
    return by_first


def _fold_character(character: str) -> str:
    latin = character < "ɐ"
    return (unicodedata.normalize("NFD", character) if latin else character).lower()[0]
