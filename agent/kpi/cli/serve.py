"""`kpi serve`."""

import os
import threading
from typing import Annotated

import typer

from kpi.cli.options import ProfilesDir, ProjectDir, Target, note
from kpi.cli.transcript import EngineFlag
from kpi.project import Project


def run(
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port on 127.0.0.1. 0 takes any free one.")] = 8765,
    browser: Annotated[bool, typer.Option("--open/--no-open", help="Open the page in your browser.")] = True,
    new_token: Annotated[
        bool, typer.Option("--new-token", help="Replace the token, which signs everyone out.")
    ] = False,
    engine: EngineFlag = "auto",
    project_dir: ProjectDir = None,
    profiles_dir: ProfilesDir = None,
    target: Target = None,
) -> None:
    """Serve a web page for questions, metrics, the catalog and memory, on this machine only."""
    from kpi.web.server import serve

    def ready(address: str) -> None:
        print(address, flush=True)
        note("Open this address. Its token is your key, so keep it to yourself. Ctrl-C stops the server.")

    serve(Project.find(project_dir, profiles_dir, target), port, engine, ready, browser=browser, new_token=new_token)
    # All is stored by now. Python's own exit would abort on a thread that is still inside DuckDB.
    if threading.active_count() > 1:
        os._exit(0)
