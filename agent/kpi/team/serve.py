"""Runs a team's server: the web app, the Slack app and the schedules."""

import os
from collections.abc import Callable
from contextlib import ExitStack, suppress

from kpi.assistant.turns.engines import EngineChoice, choose_engine
from kpi.errors import InputError
from kpi.project import Project
from kpi.team.people import scheduler_for
from kpi.team.schedules import start_schedules
from kpi.team.server import Team
from kpi.team.slack.app import connect
from kpi.team.slack.poster import APP_VARIABLE
from kpi.team.web.app import create_team_app
from kpi.team.web.sign_in import SECRET_VARIABLE
from kpi.web.server import listen, running


def serve_team(project: Project, host: str, port: int, engine: EngineChoice, ready: Callable[[str], None]) -> None:
    """Until it is stopped. Faulty settings are told now, and not on the first question."""
    choose_engine(project, engine)
    team = Team(project, engine)
    if SECRET_VARIABLE not in os.environ:
        raise InputError(
            f"{SECRET_VARIABLE} is not set, so nobody could sign in. Set it to the client's secret, or to nothing "
            "if the provider's client has none."
        )
    if team.branch:
        team.branch.prepare()
    scheduler_for(team.project, "")
    with ExitStack() as stack:
        listener = stack.enter_context(listen(port, host))
        stack.callback(start_schedules(team).shutdown, wait=False)
        if os.environ.get(APP_VARIABLE):
            stack.callback(connect(team).close)
        server = running(create_team_app(team))
        with suppress(KeyboardInterrupt):
            ready(f"{team.settings.public_url} (listening on {host}:{listener.getsockname()[1]})")
            server.run([listener])
