"""Questions and their answers. A turn runs on its own, so a page can leave and come back at any time."""

import asyncio
import json
from collections.abc import AsyncIterator
from dataclasses import asdict
from datetime import datetime
from typing import Annotated, Literal

import anyio
from fastapi import APIRouter, Depends, Header, Query
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, ConfigDict, Field
from sse_starlette import EventSourceResponse

from kpi import request as analysis
from kpi.assistant.conversations.conversation import Conversation
from kpi.assistant.conversations.events import Answer, Asked, Context, Done, Event, Plan, Question
from kpi.assistant.conversations.signals import LOOK_AGAIN_SECONDS, listening
from kpi.assistant.conversations.store import Store
from kpi.errors import InputError
from kpi.language import Language
from kpi.period import Period
from kpi.report.editions import error_for_readers
from kpi.text.words import fold
from kpi.web.answer_html import answer_html, main_result
from kpi.web.chips import chips_of
from kpi.web.evidence import Grounds, explain
from kpi.web.routes.problems import or_not_found
from kpi.web.site import Served
from kpi.workspace import Workspace

router = APIRouter(prefix="/conversations", tags=["conversations"])

_LAST_NUMBER = 2**31
_MOST_LISTED = 2_000


class Given(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Subject(Given):
    metric: str = Field(max_length=500)
    period: str | None = Field(None, max_length=100, examples=["2026-03-09..2026-03-15"])
    area: str | None = Field(None, max_length=500)


class Message(Given):
    text: str = Field("", description="A question, or a slash command. With a request, only its title.")
    request: analysis.Request | None = Field(None, description="Run exactly this, as an `answer` or a choice gave it.")
    area: str | None = Field(None, max_length=500, description="What a question that names no area is about.")
    deep: bool | None = Field(None, description="By default, as /deep last set it.")
    plan: bool = Field(False, description="Send a `plan` event, and wait for its approval.")
    interactive: bool = Field(True, description="Whether someone is there to answer a `question` event.")
    engine: Literal["builtin"] | None = Field(None, description="Leave Claude out, though the server has a key.")
    language: Language | None = Field(None, description="By default, that of the text.")
    diagnose: Subject | None = Field(None, description="Diagnose exactly this, and take the text as its title.")


class Reply(Given):
    """To a `question`, `text`, with the `request` of the option that it names.

    To a `plan`, `approved`. A `request` replaces the plan's own. If it is false, `text` may say what to change.
    """

    text: str = ""
    request: analysis.Request | None = None
    approved: bool | None = None


class Listed(BaseModel):
    id: str
    title: str
    updated_at: datetime
    turns: int
    running: bool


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


class EventStream(EventSourceResponse):
    """FastAPI reads the type for the OpenAPI document from the class."""

    media_type = "text/event-stream"


def _resume(site: Served, conversation_id: str) -> Conversation:
    with or_not_found():
        return Conversation.resume(site.project, conversation_id)


Resumed = Annotated[Conversation, Depends(_resume)]


@router.get("")
def recent_conversations(
    site: Served,
    limit: Annotated[int, Query(ge=1, le=_MOST_LISTED)] = 50,
    text: Annotated[str, Query(max_length=500, description="Words that the title must hold.")] = "",
) -> list[Listed]:
    """The latest first, those of `kpi ask` and `kpi chat` included. A search covers the latest 2,000."""
    store, words = Store(site.project), fold(text).split()
    recent = store.summaries(_MOST_LISTED if words else limit)
    found = [each for each in recent if all(word in fold(each.title) for word in words)][:limit]
    return [Listed(**asdict(each), running=Conversation(site.project, store, each.id).running) for each in found]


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
    request = message.request
    if subject := message.diagnose:
        period = Period.parse(subject.period) if subject.period else None
        request = analysis.Request(metric=subject.metric, period=period, area=subject.area)
    after = conversation.send(
        message.text,
        engine=message.engine or site.engine,
        deep=message.deep,
        plan=message.plan,
        interactive=message.interactive,
        language=message.language,
        request=request,
        area=message.area,
    )
    site.begun[conversation.id] = after
    return Sent(conversation=conversation.id, after=after)


@router.post("/{conversation_id}/reply", status_code=204)
def send_reply(conversation: Resumed, reply: Reply) -> None:
    """Answer the `question` or the `plan` that the turn is waiting on."""
    if reply.approved is None:
        conversation.reply(reply.text, reply.request)
    elif reply.approved:
        conversation.approve(reply.request)
    else:
        conversation.reject(reply.text, reply.request)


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
    pause: Annotated[bool, Query(description="Also end while the turn waits for a reply.")] = False,
) -> EventStream:
    """The stored events numbered above `after`, then live ones, and an event named `end` once no turn is running.

    An `answer` also has `html`, its text as the page shows it, and `result`, the id of its analysis's evidence.
    It and a `plan` have `chips`, their request in words. A `done` has `told`, its error for the page.
    """
    return EventStream(_follow(conversation, max(after, last_event_id), pause=pause))


@router.get("/{conversation_id}/evidence/{evidence_id}")
def read_evidence(conversation: Resumed, evidence_id: str) -> Grounds:
    """A result such as `e1`, one query of it, as in `e1.q2`, or one figure with its arithmetic, as in `e1.f3`."""
    with or_not_found(), Workspace(conversation.project) as workspace:
        return explain(workspace, conversation.evidence(evidence_id), evidence_id)


def _for_the_page(conversation: Conversation, event: Event) -> dict[str, object]:
    data = event.model_dump(mode="json")
    if isinstance(event, Answer):
        found = main_result(conversation, event)
        data |= {"html": answer_html(conversation, event), "result": found and found.id}
    if isinstance(event, Answer | Plan) and event.request:
        chips = chips_of(conversation.project, event.request, _language_at(conversation, event))
        data["chips"] = [chip.model_dump() for chip in chips]
    if isinstance(event, Done) and event.error:
        data["told"] = error_for_readers(event.error, _language_at(conversation, event))
    return data


def _language_at(conversation: Conversation, event: Event) -> Language:
    """That of the turn that the event belongs to."""
    asked = Store(conversation.project).events(conversation.id, 0, "asked")
    return [each.language for each in asked if isinstance(each, Asked) and each.number < event.number][-1]


async def _follow(conversation: Conversation, after: int, *, pause: bool) -> AsyncIterator[dict[str, str]]:
    """`Conversation.follow` would hold a thread for as long as a plan waits, even after its page was closed."""
    async for _ in _changes(conversation.id):
        running = await run_in_threadpool(lambda: conversation.running)
        # The last one seen is read again, since it may be what the turn is waiting on.
        events = await run_in_threadpool(conversation.events, after - 1)
        for event in events:
            if event.number > after:
                after, data = event.number, await run_in_threadpool(_for_the_page, conversation, event)
                yield {"id": str(after), "data": json.dumps(data)}
        if not running or (pause and events and isinstance(events[-1], Plan | Question)):
            yield {"event": "end", "data": "{}"}
            return


async def _changes(conversation: str) -> AsyncIterator[None]:
    changed, loop = asyncio.Event(), asyncio.get_running_loop()
    with listening(conversation, lambda: loop.call_soon_threadsafe(changed.set)):
        while True:
            yield
            with anyio.move_on_after(LOOK_AGAIN_SECONDS):
                await changed.wait()
            changed.clear()
