"""The words and patterns of both languages together, since one question often mixes them."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any, get_args

from kpi.language import Language, Phrases

# Only a Latin letter or a digit continues a word, so a pattern also matches in the middle of Japanese text.
_EDGE = r"(?:(?<![a-z0-9_])|(?![a-z0-9_]))"


def sections(name: str) -> Iterator[Any]:
    """One top-level table of each language's catalog."""
    return (Phrases("kpi.question", language).entry(name) for language in get_args(Language))


@cache
def words(kind: str) -> frozenset[str]:
    return frozenset(word for section in sections("words") for word in section.get(kind, "").split())


@cache
def numbers(kind: str) -> dict[str, int]:
    return {word: number for section in sections("numbers") for word, number in section.get(kind, {}).items()}


def number(word: str) -> int:
    """Digits, a word that the catalogs give a number, or Japanese numerals below a hundred."""
    if word.isascii() and word.isdigit():
        return int(word)
    for kind in ("month", "weekday", "unit", "ordinal", "count", "era", "noon"):
        if word in numbers(kind):
            return numbers(kind)[word]
    total = 0
    for digit in map(numbers("digit").__getitem__, word):
        total = max(total, 1) * 10 if digit == 10 else total + digit
    return total


def expand(source: str) -> str:
    """A pattern with each `<name>` replaced by the alternatives that the catalogs list under it."""
    return re.sub(r"(?<!\?P)<([a-z_]+)>", lambda name: _alternatives(name[1]), source)


@cache
def pattern(source: str) -> re.Pattern[str]:
    """`source`, expanded, matching whole words only."""
    return re.compile(f"{_EDGE}(?:{expand(source)}){_EDGE}", re.ASCII)


def precedes(kind: str, text: str) -> bool:
    """Whether `text` ends with a phrase of this kind, or with one and then articles."""
    return bool(pattern(rf"<{kind}>(?:[ \-]+<article>)*[ \-\"'「『]*$").search(text))


def follows(kind: str, text: str) -> bool:
    """Whether `text` starts with a phrase of this kind."""
    return bool(pattern(rf"[ \-\"」』]*<{kind}>").match(text))


def joins(kind: str, gap: str) -> bool:
    """Whether the gap between two names holds a phrase of this kind, and nothing else but articles."""
    # The repeat is bounded since a word can be of both kinds, and each such word doubles the ways to fail.
    return bool(pattern(rf"[ \"'」]*<{kind}>(?: *(?:<{kind}>|<article>)){{0,3}}[ \"'「]*").fullmatch(gap))


@cache
def _alternatives(name: str) -> str:
    listed = [expand(each) for section in sections("patterns") for each in section.get(name, ())]
    listed += map(re.escape, sorted(numbers(name), key=len, reverse=True))
    return f"(?:{'|'.join(listed)})" if listed else "(?!)"
