"""The digest as a Slack message. It is sent as rich text, in which no words are read as markup, a mention or a link."""

import html
import json
import logging
from http.client import HTTPException
from typing import Any
from urllib.parse import urlsplit

from slack_sdk.errors import SlackClientError
from slack_sdk.http_retry import RateLimitErrorRetryHandler
from slack_sdk.webhook import WebhookClient

from kpi.context.collectors.collector import fit_for_a_token, secret
from kpi.errors import InputError, KpiError
from kpi.watch.digest import Line

WEBHOOK_VARIABLE = "SLACK_WEBHOOK_URL"
# Slack takes 50 blocks in a message, and refuses one whose blocks come to about 13,000 characters.
_MOST_BLOCKS = 50
_MOST_CHARACTERS = 11_000
_ADVICE = {
    403: "The workspace doesn't let this webhook post. Ask its admin.",
    404: f"The webhook or its channel is gone. Make a new one, and put it in {WEBHOOK_VARIABLE}.",
    410: f"The channel is archived. Put another channel's webhook in {WEBHOOK_VARIABLE}.",
}


def find_webhook() -> str:
    try:
        return fit_for_a_token(secret(WEBHOOK_VARIABLE, "the address of a Slack incoming webhook"))
    except ValueError:
        raise InputError(f"{WEBHOOK_VARIABLE} must start with https://. Copy the webhook's address again.") from None


def post(webhook: str, paragraphs: list[list[Line]]) -> None:
    """A dropped connection is not retried, since the message may have arrived."""
    client = WebhookClient(
        webhook, retry_handlers=[RateLimitErrorRetryHandler(4)], logger=logging.Logger("slack", logging.CRITICAL)
    )
    # Notifications show `text`, which Slack does read as markup.
    title = html.escape(paragraphs[0][0].text, quote=False)
    for blocks in messages(paragraphs):
        try:
            answer = client.send(text=title, blocks=blocks, unfurl_links=False, unfurl_media=False)
        except (SlackClientError, OSError, HTTPException, ValueError) as error:
            raise KpiError(f"Can't post to Slack ({type(error).__name__}). The next run will try again.") from None
        # A mistyped address is redirected to a web page, which answers 200 too.
        if answer.status_code != 200 or answer.body.lstrip().startswith("<"):
            code = f" {answer.body}" if answer.body.isidentifier() else ""
            advice = "The next run will try again." if answer.status_code >= 429 else f"Check {WEBHOOK_VARIABLE}."
            raise KpiError(
                f"Slack didn't take the digest ({answer.status_code}{code[:60]}). "
                + _ADVICE.get(answer.status_code, advice)
            )


def messages(paragraphs: list[list[Line]]) -> list[list[dict[str, Any]]]:
    found: list[list[dict[str, Any]]] = [[]]
    for block in map(_block, paragraphs):
        size = len(json.dumps([*found[-1], block], ensure_ascii=False))
        if found[-1] and (len(found[-1]) == _MOST_BLOCKS or size > _MOST_CHARACTERS):
            found.append([])
        found[-1].append(block)
    return found


def _block(lines: list[Line]) -> dict[str, Any]:
    parts: list[dict[str, Any]] = []
    for line in lines:
        style = {"title": "bold", "heading": "bold", "note": "italic"}.get(line.role)
        elements: list[dict[str, Any]] = [
            {"type": "text", "text": line.text} | ({"style": {style: True}} if style else {})
        ]
        if line.url:
            # The link is named by its host, so that collected words can't disguise where it goes.
            elements += [{"type": "text", "text": " "}, {"type": "link", "url": line.url, "text": _host(line.url)}]
        section = {"type": "rich_text_section", "elements": elements}
        if line.role != "item":
            parts.append(section)
        elif parts and parts[-1]["type"] == "rich_text_list":
            parts[-1]["elements"].append(section)
        else:
            parts.append({"type": "rich_text_list", "style": "bullet", "elements": [section]})
    return {"type": "rich_text", "elements": parts}


def _host(url: str) -> str:
    return urlsplit(url).netloc or url
