"""What Claude is sent.

The service binds each thinking block to the system prompt, the tools and every message before it. So all three stay
as they were first sent, and whatever is new goes at the end.
"""

import hashlib
import json
import re
from collections.abc import Collection, Sequence

from kpi.assistant.claude.client import Block, Message, Reply
from kpi.assistant.conversations.events import Context
from kpi.assistant.turns.turn import Turn
from kpi.tools.evidence import estimate_tokens

_INTERRUPTED = "The call was interrupted, and has no result. Call it again if you still need it."


class History:
    def __init__(self, turn: Turn, model: str, system: Sequence[str], tools: Sequence[Block]) -> None:
        self.system = system
        self.tools = tools
        self.messages = turn.store.messages(turn.conversation)
        self.tokens = turn.state.context_tokens or _size([system, tools])
        self._turn = turn
        self._close_open_calls()
        prefix = hashlib.sha256(json.dumps([model, system, tools]).encode()).hexdigest()
        if prefix != turn.state.prefix:
            self._forget()
            turn.update(prefix=prefix)

    def add(self, *blocks: Block) -> None:
        if any(block["type"] != "tool_result" for block in blocks):
            self.abandon_searches()
        self._append({"role": "user", "content": list(blocks)})
        self.tokens += _size(blocks)
        self._turn.update(context_tokens=self.tokens)

    def tell(self, text: str) -> None:
        self.add(from_program(text))

    def add_reply(self, reply: Reply) -> None:
        self._append({"role": "assistant", "content": reply.content})
        # The service calls the model again after each search, and its usage is the sum of those calls.
        self.tokens = self.tokens + _size(reply.content) if reply.usage.web_searches else reply.usage.tokens
        self.report()

    def abandon_searches(self) -> None:
        """Remove each search that the service has paused, or put off until our own calls have their results.

        It takes a search up again only if nothing but those results follows, and refuses the request otherwise.
        """
        blocks = [block for message in self.messages for block in message["content"]]
        searches = {block["id"] for block in blocks if block["type"] == "server_tool_use"}
        if waiting := searches - {block.get("tool_use_id") for block in blocks}:
            self._forget(waiting)

    def restart(self, text: str) -> None:
        """Begin again from one message, which leaves no thinking bound to what was removed."""
        self._replace([{"role": "user", "content": [from_program(text)]}])
        self.tokens = _size([self.system, self.tools, self.messages])
        self.report()

    def report(self) -> None:
        layers = {"system": _size(self.system), "tools": _size(self.tools)}
        layers["history"] = max(self.tokens - sum(layers.values()), 0)
        self._turn.update(context_tokens=self.tokens, layers=layers)
        limit = self._turn.project.settings.claude.context_tokens
        self._turn.emit(Context(tokens=self.tokens, limit=limit, layers=layers))

    def _append(self, message: Message) -> None:
        self._turn.store.add_messages(self._turn.conversation, [message])
        self.messages.append(message)

    def _replace(self, messages: list[Message]) -> None:
        self._turn.store.add_messages(self._turn.conversation, messages, replace=True)
        self.messages = messages

    def _close_open_calls(self) -> None:
        """After a stop or a crash, pair each call with the result that was stored, or say that it has none."""
        last = self.messages[-1]["content"] if self.messages else []
        stored = {each.call_id: each.shown for each in self._turn.casefile.evidence.values()}
        if calls := [block["id"] for block in last if block["type"] == "tool_use"]:
            self.add(*(tool_result(call, stored.get(call, _INTERRUPTED), call not in stored) for call in calls))

    def _forget(self, ids: Collection[str] = ()) -> None:
        """Remove the blocks with these ids, and all thinking, which was bound to what has changed."""

        def stays(block: Block) -> bool:
            return "thinking" not in block["type"] and block.get("id") not in ids

        kept = [message | {"content": list(filter(stays, message["content"]))} for message in self.messages]
        if kept != self.messages:
            self._replace([message for message in kept if message["content"]])


def from_program(text: str) -> Block:
    """Results are quoted in these, so a tag inside one must not end it."""
    return {"type": "text", "text": f"<kpi>\n{re.sub(r'(?i)<(?=/?kpi)', '‹', text)}\n</kpi>"}


def tool_result(call_id: str, text: str, is_error: bool) -> Block:
    return {"type": "tool_result", "tool_use_id": call_id, "content": text, "is_error": is_error}


def _size(value: object) -> int:
    return estimate_tokens(json.dumps(value, ensure_ascii=False))
