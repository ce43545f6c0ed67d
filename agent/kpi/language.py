"""English and Japanese wording, kept in catalogs apart from logic."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any, Literal

Language = Literal["en", "ja"]

_HIRAGANA = re.compile(r"[ぁ-ゟ]")
_JAPANESE = re.compile(r"[ぁ-ヿ㐀-鿿ｦ-ﾟ]")
_ENGLISH_GRAMMAR = re.compile(r"\b(why|what|how|which|is|are|was|were|did|does|the|in|for|of|by)\b", re.IGNORECASE)


def language_of(text: str) -> Language:
    """The language that a question is asked in. A Japanese name inside an English sentence leaves it English."""
    if not _JAPANESE.search(text):
        return "en"
    return "en" if len(_ENGLISH_GRAMMAR.findall(text)) > len(_HIRAGANA.findall(text)) / 2 else "ja"


class Phrases:
    """The catalog `text/LANGUAGE.toml` of one package: `Phrases("kpi.report", "ja")("table.title", metric=name)`."""

    def __init__(self, package: str, language: Language) -> None:
        self.language = language
        self._package = package

    def __call__(self, key: str, /, **values: object) -> str:
        template: str = self.entry(key)
        return template.format(**values)

    def entry(self, key: str) -> Any:
        """The string, list or table under a dotted key, as written."""
        found = _catalog(self._package, self.language)
        for part in key.split("."):
            found = found[part]
        return found


@cache
def _catalog(package: str, language: Language) -> Any:
    return tomllib.loads((files(package) / "text" / f"{language}.toml").read_text(encoding="utf-8"))
