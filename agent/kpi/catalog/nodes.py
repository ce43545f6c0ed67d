"""The nodes of a manifest as typed values, parents before children."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

from kpi.catalog.annotations import column_meta, flag, items, meta_of, prose, read_grain, read_owner, read_risks
from kpi.catalog.artifacts import Artifacts, Json, listed, mapping, parents_of
from kpi.catalog.keys import Keys, is_unique, tested_tables
from kpi.catalog.names import TableNames
from kpi.catalog.values import TABLE_TYPES, Column, JoinKey, Node
from kpi.errors import InputError

_SECTIONS = ("sources", "nodes", "semantic_models", "metrics", "saved_queries", "exposures", "functions")
_NOT_IN_LINEAGE = ("test", "unit_test", "operation", "analysis", "sql_operation", "rpc")


class Graph:
    """A manifest's enabled entries and their nodes. A kind of node that dbt adds later is kept, as a plain one."""

    def __init__(self, artifacts: Artifacts) -> None:
        enabled = {
            unique_id: entry
            for section in _SECTIONS
            for unique_id, entry in mapping(artifacts.manifest.get(section)).items()
            if mapping(entry.get("config")).get("enabled") is not False
        }
        for unique_id, entry in enabled.items():
            entry.setdefault("resource_type", unique_id.partition(".")[0])
        self.entries = {key: entry for key, entry in enabled.items() if entry["resource_type"] not in _NOT_IN_LINEAGE}
        self.tests = {key: entry for key, entry in enabled.items() if entry["resource_type"] == "test"}
        self.metric_names = {entry["name"] for entry in self.entries.values() if entry["resource_type"] == "metric"}
        self.tables = TableNames(self.entries)
        self.tested = {unique_id: tested_tables(test, self.tables) for unique_id, test in self.tests.items()}
        self._artifacts = artifacts
        self._keys = Keys(self.entries, self.tests, self.tables)
        self._project = mapping(artifacts.manifest.get("metadata")).get("project_name")
        self._test_counts: dict[str, int] = {}
        for tables in self.tested.values():
            for table in tables:
                self._test_counts[table] = self._test_counts.get(table, 0) + 1
        self._outdated: set[str] = set()
        plain = {unique_id: self._node(unique_id, parents) for unique_id, parents in self._in_order()}
        self.nodes = {unique_id: _with_cardinalities(node, plain) for unique_id, node in plain.items()}

    def _in_order(self) -> Iterator[tuple[str, tuple[str, ...]]]:
        # dbt lists a manifest's entries in the order of parsing, which differs from run to run.
        parents = {
            unique_id: tuple(sorted(each for each in parents_of(entry) if each in self.entries and each != unique_id))
            for unique_id, entry in self.entries.items()
        }
        sorter = TopologicalSorter(parents)
        try:
            sorter.prepare()
        except CycleError as error:
            raise InputError(f"These depend on each other: {' → '.join(error.args[1])}. Remove one ref.") from None
        while ready := sorter.get_ready():
            for unique_id in sorted(ready, key=lambda each: (not each.startswith("source."), each)):
                yield unique_id, parents[unique_id]
            sorter.done(*ready)

    def _node(self, unique_id: str, parents: tuple[str, ...]) -> Node:
        entry = self.entries[unique_id]
        config, meta, kind = mapping(entry.get("config")), meta_of(entry), entry["resource_type"]
        path = str(entry.get("original_file_path") or "").replace("\\", "/")
        if path in self._artifacts.changed_since_listed or not self._outdated.isdisjoint(parents):
            self._outdated.add(unique_id)
        in_warehouse = {} if unique_id in self._outdated else self._artifacts.warehouse_columns.get(unique_id, {})
        columns = _columns(entry, in_warehouse, meta.get("pii"))
        declared, note = read_grain(meta["grain"], {c.name.lower() for c in columns}) if "grain" in meta else ((), "")
        unique = self._keys.unique_keys(unique_id)
        grain, basis = (declared, "") if declared or not unique else unique[0]
        partition = config.get("partition_by")
        patch = str(entry.get("patch_path") or "").rpartition("://")[2].replace("\\", "/")
        return Node(
            unique_id=unique_id,
            name=entry["name"],
            resource_type=kind,
            package=entry.get("package_name") or "",
            description=prose(entry.get("description")),
            relation=_relation(entry),
            path=path,
            yaml_path=patch or (path if path.endswith((".yml", ".yaml")) else None),
            materialized=config.get("materialized"),
            version=None if entry.get("version") is None else str(entry["version"]),
            columns=columns,
            columns_complete=bool(
                in_warehouse or mapping(entry.get("contract") or config.get("contract")).get("enforced")
            ),
            grain=grain,
            grain_inferred=bool(basis),
            grain_note=note,
            grain_basis=basis,
            unique_keys=tuple(dict.fromkeys(filter(None, (grain, *(key for key, _ in unique))))),
            join_keys=self._keys.join_keys(unique_id, meta.get("join_keys")),
            risks=tuple(read_risks(meta.get("pipeline_risk"), entry["name"], unique_id, self.metric_names)),
            usage=prose(meta.get("usage")),
            owner=read_owner(meta.get("owner") or entry.get("owner")),
            partition_column=partition.get("field") if isinstance(partition, dict) else None,
            tests=self._test_counts.get(unique_id, 0),
            parents=parents,
            installed=bool(self._project) and entry.get("package_name") != self._project,
        )


def _relation(entry: Json) -> str | None:
    if entry["resource_type"] not in TABLE_TYPES:
        return mapping(entry.get("node_relation")).get("relation_name")
    if mapping(entry.get("config")).get("materialized") == "ephemeral":
        return None
    # Before dbt 1.4, only a model that has been compiled has its relation's name.
    parts = (entry.get("database"), entry.get("schema"), entry.get("alias") or entry["name"])
    return entry.get("relation_name") or ".".join(filter(None, parts))


def _columns(entry: Json, in_warehouse: Json, table_pii: object) -> tuple[Column, ...]:
    documented = mapping(entry.get("columns"))
    if entry["resource_type"] == "semantic_model":
        documented = {
            element["name"]: element | {"data_type": f"{element.get('type') or element.get('agg')} {role}"}
            for role, section in (("entity", "entities"), ("dimension", "dimensions"), ("measure", "measures"))
            for element in listed(entry.get(section))
        }
    columns, table_meta = {}, meta_of(entry)
    for name, column in documented.items():
        meta, description = column_meta(column, table_meta), (column.get("description") or "").strip()
        notes = (prose(meta.get("usage")), flag(meta.get("pii"))) if meta else ()
        columns[name.lower()] = Column(name, column.get("data_type"), description, *notes)
    if in_warehouse:
        columns = {
            name.lower(): replace(
                columns.get(name.lower()) or Column(name, description=prose(column.get("comment"))),
                type=column.get("type"),
            )
            for name, column in in_warehouse.items()
        } | {
            name: column for name, column in columns.items() if column.pii and name not in map(str.lower, in_warehouse)
        }
    # On a table, `pii` names its personal columns, or says that all are.
    for name in list(columns) if table_pii is True else items(table_pii) if isinstance(table_pii, list) else ():
        column = columns.get(name.lower()) or Column(name)
        columns[name.lower()] = replace(column, pii=column.pii is not False)
    return tuple(columns.values())


def _with_cardinalities(node: Node, nodes: Mapping[str, Node]) -> Node:
    def completed(key: JoinKey) -> JoinKey:
        if key.cardinality or not key.to_id or not nodes[key.to_id].unique_keys:
            return key
        here = "one" if is_unique(key.columns, node.unique_keys) else "many"
        there = "one" if is_unique(key.to_columns, nodes[key.to_id].unique_keys) else "many"
        return replace(key, cardinality=f"{here}_to_{there}")

    return replace(node, join_keys=tuple(map(completed, node.join_keys))) if node.join_keys else node
