"""Sign-in by OpenID Connect: the code flow with PKCE, through Authlib."""

import logging
import os
import re
from collections.abc import Mapping
from functools import cache
from typing import Any

from authlib.integrations.starlette_client import OAuth
from fastapi import APIRouter, Request
from fastapi.responses import RedirectResponse, Response

from kpi.errors import ForbiddenError
from kpi.team.records import Account
from kpi.team.web.guard import COOKIE, Asker, TheTeam
from kpi.team.web.pages import message_page

SECRET_VARIABLE = "KPI_CLIENT_SECRET"

router = APIRouter(prefix="/auth", include_in_schema=False)


@router.get("/sign-in")
async def sign_in(request: Request, team: TheTeam, then: str = "/") -> Response:
    request.session["then"] = then if re.fullmatch(r"/(?:account|shared/[\w-]+)", then, re.ASCII) else "/"
    try:
        response: Response = await _client(team).authorize_redirect(
            request, f"{team.settings.public_url}/auth/callback"
        )
    except Exception as error:
        return _failed(request, error, 503)
    return response


@router.get("/callback")
async def finish_sign_in(request: Request, team: TheTeam) -> Response:
    settings = team.settings.sign_in
    try:
        # Authlib checks the state, and the ID token's signature, issuer, audience, expiry and nonce.
        claims = (await _client(team).authorize_access_token(request))["userinfo"]
    except Exception as error:
        return _failed(request, error, 400)
    try:
        account = _account(claims, settings.groups_claim)
        # Kept even if they are turned away now, so that their tokens and Slack lose the groups that they have lost.
        team.records.signed_in(account)
        team.project_for(account)
    except ForbiddenError as refusal:
        team.records.log(str(claims.get("email", "")), "refused", str(refusal))
        return message_page(request, "refused", str(refusal), 403)
    team.records.log(account.email, "signed_in", "")
    seconds = int(settings.hours * 3600)
    response = RedirectResponse(request.session.pop("then", "/"), 303)
    secret, is_tls = team.records.issue(account.email, "sign_in", seconds), team.settings.public_url.startswith("https")
    response.set_cookie(COOKIE, secret, seconds, httponly=True, samesite="lax", secure=is_tls)
    return response


@router.post("/sign-out")
def sign_out(request: Request, team: TheTeam, asker: Asker) -> Response:
    team.records.sign_out(request.cookies.get(COOKIE, ""))
    team.records.log(asker.who.email, "signed_out", "")
    response = RedirectResponse("/auth/signed-out", 303)
    response.delete_cookie(COOKIE)
    return response


@router.get("/signed-out")
def signed_out(request: Request) -> Response:
    return message_page(request, "signed_out")


def _account(claims: Mapping[str, Any], groups_claim: str) -> Account:
    email, groups = str(claims.get("email") or "").lower(), claims.get(groups_claim) or ()
    if "@" not in email or str(claims.get("email_verified")).lower() == "false":
        raise ForbiddenError("The provider gave no verified email address. Have it put `email` in the ID token.")
    name = re.sub(r"[<>\s]+", " ", str(claims.get("name") or "")).strip() or email
    return Account(email, name, frozenset([groups] if isinstance(groups, str) else map(str, groups)))


def _failed(request: Request, error: Exception, status: int) -> Response:
    """The provider's own words may hold a code or a token, so only the kind of failure is shown and logged."""
    kind = getattr(error, "error", None) or type(error).__name__
    logging.getLogger(__name__).warning("A sign-in failed: %s", str(kind)[:80])
    return message_page(request, "failed", str(kind)[:80], status)


def _client(team: TheTeam) -> Any:
    settings = team.settings.sign_in
    return _registered(settings.issuer, settings.client_id, settings.scope, os.environ.get(SECRET_VARIABLE) or None)


@cache
def _registered(issuer: str, client_id: str, scope: str, secret: str | None) -> Any:
    """It keeps the provider's metadata and keys."""
    return OAuth().register(
        "provider",
        client_id=client_id,
        client_secret=secret,
        server_metadata_url=f"{issuer.rstrip('/')}/.well-known/openid-configuration",
        client_kwargs={"scope": scope, "code_challenge_method": "S256"},
    )
