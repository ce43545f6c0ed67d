"""Scores nodes by BM25F over their words, times their importance in the project."""

import heapq
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from kpi.catalog.index import Index
from kpi.catalog.search.documents import FIELDS
from kpi.catalog.search.terms import Term
from kpi.catalog.search.words import WORD, identifiers
from kpi.policy import search as policy

_COMPARED_NAMES = 30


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
    lengths, importance = index.fact("lengths"), index.fact("importance")
    ranking = Ranking(defaultdict(float), {name: [] for name in FIELDS})
    weights = {
        "name": policy.IN_NAME,
        "folder": policy.IN_FOLDER,
        "summary": policy.IN_SUMMARY,
        "description": policy.IN_DESCRIPTION,
        "columns": policy.IN_COLUMN_NAME,
        "notes": policy.IN_COLUMN_DESCRIPTION,
    }
    for term in terms:
        frequency: dict[int, float] = defaultdict(float)
        surest: dict[int, float] = defaultdict(float)
        for name, length in zip(FIELDS, lengths, strict=True):
            if not weights[name]:
                continue
            holders, weight = _holders(index, term, name), weights[name]
            ranking.held[name].append((term.word, holders))
            for number, sureness in holders.items():
                frequency[number] += sureness * weight / (1 + policy.LENGTH_PENALTY * (length[number] - 1))
                if sureness > surest[number]:
                    surest[number] = sureness
        # How many nodes hold the word. One that holds only a word like it counts as a fraction.
        common = sum(each**2 for each in surest.values())
        worth = term.weight * math.log(1 + (len(importance) - common + 0.5) / (common + 0.5)) ** policy.RARITY_POWER
        for number, each in frequency.items():
            ranking.scores[number] += (
                importance[number] * worth * surest[number] ** 0.5 * each / (each + policy.SATURATION)
            )
    _lower_similar_names(index, ranking.scores)
    return ranking


def _lower_similar_names(index: Index, scores: dict[int, float]) -> None:
    """Lower a model whose name is much like a better one's, so that one family of tables doesn't fill the page."""
    types = index.fact("types")
    best = heapq.nlargest(_COMPARED_NAMES, (each for each in scores if types[each] == "model"), key=scores.__getitem__)
    words = {
        at: set(WORD.findall(identifiers(name).lower())) for at, name in index.among("select id, name from nodes", best)
    }
    pending = {number: scores[number] for number in best}
    while pending:
        placed = max(pending, key=scores.__getitem__)
        del pending[placed]
        for number, score in pending.items():
            overlap = len(words[number] & words[placed]) / max(1, len(words[number] | words[placed]))
            scores[number] = min(scores[number], score * (1 - policy.SIMILAR_NAME_PENALTY * overlap))


def _holders(index: Index, term: Term, field_name: str) -> dict[int, float]:
    found: dict[int, float] = {}
    for query, sureness in term.queries():
        for (number,) in index.rows("select rowid from words where words match ?", f"{field_name}: ({query})"):
            found.setdefault(number, sureness)
    return found
