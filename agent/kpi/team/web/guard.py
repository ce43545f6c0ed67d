"""What every request to a team server passes through: Host and Origin, who it is, and the route's rule."""

from typing import Annotated
from urllib.parse import quote, urlsplit

from fastapi import Depends, Request
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp

from kpi.errors import ForbiddenError, KpiError
from kpi.project import Project
from kpi.team.server import Team
from kpi.team.web.rules import RULES, needs_no_sign_in
from kpi.web.guard import Guard

COOKIE = "kpi_sign_in"


class TeamGuard(Guard):
    def __init__(self, app: ASGIApp, team: Team) -> None:
        self._app, self._team = app, team

    def _refusal(self, request: HTTPConnection, *, is_open: bool) -> Response | None:
        path = request.url.path
        if path == "/health":  # A load balancer asks by address.
            return None
        try:
            return self._foreign(request) or (None if needs_no_sign_in(path) else self._admit(request))
        except KpiError as error:
            return JSONResponse({"detail": str(error)}, 403 if isinstance(error, ForbiddenError) else 503)

    def _foreign(self, request: HTTPConnection) -> Response | None:
        """The proxy's X-Forwarded headers are never trusted: the public address comes from kpi.yml."""
        origin, headers = self._team.settings.public_url, request.headers
        if headers.get("host", "").lower() != urlsplit(origin).netloc:
            return JSONResponse(
                {"detail": f"This server answers only as {origin}. Have the proxy pass on Host, with its port."}, 400
            )
        # Links from Slack and from the provider come from other sites, and only open pages.
        is_page = request.scope["method"] == "GET" and not request.url.path.startswith("/api/")
        is_own = headers.get("sec-fetch-site", "none") in ("same-origin", "none")
        if headers.get("origin", origin).lower() != origin or not (is_own or is_page):
            return JSONResponse({"detail": "Requests from other sites are refused."}, 403)
        return None

    def _admit(self, request: HTTPConnection) -> Response | None:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        records, is_script = self._team.records, scheme.lower() == "bearer"
        account = (
            records.holder(token.strip(), "token")
            if is_script
            else records.holder(request.cookies.get(COOKIE, ""), "sign_in")
        )
        if account:
            request.state.project, request.state.is_script = self._team.project_for(account), is_script
            return None
        if is_script or request.scope["method"] != "GET" or request.url.path.startswith(("/api/", "/mcp")):
            return JSONResponse({"detail": "Sign in, or send a personal token."}, 401, {"WWW-Authenticate": "Bearer"})
        return RedirectResponse(f"/auth/sign-in?then={quote(request.url.path)}", 303)


async def _asker(request: Request) -> Project:
    project: Project = request.state.project
    return project


async def _team(request: Request) -> Team:
    team: Team = request.app.state.team
    return team


Asker = Annotated[Project, Depends(_asker)]
TheTeam = Annotated[Team, Depends(_team)]


async def apply_rule(request: Request) -> None:
    """A route that has no rule is closed to everyone."""
    if needs_no_sign_in(request.url.path):
        return
    name, person = request.scope["route"].name, request.state.project.who
    if name not in RULES:
        raise ForbiddenError("This route has no rule for who may use it, so nobody may.")
    person.require(RULES[name], "do this")
