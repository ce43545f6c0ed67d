"""What the app listens for: mentions, direct messages, its buttons, and the shortcut that saves a message."""

import html
import json
import logging
import re
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from slack_bolt import Ack, App
from slack_bolt.adapter.socket_mode import SocketModeHandler
from slack_sdk import WebClient
from slack_sdk.errors import SlackClientError

from kpi.assistant.conversations.conversation import Conversation
from kpi.assistant.conversations.events import Answer
from kpi.context import Memory
from kpi.context.collectors.collector import secret
from kpi.context.entry import MAX_TEXT
from kpi.errors import ForbiddenError, InputError, KpiError
from kpi.language import Phrases, language_of
from kpi.project import Project
from kpi.team.feedback import MAX_CAUSE, give_feedback
from kpi.team.records import DAY, Account
from kpi.team.server import Team
from kpi.team.slack.poster import APP_VARIABLE, button, plain, post, slack_client
from kpi.team.slack.replies import post_answer
from kpi.watch.digest import Line

Json = dict[str, Any]
# They only wait for the team's workers, and for Slack.
_LISTENERS = 32
_LOG = logging.getLogger(__name__)


def connect(team: Team) -> SocketModeHandler:
    """Bolt acknowledges an event before its listener runs, and reconnects by itself."""
    client, quiet = slack_client(team.settings.slack_url), logging.Logger("slack", logging.CRITICAL)
    pool, listener = ThreadPoolExecutor(_LISTENERS), _Listener(team, client)
    app = App(client=client, logger=quiet, listener_executor=pool, token_verification_enabled=False)
    app.event("app_mention")(listener.message)
    app.event("message")(listener.direct_message)
    app.action(re.compile(r"(choice|suggestion)_\d+|report|right|wrong"))(listener.button)
    app.view("cause")(listener.cause)
    app.message_shortcut("save_event")(listener.save_event)
    app.error(lambda error: _LOG.error("A Slack listener broke: %s", type(error).__name__))
    handler = SocketModeHandler(app, secret(APP_VARIABLE, "the Slack app's app-level token"), quiet, client)
    try:
        handler.connect()  # type: ignore[no-untyped-call]
    except (SlackClientError, OSError) as error:
        raise KpiError(f"Can't connect to Slack ({type(error).__name__}). Check {APP_VARIABLE}.") from None
    return handler


class _Listener:
    def __init__(self, team: Team, client: WebClient) -> None:
        self._team, self._client = team, client

    def direct_message(self, event: Json) -> None:
        if event.get("channel_type") == "im":
            self.message(event)

    def message(self, event: Json) -> None:
        """Slack delivers an event again if it doubts that it arrived, and a mention in a direct message twice."""
        channel, is_from_a_person = (
            event["channel"],
            not (event.get("bot_id") or event.get("subtype") or event.get("edited")),
        )
        if is_from_a_person and self._team.records.once(f"message {channel} {event['ts']}"):
            with suppress(SlackClientError, OSError):
                self._client.reactions_add(channel=channel, timestamp=event["ts"], name="eyes")
            self._answer(
                event["user"], channel, event.get("thread_ts") or event["ts"], _as_typed(event.get("text", ""))
            )

    def button(self, ack: Ack, body: Json, action: Json) -> None:
        ack()
        user, channel, message = body["user"]["id"], body["channel"]["id"], body["message"]
        thread, kind = message.get("thread_ts") or message["ts"], action["action_id"]
        if kind == "report" or not self._team.records.once(f"action {user} {action['action_ts']}"):
            return
        if kind == "right":
            self._feedback(user, channel, thread, action["value"], "")
        elif kind == "wrong":
            form = self._cause_form(json.dumps([channel, thread, action["value"]]), message.get("text", ""))
            self._client.views_open(trigger_id=body["trigger_id"], view=form)
        elif kind.startswith("suggestion_"):
            self._answer(user, channel, thread, action["text"]["text"], (action["value"], int(kind.partition("_")[2])))
        else:
            self._answer(user, channel, thread, action["value"])

    def cause(self, ack: Ack, body: Json, view: Json) -> None:
        ack()
        channel, thread, answer = json.loads(view["private_metadata"])
        self._feedback(body["user"]["id"], channel, thread, answer, view["state"]["values"]["cause"]["cause"]["value"])

    def save_event(self, ack: Ack, shortcut: Json) -> None:
        ack()
        user, channel, message = shortcut["user"]["id"], shortcut["channel"]["id"], shortcut["message"]
        text = _as_typed(message.get("text", ""))
        with self._telling(user, channel) as told:
            project = self._project(user, channel)
            moment = datetime.fromtimestamp(float(message["ts"]), ZoneInfo(project.settings.timezone))
            link = self._client.chat_getPermalink(channel=channel, message_ts=message["ts"])["permalink"]
            # What was said in a limited area's channel stays in that area.
            limits = self._team.settings.limited_areas
            area = next((name for name, each in limits.items() if channel in each.channels), None)
            clock = moment.time().replace(second=0, microsecond=0)
            Memory(project).add(text[:MAX_TEXT], "event", moment.date(), area, url=link, source="slack", time=clock)
            told.append(self._say(text)("slack.saved", day=moment.date()))

    def _answer(self, user: str, channel: str, thread: str, text: str, picked: tuple[str, int] | None = None) -> None:
        """`picked` is an answer's id and one of its suggestions, which means the same however old its button is."""
        try:
            project = self._project(user, channel)
            conversation, request = self._conversation(project, channel, thread), None
            for event in conversation.events() if picked else ():
                if picked and isinstance(event, Answer) and event.id == picked[0]:
                    text, request = event.suggestions[picked[1]].label, event.suggestions[picked[1]].request
            if answer := conversation.ask(text or "help", engine=self._team.engine_for(project.who), request=request):
                post_answer(self._team, self._client, channel, thread, conversation, answer)
        except KpiError as error:
            choices = enumerate(getattr(error, "choices", ())[:8])
            buttons = [button(f"choice_{at}", each, value=each) for at, each in choices]
            post(self._client, channel, [[Line("text", str(error))]], thread, buttons)

    def _feedback(self, user: str, channel: str, thread: str, answer: str, cause: str) -> None:
        with self._telling(user, channel) as told:
            conversation = self._conversation(self._project(user, channel), channel, thread)
            give_feedback(self._team, conversation, answer, not cause, cause)
            told.append(self._say(cause)("slack.thanks"))

    def _conversation(self, project: Project, channel: str, thread: str) -> Conversation:
        """The thread is the conversation, whoever speaks in it. Each turn runs with its own speaker's rights."""
        key = f"thread {channel} {thread}"
        with suppress(InputError):
            return Conversation.resume(project, self._team.records.recall(key) or "none")
        conversation = Conversation.start(project)
        self._team.records.note(key, conversation.id)
        return conversation

    def _project(self, user: str, channel: str) -> Project:
        """Slack knows an address. Groups are those of the last sign-in on the web, while it is recent."""
        settings, say = self._team.settings, self._say("")
        profile = self._client.users_info(user=user)["user"].get("profile", {})
        if not (email := profile.get("email", "").lower()):
            raise ForbiddenError(say("slack.unknown"))
        known = self._team.records.account(email, time.time() - settings.sign_in.token_days * DAY)
        account = known or Account(email, re.sub(r"[<>\s]+", " ", profile.get("real_name") or email))
        try:
            return self._team.project_for(account, None if channel.startswith("D") else channel)
        except ForbiddenError as error:
            raise ForbiddenError(say("slack.sign_in", reason=error, url=settings.public_url)) from None

    @contextmanager
    def _telling(self, user: str, channel: str) -> Iterator[list[str]]:
        """Tells the user alone what was put in the list, or why it failed."""
        told: list[str] = []
        try:
            yield told
        except KpiError as error:
            told.append(str(error))
        blocks = [{"type": "section", "text": plain(told[-1], 2000)}]
        self._client.chat_postEphemeral(channel=channel, user=user, text="kpi", blocks=blocks)

    def _cause_form(self, place: str, answer: str) -> Json:
        say = self._say(answer)
        box = {"type": "plain_text_input", "action_id": "cause", "max_length": MAX_CAUSE}
        return {
            "type": "modal",
            "callback_id": "cause",
            "private_metadata": place,
            "title": plain(say("slack.cause_title")),
            "submit": plain(say("slack.save")),
            "blocks": [
                {"type": "input", "block_id": "cause", "label": plain(say("slack.cause_label"), 80), "element": box}
            ],
        }

    def _say(self, text: str) -> Phrases:
        return Phrases("kpi.team", language_of(text) if text else self._team.project.settings.language)


def _as_typed(text: str) -> str:
    """Without mentions, with each link as its words, and with Slack's three escapes undone."""
    text = re.sub(r"<[@!][^>]*>", " ", text)
    return html.unescape(re.sub(r"<(?:[^|>]*\|)?([^>]*)>", r"\1", text)).strip()
