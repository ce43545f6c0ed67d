"""Requests to Claude, on whichever service the project uses."""

import os
import re
import time
from collections.abc import Callable, Sequence
from typing import Any, Self

import anthropic
from anthropic.types import Message as SdkMessage

from kpi.assistant.claude import wire
from kpi.assistant.claude.wire import Block, Message, Reply
from kpi.assistant.conversations.events import Usage
from kpi.errors import KpiError
from kpi.settings.claude import ClaudeSettings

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
_STALE_THINKING = re.compile(r"(?is)(?=.*thinking).*(?:signature|cannot be modified)|bound to a different conversation")
_NEEDS_RETENTION = re.compile(r"(?i)retention|data[ _]shar")
_RETENTION_FIX = (
    "This model needs your organisation to accept 30-day data retention (on Google Cloud, to turn on data sharing)."
    " Have that done, or set `claude.model` in kpi.yml to one without that need, such as claude-opus-5-5."
)
_WORKSPACE_FIX = "This key spans workspaces. Set ANTHROPIC_WORKSPACE_ID to the id of one, which begins with wrkspc_."
_FIXES = {
    401: "Check ANTHROPIC_API_KEY, or the cloud credentials.",
    402: "Check the account's billing.",
    403: "Check that the key may use this model, and that your organisation has accepted the model's data retention.",
    404: "Check `claude.model` in kpi.yml.",
    429: "Wait a little, then try again.",
}


class ServiceError(KpiError):
    """Claude gave no usable response."""


class ContextFullError(ServiceError):
    """The request was larger than the model takes."""


class StaleThinkingError(ServiceError):
    """The service refused a thinking block of an earlier response."""


class _CutShortError(Exception):
    """A response began, and broke off. It holds the reason, if one was given."""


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
        reply = self.respond([system], [wire.from_user(wire.text(text))], plain=True)
        if reply.ending != "answered":
            raise ServiceError(f"Claude's response ended early ({reply.ending}). Try again with less text.")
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
        request = wire.request(self.model, self.settings, system, messages, tools, may_call=may_call, plain=plain)
        reason = ""
        for attempt in range(self.settings.retries + 1):
            if attempt:
                on_retry()
                time.sleep(min(0.25 * 2**attempt, 8))
            try:
                reply = wire.read_reply(self._stream(request, on_text))
                self.usage += reply.usage
                return reply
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
        if workspace := os.environ.get("ANTHROPIC_WORKSPACE_ID", "").strip():
            options["default_headers"] = {wire.WORKSPACE_HEADER: workspace}
        return anthropic.Anthropic(api_key=os.environ.get("ANTHROPIC_API_KEY", "").strip(), **options)
    except (ValueError, ImportError, anthropic.AnthropicError) as error:
        raise ServiceError(f"Can't set up {settings.provider}: {error} Check `claude` in kpi.yml.") from None


def _explain(error: Exception) -> ServiceError:
    if isinstance(error, anthropic.APIStatusError):
        status, said = error.status_code, _said(error)
        is_full = status == 413 or (status in (200, 400) and _TOO_LONG.search(said))
        fix = _FIXES.get(status, "Try again later." if status >= 500 else "")
        if status in (400, 403) and _NEEDS_RETENTION.search(said):
            fix = _RETENTION_FIX
        if wire.WORKSPACE_HEADER in said:
            fix = _WORKSPACE_FIX
        if (wait := error.response.headers.get("retry-after", "")).isdecimal():
            fix = f"It asks for a wait of {int(wait):,} seconds."
        message = f"Claude's service answered {error.type if status == 200 else status}: {said}. {fix}"
        is_stale = status == 400 and _STALE_THINKING.search(said)
        return (ContextFullError if is_full else StaleThinkingError if is_stale else ServiceError)(message.strip())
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
