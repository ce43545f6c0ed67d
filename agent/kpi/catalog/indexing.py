"""Turns artifacts into the SQLite index, so that no later command has to load a manifest."""

import gc
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from kpi.catalog.artifacts import Artifacts, UnreadableArtifactError, listed, mapping
from kpi.catalog.faults import find_faults
from kpi.catalog.names import spellings
from kpi.catalog.nodes import Graph
from kpi.catalog.pruning import write_semantics
from kpi.catalog.rows import encode, encode_node
from kpi.catalog.search.documents import write_documents
from kpi.catalog.semantic import Semantics
from kpi.errors import KpiError
from kpi.files import replacing

# A node's id is its place in a topological order.
_SCHEMA = """
pragma journal_mode = off;
pragma synchronous = off;
create table facts (name text primary key, body text);
create table nodes (id integer primary key, unique_id text unique, name text, resource_type text);
create table bodies (id integer primary key, body text);
create table names (name text, rank integer, id integer, primary key (name, rank, id)) without rowid;
create table edges (child integer, parent integer, primary key (child, parent)) without rowid;
create index children on edges (parent, child);
create table risks (id integer primary key, body text);
create table personal (id integer, name text, pii integer, primary key (id, name)) without rowid;
create table joins (unique_id text, body text);
create table code (id integer primary key, compiled integer, sql text);
create table tests (unique_id text primary key, name text, tables text) without rowid;
create table metrics (name text primary key collate nocase, body text) without rowid;
create table semantic (kind text, name text, body text, primary key (kind, name));
create table needs (metric text, kind text, name text, primary key (metric, kind, name)) without rowid;
create table entities (model text, entity text, joinable integer);
create index entities_of_model on entities (model);
create index models_of_entity on entities (entity, joinable);
"""
_LABEL_RANK = 20


def write_index(path: Path, read: Callable[[], Artifacts], origin: Path) -> None:
    """Index what `read` returns. `origin` is the manifest's file, for messages."""
    try:
        with _no_collection(), replacing(path) as scratch, closing(sqlite3.connect(scratch)) as database:
            database.executescript(_SCHEMA)
            _fill(database, read())
            database.commit()
    except (AttributeError, KeyError, TypeError, UnicodeError, sqlite3.ProgrammingError) as error:
        raise UnreadableArtifactError(
            f"{origin} is not laid out like a dbt manifest ({error!r}). Run `dbt parse` to write it again."
        ) from error
    except sqlite3.OperationalError as error:
        raise KpiError(f"Can't write the index {path}: {error}. Check that the disk has room.") from None


@contextmanager
def _no_collection() -> Iterator[None]:
    """A manifest is millions of objects with no cycle, and searching them for one doubles the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _fill(database: sqlite3.Connection, artifacts: Artifacts) -> None:
    graph, semantics = Graph(artifacts), Semantics(artifacts)
    ids = {unique_id: number for number, unique_id in enumerate(graph.nodes)}
    nodes = list(graph.nodes.values())
    metrics = [semantics.metric(node, graph.metric_names) for node in nodes if node.resource_type == "metric"]
    metrics.sort(key=lambda metric: metric.name)
    labels = {metric.name: list(dict.fromkeys((metric.label, *metric.aliases))) for metric in metrics}

    _write_nodes(database, graph, ids)
    database.executemany("insert or replace into metrics values (?, ?)", ((m.name, encode(m)) for m in metrics))
    database.executemany(
        "insert or ignore into names values (?, ?, ?)",
        ((label.lower(), _LABEL_RANK, ids[metric.unique_id]) for metric in metrics for label in labels[metric.name]),
    )
    database.executemany(
        "insert into tests values (?, ?, ?)",
        ((key, test["name"], " ".join(graph.tested[key])) for key, test in sorted(graph.tests.items())),
    )
    write_semantics(database, semantics)
    superseded = {
        key for key, each in graph.entries.items() if str(each.get("version")) != str(each.get("latest_version"))
    }
    write_documents(database, graph.nodes, metrics, superseded)
    disabled = mapping(artifacts.manifest.get("disabled")).values()
    facts = {
        "metadata": mapping(artifacts.manifest.get("metadata")),
        "faults": find_faults(graph),
        "metric_names": labels,
        "disabled": sorted({str(entry.get("name")).lower() for entries in disabled for entry in listed(entries)}),
        "semantic_configuration": mapping(artifacts.semantic_manifest).get("project_configuration"),
    }
    database.executemany("insert into facts values (?, ?)", ((name, encode(body)) for name, body in facts.items()))


def _write_nodes(database: sqlite3.Connection, graph: Graph, ids: dict[str, int]) -> None:
    nodes = list(enumerate(graph.nodes.values()))
    entries = [(ids[unique_id], graph.entries[unique_id]) for unique_id in graph.nodes]
    tables: dict[str, Iterator[tuple[object, ...]]] = {
        "nodes values (?, ?, ?, ?)": ((at, node.unique_id, node.name, node.resource_type) for at, node in nodes),
        "bodies values (?, ?)": ((at, encode_node(node)) for at, node in nodes),
        "names values (?, ?, ?)": (
            (*each, at) for at, node in nodes for each in spellings(node.unique_id, graph.entries[node.unique_id])
        ),
        "edges values (?, ?)": ((at, ids[parent]) for at, node in nodes for parent in node.parents),
        "risks values (?, ?)": ((at, encode(node.risks)) for at, node in nodes if node.risks),
        "personal values (?, ?, ?)": (
            (at, each.name.lower(), each.pii) for at, node in nodes for each in node.columns if each.pii is not None
        ),
        "joins values (?, ?)": (
            (node.unique_id, encode(key)) for _, node in nodes for key in node.join_keys if key.to_id
        ),
        "code values (?, ?, ?)": (
            (at, bool(entry.get("compiled_code")), entry.get("compiled_code") or entry["raw_code"])
            for at, entry in entries
            if entry.get("language", "sql") == "sql" and (entry.get("compiled_code") or entry.get("raw_code"))
        ),
    }
    for table, rows in tables.items():
        database.executemany(f"insert or ignore into {table}", rows)
