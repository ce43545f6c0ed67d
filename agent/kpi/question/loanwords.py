"""Katakana for an English name, matched by its consonants. Few projects give their dimensions Japanese names."""

import re
import unicodedata

_FEWEST_CONSONANTS = 3
_ENGLISH = (
    (r"(.)\1", r"\1"),
    (r"r(?![aeiouy])|gh|h(?<![sctp]h)(?![aeiouy])", ""),
    (r"c(?=[eiy])|sh|th|ti(?=on)", "s"),
    ("ch", "t"),
    ("ph", "f"),
    ("x", "ks"),
    ("ck", "k"),
)
# Sounds that Japanese writes alike.
_ALIKE = str.maketrans("cqlvhmj", "kkrbfnz", "aeiouwy")


def consonants_of_english(word: str) -> str:
    for spelling, sound in _ENGLISH:
        word = re.sub(spelling, sound, word)
    return word.translate(_ALIKE)


def consonants_of_katakana(word: str) -> str | None:
    """None for a word too short to tell from others.

    >>> consonants_of_katakana("ステータス") == consonants_of_english("status")
    True
    """
    names = (unicodedata.name(each).split() for each in word)
    found = "".join(name[-1][0].lower() for name in names if len(name) == 3).translate(_ALIKE)
    return found if len(found) >= _FEWEST_CONSONANTS else None
