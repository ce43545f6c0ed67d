"""The application: the page, its files, and the routes under /api."""

import mimetypes
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from fastapi import APIRouter, Depends, FastAPI, Request, params
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, HTMLResponse, JSONResponse, RedirectResponse, Response
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles

from kpi.assistant.conversations.conversation import BusyError
from kpi.errors import InputError, KpiError
from kpi.report.editions import error_for_readers
from kpi.web.guard import Guard, cookie_name, is_signed_in
from kpi.web.routes import analyses, catalog, conversations, files, memory, project, requests
from kpi.web.routes.problems import NotFoundError, Problem
from kpi.web.site import Site, accepted_language
from kpi.web.tokens import Tokens
from kpi.wording.errors import translated

MAX_BODY_BYTES = 128 * 1024
STATIC = Path(__file__).parent / "static"

_SIGNED_IN_SECONDS = 90 * 24 * 3600


def create_routes(token: str, checks: Sequence[params.Depends] = ()) -> FastAPI:
    """All but the guard and the page itself, which differ on a team server. `token` says what a script sends."""
    app = FastAPI(
        title="kpi",
        summary="Questions about a dbt project's metrics, with its catalog and the team's memory.",
        version=version("kpi-agent"),
        openapi_url="/api/openapi.json",
        # Both viewers load their code from another site.
        docs_url=None,
        redoc_url=None,
        dependencies=checks,
        max_body_size=MAX_BODY_BYTES,
        generate_unique_id_function=lambda route: route.name,
    )
    for kind in (KpiError, OSError, RequestValidationError):
        app.add_exception_handler(kind, _explain)

    # The guard has checked the token by now. This only says so in the OpenAPI document.
    bearer = Depends(HTTPBearer(auto_error=False, description=token))
    api = APIRouter(prefix="/api", dependencies=[bearer], responses={"4XX": {"model": Problem}})
    for module in (project, analyses, conversations, requests, files, catalog, memory):
        api.include_router(module.router)
    app.include_router(api)

    # Windows takes types from its registry, where a script is often plain text, which browsers won't run.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")

    @app.get("/static/worker.js", include_in_schema=False)
    async def worker() -> Response:
        return FileResponse(STATIC / "worker.js", headers={"Service-Worker-Allowed": "/"})

    app.mount("/static", StaticFiles(directory=STATIC))
    return app


def create_app(site: Site, tokens: Tokens) -> FastAPI:
    app = create_routes("The content of .kpi/web-token.")
    app.state.site = site
    app.add_middleware(Guard, tokens=tokens)

    @app.get("/", include_in_schema=False)
    def page(request: Request, token: str = "") -> Response:
        if tokens.redeem(token.strip()):
            entry = RedirectResponse("/", 303)
            entry.set_cookie(cookie_name(request), tokens.token, _SIGNED_IN_SECONDS, httponly=True, samesite="lax")
            return entry
        if is_signed_in(request, tokens):
            return RedirectResponse("/", 303) if token else HTMLResponse((STATIC / "index.html").read_bytes())
        return HTMLResponse((STATIC / "index.html").read_bytes(), 401, {"WWW-Authenticate": "Bearer"})

    return app


async def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        faults = (f"{'.'.join(map(str, fault['loc']))[:80]}: {fault['msg']}" for fault in error.errors()[:5])
        detail, status = "; ".join(faults), 422
    else:
        kinds = {NotFoundError: 404, BusyError: 409, InputError: 400}
        status = next((status for kind, status in kinds.items() if isinstance(error, kind)), 503)
        detail = translated(str(error), accepted_language(request))
    words = {"detail": detail, "told": error_for_readers(detail, accepted_language(request))}
    return JSONResponse({key: text.encode(errors="replace").decode() for key, text in words.items()}, status)
