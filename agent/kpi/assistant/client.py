"""Requests to Claude, on whichever service the project uses."""

import os
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Self, TypeAlias

import anthropic
from anthropic.types import Message as SdkMessage

from kpi.assistant.events import Usage
from kpi.errors import KpiError
from kpi.settings.claude import ClaudeSettings

Block: TypeAlias = dict[str, Any]
Message: TypeAlias = dict[str, Any]

_CACHED = {"cache_control": {"type": "ephemeral"}}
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
    """A response began, and broke off."""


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
        self._client = _connect(settings)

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
            "system": _cached([{"type": "text", "text": layer} for layer in system]),
            "messages": _cached_history(messages),
        }
        if tools:
            request |= {"tools": tools} | ({} if may_call else {"tool_choice": {"type": "none"}})
        if self.settings.thinking and not plain:
            request["thinking"] = {"type": "adaptive"}
        if self.settings.effort and not plain:
            request["output_config"] = {"effort": self.settings.effort}
        for attempt in range(self.settings.retries + 1):
            if attempt:
                on_retry()
                time.sleep(min(0.25 * 2**attempt, 8))
            try:
                return self._reply(self._stream(request, on_text))
            except _CutShortError:
                continue
        raise ServiceError("Claude's response kept breaking off. Check the connection, then try again.")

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
        except (anthropic.APIError, ValueError) as error:
            if not started:
                raise _explain(error) from None
        except Exception as error:
            # Google's and Amazon's libraries raise their own errors while they sign a request.
            if started:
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


def _connect(settings: ClaudeSettings) -> Any:
    options: dict[str, Any] = {"max_retries": settings.retries}
    try:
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
        said = error.api_message or "no reason given"
        kind = ContextFullError if error.status_code == 413 or "prompt is too long" in said else ServiceError
        fix = _FIXES.get(error.status_code, "Try again later." if error.status_code >= 500 else "")
        return kind(f"Claude's service answered {error.status_code}: {said.rstrip('.')}. {fix}".strip())
    if isinstance(error, anthropic.APIConnectionError):
        return ServiceError("Can't reach Claude's service. Check the network and ANTHROPIC_BASE_URL.")
    return ServiceError(f"Can't send a request to Claude: {error} Check the credentials and `claude` in kpi.yml.")


def _cached(blocks: Sequence[Block]) -> list[Block]:
    return [*blocks[:-1], blocks[-1] | _CACHED]


def _cached_history(messages: Sequence[Message]) -> list[Message]:
    """The messages with a cache mark on the last two from the user: one to read up to, and one to write up to."""
    marked = [index for index, message in enumerate(messages) if message["role"] == "user"][-2:]
    return [
        message | {"content": _cached(message["content"])} if index in marked else message
        for index, message in enumerate(messages)
    ]
