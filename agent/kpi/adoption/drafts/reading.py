"""A draft's YAML, as plain data of bounded size."""

from collections.abc import Iterator
from typing import Any

import yaml

from kpi.errors import InputError

Json = dict[str, Any]
Definitions = dict[str, list[Json]]
"""The entries of each section."""

SECTIONS = ("semantic_models", "metrics", "saved_queries")
MAX_CHARACTERS = 50_000
_MAX_DEPTH = 12


def read_definitions(text: str) -> Definitions:
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"A draft can have {MAX_CHARACTERS:,} characters at most. Split it.")
    try:
        _refuse_unbounded(text)
        content = yaml.safe_load(text)
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(f"The draft is not valid YAML: {error}\nQuote any text that starts with {{{{.") from None
    sections = {k: v for k, v in content.items() if k != "version" and v} if isinstance(content, dict) else {}
    if not sections or not set(sections) <= set(SECTIONS):
        raise InputError(f"A draft is dbt YAML with one or more of these keys, and no other: {', '.join(SECTIONS)}.")
    return {section: entries(sections, section) for section in SECTIONS if section in sections}


def entries(holder: Json, key: str) -> list[Json]:
    found = holder.get(key) or []
    if not isinstance(found, list) or not all(isinstance(e, dict) and isinstance(e.get("name"), str) for e in found):
        raise InputError(f"`{key}` must be a list, and each of its entries must have a `name`.")
    return found


def texts_under(value: object, *keys: str, inside: bool = False) -> Iterator[str]:
    """Every text that stands under one of the keys, at any depth."""
    if isinstance(value, dict):
        for key, each in value.items():
            yield from texts_under(each, *keys, inside=inside or key in keys) if key != "meta" else ()
    elif isinstance(value, list):
        for each in value:
            yield from texts_under(each, *keys, inside=inside)
    elif inside and value is not None:
        yield str(value)


def _refuse_unbounded(text: str) -> None:
    depth = 0
    for event in yaml.parse(text, yaml.SafeLoader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if isinstance(event, yaml.AliasEvent) or depth > _MAX_DEPTH:
            raise InputError(f"A draft can't use YAML aliases, or nest over {_MAX_DEPTH} deep. Write it out plainly.")
