"""Grains and join keys: as declared, or else inferred from tests, constraints and entities."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace

from kpi.catalog.annotations import IDENTIFIER, items, read_join_keys
from kpi.catalog.artifacts import Json, listed, mapping, parents_of
from kpi.catalog.names import TableNames
from kpi.catalog.values import JoinKey

Key = tuple[str, ...]

_PRIMARY_KEY, _PRIMARY_ENTITY, _UNIQUE_TEST = "a primary key", "a primary entity", "a unique test"
_UNIQUE_CONSTRAINT, _UNIQUE_ENTITY = "a unique constraint", "a unique entity"
_BEST_FIRST = (_PRIMARY_KEY, _PRIMARY_ENTITY, _UNIQUE_TEST, _UNIQUE_CONSTRAINT, _UNIQUE_ENTITY)
_UNIQUENESS_TESTS = {
    "unique": "column_name",
    "expect_column_values_to_be_unique": "column_name",
    "unique_combination_of_columns": "combination_of_columns",
    "expect_compound_columns_to_be_unique": "column_list",
}
# Hundreds of tables can share one primary entity, and listing every pair would help nobody.
_TABLES_PER_ENTITY = 5


def tested_tables(test: Json, tables: TableNames) -> list[str]:
    """The table that a generic test is attached to, or all that a singular test reads."""
    arguments = mapping(mapping(test.get("test_metadata")).get("kwargs"))
    attached = test.get("attached_node") or tables.find(str(arguments.get("model")), test.get("package_name", ""))
    return [attached] if attached else parents_of(test)


class Keys:
    """Every sign in a manifest of what is unique in a table, and of what it joins."""

    def __init__(self, entries: Mapping[str, Json], tests: Mapping[str, Json], tables: TableNames) -> None:
        self._entries, self._tables = entries, tables
        self._unique: dict[str, dict[Key, str]] = defaultdict(dict)
        self._joins: dict[str, list[JoinKey]] = defaultdict(list)
        for test in tests.values():
            self._read_test(test)
        for unique_id, entry in entries.items():
            self._read_constraints(unique_id, entry)
        self._read_entities()

    def unique_keys(self, unique_id: str) -> list[tuple[Key, str]]:
        """Each set of columns that is unique, with the sign of it. The likeliest grain is first."""
        return sorted(self._unique.get(unique_id, {}).items(), key=lambda each: (_BEST_FIRST.index(each[1]), each[0]))

    def join_keys(self, unique_id: str, declared: object) -> tuple[JoinKey, ...]:
        package = self._entries[unique_id].get("package_name", "")
        keys = [self._resolved(key, package) for key in read_join_keys(declared)]
        seen = {(_folded(key.columns), key.to_id) for key in keys}
        for key in sorted(self._joins.get(unique_id, ()), key=lambda key: (key.columns, key.to, key.note)):
            if (_folded(key.columns), key.to_id) not in seen:
                seen.add((_folded(key.columns), key.to_id))
                keys.append(key)
        return tuple(keys)

    def _resolved(self, key: JoinKey, package: str) -> JoinKey:
        if not key.to:
            return key
        targets = items(key.to) if "(" not in key.to else (key.to,)
        table, _, _ = targets[0].rpartition(".")
        if whole := self._tables.find(targets[0], package) if not self._tables.find(table, package) else None:
            return replace(key, to=self._entries[whole]["name"], to_id=whole, to_columns=key.columns)
        if not table:
            return replace(key, to_columns=key.columns)
        to_id = self._tables.find(table, package)
        to_columns = tuple(target.rpartition(".")[2] for target in targets)
        return replace(key, to=self._entries[to_id]["name"] if to_id else table, to_id=to_id, to_columns=to_columns)

    def _add_unique(self, unique_id: str, columns: object, basis: str) -> None:
        key = tuple(column for each in listed(columns) for column in _columns_in(str(each)))
        if key:
            known = self._unique[unique_id]
            known[key] = min(basis, known.get(key, basis), key=_BEST_FIRST.index)

    def _add_join(self, unique_id: str, columns: Key, to_id: str | None, to_columns: Key, basis: str) -> None:
        if to_id is not None and to_id in self._entries and columns and to_columns:
            name = self._entries[to_id]["name"]
            self._joins[unique_id].append(JoinKey(columns, name, to_columns, to_id, inferred=True, note=basis))

    def _read_test(self, test: Json) -> None:
        generic = mapping(test.get("test_metadata"))
        name, arguments = generic.get("name", ""), mapping(generic.get("kwargs"))
        if name not in _UNIQUENESS_TESTS and name not in ("relationships", "relationships_where"):
            return
        arguments = {"column_name": test.get("column_name")} | arguments | mapping(arguments.get("arguments"))
        for table in tested_tables(test, self._tables)[-1:]:
            if name not in _UNIQUENESS_TESTS:
                to_id = self._tables.find(str(arguments.get("to")), test.get("package_name", ""))
                columns, to_columns = (_columns_in(str(arguments.get(each) or "")) for each in ("column_name", "field"))
                self._add_join(table, columns, to_id, to_columns, "a relationships test")
            # A test with a filter says nothing of the rows that it leaves out.
            elif not (mapping(test.get("config")).get("where") or arguments.get("row_condition")):
                self._add_unique(table, arguments.get(_UNIQUENESS_TESTS[name]), _UNIQUE_TEST)

    def _read_constraints(self, unique_id: str, entry: Json) -> None:
        for constraint, columns in _constraints(entry):
            if constraint.get("type") == "primary_key":
                self._add_unique(unique_id, columns, _PRIMARY_KEY)
            elif constraint.get("type") == "unique":
                self._add_unique(unique_id, columns, _UNIQUE_CONSTRAINT)
            elif constraint.get("type") == "foreign_key":
                to, to_columns = _foreign_target(constraint)
                # Compiling a model turns `ref('x')` here into the table's SQL name.
                to_id = self._tables.find(to if "(" in to else to.rpartition(".")[2].strip('"`'), entry["package_name"])
                self._add_join(unique_id, tuple(columns), to_id, to_columns, "a foreign key")

    def _read_entities(self) -> None:
        owners: dict[str, list[tuple[bool, str, Key]]] = defaultdict(list)
        entities = [
            (table, entity, _columns_in(str(entity.get("expr") or entity["name"])))
            for entry in self._entries.values()
            if entry["resource_type"] == "semantic_model"
            for table in parents_of(entry)[:1]
            for entity in listed(entry.get("entities"))
        ]
        for table, entity, columns in entities:
            if entity.get("type") in ("primary", "unique"):
                is_primary = entity["type"] == "primary"
                self._add_unique(table, list(columns), _PRIMARY_ENTITY if is_primary else _UNIQUE_ENTITY)
                owners[entity["name"]].append((not is_primary, table, columns))
        nearest = {name: sorted(tables)[:_TABLES_PER_ENTITY] for name, tables in owners.items()}
        for table, entity, columns in entities:
            for _, to_id, to_columns in nearest.get(entity["name"], ()):
                if (to_id, to_columns) != (table, columns):
                    self._add_join(table, columns, to_id, to_columns, f"the entity {entity['name']}")


def is_unique(columns: Key, unique_keys: tuple[Key, ...]) -> bool:
    return any(_folded(key) <= _folded(columns) for key in unique_keys)


def _folded(columns: Key) -> frozenset[str]:
    return frozenset(column.lower() for column in columns)


def _constraints(entry: Json) -> Iterator[tuple[Json, list[str]]]:
    for constraint in listed(entry.get("constraints")):
        yield constraint, listed(constraint.get("columns"))
    for name, column in mapping(entry.get("columns")).items():
        for constraint in column.get("constraints") or ():
            yield constraint, [name]


def _foreign_target(constraint: Json) -> tuple[str, Key]:
    """Before dbt 1.9 it could only be written as SQL: `schema.table (column)`."""
    if constraint.get("to"):
        return str(constraint["to"]), items(constraint.get("to_columns"))
    table, _, columns = str(constraint.get("expression") or "").rpartition("(")
    return table.strip(), tuple(each.strip('"`') for each in items(columns.partition(")")[0]))


def _columns_in(expression: str) -> Key:
    """A column, or the columns that are strung together into a key. Any other expression gives none."""
    if re.fullmatch(r'"[^"]+"|`[^`]+`|[\w.]+', expression.strip()):
        return (expression.strip().strip('"`'),)
    if "||" not in expression and not expression.lstrip("( ").lower().startswith("concat"):
        return ()
    plain = re.sub(r"'[^']*'|(?:\bas\s+|::)\w+|\bconcat(?:_ws)?\b|\bcast\b", " ", expression, flags=re.IGNORECASE)
    return () if re.search(r"\w\(", plain) else tuple(dict.fromkeys(IDENTIFIER.findall(plain)))
