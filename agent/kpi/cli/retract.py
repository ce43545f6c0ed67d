"""`kpi retract`."""

from typing import Annotated

import typer

from kpi.cli.options import Json, ProfilesDir, ProjectDir, Target, open_workspace, print_json
from kpi.errors import InputError


def run(
    name: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="The id of an entry, or of the diagnosis that wrote it.")
    ] = None,
    reason: Annotated[str, typer.Option(help="Why it was wrong.", show_default=False)] = "",
    find: Annotated[str | None, typer.Option(help="Only list the entries that match these words.")] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Restore the entry. With no id, list retracted ones.")] = False,
    json: Json = False,
    project_dir: ProjectDir = None,
    profiles_dir: ProfilesDir = None,
    target: Target = None,
) -> None:
    """Strike out a wrong conclusion or note, so that it is never recalled. With no id, list the latest conclusions."""
    if name and find:
        raise InputError("Give either an id or --find, which only lists.")
    with open_workspace(project_dir, profiles_dir, target) as workspace:
        memory = workspace.memory
        if undo:
            entries = memory.restore(name) if name else memory.retracted(find or "")
        else:
            entries = memory.retract(name, reason) if name else memory.retractable(find or "")
    if json:
        print_json([entry.as_json() for entry in entries])
    elif undo and not entries:
        print("No retracted entry matches." if find else "Nothing has been retracted.")
    elif undo:
        print(
            f"Restored in {entries[0].path}:" if name else "Restore one with `kpi retract --undo ID`:",
            *entries,
            sep="\n",
        )
    elif not entries:
        print("Nothing in memory matches." if find else "Memory holds no conclusion. Look for a note with --find.")
    else:
        print(f"Struck through in {entries[0].path}:" if name else "Retract one with `kpi retract ID`:")
        print(*entries, sep="\n")
