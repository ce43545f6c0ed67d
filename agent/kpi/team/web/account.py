"""A person's own page: sign-out, personal tokens and, for admins, usage."""

from datetime import UTC, datetime
from urllib.parse import parse_qs

from fastapi import APIRouter, Request
from fastapi.responses import RedirectResponse, Response

from kpi.errors import ForbiddenError
from kpi.team.records import DAY
from kpi.team.web.guard import Asker, TheTeam
from kpi.team.web.pages import page
from kpi.team.web.routes import read_usage

router = APIRouter(prefix="/account", include_in_schema=False)


@router.get("")
def account(request: Request, team: TheTeam, asker: Asker) -> Response:
    return _account_page(request, team, asker)


@router.post("/tokens")
async def make_token(request: Request, team: TheTeam, asker: Asker) -> Response:
    if request.state.is_script:
        raise ForbiddenError("A token can't make another, which would outlive it. Sign in with a browser.")
    label = parse_qs((await request.body()).decode(errors="replace")).get("label", [""])[0].strip()[:80]
    secret = team.records.issue(asker.who.email, "token", team.settings.sign_in.token_days * DAY, label)
    team.records.log(asker.who.email, "made_token", label)
    return _account_page(request, team, asker, secret)


@router.post("/tokens/{token_id}/revoke")
def revoke_token(team: TheTeam, asker: Asker, token_id: str) -> Response:
    if team.records.revoke(asker.who.email, token_id):
        team.records.log(asker.who.email, "revoked_token", token_id)
    return RedirectResponse("/account", 303)


def _account_page(request: Request, team: TheTeam, asker: Asker, secret: str = "") -> Response:
    person = asker.who
    return page(
        request,
        "account.html",
        person=person,
        url=team.settings.public_url,
        secret=secret,
        tokens=team.records.tokens(person.email),
        day=lambda moment: datetime.fromtimestamp(moment, UTC).date(),
        problem=team.branch.problem if team.branch and person.has_role("editor") else "",
        usage=read_usage(team) if person.has_role("admin") else None,
    )
