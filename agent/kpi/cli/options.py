"""Flags and output that commands share."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, time
from decimal import Decimal
from pathlib import Path
from typing import Annotated

import typer

from kpi.project import Project
from kpi.workspace import Workspace

ProjectDir = Annotated[
    Path | None,
    typer.Option("--project-dir", help="The dbt project. By default, the one you are in.", rich_help_panel="Project"),
]
ProfilesDir = Annotated[
    Path | None, typer.Option("--profiles-dir", help="The folder of profiles.yml.", rich_help_panel="Project")
]
Target = Annotated[str | None, typer.Option("--target", help="The profile's target.", rich_help_panel="Project")]
Json = Annotated[bool, typer.Option("--json", help="Print only JSON.")]


@contextmanager
def open_workspace(project_dir: Path | None, profiles_dir: Path | None, target: str | None) -> Iterator[Workspace]:
    with Workspace(Project.find(project_dir, profiles_dir, target), note) as workspace:
        yield workspace


def note(message: str) -> None:
    """Tell the user something on standard error, which leaves standard output to the result."""
    print(message, file=sys.stderr)


def print_json(value: object, *, indent: int | None = 2) -> None:
    print(json.dumps(value, ensure_ascii=False, indent=indent, default=_plain))


def _plain(value: object) -> object:
    if isinstance(value, date | time):
        return value.isoformat()
    return float(value) if isinstance(value, Decimal) else str(value)
