"""A result's sentences as a model reads them: each figure followed by its id, and tools in place of commands."""

import re
from collections.abc import Iterable
from functools import cache

from kpi.analyses import ANALYSES
from kpi.result import Figure, Result

_COMMANDS = {
    "search": "search_catalog",
    "describe": "describe",
    "lineage": "lineage",
    "sample": "sample",
    "remember": "remember",
    "sql": "metric_sql",
}
# A flag that follows a command, as in `dbt build --select x`, is that command's.
_COMMAND_OR_FLAG = re.compile(r"`kpi (\w+)`|`(?:kpi|dbt|pip) [^`]*`|`?(?<![\w-])--([a-z][a-z-]*)`?")


def in_tool_terms(text: str) -> str:
    """
    >>> in_tool_terms("Change it with --period, or try `kpi search`.")
    'Change it with `period`, or try `search_catalog`.'
    """

    def renamed(match: re.Match[str]) -> str:
        name = _tools().get(match[1]) if match[1] else match[2] if match[2] in _arguments() else None
        return f"`{name}`" if name else match[0]

    return _COMMAND_OR_FLAG.sub(renamed, text)


def tagged(figure: Figure) -> str:
    return f"{figure.text}{{{figure.id}}}"


def with_ids(text: str, result: Result) -> str:
    """The text, with the figures of each of the result's sentences that it holds followed by their ids."""
    ids: dict[int, str] = {}
    for sentence, mentions in result.sentences.items():
        # A cell that is only a number could be any figure that is written alike.
        if any(map(str.isalpha, _without(sentence, ((each.start, each.end) for each in mentions)))):
            for found in re.finditer(re.escape(sentence), text):
                ids |= {found.start() + each.end: each.figure for each in mentions}
    for end in sorted(ids, reverse=True):
        text = f"{text[:end]}{{{ids[end]}}}{text[end:]}"
    return text


def _without(text: str, spans: Iterable[tuple[int, int]]) -> str:
    for start, end in sorted(spans, reverse=True):
        text = text[:start] + text[end:]
    return text


@cache
def _tools() -> dict[str, str]:
    return _COMMANDS | {each.command: each.tool for each in ANALYSES.values()}


@cache
def _arguments() -> frozenset[str]:
    return frozenset(name for each in ANALYSES.values() for name in each.arguments.model_fields)
