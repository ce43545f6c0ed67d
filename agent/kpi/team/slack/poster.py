"""Messages to Slack. All words go as rich text or plain text, in which nothing is read as a mention or a link."""

import html
import logging
from collections.abc import Sequence
from typing import Any

from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError, SlackClientError
from slack_sdk.http_retry import RateLimitErrorRetryHandler

from kpi.context.collectors.collector import secret
from kpi.errors import KpiError
from kpi.watch.digest import Line
from kpi.watch.slack import messages

BOT_VARIABLE, APP_VARIABLE = "SLACK_BOT_TOKEN", "SLACK_APP_TOKEN"
_LONGEST_BUTTON = 75


def slack_client(url: str) -> WebClient:
    """A dropped connection is not retried, since the message may have arrived."""
    token, quiet = secret(BOT_VARIABLE, "the Slack app's bot token"), logging.Logger("slack", logging.CRITICAL)
    return WebClient(token, f"{url.rstrip('/')}/", retry_handlers=[RateLimitErrorRetryHandler(4)], logger=quiet)


def post(
    client: WebClient,
    channel: str,
    paragraphs: list[list[Line]],
    thread: str | None = None,
    buttons: Sequence[dict[str, Any]] = (),
) -> None:
    # Notifications show `text`, which Slack does read as markup.
    title, parts = html.escape(paragraphs[0][0].text[:300], quote=False), messages(paragraphs)
    if buttons:
        parts[-1].append({"type": "actions", "elements": list(buttons)})
    for blocks in parts:
        try:
            client.chat_postMessage(
                channel=channel,
                thread_ts=thread,
                text=title,
                blocks=blocks,
                mrkdwn=False,
                parse="none",
                unfurl_links=False,
                unfurl_media=False,
            )
        except (SlackClientError, OSError) as error:
            cause = error.response.get("error") if isinstance(error, SlackApiError) else type(error).__name__
            raise KpiError(f"Can't post to {channel} ({cause}). Check that the app is invited there.") from None


def button(action: str, label: str, **fields: str) -> dict[str, Any]:
    return {"type": "button", "action_id": action, "text": plain(label, _LONGEST_BUTTON), **fields}


def plain(text: str, most: int = 24) -> dict[str, Any]:
    return {"type": "plain_text", "text": text if len(text) <= most else text[: most - 1] + "…", "emoji": False}
