"""Look-ups in the SQLite index: nodes by name, and the lineage between them."""

import json
import sqlite3
import weakref
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

from kpi.catalog.artifacts import UnreadableArtifactError
from kpi.catalog.rows import decode_node, decode_risks
from kpi.catalog.values import Node, Risk
from kpi.errors import InputError, UnclearError, suggest

Direction = Literal["upstream", "downstream"]

_STEPS = {"upstream": ("child", "parent"), "downstream": ("parent", "child")}
_SHOWN_CHOICES = 20


class Index:
    def __init__(self, path: Path) -> None:
        try:
            # The file is replaced and never changed, so it needs no locks, and threads can share it.
            self.database = sqlite3.connect(
                f"{path.as_uri()}?mode=ro&immutable=1", uri=True, check_same_thread=False, cached_statements=0
            )
            weakref.finalize(self, self.database.close)
            self.metadata: dict[str, Any] = self.fact("metadata")
        except sqlite3.DatabaseError as error:
            raise UnreadableArtifactError(f"Can't open the index {path}: {error}. Delete it and try again.") from None
        self._nodes: dict[int, Node] = {}

    def rows(self, query: str, *parameters: object) -> list[Any]:
        safe = [each.encode(errors="replace").decode() if isinstance(each, str) else each for each in parameters]
        return self.database.execute(query, safe).fetchall()

    def fact(self, name: str) -> Any:
        return json.loads(self.rows("select body from facts where name = ?", name)[0][0])

    def node(self, number: int) -> Node:
        if number not in self._nodes:
            self._nodes[number] = decode_node(self.rows("select body from bodies where id = ?", number)[0][0])
        return self._nodes[number]

    def named(self, name: str) -> list[tuple[int, int, str, str]]:
        """The rank, number, unique id and type of each node that a name could mean, likeliest first."""
        query = "select min(rank), id, unique_id, resource_type from names join nodes using (id) where names.name = ?"
        return self.rows(f"{query} group by id order by 1, unique_id", name.strip().lower())

    def number(self, name: str, resource_types: Iterable[str] = ()) -> int:
        """The node that a name means. As in dbt's selectors, `metric:orders` says which kind is meant."""
        kinds = set(resource_types)
        exact = self.rows("select id, resource_type from nodes where unique_id = ?", name)
        if exact and (not kinds or exact[0][1] in kinds):
            return int(exact[0][0])
        kind, colon, bare = name.partition(":")
        if colon and not self.named(name):
            name, kinds = bare, {kind.strip().lower()}
        found = [row for row in self.named(name) if not kinds or row[3] in kinds]
        if not found:
            raise InputError(self._unknown(name, kinds))
        choices = [unique_id for rank, _, unique_id, _ in found if rank == found[0][0]][:_SHOWN_CHOICES]
        if len(choices) > 1:
            raise UnclearError(f"More than one thing is named {name}. Choose from: {', '.join(choices)}.", choices)
        return found[0][1]

    def reached(self, number: int, direction: Direction) -> list[int]:
        """Every node that way from this one, in topological order."""
        near, far = _STEPS[direction]
        query = f"with recursive found(id) as (select ? union select {far} from edges join found on {near} = id)"
        return [each for (each,) in self.rows(f"{query} select id from found order by id", number) if each != number]

    def neighbours(self, number: int, direction: Direction) -> list[int]:
        near, far = _STEPS[direction]
        return [each for (each,) in self.rows(f"select {far} from edges where {near} = ? order by 1", number)]

    def by_distance(self, number: int, direction: Direction, depth: int | None = None) -> list[tuple[int, int, int]]:
        """Each node that way, nearest first, with its distance and the neighbour by which it was reached."""
        near, far = _STEPS[direction]
        query = f"select {far}, min({near}) from edges where {near} in (select value from json_each(?)) group by 1"
        found: list[tuple[int, int, int]] = []
        seen, edge, distance = {number}, [number], 0
        while edge and distance != depth:
            distance += 1
            step = [(at, distance, via) for at, via in self.rows(query, json.dumps(edge)) if at not in seen]
            edge = [at for at, _, _ in step]
            seen.update(edge)
            found += step
        return found

    def names_below(self, number: int, resource_type: str) -> list[str]:
        """The nodes of one type that are built on this one, nearest first."""
        below = [at for at, _, _ in self.by_distance(number, "downstream")]
        query = (
            "select name from json_each(?) cross join nodes on nodes.id = value where resource_type = ? order by key"
        )
        return [name for (name,) in self.rows(query, json.dumps(below), resource_type)]

    def risks(self, number: int) -> list[Risk]:
        rows = self.among("select body from risks", [*self.reached(number, "upstream"), number])
        return [risk for (body,) in rows for risk in decode_risks(body)]

    def among(self, query: str, numbers: Iterable[int]) -> list[Any]:
        """The rows of `query` for these nodes, in topological order."""
        return self.rows(f"{query} where id in (select value from json_each(?)) order by id", json.dumps(list(numbers)))

    def _unknown(self, name: str, kinds: set[str]) -> str:
        if name.strip().lower() in self.fact("disabled"):
            return f"{name} is disabled in this project. Set `enabled: true` on it to use it."
        rows = self.rows("select name, resource_type from nodes")
        hint = suggest(name[:200], (each for each, kind in rows if not kinds or kind in kinds))
        what = " or ".join(sorted(kinds)).replace("_", " ") or "model, source, metric or exposure"
        return f"There is no {what} named {name[:200]!r}.{hint or ' Look for it with `kpi search`.'}"
