"""The format of Anthropic's Messages API. No other module looks inside a request, a message or a block."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from kpi.assistant.conversations.events import Usage
from kpi.assistant.turns.calls import Call
from kpi.settings.claude import ClaudeSettings

if TYPE_CHECKING:
    from anthropic.types import Message as SdkMessage

Block: TypeAlias = dict[str, Any]
Message: TypeAlias = dict[str, Any]

Ending = Literal["calls", "paused", "answered", "refused", "context_full", "too_long", "malformed", "unknown"]

WEB_SEARCH: Block = {"type": "web_search_20250305", "name": "web_search", "max_uses": 5}
WORKSPACE_HEADER = "anthropic-workspace-id"

_CACHED = {"cache_control": {"type": "ephemeral"}}
_ENDINGS: dict[str | None, Ending] = {
    "tool_use": "calls",
    "pause_turn": "paused",
    "end_turn": "answered",
    "stop_sequence": "answered",
    "refusal": "refused",
    "model_context_window_exceeded": "context_full",
    "max_tokens": "too_long",
    "schema_enforcement_failed": "malformed",
}


@dataclass(frozen=True)
class SearchResult:
    """What the service's own web search found: a title and an address a line, or else the code of its error."""

    call_id: str
    text: str
    is_error: bool


@dataclass(frozen=True)
class Citation:
    url: str
    passage: str


@dataclass(frozen=True)
class Reply:
    content: list[Block]
    ending: Ending
    usage: Usage = field(default_factory=Usage)

    @property
    def text(self) -> str:
        """What was written after the last use of a tool. Citations split one paragraph into several blocks."""
        written = ""
        for block in self.content:
            written = written + block["text"] if block["type"] == "text" else "" if "tool" in block["type"] else written
        return written.strip()

    @property
    def calls(self) -> list[Call]:
        return [_call(block) for block in self.content if block["type"] == "tool_use"]

    @property
    def searches(self) -> Iterator[Call | SearchResult]:
        for block in self.content:
            if block["type"] == "server_tool_use":
                yield _call(block)
            elif block["type"] == "web_search_tool_result":
                found = block["content"]
                failed = isinstance(found, dict)
                said = found["error_code"] if failed else "\n".join(f"{page['title']} {page['url']}" for page in found)
                yield SearchResult(block["tool_use_id"], said, failed)

    @property
    def citations(self) -> list[Citation]:
        cited = (each for block in self.content for each in block.get("citations") or ())
        return [Citation(each["url"], each["cited_text"]) for each in cited if "url" in each]

    @property
    def message(self) -> Message:
        return {"role": "assistant", "content": self.content}


def read_reply(message: "SdkMessage") -> Reply:
    counted = message.usage
    usage = Usage(
        requests=1,
        input_tokens=counted.input_tokens,
        cache_read_tokens=counted.cache_read_input_tokens or 0,
        cache_write_tokens=counted.cache_creation_input_tokens or 0,
        output_tokens=counted.output_tokens,
        web_searches=counted.server_tool_use.web_search_requests if counted.server_tool_use else 0,
    )
    blocks = [block.model_dump(mode="json", exclude_unset=True, warnings=False) for block in message.content]
    for block in blocks:
        block.pop("parsed_output", None)  # The SDK's own addition, which the API refuses.
    # The API also refuses an empty text block, though it can send one.
    kept = [block for block in blocks if block.get("text") != ""]
    return Reply(kept, _ENDINGS.get(message.stop_reason, "unknown"), usage)


def request(
    model: str,
    settings: ClaudeSettings,
    system: Sequence[str],
    messages: Sequence[Message],
    tools: Sequence[Block],
    *,
    may_call: bool,
    plain: bool,
) -> dict[str, Any]:
    """A `plain` one asks for no thinking and no effort, which a small model may not offer."""
    body: dict[str, Any] = {
        "model": model,
        "max_tokens": settings.max_output_tokens,
        # The cache holds only prefixes that end at a mark. With the history's two, these make the four allowed.
        "system": [text(layer) | _CACHED for layer in system],
        "messages": _with_cache_marks(messages),
    }
    if tools:
        body |= {"tools": tools} | ({} if may_call else {"tool_choice": {"type": "none"}})
    if settings.thinking and not plain:
        body["thinking"] = {"type": "adaptive"}
    if settings.effort and not plain:
        body["output_config"] = {"effort": settings.effort}
    return body


def from_user(*blocks: Block) -> Message:
    return {"role": "user", "content": list(blocks)}


def text(words: str) -> Block:
    return {"type": "text", "text": words}


def from_program(words: str) -> Block:
    """Results are quoted in these, so a tag inside one must not end it."""
    return text(f"<kpi>\n{re.sub(r'(?i)<(?=/?kpi)', '‹', words)}\n</kpi>")


def tool(name: str, description: str, schema: dict[str, Any]) -> Block:
    return {"name": name, "description": description, "input_schema": schema}


def tool_result(call_id: str, words: str, *, is_error: bool) -> Block:
    return {"type": "tool_result", "tool_use_id": call_id, "content": words, "is_error": is_error}


def is_tool_result(block: Block) -> bool:
    return bool(block["type"] == "tool_result")


def open_calls(messages: Sequence[Message]) -> list[str]:
    """The ids of the last message's calls, which have no results yet."""
    return [block["id"] for each in messages[-1:] for block in each["content"] if block["type"] == "tool_use"]


def open_searches(messages: Sequence[Message]) -> set[str]:
    blocks = [block for message in messages for block in message["content"]]
    searches = {block["id"] for block in blocks if block["type"] == "server_tool_use"}
    return searches - {block.get("tool_use_id") for block in blocks}


def without_thinking(messages: Sequence[Message], ids: Collection[str] = ()) -> list[Message]:
    """Also without the blocks that have these ids, and without any message that is then empty."""

    def stays(block: Block) -> bool:
        return "thinking" not in block["type"] and block.get("id") not in ids

    kept = (message | {"content": list(filter(stays, message["content"]))} for message in messages)
    return [message for message in kept if message["content"]]


def _call(block: Block) -> Call:
    return Call(block["id"], block["name"], block["input"])


def _with_cache_marks(messages: Sequence[Message]) -> list[Message]:
    """On the last two from the user: one to read up to, and one to write up to."""
    marked = [index for index, message in enumerate(messages) if message["role"] == "user"][-2:]
    return [
        each | {"content": [*each["content"][:-1], each["content"][-1] | _CACHED]} if index in marked else each
        for index, each in enumerate(messages)
    ]
