"""The one list of general business synonyms, in English and Japanese."""

import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path


@cache
def same_terms() -> Mapping[str, tuple[str, ...]]:
    """Each term with its other names.

    >>> same_terms()["cost per click"]
    ('cpc', 'click cost', 'クリック単価')
    """
    written = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return {term: listed(names) for term, names in written.items()}


def listed(terms: str) -> tuple[str, ...]:
    """The terms of a list with commas, which may run over several lines."""
    return tuple(" ".join(term.split()) for term in terms.split(","))
