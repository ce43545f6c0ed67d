"""Words that mean the same, across English and Japanese: a general list, and the terms that a team adds."""

import re
import tomllib
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from kpi.context.markdown import blocks, cells, key_and_value, split_list
from kpi.text.synonyms import listed, same_terms
from kpi.text.words import Words, fold, words


class Glossary:
    def __init__(self, team_terms: Iterable[Iterable[str]] = ()) -> None:
        general = ((term, *names) for term, names in same_terms().items())
        self._groups = [*map(tuple, team_terms), *general, *zip(_general()["narrower"])]

    def synonyms(self, term: str) -> tuple[str, ...]:
        """`term`, then every word listed beside it. A synonym's own synonyms don't count."""
        groups = self._by_words.get(words(term), ())
        return tuple(dict.fromkeys((term, *(each for group in groups for each in group))))

    def narrower(self, term: str) -> tuple[str, ...]:
        """Things that belong to `term`, as Instagram does to social."""
        known = _general()["narrower"]
        return tuple(each for synonym in self.synonyms(term) if synonym in known for each in listed(known[synonym]))

    def terms(self) -> Iterable[Words]:
        return self._by_words.keys()

    def is_filler(self, word: str) -> bool:
        """Whether a word is too common to say what a text is about."""
        return fold(word) in self._fillers

    def cues(self) -> dict[str, tuple[str, ...]]:
        """Words that show what sort of event a text tells of."""
        return {name: listed(terms) for name, terms in _general()["cues"].items()}

    def forms(self) -> dict[str, re.Pattern[str]]:
        """Cues that lie in the form of a folded text, such as a commit's prefix or a past tense."""
        return {name: re.compile("|".join(patterns)) for name, patterns in _general()["forms"].items()}

    def unfinished_statuses(self) -> tuple[str, ...]:
        return listed(_general()["statuses"]["unfinished"])

    def levers(self) -> list[tuple[tuple[str, ...], tuple[str, ...]]]:
        """Families of metrics and channels, each with the things that commonly move it."""
        return [(listed(each["of"]), listed(each["are"])) for each in _general()["levers"]]

    def subjects(self) -> tuple[str, ...]:
        """Lines of work that a correction can be about as a whole, such as ads."""
        return listed(_general()["subjects"])

    @cached_property
    def _fillers(self) -> frozenset[str]:
        return frozenset(listed(_general()["fillers"]))

    @cached_property
    def _by_words(self) -> dict[Words, list[tuple[str, ...]]]:
        found: dict[Words, list[tuple[str, ...]]] = {}
        for group in self._groups:
            for term in group:
                found.setdefault(words(term), []).append(group)
        return found


def read_terms(text: str) -> Iterator[list[str]]:
    """The groups in `glossary.md`: a line `term: synonym, synonym`, or a row of a table below its header."""
    lines = list(blocks(text))
    for block, following in zip(lines, [*lines[1:], None], strict=False):
        key, value = key_and_value(block.text)
        if block.kind == "row":
            is_header = following and following.kind == "row" and not following.text
            group = [] if is_header else split_list(",".join(cells(block.text)))
        elif block.kind == "bullet" or (block.kind == "paragraph" and key):
            group = split_list(f"{key},{value.replace('=', ',')}" if key else block.text)
        else:
            continue
        if len(group) > 1:
            yield group


@cache
def _general() -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parent / "text" / "glossary.toml").read_text(encoding="utf-8"))
