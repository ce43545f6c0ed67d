"""Claude's loop: ask, run the tools that it calls, and ask again until an answer passes review."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from kpi.assistant.claude.client import Claude, ContextFullError, ServiceError, StaleThinkingError
from kpi.assistant.claude.compaction import compact
from kpi.assistant.claude.grounding import review
from kpi.assistant.claude.history import History
from kpi.assistant.claude.prompts import prompt
from kpi.assistant.claude.web_search import record_searches, with_sources
from kpi.assistant.claude.wire import Reply, tool_result
from kpi.assistant.conversations.events import Retract, Text
from kpi.assistant.turns.calls import Call, run_calls
from kpi.assistant.turns.turn import Turn
from kpi.tools.claims.references import split_unfinished
from kpi.tools.evidence import Evidence
from kpi.tools.registry import error_text
from kpi.tools.tool import Tool

MAX_REPAIRS = 2
MAX_DISCARDS = 3
COMPACT_AT = 0.8


@dataclass
class Loop:
    turn: Turn
    claude: Claude
    history: History
    tools: Mapping[str, Tool[Any]]
    repairs: int = 0
    discards: int = 0
    must_conclude: bool = False

    def run(self) -> str:
        """Claude's answer. If its repairs ran out it still has faults, which the caller makes visible."""
        while True:
            self._keep_within_limits()
            reply = self._respond()
            calls = reply.calls
            match reply.ending:
                case "calls" if calls and not self.must_conclude:
                    self._keep(reply)
                    self._run(calls)
                case "paused" if reply.content and not self.must_conclude:
                    self._keep(reply)
                case "answered" if reply.text and not calls:
                    self._keep(reply)
                    if self._passes(reply.text):
                        return with_sources(reply)
                case "refused":
                    self.turn.emit(Retract(reason=self.turn.say("retract.refused")))
                    raise ServiceError("Claude declined to answer. Reword the question in a new conversation.")
                case "context_full":
                    self._discard(reply)
                    compact(self.turn, self.history, None)
                case "too_long":
                    self._discard(reply)
                    self.history.tell(prompt("too_long"))
                case "malformed":
                    self._discard(reply)
                case _:
                    self._discard(reply)
                    self.history.tell(prompt("empty"))

    def _keep_within_limits(self) -> None:
        settings, usage = self.claude.settings, self.claude.usage
        if self.history.tokens > COMPACT_AT * settings.context_tokens and len(self.history.messages) > 1:
            compact(self.turn, self.history, self.claude)
        if not self.must_conclude and (usage.requests >= settings.max_steps or usage.tokens >= settings.max_tokens):
            self.must_conclude = True
            self.turn.warn(self.turn.say("notice.limit"))
            self.history.tell(prompt("limit"))

    def _respond(self) -> Reply:
        history, draft = self.history, _Draft(self.turn)

        def request() -> Reply:
            return self.claude.respond(
                history.system,
                history.messages,
                history.tools,
                may_call=not self.must_conclude,
                on_text=draft.add,
                on_retry=draft.retract,
            )

        try:
            reply = self.turn.wait(self.turn.start(request))
        except ContextFullError:
            return Reply([], "context_full")
        except StaleThinkingError:
            # The conversation goes on as well without its earlier thinking.
            if not history.forget_thinking():
                raise
            return self._respond()
        draft.flush(is_last=True)
        return reply

    def _keep(self, reply: Reply) -> None:
        self.history.add_reply(reply)
        record_searches(self.turn, reply)

    def _run(self, calls: list[Call]) -> None:
        results = [
            tool_result(call.id, outcome.shown_with_ids, is_error=False)
            if isinstance(outcome, Evidence)
            else tool_result(call.id, error_text(outcome), is_error=True)
            for call, outcome in zip(calls, run_calls(self.turn, self.tools, calls), strict=True)
        ]
        self.history.add(*results)

    def _passes(self, answer: str) -> bool:
        faults = review(self.turn, answer).faults
        if not faults or self.repairs == MAX_REPAIRS:
            return True
        self.repairs += 1
        self.turn.emit(Retract(reason=self.turn.say("retract.repair")))
        self.history.tell(prompt("repair", faults="\n".join(f"- {fault}" for fault in faults)))
        return False

    def _discard(self, reply: Reply) -> None:
        """An unfinished response may hold half a tool call, so none of it is run or kept."""
        self.discards += 1
        self.turn.emit(Retract(reason=self.turn.say("retract.unfinished")))
        if self.discards > MAX_DISCARDS:
            raise ServiceError(f"Claude kept ending without an answer ({reply.ending}). Ask something narrower.")


class _Draft:
    """Streamed text, passed on several times a second and not for each token, with its references printed."""

    def __init__(self, turn: Turn) -> None:
        self._turn = turn
        self._text = ""
        self._flushed = 0.0

    def add(self, text: str) -> None:
        self._text += text
        if time.monotonic() - self._flushed > 0.05:
            self.flush()

    def flush(self, *, is_last: bool = False) -> None:
        self._turn.check()
        ready, self._text = (self._text, "") if is_last else split_unfinished(self._text)
        if ready:
            self._turn.emit(Text(text=self._turn.casefile.printed(ready).text))
            self._flushed = time.monotonic()

    def retract(self) -> None:
        self._text = ""
        self._turn.emit(Retract(reason=self._turn.say("retract.cut")))
