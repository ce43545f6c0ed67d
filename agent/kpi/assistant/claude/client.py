"""Requests to Claude, on whichever service the project uses."""

import os
import re
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Self, TypeAlias

import anthropic
from anthropic.types import Message as SdkMessage

from kpi.assistant.conversations.events import Usage
from kpi.errors import KpiError
from kpi.settings.claude import ClaudeSettings

Block: TypeAlias = dict[str, Any]
Message: TypeAlias = dict[str, Any]

_CACHED = {"cache_control": {"type": "ephemeral"}}
# The SDK obeys any Retry-After, even one of days.
MAX_WAIT_SECONDS = 60
_PASSING_STATUSES = (408, 409, 429)
_PASSING_ERRORS = (
    *(None, "overloaded_error", "api_error", "rate_limit_error", "timeout_error"),
    # Bedrock ends a stream with names of its own.
    *("throttlingException", "serviceUnavailableException", "internalServerException"),
    *("modelStreamErrorException", "modelTimeoutException"),
)
# No error code says this, and each service has its own words.
_TOO_LONG = re.compile(r"(?i)(?:prompt|input) is too long|context (?:window|limit|length)|too many (?:input )?tokens")
_FIXES = {
    401: "Check ANTHROPIC_API_KEY, or the cloud credentials.",
    402: "Check the account's billing.",
    403: "Check that the key may use this model.",
    404: "Check `claude.model` in kpi.yml.",
    429: "Wait a little, then try again.",
}


class ServiceError(KpiError):
    """Claude gave no usable response."""


class ContextFullError(ServiceError):
    """The request was larger than the model takes."""


class _CutShortError(Exception):
    """A response began, and broke off. It holds the reason, if one was given."""


@dataclass(frozen=True)
class Reply:
    content: list[Block]
    stop_reason: str
    usage: Usage = field(default_factory=Usage)

    @property
    def text(self) -> str:
        """What was written after the last use of a tool. Citations split one paragraph into several blocks."""
        text = ""
        for block in self.content:
            text = text + block["text"] if block["type"] == "text" else "" if "tool" in block["type"] else text
        return text.strip()


class Claude:
    def __init__(self, settings: ClaudeSettings, model: str | None = None) -> None:
        self.settings = settings
        self.model = model or settings.model
        self.usage = Usage()
        self.on_busy: Callable[[int], object] = lambda status: None
        """Told the status of each response that the SDK is about to retry."""
        self._client = _connect(settings, self._watch)

    def complete(self, system: str, text: str) -> str:
        """The whole answer to one message, without tools."""
        reply = self.respond([system], [{"role": "user", "content": [{"type": "text", "text": text}]}], plain=True)
        if reply.stop_reason not in ("end_turn", "stop_sequence"):
            raise ServiceError(f"Claude's response ended early ({reply.stop_reason}). Try again with less text.")
        return reply.text

    def respond(
        self,
        system: Sequence[str],
        messages: Sequence[Message],
        tools: Sequence[Block] = (),
        *,
        may_call: bool = True,
        plain: bool = False,
        on_text: Callable[[str], None] = lambda text: None,
        on_retry: Callable[[], None] = lambda: None,
    ) -> Reply:
        """One streamed response. The SDK retries a request that fails to start; this retries one that breaks off."""
        request: dict[str, Any] = {
            "model": self.model,
            "max_tokens": self.settings.max_output_tokens,
            # The cache holds only prefixes that end at a mark. With the history's two, these make the four allowed.
            "system": [{"type": "text", "text": layer} | _CACHED for layer in system],
            "messages": _cached_history(messages),
        }
        if tools:
            request |= {"tools": tools} | ({} if may_call else {"tool_choice": {"type": "none"}})
        if self.settings.thinking and not plain:
            request["thinking"] = {"type": "adaptive"}
        if self.settings.effort and not plain:
            request["output_config"] = {"effort": self.settings.effort}
        reason = ""
        for attempt in range(self.settings.retries + 1):
            if attempt:
                on_retry()
                time.sleep(min(0.25 * 2**attempt, 8))
            try:
                return self._reply(self._stream(request, on_text))
            except _CutShortError as error:
                reason = f" ({error})" if error.args else ""
        raise ServiceError(f"Claude's response kept breaking off{reason}. Check the connection, then try again.")

    def _watch(self, response: Any) -> None:
        status, headers = response.status_code, response.headers
        if status not in _PASSING_STATUSES and status < 500:
            return
        if (wait := headers.get("retry-after", "")).isdecimal() and int(wait) > MAX_WAIT_SECONDS:
            headers["x-should-retry"] = "false"
        retried = int(response.request.headers.get("x-stainless-retry-count", 0))
        if headers.get("x-should-retry") != "false" and retried < self.settings.retries:
            self.on_busy(status)

    def _stream(self, request: dict[str, Any], on_text: Callable[[str], None]) -> SdkMessage:
        started = False
        try:
            with self._client.messages.stream(**request) as stream:
                started = True
                for event in stream:
                    # Every event is passed on, so that the caller can stop a response that is only thinking.
                    on_text(event.text if event.type == "text" else "")
                    if event.type == "message_stop":
                        return event.message
        except KpiError:
            raise
        except anthropic.APIStatusError as error:
            # An error within a stream comes under status 200, so only its type says whether it may pass.
            if not started or error.type not in _PASSING_ERRORS:
                raise _explain(error) from None
            raise _CutShortError(_said(error)) from None
        except (anthropic.APIError, ValueError) as error:
            if not started:
                raise _explain(error) from None
        except Exception as error:
            # Google's and Amazon's libraries raise their own errors while they sign a request.
            if started and not isinstance(error, ImportError):
                raise
            raise _explain(error) from None
        raise _CutShortError

    def _reply(self, message: SdkMessage) -> Reply:
        counted = message.usage
        usage = Usage(
            requests=1,
            input_tokens=counted.input_tokens,
            cache_read_tokens=counted.cache_read_input_tokens or 0,
            cache_write_tokens=counted.cache_creation_input_tokens or 0,
            output_tokens=counted.output_tokens,
            web_searches=counted.server_tool_use.web_search_requests if counted.server_tool_use else 0,
        )
        self.usage += usage
        blocks = [block.model_dump(mode="json", exclude_unset=True, warnings=False) for block in message.content]
        for block in blocks:
            block.pop("parsed_output", None)  # The SDK's own addition, which the API refuses.
        # The API also refuses an empty text block, though it can send one.
        return Reply([block for block in blocks if block.get("text") != ""], message.stop_reason or "", usage)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self._client.close()


def _connect(
    settings: ClaudeSettings, watch: Callable[[Any], None]
) -> anthropic.Anthropic | anthropic.AnthropicVertex | anthropic.AnthropicBedrock:
    try:
        transport = anthropic.DefaultHttpxClient(event_hooks={"response": [watch]})
        options: dict[str, Any] = {"max_retries": settings.retries, "http_client": transport}
        if settings.provider == "vertex":
            place = {"region": settings.region, "project_id": settings.cloud_project}
            return anthropic.AnthropicVertex(**options | {name: value for name, value in place.items() if value})
        if settings.provider == "bedrock":
            return anthropic.AnthropicBedrock(aws_region=settings.region, **options)
        return anthropic.Anthropic(api_key=os.environ.get("ANTHROPIC_API_KEY", "").strip(), **options)
    except (ValueError, ImportError, anthropic.AnthropicError) as error:
        raise ServiceError(f"Can't set up {settings.provider}: {error} Check `claude` in kpi.yml.") from None


def _explain(error: Exception) -> ServiceError:
    if isinstance(error, anthropic.APIStatusError):
        status, said = error.status_code, _said(error)
        is_full = status == 413 or (status in (200, 400) and _TOO_LONG.search(said))
        fix = _FIXES.get(status, "Try again later." if status >= 500 else "")
        if (wait := error.response.headers.get("retry-after", "")).isdecimal():
            fix = f"It asks for a wait of {int(wait):,} seconds."
        message = f"Claude's service answered {error.type if status == 200 else status}: {said}. {fix}"
        return (ContextFullError if is_full else ServiceError)(message.strip())
    if isinstance(error, ImportError):
        return ServiceError(f"{error}. Install 'kpi-agent[bedrock]' or 'kpi-agent[vertex]' for that provider.")
    if isinstance(error, anthropic.APIConnectionError):
        return ServiceError("Can't reach Claude's service. Check the network and ANTHROPIC_BASE_URL.")
    return ServiceError(f"Can't send a request to Claude: {error} Check the credentials and `claude` in kpi.yml.")


def _said(error: anthropic.APIStatusError) -> str:
    """Bedrock puts its message at the top of the body, and Vertex AI wraps the body in a list."""
    body = error.body[0] if isinstance(error.body, list) and error.body else error.body
    body = body.get("error", body) if isinstance(body, dict) else None
    said = body.get("message") or body.get("Message") if isinstance(body, dict) else None
    return str(said or "no reason given")[:500].rstrip(".")


def _cached_history(messages: Sequence[Message]) -> list[Message]:
    """The messages with a cache mark on the last two from the user: one to read up to, and one to write up to."""
    marked = [index for index, message in enumerate(messages) if message["role"] == "user"][-2:]
    return [
        each | {"content": [*each["content"][:-1], each["content"][-1] | _CACHED]} if index in marked else each
        for index, each in enumerate(messages)
    ]
