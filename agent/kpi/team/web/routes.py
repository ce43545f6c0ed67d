"""The routes that only a team server has: links, feedback, usage and health."""

import time
from typing import Annotated

from fastapi import APIRouter, Query, Request
from fastapi.responses import JSONResponse, RedirectResponse, Response
from pydantic import BaseModel, ConfigDict

from kpi.analyses.saved import load_result
from kpi.context.layout import writing
from kpi.errors import ForbiddenError, InputError, KpiError
from kpi.person import Role
from kpi.result import Result
from kpi.team.feedback import give_feedback
from kpi.team.people import scheduler_for
from kpi.team.records import DAY, Happening
from kpi.team.sharing import link_to, open_link
from kpi.team.web.guard import Asker, TheTeam
from kpi.team.web.pages import message_page
from kpi.web.routes.conversations import Resumed
from kpi.web.routes.files import report_response
from kpi.web.routes.problems import or_not_found
from kpi.workspace import Workspace

api = APIRouter(prefix="/api", tags=["team"])
pages = APIRouter(include_in_schema=False)


class Me(BaseModel):
    """`problem` says, to editors, why the server can't follow the main branch."""

    email: str
    name: str
    role: Role
    problem: str
    sees_all: bool


class Link(BaseModel):
    url: str


class Feedback(BaseModel):
    model_config = ConfigDict(extra="forbid")

    right: bool
    cause: str = ""


class Usage(BaseModel):
    email: str
    questions: int
    queries: int
    bytes_billed: int
    tokens: int


@api.get("/team/me")
def who_am_i(team: TheTeam, asker: Asker) -> Me:
    """Who is signed in."""
    person = asker.who
    problem = team.branch.problem if team.branch and person.has_role("editor") else ""
    return Me(email=person.email, name=person.name, role=person.role, problem=problem, sees_all=not person.hidden)


@api.post("/conversations/{conversation_id}/links", status_code=201)
def share_conversation(team: TheTeam, conversation: Resumed) -> Link:
    """A link that gives whoever opens it a copy."""
    return Link(url=link_to(team, conversation.project, "conversation", conversation.id))


@api.delete("/conversations/{conversation_id}/links", status_code=204)
def withdraw_links(team: TheTeam, conversation: Resumed) -> None:
    """Copies that were already taken stay."""
    team.records.unshare(conversation.project.who.folder, conversation.id)


@api.post("/diagnoses/{diagnosis_id}/links", status_code=201)
def share_result(team: TheTeam, asker: Asker, diagnosis_id: str) -> Link:
    """A link to a saved result's report."""
    with or_not_found():
        result = load_result(asker, diagnosis_id, Result)
    return Link(url=link_to(team, asker, "result", result.id))


@api.post("/conversations/{conversation_id}/answers/{answer_id}/feedback")
def send_feedback(team: TheTeam, conversation: Resumed, answer_id: str, feedback: Feedback) -> list[str]:
    """Say whether an answer was right and, if not, what the cause was. It returns the files that this wrote."""
    return give_feedback(team, conversation, answer_id, feedback.right, feedback.cause)


@api.post("/drafts/{draft_id}/accept")
def accept_draft(team: TheTeam, asker: Asker, draft_id: str) -> list[str]:
    """Write one of your drafts into the project. It returns the files that changed."""
    from kpi.adoption.drafts import accept
    from kpi.adoption.drafts.store import find_draft

    with or_not_found():
        draft = find_draft(asker, draft_id)
    with Workspace(asker) as workspace, writing(asker):
        paths = [each.path for each in accept(workspace, draft)]
        if team.branch:
            team.branch.commit(asker.who, *paths)
    return paths


@api.get("/team/usage")
def read_usage(team: TheTeam, days: Annotated[int, Query(ge=1, le=4000)] = 30) -> list[Usage]:
    """What each person asked and spent."""
    rows = team.records.usage(time.time() - days * DAY)
    return [Usage(**dict(zip(Usage.model_fields, row, strict=True))) for row in rows]  # type: ignore[arg-type]


@api.get("/team/audit")
def read_audit_log(
    team: TheTeam,
    email: str | None = None,
    kind: Annotated[list[str] | None, Query()] = None,
    limit: Annotated[int, Query(ge=1, le=10_000)] = 200,
) -> list[Happening]:
    """Who asked what, and which queries ran, the latest first. It holds no results."""
    return team.records.happenings(limit, email and email.lower(), kind or ())


@api.delete("/team/people/{email}", status_code=204)
def revoke_person(team: TheTeam, asker: Asker, email: str) -> None:
    """End someone's sign-ins, tokens and links at once, as when they leave."""
    team.records.revoke_all(email.lower())
    team.records.log(asker.who.email, "revoked_person", email)


@pages.get("/shared/{secret}")
def open_shared(request: Request, team: TheTeam, asker: Asker, secret: str) -> Response:
    try:
        shared = open_link(team, asker, secret)
    except InputError as error:
        return message_page(request, "closed", str(error), 403 if isinstance(error, ForbiddenError) else 404)
    return (
        RedirectResponse(f"/#/chat/{shared}", 303)
        if isinstance(shared, str)
        else report_response(shared, "html", False)
    )


@pages.get("/health")
def health(team: TheTeam) -> Response:
    """Open to anyone, so it names no cause. 503 means that nobody can be let in."""
    try:
        scheduler_for(team.project, "")
    except KpiError:
        return JSONResponse({"status": "misconfigured"}, 503)
    is_following = not (team.branch and team.branch.problem)
    return JSONResponse({"status": "ok", "following_main": is_following, **team.workers.load})
