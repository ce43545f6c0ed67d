"""The `kpi` command. Each name in COMMANDS is a module here with a function `run`, whose docstring is its help.

An analysis that has no such module gets its command from `analysis.py`.
"""

import gc
import io
import os
import sys
from collections.abc import Iterable
from importlib import import_module
from typing import Annotated

import typer

from kpi.errors import KpiError

COMMANDS = {
    "Explain": (
        "diagnose",
        "forecast",
        "ask",
        "chat",
        "serve",
        "watch",
        "review",
        "drivers",
        "report",
        "replay",
        "conversations",
    ),
    "Explore": ("query", "sql", "search", "describe", "lineage", "sample"),
    "Remember": ("collect", "remember", "retract"),
    "Set up": ("demo", "init", "drafts", "check", "eval", "mcp"),
}


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"kpi {version('kpi-agent')}")
        raise typer.Exit


def _root(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Explain why a metric in a dbt project moved, with evidence that you can rerun."""


def build_app(first_words: Iterable[str] = ()) -> typer.Typer:
    """The command line. When the first word names a command, only that one is loaded, to start sooner."""
    app = typer.Typer(callback=_root, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode="markdown")
    panels = {name: panel for panel, names in COMMANDS.items() for name in names}
    named = [word for word in first_words if word in panels]
    for name in named or panels:
        module = import_module(f"kpi.cli.{name}")
        settings = getattr(module, "CONTEXT_SETTINGS", None)
        app.command(name, rich_help_panel=panels[name], context_settings=settings)(module.run)
    if not named:
        from kpi.analyses import ANALYSES
        from kpi.cli.analysis import command_of

        for each in (each for each in ANALYSES.values() if each.command not in panels):
            app.command(each.command, rich_help_panel="Explain")(command_of(each))
    return app


def main() -> None:
    # Imports and manifests make many objects that live to the end. Sweeping them took a seventh of a diagnosis.
    gc.set_threshold(50_000, 20, 100)
    # Our arrays are too small to gain from NumPy's threads, and pydantic's search for plugins reads every package.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        build_app(sys.argv[1:2])(prog_name="kpi")
    except KpiError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(error.exit_code)
    except OSError as error:
        print(f"Error: {error.strerror or error}{f': {error.filename}' if error.filename else ''}", file=sys.stderr)
        sys.exit(1)
    finally:
        gc.freeze()
