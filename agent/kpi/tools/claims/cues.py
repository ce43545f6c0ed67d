"""Words that show what a sentence claims. Both languages' lists apply, since people mix them."""

import re
from functools import cache
from typing import get_args

from kpi.language import Language, Phrases


@cache
def cue(name: str, before: str = "", after: str = "") -> re.Pattern[str]:
    """The pattern of any word in the list, between two more patterns."""
    english, japanese = (Phrases("kpi.tools.claims", each).entry(name) for each in get_args(Language))
    either = [rf"(?:\b|(?=\W))(?:{'|'.join(english)})(?:\b|(?<=\W))"] * bool(english) + japanese
    return re.compile(f"{before}(?:{'|'.join(either)}){after}", re.IGNORECASE | re.ASCII)


def has(name: str, text: str) -> bool:
    return bool(cue(name).search(text))


def ends_with(name: str, text: str) -> bool:
    return bool(cue(name, after=r"\s*$").search(text[-80:]))


def starts_with(name: str, text: str) -> bool:
    return bool(cue(name, before=r"\s*").match(text))
