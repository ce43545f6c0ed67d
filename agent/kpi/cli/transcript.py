"""The flags of the commands that may use Claude, and the way to their display."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

if TYPE_CHECKING:
    from kpi.cli.watcher import TerminalWatcher

EngineFlag = Annotated[
    Literal["auto", "builtin", "claude"],
    typer.Option("--engine", case_sensitive=False, help="Who investigates. auto uses Claude when a key is set."),
]
PlanFlag = Annotated[bool, typer.Option("--plan", help="Show the plan, and wait for your approval.")]
DeepFlag = Annotated[bool, typer.Option("--deep", help="Run all nine verification steps.")]
NoSaveFlag = Annotated[bool, typer.Option("--no-save", help="Don't save diagnoses or add them to memory.")]
ResumeFlag = Annotated[
    str | None, typer.Option("--resume", metavar="ID", help="Continue that conversation, or the `last` one.")
]
SecondOpinionFlag = Annotated[
    str | None,
    typer.Option("--second-opinion", metavar="MODEL", help="Have that model investigate too, and compare the two."),
]
VerboseFlag = Annotated[bool, typer.Option("--verbose", "-v", help="Show each tool call's full input and output.")]


def terminal_watcher(verbose: bool = False) -> "TerminalWatcher":
    from kpi.cli.watcher import TerminalWatcher

    return TerminalWatcher(verbose)
