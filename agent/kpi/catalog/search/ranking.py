"""Scores nodes by BM25F over their words, times their standing in the project."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from kpi.catalog.index import Index
from kpi.catalog.search.documents import FIELDS
from kpi.catalog.search.terms import Term

_FIELD_WEIGHTS = (3.0, 1.5, 1.0, 0.5)
_SATURATION = 1.2
# Less than BM25's usual 0.75: a mart is wide because it holds more, not because it is wordy.
_LENGTH_PENALTY = 0.3


@dataclass
class Match:
    score: float = 0.0
    words: dict[str, list[str]] = field(default_factory=dict)
    """For each field, the question's words that it holds."""


def score_nodes(index: Index, terms: Sequence[Term]) -> dict[int, Match]:
    lengths, standing = index.fact("lengths"), index.fact("standing")
    matches: dict[int, Match] = defaultdict(Match)
    for term in terms:
        holders = [_holders(index, term, name) for name in FIELDS]
        frequency: dict[int, float] = defaultdict(float)
        for name, weight, length, found in zip(FIELDS, _FIELD_WEIGHTS, lengths, holders, strict=True):
            for number, sureness in found.items():
                frequency[number] += sureness * weight / (1 + _LENGTH_PENALTY * (length[number] - 1))
                matches[number].words.setdefault(name, []).append(term.word)
        sureness_in = {number: max(found.get(number, 0) for found in holders) for number in frequency}
        common = sum(each**2 for each in sureness_in.values())
        rarity = math.log(1 + (len(standing) - common + 0.5) / (common + 0.5))
        for number, each in frequency.items():
            matches[number].score += term.weight * rarity * sureness_in[number] ** 0.5 * each / (each + _SATURATION)
    for number, match in matches.items():
        match.score *= standing[number]
    return matches


def _holders(index: Index, term: Term, field_name: str) -> dict[int, float]:
    found: dict[int, float] = {}
    for query, sureness in term.queries():
        for (number,) in index.rows("select rowid from words where words match ?", f"{field_name}: ({query})"):
            found.setdefault(number, sureness)
    return found
