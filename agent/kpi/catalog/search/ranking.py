"""Scores nodes by BM25F over their words, times their standing in the project."""

import heapq
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from kpi.catalog.index import Index
from kpi.catalog.search.documents import FIELDS
from kpi.catalog.search.terms import Term
from kpi.catalog.search.words import WORD, identifiers

_FIELD_WEIGHTS = {"name": 3.0, "folder": 1.0, "summary": 2.2, "description": 1.5, "columns": 1.0, "notes": 0.7}
_SATURATION = 2.2
# Less than BM25's usual 0.75: a mart is wide because it holds more, not because it is wordy.
_LENGTH_PENALTY = 0.5
# Under 1, because a question's rarest word is often an aside, and its subject is a common one.
_RARITY_POWER = 0.7
_LOOK_ALIKE, _COMPARED = 0.2, 30


@dataclass(frozen=True)
class Ranking:
    scores: dict[int, float]
    held: dict[str, list[tuple[str, dict[int, float]]]]
    """For each field, each word of the question with the nodes that hold it, and how surely."""

    def words_in(self, number: int, *fields: str) -> dict[str, float]:
        found: dict[str, float] = {}
        for word, holders in (each for name in fields for each in self.held[name]):
            if number in holders:
                found[word] = max(holders[number], found.get(word, 0))
        return found


def rank_nodes(index: Index, terms: Sequence[Term]) -> Ranking:
    lengths, standing = index.fact("lengths"), index.fact("standing")
    ranking = Ranking(defaultdict(float), {name: [] for name in FIELDS})
    for term in terms:
        frequency: dict[int, float] = defaultdict(float)
        surest: dict[int, float] = defaultdict(float)
        for name, length in zip(FIELDS, lengths, strict=True):
            holders, weight = _holders(index, term, name), _FIELD_WEIGHTS[name]
            ranking.held[name].append((term.word, holders))
            for number, sureness in holders.items():
                frequency[number] += sureness * weight / (1 + _LENGTH_PENALTY * (length[number] - 1))
                if sureness > surest[number]:
                    surest[number] = sureness
        common = sum(each**2 for each in surest.values())
        worth = term.weight * math.log(1 + (len(standing) - common + 0.5) / (common + 0.5)) ** _RARITY_POWER
        for number, each in frequency.items():
            ranking.scores[number] += standing[number] * worth * surest[number] ** 0.5 * each / (each + _SATURATION)
    _spread_look_alikes(index, ranking.scores)
    return ranking


def _spread_look_alikes(index: Index, scores: dict[int, float]) -> None:
    """Lower a model whose name is much like a better one's, so that one family of tables doesn't fill the page."""
    types = index.fact("types")
    best = heapq.nlargest(_COMPARED, (each for each in scores if types[each] == "model"), key=scores.__getitem__)
    words = {
        at: set(WORD.findall(identifiers(name).lower())) for at, name in index.among("select id, name from nodes", best)
    }
    pending = {number: scores[number] for number in best}
    while pending:
        placed = max(pending, key=scores.__getitem__)
        del pending[placed]
        for number, score in pending.items():
            overlap = len(words[number] & words[placed]) / max(1, len(words[number] | words[placed]))
            scores[number] = min(scores[number], score * (1 - _LOOK_ALIKE * overlap))


def _holders(index: Index, term: Term, field_name: str) -> dict[int, float]:
    found: dict[int, float] = {}
    for query, sureness in term.queries():
        for (number,) in index.rows("select rowid from words where words match ?", f"{field_name}: ({query})"):
            found.setdefault(number, sureness)
    return found
