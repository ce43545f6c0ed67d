"""`kpi remember`."""

import re
from typing import Annotated, Literal

import typer

from kpi.cli.options import Json, ProfilesDir, ProjectDir, Target, note, open_workspace, print_json
from kpi.errors import InputError

NoteKind = Literal["event", "trap", "todo", "definition", "correction"]
# So that a note can start with a minus sign.
CONTEXT_SETTINGS = {"ignore_unknown_options": True}


def run(
    text: Annotated[list[str], typer.Argument(help="What to remember.", metavar="TEXT", show_default=False)],
    date: Annotated[
        str | None, typer.Option(help="The day, with a time if it matters, or `A..B`. By default, today.")
    ] = None,
    area: Annotated[str | None, typer.Option(help="The area it concerns. By default, everyone.")] = None,
    kind: Annotated[NoteKind, typer.Option(case_sensitive=False, help="What sort of note it is.")] = "event",
    link: Annotated[str | None, typer.Option(help="Where to read more.")] = None,
    json: Json = False,
    project_dir: ProjectDir = None,
    profiles_dir: ProfilesDir = None,
    target: Target = None,
) -> None:
    """Add an event, trap, to-do, definition or correction to the team's knowledge."""
    from kpi.text.dates import read_day

    for flag in (word for word in text if re.fullmatch(r"--?[a-z][\w-]*(=.*)?", word)):
        raise InputError(f"There is no option {flag}. `kpi remember --help` lists them.")
    with open_workspace(project_dir, profiles_dir, target) as workspace:
        memory = workspace.memory
        when = read_day(date or "today", memory.today())
        entry = memory.add(" ".join(text), kind, when.start, area, end=when.end, url=link, time=when.start_time)
        for fault in memory.faults()[:5]:
            note(f"Warning: {fault}")
        if json:
            print_json(entry.as_json())
            return
        print(f"Remembered in {entry.path}:\n{entry}")
        if kind == "correction":
            print(workspace.knowledge.effect_of(entry, lambda: workspace.catalog.metric_names()))
