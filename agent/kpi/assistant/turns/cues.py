"""Words that show what a sentence does. Both languages' lists apply, since people mix them."""

import re
import unicodedata
from functools import cache
from typing import get_args

from kpi.language import Language, Phrases


def has_cue(name: str, text: str) -> bool:
    return bool(_pattern(name).search(unicodedata.normalize("NFKC", text)))


def without_cues(text: str, *names: str) -> str:
    text = unicodedata.normalize("NFKC", text)
    for name in names:
        text = _pattern(name).sub(" ", text)
    return " ".join(text.split())


def asks_why_it_moved(question: str) -> bool:
    return has_cue("why", question) and has_cue("movement", question) and not has_cue("build", question)


def mentions(text: str, name: str) -> bool:
    """Whether the name stands in the text as whole words, in any case and with any separators."""
    words = re.split(r"[\s_-]+", unicodedata.normalize("NFKC", name).strip())
    pattern = r"[\s_-]*".join(map(re.escape, words))
    return any(words) and bool(
        re.search(rf"(?i)(?<![a-z0-9]){pattern}(?![a-z0-9])", unicodedata.normalize("NFKC", text))
    )


@cache
def _pattern(name: str) -> re.Pattern[str]:
    english, japanese = (Phrases("kpi.assistant", each).entry(f"cues.{name}") for each in get_args(Language))
    return re.compile(rf"\b(?:{'|'.join(english)})\b|{'|'.join(japanese)}", re.IGNORECASE | re.ASCII)
