"""The annotations in `meta`, however they were typed. Plain prose is accepted in place of any list or mapping."""

import re
from collections.abc import Collection, Iterator
from typing import Literal

from kpi.catalog.artifacts import Json, listed, mapping
from kpi.catalog.values import JoinKey, Risk
from kpi.errors import nearest

RISK_KINDS = ("zero_rows", "late_arriving", "duplicates", "other")
CARDINALITIES = ("many_to_one", "one_to_one", "one_to_many", "many_to_many")
IDENTIFIER = re.compile(r"[A-Za-z_][A-Za-z0-9_.]*")

_SEPARATOR = re.compile(r"\s*[,、，;+×\n]\s*")
_ARROW = re.compile(r"([\w.]+)\s*(?:->|→|=>|=)\s*(\w+\.[\w.]*\w)")
_DIRECTIONS: dict[str, Literal["up", "down"]] = {
    "up": "up",
    "higher": "up",
    "increase": "up",
    "down": "down",
    "lower": "down",
    "decrease": "down",
}


def meta_of(entry: Json) -> Json:
    """`config.meta` over the older top-level `meta`, over that of a table's source."""
    older, newer = entry.get("meta"), mapping(entry.get("config")).get("meta")
    shared = entry.get("source_meta")
    return mapping(shared) | mapping(older) | mapping(newer) if older or newer or shared else {}


def column_meta(column: Json, table_meta: Json) -> Json:
    """dbt 2 copies a table's `meta` onto each of its columns. A `pii` that is no list may be the column's own."""
    return {
        key: value
        for key, value in meta_of(column).items()
        if table_meta.get(key) != value or (key == "pii" and not isinstance(value, list))
    }


def prose(value: object) -> str:
    if isinstance(value, list):
        return " ".join(filter(None, map(prose, value)))
    if isinstance(value, dict):
        return "; ".join(f"{key}: {prose(each)}" for key, each in value.items())
    return "" if value is None else str(value).strip()


def keyword(value: object) -> str:
    """`Many-to-one` and `many to one` are both `many_to_one`."""
    return re.sub(r"[\s-]+", "_", prose(value).lower())


def items(value: object) -> tuple[str, ...]:
    """The members of a list, or of a string that lists them with commas."""
    parts = _SEPARATOR.split(value) if isinstance(value, str) else map(prose, listed(value))
    return tuple(dict.fromkeys(filter(None, (part.strip() for part in parts))))


def flag(value: object) -> bool | None:
    """Anything but a plain no is a yes, so that `pii: email` errs towards masking."""
    return None if value is None else keyword(value) not in ("false", "no", "none", "off", "0", "n", "")


def read_direction(value: object) -> Literal["up", "down"] | None:
    return _DIRECTIONS.get(keyword(value).split("_")[0])


def read_owner(value: object) -> str | None:
    return prose(mapping(value).get("name") or mapping(value).get("email") or value or None) or None


def read_grain(value: object, columns: Collection[str]) -> tuple[tuple[str, ...], str]:
    """The grain as columns, or else as prose. `columns` are the known ones, in lower case."""

    def is_column(word: str) -> bool:
        if word.lower() in columns:
            return True
        # Outside a list, a plain word such as "daily" is prose, unless it looks like a slip for a column.
        return (
            bool(IDENTIFIER.fullmatch(word))
            and not word.endswith(".")
            and bool(isinstance(value, list) or "_" in word or nearest(word.lower(), columns, 0.85))
        )

    words = items(value)
    return (words, "") if all(map(is_column, words)) else ((), prose(value))


def read_metric_names(value: object, known: Collection[str]) -> tuple[str, ...]:
    """The names in a list, known or not, and the known names that a sentence mentions."""
    names: list[str] = []
    words = items(value)
    is_list = all(map(IDENTIFIER.fullmatch, words))
    for word in words:
        if (is_list or isinstance(value, list)) and IDENTIFIER.fullmatch(word):
            names.append(word.lower().rstrip("."))
        else:
            names += [name for name in re.findall(r"[a-z0-9_]+", word.lower()) if name in known]
    return tuple(dict.fromkeys(names))


def read_join_keys(value: object) -> Iterator[JoinKey]:
    """Each key with `to` as written: only the caller knows which part of `a.b` names a table."""
    for entry in listed(value):
        if isinstance(entry, dict) and entry.keys() & {"column", "columns", "to"}:
            cardinality = keyword(entry.get("cardinality"))
            yield JoinKey(
                columns=items(entry.get("column") or entry.get("columns")),
                to=", ".join(items(entry.get("to"))),
                cardinality=cardinality if cardinality in CARDINALITIES else None,
                note=prose(entry.get("note")),
            )
        elif isinstance(entry, dict):
            yield from read_join_keys([f"{column} -> {prose(to)}" for column, to in entry.items()])
        elif arrow := _ARROW.fullmatch(prose(entry)):
            yield JoinKey(columns=(arrow[1],), to=arrow[2])
        elif prose(entry):
            yield JoinKey(note=prose(entry))


def read_risks(value: object, origin: str, origin_id: str, metrics: Collection[str]) -> Iterator[Risk]:
    for entry in listed(value):
        if isinstance(entry, dict) and entry.keys() & {"kind", "note", "check_with"}:
            kind, note = keyword(entry.get("kind")), prose(entry.get("note"))
            check_with = next(iter(read_metric_names(entry.get("check_with"), metrics)), None)
            yield Risk(kind if kind in RISK_KINDS else "other", note, check_with, origin, origin_id)
        elif keyword(entry) in RISK_KINDS:
            yield Risk(keyword(entry), "", None, origin, origin_id)
        elif entry and prose(entry):
            yield Risk("other", prose(entry), None, origin, origin_id)
