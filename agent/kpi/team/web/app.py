"""The team server's application."""

import secrets
from collections import defaultdict

from fastapi import Depends, FastAPI, Request
from fastapi.responses import HTMLResponse, JSONResponse, Response
from starlette.middleware.sessions import SessionMiddleware
from starlette.routing import Route

from kpi.errors import ForbiddenError
from kpi.team.server import Team
from kpi.team.web import account, routes, sign_in
from kpi.team.web.guard import Asker, TeamGuard, apply_rule
from kpi.team.web.mcp import McpEndpoint
from kpi.web.app import STATIC, create_routes
from kpi.web.overview import Overviews
from kpi.web.site import Site, current_site

_SIGNING_IN_SECONDS = 600


def create_team_app(team: Team) -> FastAPI:
    app = create_routes("A personal token, from the account page.", [Depends(apply_rule)])
    app.state.team = team
    overviews: defaultdict[object, Overviews] = defaultdict(Overviews)

    async def site_of(asker: Asker) -> Site:
        person = asker.who
        return Site(asker, team.engine_for(person), overviews[person.folder, person.hidden])

    app.dependency_overrides[current_site] = site_of
    for router in (routes.api, routes.pages, sign_in.router, account.router):
        app.include_router(router)
    app.router.routes.append(Route("/mcp", McpEndpoint(team), methods=["POST"]))

    @app.get("/", include_in_schema=False)
    def page() -> Response:
        return HTMLResponse((STATIC / "index.html").read_bytes())

    @app.exception_handler(ForbiddenError)
    async def forbid(request: Request, error: ForbiddenError) -> Response:
        return JSONResponse({"detail": str(error)}, 403)

    # This cookie holds only the state, nonce and PKCE verifier of a sign-in that is under way.
    is_tls, key = team.settings.public_url.startswith("https"), secrets.token_urlsafe(32)
    app.add_middleware(SessionMiddleware, key, "kpi_signing_in", _SIGNING_IN_SECONDS, path="/auth", https_only=is_tls)
    app.add_middleware(TeamGuard, team=team)
    return app
