"""`kpi serve`."""

import os
import threading
from importlib.util import find_spec
from typing import Annotated

import typer

from kpi.cli.options import ProfilesDir, ProjectDir, Target, note
from kpi.cli.transcript import EngineFlag
from kpi.errors import InputError
from kpi.project import Project


def run(
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port. 0 takes any free one.")] = 8765,
    host: Annotated[
        str, typer.Option(help="The address to listen on. Any other needs `team` in kpi.yml.")
    ] = "127.0.0.1",
    browser: Annotated[bool, typer.Option("--open/--no-open", help="Open the page in your browser.")] = True,
    new_token: Annotated[
        bool, typer.Option("--new-token", help="Replace the token, which signs everyone out.")
    ] = False,
    engine: EngineFlag = "auto",
    project_dir: ProjectDir = None,
    profiles_dir: ProfilesDir = None,
    target: Target = None,
) -> None:
    """Serve a web page for questions, metrics, the catalog and memory: on this machine, or for a team."""
    from kpi.web.server import serve

    def ready(address: str) -> None:
        print(address, flush=True)
        note("Open this address. Its token is your key, so keep it to yourself. Ctrl-C stops the server.")

    project = Project.find(project_dir, profiles_dir, target)
    if project.settings.team:
        if not all(map(find_spec, ("authlib", "apscheduler", "itsdangerous", "slack_bolt"))):
            raise InputError("A team server needs the team extra. Install it with: pip install 'kpi-agent[team]'.")
        from kpi.team.serve import serve_team

        serve_team(project, host, port, engine, lambda address: print(address, flush=True))
    elif host not in ("127.0.0.1", "localhost"):
        raise InputError(f"Serving on {host} needs sign-in. Add a `team` block to kpi.yml: docs/team.md shows how.")
    else:
        serve(project, port, engine, ready, browser=browser, new_token=new_token)
    # All is stored by now. Python's own exit would abort on a thread that is still inside DuckDB.
    if threading.active_count() > 1:
        os._exit(0)
