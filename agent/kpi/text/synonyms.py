"""The one list of general business synonyms, in English and Japanese."""

import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any


@cache
def same_terms() -> Mapping[str, tuple[str, ...]]:
    """Each term with its other names.

    >>> same_terms()["cost per click"]
    ('cpc', 'click cost', 'クリック単価')
    """
    return {term: listed(names) for term, names in _written()["same"].items()}


def similar_words() -> list[list[str]]:
    """Groups of English words that are near enough in meaning to widen a search."""
    return [group.split() for group in _written()["similar"]]


def listed(terms: str) -> tuple[str, ...]:
    """The terms of a list with commas, which may run over several lines."""
    return tuple(" ".join(term.split()) for term in terms.split(","))


@cache
def _written() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
