"""What Claude is sent.

The service binds each thinking block to the system prompt, the tools and every message before it. So all three stay
as they were first sent, and whatever is new goes at the end.
"""

import hashlib
import json
from collections.abc import Collection, Sequence

from kpi.assistant.claude import wire
from kpi.assistant.claude.wire import Block, Message, Reply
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
            self.forget_thinking()
            turn.update(prefix=prefix)

    def add(self, *blocks: Block) -> None:
        if not all(map(wire.is_tool_result, blocks)):
            self.abandon_searches()
        self._append(wire.from_user(*blocks))
        self.tokens += _size(blocks)
        self._turn.update(context_tokens=self.tokens)

    def tell(self, text: str) -> None:
        self.add(wire.from_program(text))

    def add_reply(self, reply: Reply) -> None:
        self._append(reply.message)
        # The service calls the model again after each search, and its usage is the sum of those calls.
        self.tokens = self.tokens + _size(reply.content) if reply.usage.web_searches else reply.usage.tokens
        self.report()

    def abandon_searches(self) -> None:
        """Remove each search that the service has paused, or put off until our own calls have their results.

        It takes a search up again only if nothing but those results follows, and refuses the request otherwise.
        """
        if waiting := wire.open_searches(self.messages):
            self.forget_thinking(waiting)

    def forget_thinking(self, also: Collection[str] = ()) -> bool:
        """Remove all thinking, which is bound to what came before it, and the blocks with the ids `also`.

        It tells whether there was anything to remove.
        """
        kept = wire.without_thinking(self.messages, also)
        if has_changed := kept != self.messages:
            self._replace(kept)
        return has_changed

    def restart(self, text: str) -> None:
        """Begin again from one message, which leaves no thinking bound to what was removed."""
        self._replace([wire.from_user(wire.from_program(text))])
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
        stored = {each.call_id: each.shown_with_ids for each in self._turn.casefile.evidence.values()}
        if calls := wire.open_calls(self.messages):
            self.add(
                *(wire.tool_result(each, stored.get(each, _INTERRUPTED), is_error=each not in stored) for each in calls)
            )


def _size(value: object) -> int:
    return estimate_tokens(json.dumps(value, ensure_ascii=False))
