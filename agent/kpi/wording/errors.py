"""Errors in the reader's language.

An error is raised in English, deep in code that doesn't know who asked. As with gettext, each English sentence is
the key of its translation, in `errors.toml`. Stored conversations are translated in the same way.
"""

import re
import tomllib
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path

from kpi.language import Language, Phrases, language_of

# What fills a blank stays within its sentence, unless it is quoted.
_BLANK = r"((?:'[^']*'|(?!\. )[^\n])*?)"
_SENTENCE = re.compile(r"(?s).+?(?:[.?](?: +|$)|$)")


def translated(message: str, language: Language) -> str:
    """A sentence with no translation is kept, after a word in Japanese that says so.

    >>> translated("There is no metric 'cvt'. Did you mean cvr or ctr?", "ja")
    "指標 'cvt' はありません。cvr、ctr のことですか？"
    """
    if language == "en" or not message:
        return message
    sentences = list(_sentences(message))
    known = "".join(text for text, is_known in sentences if is_known)
    rest = "".join(text for text, is_known in sentences if not is_known).strip()
    if not known and re.search("[。？]", message) and language_of(message) == "ja":
        return message
    say = Phrases("kpi.wording", language)
    return say("error.details", known=known or say("error.unknown"), details=rest) if rest else known


@cache
def translations() -> Mapping[str, str]:
    """In a key, `{}` is a blank. A translation takes them by number, from `{0}`."""
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


@cache
def _patterns() -> list[tuple[re.Pattern[str], str]]:
    """The most particular first."""
    keys = sorted(translations(), key=lambda key: -len(key.replace("{}", "")))
    return [
        (re.compile(_BLANK.join(map(re.escape, key.split("{}"))) + "(?: +|$)"), translations()[key]) for key in keys
    ]


def _sentences(message: str) -> Iterator[tuple[str, bool]]:
    at = 0
    while sentence := _SENTENCE.match(message, at):
        for pattern, translation in _patterns():
            if found := pattern.match(message, at):
                blanks = (each if "'" in each else re.sub(" (?:or|and) ", "、", each) for each in found.groups())
                yield translation.format(*blanks), True
                at = found.end()
                break
        else:
            yield sentence[0], False
            at = sentence.end()
