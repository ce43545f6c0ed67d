"""A Slack channel: each message with its thread, less the chatter."""

import html
import logging
import re
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from http.client import HTTPException
from typing import Any, ClassVar

from pydantic import Field
from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError, SlackClientError
from slack_sdk.http_retry import ConnectionErrorRetryHandler, RateLimitErrorRetryHandler

from kpi.context.collectors.collector import Collector, Item, Run, ServiceUrl, secret
from kpi.context.collectors.web import ATTEMPTS, TIMEOUT_SECONDS
from kpi.errors import KpiError

_SAID = (None, "bot_message", "file_share", "me_message", "thread_broadcast")
_COURTESIES = re.compile(
    r"\b(thanks?( you| a lot| so much)?|thx|ty|ok(ay)?|lgtm|lol|ha(ha)+|nice( work| one)?|great( job| work)?|cool"
    r"|awesome|congrats|congratulations|good (morning|afternoon|night|job)|hi|hello|hey|bye|all|team|everyone|folks"
    r"|yes|yep|no|sure|got it|will do|on it|noted"
    r"|same|agreed|sounds good|looks good( to me)?|no problem|you're welcome|cc|fyi)\b"
    r"|(ありがとう|おはよう)(ござい(ます|ました))?|(了解|承知)(です|(いた)?しました)?|お(疲れ|つかれ)(様|さま)?(です|でした)?"
    r"|(よろしく)?お願い(いた)?します|確認(いた)?します|助かり(ます|ました)|いいですね|なるほど|こんにちは|皆さん|みなさん",
    re.IGNORECASE,
)
_SHORTEST = 8
# Where Block Kit and attachments keep words, in reading order. A button, a menu or an image's label is left out.
_WORDS_UNDER = (
    "pretext",
    "title",
    "subtitle",
    "text",
    "body",
    "value",
    "fields",
    "elements",
    "rows",
    "blocks",
    "child_blocks",
)
_NO_WORDS = ("actions", "context_actions", "button", "input", "image", "emoji")
_RUNNING_TEXT = ("rich_text_section", "rich_text_quote", "rich_text_preformatted")
_ADVICE = {
    "not_in_channel": "Invite the app to the channel.",
    "channel_not_found": "Give the channel's ID, as in C0123456789, and invite the app if the channel is private.",
    "missing_scope": "Give the app channels:history, or groups:history for a private channel, and install it again.",
    "ratelimited": "Run this again later. An internal app is allowed far more requests than a distributed one.",
}


class Slack(Collector):
    channel: str = Field(description="The channel's ID.")
    thread_days: int = Field(14, ge=0, le=365, description="How long a message is watched for edits and replies.")
    token_env: str = "SLACK_BOT_TOKEN"
    api_url: ServiceUrl = "https://slack.com/api"

    first_days: ClassVar[int] = 30

    @property
    def subject(self) -> str:
        return self.channel

    def fetch(self, run: Run) -> Iterator[Item]:
        client = WebClient(
            secret(self.token_env, "the bot token of an internal Slack app"),
            base_url=f"{self.api_url}/",
            timeout=TIMEOUT_SECONDS,
            retry_handlers=[ConnectionErrorRetryHandler(), RateLimitErrorRetryHandler(ATTEMPTS - 1)],
            logger=logging.Logger("slack", logging.CRITICAL),
        )
        try:
            yield from self._threads(client, run)
        except SlackApiError as error:
            answer = error.response if isinstance(error.response, dict) else error.response.data
            code = str(answer.get("error", ""))[:40] if isinstance(answer, dict) else ""
            advice = f"Check {self.token_env}." if "auth" in code or "token" in code else "Try again later."
            raise KpiError(f"Slack answered {code or 'with an error'}. {_ADVICE.get(code, advice)}") from None
        except (SlackClientError, OSError, HTTPException) as error:
            raise KpiError(f"Can't get an answer from Slack ({type(error).__name__}). Check the network.") from None

    def _threads(self, client: WebClient, run: Run) -> Iterator[Item]:
        site = str(client.auth_test()["url"]).rstrip("/")
        # History is listed by when a thread began, so an older one with a new reply is found only by looking back.
        oldest = run.since - timedelta(self.thread_days)
        for message in _pages(client.conversations_history, channel=self.channel, oldest=f"{oldest.timestamp():.6f}"):
            stamp = message["ts"]
            touched = max(map(float, (stamp, message.get("latest_reply", 0), message.get("edited", {}).get("ts", 0))))
            if touched < run.since.timestamp() or message.get("thread_ts", stamp) != stamp:
                continue
            thread = [message]
            if message.get("reply_count"):
                replies = _pages(client.conversations_replies, channel=self.channel, ts=stamp)
                thread += (reply for reply in replies if reply["ts"] != stamp)
            said = [text for each in thread if each.get("subtype") in _SAID and not _is_chatter(text := _text(each))]
            if said:
                moment = datetime.fromtimestamp(float(stamp), UTC)
                link = f"{site}/archives/{self.channel}/p{stamp.replace('.', '')}"
                yield Item(stamp, run.day(moment), " ↳ ".join(said), link, body="\n".join(said), time=run.time(moment))


def _pages(method: Callable[..., Any], **arguments: str) -> Iterator[dict[str, Any]]:
    """Every message. The client's own iterator is not used, because it doesn't wait out a 429 on a later page."""
    cursor = None
    while True:
        page = method(limit=200, cursor=cursor, **arguments)
        yield from page["messages"]
        if not (cursor := (page.get("response_metadata") or {}).get("next_cursor")):
            return


def _text(message: dict[str, Any]) -> str:
    """The words of a message, from its text, blocks and attachments, each said once."""
    text, blocks = message.get("text") or "", message.get("blocks") or ()
    # What a person types is in `text` and again in one block. An app's `text` is only a line for notifications.
    is_typed = bool(text) and not message.get("bot_id") and all(block.get("type") == "rich_text" for block in blocks)
    pieces = [*([] if is_typed else _pieces(blocks))] or [text]
    for attachment in message.get("attachments") or ():
        # The preview of a link is not what its sender said, unless they said nothing.
        if not (text and attachment.get("from_url")):
            pieces += [*_pieces(attachment)] or [attachment.get("fallback") or ""]
    return " ".join(dict.fromkeys(filter(None, map(_without_markup, pieces))))


def _pieces(part: Any) -> Iterator[str]:
    if isinstance(part, str):
        yield part
    elif isinstance(part, list):
        for each in part:
            yield from _pieces(each)
    elif isinstance(part, dict) and part.get("type") in _RUNNING_TEXT:
        yield html.escape("".join(_pieces(part.get("elements"))))
    elif isinstance(part, dict) and part.get("type") not in _NO_WORDS:
        yield from _pieces([part.get(key) for key in _WORDS_UNDER])


def _without_markup(text: str) -> str:
    """Without mentions of people, emoji, bold, or the addresses of links that have a label."""
    text = re.sub(r"<!date\^[^<>|]*\|([^<>]*)>", r"\1", text)
    text = re.sub(r"<[@!][^<>]*>|(?<!\d):(?:[a-z][\w+-]*|[+-]1|100):", " ", text)
    text = re.sub(r"<(?:[^<>|]*\|)?([^<>]*)>", r"\1", text)
    text = re.sub(r"(?<!\w)\*+(?=\S)([^*\n]+)\*+(?!\w)", r"\1", text)
    return " ".join(html.unescape(text).split())


def _is_chatter(text: str) -> bool:
    letters = re.sub(r"[\W_]", "", _COURTESIES.sub("", re.sub(r"https?://\S+", "", text)))
    # A Japanese character says about as much as two letters.
    return sum(1 if letter.isascii() else 2 for letter in letters) < _SHORTEST
