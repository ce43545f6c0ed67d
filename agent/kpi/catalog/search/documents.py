"""Writes each node into the full-text index."""

import re
import sqlite3
from collections import defaultdict
from collections.abc import Mapping, Sequence

from kpi.catalog.rows import encode
from kpi.catalog.search.importance import importances, subject_folders, tables_under
from kpi.catalog.search.words import TOKENIZER, WORD, identifiers, indexable
from kpi.catalog.values import Metric, Node
from kpi.text.words import stem

FIELDS = ("name", "folder", "summary", "description", "columns", "notes")

# A description's first sentence says what the table is. The rest is mostly about how it is made.
_FIRST_SENTENCE = re.compile(r".*?(?:[.!?](?=\s)|。|$)", re.DOTALL)


def write_documents(
    database: sqlite3.Connection, nodes: Mapping[str, Node], metrics: Sequence[Metric], superseded: set[str]
) -> None:
    labels = {metric.unique_id: " ".join((metric.label, *metric.aliases)) for metric in metrics}
    # A table is also found by the names of the metrics on it, which may be the only words in the asker's language.
    served: dict[str, list[str]] = defaultdict(list)
    for metric in metrics:
        for table in tables_under(nodes[metric.unique_id], nodes):
            served[table].append(f"{metric.name} {labels[metric.unique_id]}")
    documents = [
        (
            identifiers(f"{node.name} {labels.get(key, '')}"),
            identifiers(subject_folders(node)),
            indexable(f"{(summary := _summary(node.description))} {node.grain_note}"),
            indexable(f"{node.description.removeprefix(summary)} {node.usage}"),
            identifiers(" ".join([*(column.name for column in node.columns), *served[key]])),
            indexable(" ".join(f"{column.description} {column.usage}" for column in node.columns)),
        )
        for key, node in nodes.items()
    ]
    database.execute(
        f"create virtual table words using fts5({', '.join(FIELDS)}, "
        f"content='', columnsize=0, detail=column, tokenize='{TOKENIZER}')"
    )
    database.executemany(
        f"insert into words (rowid, {', '.join(FIELDS)}) values (?{', ?' * len(FIELDS)})",
        ((number, *document) for number, document in enumerate(documents)),
    )
    # Words are indexed as written, and a search looks up the forms of each stem. Few distinct words need stemming.
    database.execute("create virtual table temp.vocabulary using fts5vocab(main, words, row)")
    database.execute("create table forms (stem text, word text, primary key (stem, word)) without rowid")
    indexed = database.execute("select term from vocabulary").fetchall()
    database.executemany("insert into forms values (?, ?)", ((stem(word), word) for (word,) in indexed))
    importance = list(importances(nodes, superseded).values())
    database.execute("create table reasons (id integer primary key, body text)")
    database.executemany("insert into reasons values (?, ?)", enumerate(encode(each.reasons) for each in importance))
    named = [FIELDS.index("name"), FIELDS.index("columns")]
    names = {name for document in documents for field in named for name in document[field].lower().split()}
    facts = {
        "importance": [each.weight for each in importance],
        "types": [node.resource_type for node in nodes.values()],
        "lengths": [_relative([len(each[field].strip()) for each in documents]) for field in range(len(FIELDS))],
        "name_words": sorted({word for word in WORD.findall(" ".join(names)) if word.isascii() and word.isalpha()}),
    }
    database.executemany("insert into facts values (?, ?)", ((name, encode(body)) for name, body in facts.items()))


def _summary(description: str) -> str:
    return found[0] if (found := _FIRST_SENTENCE.match(description)) else ""


def _relative(lengths: list[int]) -> list[float]:
    usual = sum(lengths) / max(1, sum(map(bool, lengths))) or 1
    return [round(length / usual, 2) for length in lengths]
