"""The results of a search, each with the reasons for its place."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import closing

from kpi.catalog.index import Index
from kpi.catalog.search.ranking import Ranking, rank_nodes
from kpi.catalog.search.terms import Term, read_terms
from kpi.catalog.search.words import TOKENIZER, identifiers, indexable
from kpi.catalog.values import RESOURCE_TYPES, TABLE_TYPES, Column, Hit, brief
from kpi.errors import InputError, suggest
from kpi.policy import search as policy

MAX_CHARACTERS = 500
_SHOWN = 3
_TABLES_FOR_COLUMNS = 50


def search(index: Index, text: str, limit: int, resource_types: Collection[str], offset: int) -> tuple[Hit, ...]:
    terms = _checked_terms(index, text, resource_types)
    ranking = rank_nodes(index, terms)
    _put_named_first(index, text, ranking)
    scores = ranking.scores
    types = index.fact("types")
    ranked = sorted(scores, key=lambda number: (-scores[number], -number))
    end = offset + limit
    tables = [number for number in ranked if types[number] in TABLE_TYPES][:_TABLES_FOR_COLUMNS]
    columns = _Columns(index, terms)
    columns.read(tables if "column" in resource_types else tables[:_SHOWN])
    found: list[_Found] = [(scores[each], types[each], each, None) for each in ranked]
    found += [
        (scores[number] * policy.COLUMN * share, "column", number, column)
        for number in tables
        for column, share in columns.matching(number)
        # Unless columns were asked for, only one that answers the whole question is a result of its own.
        if share == 1 or "column" in resource_types
    ]
    found = sorted((each for each in found if each[1] in (resource_types or each[1:2])), key=lambda each: -each[0])
    page = (found if resource_types else _interleaved(found, end))[offset:end]
    columns.read([number for _, _, number, _ in page])
    return tuple(_hit(index, number, score, ranking, column, columns) for score, _, number, column in page)


def _checked_terms(index: Index, text: str, resource_types: Collection[str]) -> list[Term]:
    known = (*RESOURCE_TYPES, "column")
    for kind in set(resource_types) - set(known):
        raise InputError(f"{kind!r} is not one of {', '.join(known)}.{suggest(kind, known)}")
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"A search can be {MAX_CHARACTERS} characters long at most. Keep the words that matter.")
    if not (terms := read_terms(text, index)):
        raise InputError("There is no word to search for. Say what you are looking for, as in `kpi search revenue`.")
    return terms


def _put_named_first(index: Index, text: str, ranking: Ranking) -> None:
    """Someone who types a node's whole name wants it, staging or not. One plain word is more likely a subject."""
    best = max(ranking.scores.values(), default=1.0)
    for place, (_, number, _, kind) in enumerate(index.named(text), start=1):
        if kind == "metric" or not text.strip().isalpha():
            if not ranking.words_in(number, "name"):
                ranking.held["name"].append((text.strip(), {number: 1.0}))
            ranking.scores[number] = best * (1 + 0.1 / place)


_Found = tuple[float, str, int, Column | None]


def _interleaved(found: list[_Found], length: int) -> list[_Found]:
    """In order of score, except that a run of metrics, columns or sources can't push every model off the page."""
    models = [each for each in found if each[1] == "model"][::-1]
    others = [each for each in found if each[1] != "model"][::-1]
    merged: list[_Found] = []
    lead = 0
    while (models or others) and len(merged) < length:
        crowded = lead >= (_SHOWN if len(merged) < 2 * _SHOWN else 1)
        take_other = bool(others) and (not models or (others[-1][0] > models[-1][0] and not crowded))
        merged.append(others.pop() if take_other else models.pop())
        lead += 1 if take_other else -1
    return merged


class _Columns:
    """Which columns hold the question's words. Only the few tables that rank well are read."""

    def __init__(self, index: Index, terms: Sequence[Term]) -> None:
        self._index, self._terms = index, terms
        self._shares: dict[int, list[tuple[Column, float]]] = {}

    def matching(self, number: int) -> list[tuple[Column, float]]:
        """With the share of the question that each holds, the best first."""
        return self._shares.get(number, [])

    def read(self, numbers: Sequence[int]) -> None:
        new = [number for number in dict.fromkeys(numbers) if number not in self._shares]
        columns = [(number, column) for number in new for column in self._index.node(number).columns]
        held: dict[int, dict[int, float]] = defaultdict(dict)
        with closing(sqlite3.connect(":memory:")) as database:
            database.execute(f"create virtual table words using fts5(name, notes, tokenize='{TOKENIZER}')")
            database.executemany(
                "insert into words (rowid, name, notes) values (?, ?, ?)",
                ((at, identifiers(each.name), indexable(each.description)) for at, (_, each) in enumerate(columns)),
            )
            for place, term in enumerate(self._terms):
                for query, sureness in term.queries():
                    for field, weight in (("name", 1.0), ("notes", 0.5)):
                        for (at,) in database.execute("select rowid from words(?)", (f"{field}: ({query})",)):
                            held[at][place] = max(held[at].get(place, 0), sureness * weight)
        self._shares |= {number: [] for number in new}
        for at in sorted(held, key=lambda at: (-sum(held[at].values()), at)):
            self._shares[columns[at][0]].append((columns[at][1], sum(held[at].values()) / len(self._terms)))


def _hit(index: Index, number: int, score: float, ranking: Ranking, column: Column | None, columns: _Columns) -> Hit:
    node = index.node(number)
    metrics = index.names_below(number, "metric") if node.resource_type != "metric" else []
    return Hit(
        name=f"{node.name}.{column.name}" if column else node.name,
        resource_type="column" if column else node.resource_type,
        unique_id=node.unique_id,
        score=round(score, 3),
        description=brief(column.description if column else node.description),
        why=(f"a column of {node.name}",) if column else _why(index, number, ranking, columns),
        grain=brief(node.grain_text),
        risks=_few([brief(str(risk)) for risk in index.risks(number)[::-1]]),
        metrics=_few(metrics),
    )


def _why(index: Index, number: int, ranking: Ranking, columns: _Columns) -> tuple[str, ...]:
    def words(*fields: str) -> str:
        found = ranking.words_in(number, *fields)
        return ", ".join(
            word if sureness > policy.SYNONYM else f"a word like {word}" for word, sureness in found.items()
        )

    places = {"name": words("name"), "folder": words("folder"), "description": words("summary", "description")}
    reasons = [f"{place} matches {found}" for place, found in places.items() if found]
    if names := [column.name for column, _ in columns.matching(number)]:
        reasons.append(f"columns {', '.join(_few(names))}")
    elif words("columns"):
        reasons.append(f"its metrics match {words('columns')}")
    return (*reasons, *json.loads(index.among("select body from reasons", [number])[0][0]))


def _few(items: Sequence[str]) -> tuple[str, ...]:
    return (*items[:_SHOWN], f"and {len(items) - _SHOWN} more") if len(items) > _SHOWN + 1 else tuple(items)
