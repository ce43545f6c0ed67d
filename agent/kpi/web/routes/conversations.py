"""Questions and their answers. A turn runs on its own, so a page can leave and come back at any time."""

import json
from collections.abc import AsyncIterator
from typing import Annotated, Literal

import anyio
from fastapi import APIRouter, Depends, Header, Query
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, ConfigDict, Field
from sse_starlette import EventSourceResponse

from kpi.assistant.conversation import Conversation, list_conversations
from kpi.assistant.events import Answer, Context, Event
from kpi.assistant.store import Summary
from kpi.assistant.turn import POLL_SECONDS
from kpi.diagnosis import result
from kpi.errors import InputError
from kpi.language import Language
from kpi.period import Period
from kpi.web.answer_html import answer_html
from kpi.web.routes.problems import or_not_found
from kpi.web.site import Served

router = APIRouter(prefix="/conversations", tags=["conversations"])

_LAST_NUMBER = 2**31


class Given(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Subject(Given):
    metric: str = Field(max_length=500)
    period: str | None = Field(None, max_length=100, examples=["2026-03-09..2026-03-15"])
    area: str | None = Field(None, max_length=500)


class Message(Given):
    text: str = Field(description="A question, or a slash command.")
    deep: bool | None = Field(None, description="By default, as /deep last set it.")
    plan: bool = Field(False, description="Send a `plan` event, and wait for its approval.")
    interactive: bool = Field(True, description="Whether someone is there to answer a `question` event.")
    engine: Literal["builtin"] | None = Field(None, description="Leave Claude out, though the server has a key.")
    language: Language | None = Field(None, description="By default, that of the text.")
    diagnose: Subject | None = Field(None, description="Diagnose exactly this, and take the text as its title.")


class Reply(Given):
    """To a `question`, only `text`. To a `plan`, `approved`, and if it is false `text` may say what to change."""

    text: str = ""
    approved: bool | None = None


class State(BaseModel):
    id: str
    title: str
    running: bool
    deep: bool
    context: Context


class Sent(BaseModel):
    """The turn's events are those numbered above `after`."""

    conversation: str
    after: int


class Evidence(BaseModel):
    """A tool's result as the investigator saw it, and the queries behind it with their first rows."""

    id: str
    tool: str
    output: str
    queries: list[result.Query]


class EventStream(EventSourceResponse):
    """FastAPI reads the type for the OpenAPI document from the class."""

    media_type = "text/event-stream"


def _resume(site: Served, conversation_id: str) -> Conversation:
    with or_not_found():
        return Conversation.resume(site.project, conversation_id)


Resumed = Annotated[Conversation, Depends(_resume)]


@router.get("")
def recent_conversations(site: Served, limit: Annotated[int, Query(ge=1, le=2_000)] = 50) -> list[Summary]:
    """The latest first, those of `kpi ask` and `kpi chat` included."""
    return list_conversations(site.project, limit)


@router.post("", status_code=202)
def start_conversation(site: Served, message: Message) -> Sent:
    """Begin a conversation with its first message."""
    conversation = Conversation.start(site.project)
    try:
        return send_message(site, conversation, message)
    except InputError:
        conversation.delete()
        raise


@router.get("/{conversation_id}")
def read_conversation(conversation: Resumed) -> State:
    """Whether it is answering now, and how full Claude's context is."""
    return State(
        id=conversation.id,
        title=conversation.title,
        running=conversation.running,
        deep=conversation.deep,
        context=conversation.context(),
    )


@router.delete("/{conversation_id}", status_code=204)
def delete_conversation(conversation: Resumed) -> None:
    """Its saved diagnoses and its files stay."""
    conversation.delete()


@router.post("/{conversation_id}/messages", status_code=202)
def send_message(site: Served, conversation: Resumed, message: Message) -> Sent:
    """Begin a turn. While one is running, the answer is 409."""
    request = None
    if subject := message.diagnose:
        period = Period.parse(subject.period) if subject.period else None
        request = result.Request(metric=subject.metric, period=period, area=subject.area)
    after = conversation.send(
        message.text,
        engine=message.engine or site.engine,
        deep=message.deep,
        plan=message.plan,
        interactive=message.interactive,
        language=message.language,
        request=request,
    )
    return Sent(conversation=conversation.id, after=after)


@router.post("/{conversation_id}/reply", status_code=204)
def send_reply(conversation: Resumed, reply: Reply) -> None:
    """Answer the `question` or the `plan` that the turn is waiting on."""
    if reply.approved is None:
        conversation.reply(reply.text)
    elif reply.approved:
        conversation.approve()
    else:
        conversation.reject(reply.text)


@router.post("/{conversation_id}/stop", status_code=204)
def stop_turn(conversation: Resumed) -> None:
    """Stop the running turn, if there is one."""
    conversation.stop()


@router.get(
    "/{conversation_id}/events",
    status_code=200,
    response_class=EventStream,
    responses={200: {"model": Event, "description": "Server-sent events. The data of each is one of these."}},
)
async def follow_events(
    conversation: Resumed,
    after: Annotated[int, Query(ge=0, le=_LAST_NUMBER)] = 0,
    last_event_id: Annotated[int, Header(ge=0, le=_LAST_NUMBER)] = 0,
) -> EventStream:
    """The stored events numbered above `after`, then live ones, and an event named `end` once no turn is running.

    An `answer` also has `html`, its text as the page shows it.
    """
    return EventStream(_follow(conversation, max(after, last_event_id)))


@router.get("/{conversation_id}/evidence/{evidence_id}")
def read_evidence(conversation: Resumed, evidence_id: str) -> Evidence:
    """A result such as `e1` or, as in `e1.q2`, one query of it."""
    with or_not_found():
        found = conversation.evidence(evidence_id)
        queries = [query for query in found.as_queries() if evidence_id in (found.id, query.id)]
        if evidence_id != found.id and not queries:
            raise InputError(f"The result {found.id} has no query {evidence_id[:40]!r}.")
    return Evidence(id=found.id, tool=found.tool, output=found.shown, queries=queries)


async def _follow(conversation: Conversation, after: int) -> AsyncIterator[dict[str, str]]:
    """`Conversation.follow` would hold a thread for as long as a plan waits, even after its page was closed."""
    while True:
        running = await run_in_threadpool(lambda: conversation.running)
        for event in await run_in_threadpool(conversation.events, after):
            after, data = event.number, event.model_dump(mode="json")
            if isinstance(event, Answer):
                data["html"] = await run_in_threadpool(answer_html, conversation, event)
            yield {"id": str(after), "data": json.dumps(data)}
        if not running:
            yield {"event": "end", "data": "{}"}
            return
        await anyio.sleep(2 * POLL_SECONDS)
