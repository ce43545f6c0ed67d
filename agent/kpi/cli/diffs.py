"""Showing a diff, and asking before it is written."""

import sys

import typer

_COLOURS = {"+++": None, "---": None, "+": "green", "-": "red", "@@": "cyan"}


def print_diff(diff: str) -> None:
    for line in diff.splitlines():
        mark = next((each for each in _COLOURS if line.startswith(each)), "")
        shown = "".join(each if each.isprintable() or each in "\t　" else "" for each in line)
        typer.secho(shown, fg=_COLOURS.get(mark), bold=len(mark) == 3)


def can_ask() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()
