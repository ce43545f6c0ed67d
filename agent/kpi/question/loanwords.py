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
# The first vowel of an English word, and how it may sound.
_VOWELS = {"a": "ae", "e": "ei", "i": "ia", "o": "oau", "u": "au"}
# Sounds that Japanese writes alike.
_ALIKE = str.maketrans("cqlvhmj", "kkrbfnz", "aeiouwy")


def sounds_like(katakana: str, english: str) -> bool:
    """A word with fewer than three consonants is too like others.

    >>> sounds_like("ステータス", "status"), sounds_like("ログイン", "region")
    (True, False)
    """
    syllables = [name[-1].lower() for name in (unicodedata.name(each).split() for each in katakana) if len(name) == 3]
    consonants = "".join(each[0] for each in syllables).translate(_ALIKE)
    if len(consonants) < _FEWEST_CONSONANTS or syllables[0][-1] not in _VOWELS.get(english[1:2], "aeiou"):
        return False
    for spelling, sound in _ENGLISH:
        english = re.sub(spelling, sound, english)
    return consonants == english.translate(_ALIKE)
