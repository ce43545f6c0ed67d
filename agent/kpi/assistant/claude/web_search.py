"""The service's own web search, shown and recorded like any other tool."""

from kpi.analyses.diagnosis.result import StepName
from kpi.assistant.claude.client import Block, Reply
from kpi.assistant.conversations.events import Retract, ToolCall, ToolResult
from kpi.assistant.turns.turn import Turn
from kpi.tools.evidence import Output

WEB_SEARCH: Block = {"type": "web_search_20250305", "name": "web_search", "max_uses": 5}


def record_searches(turn: Turn, reply: Reply) -> None:
    """The pages come back encrypted, so only the passages that Claude cites can support a figure."""
    for block in reply.content:
        if block["type"] == "server_tool_use":
            turn.emit(Retract(reason=""))
            step: StepName | None = "run" if turn.asked.deep else None
            turn.emit(ToolCall(id=block["id"], name=block["name"], input=block["input"], step=step))
        elif block["type"] == "web_search_tool_result":
            found = block["content"]
            failed = isinstance(found, dict)
            output = found["error_code"] if failed else "\n".join(f"{page['title']} {page['url']}" for page in found)
            turn.emit(ToolResult(id=block["tool_use_id"], name="web_search", output=output, is_error=failed))
    for citation in _citations(reply):
        turn.file("web_search", {"url": citation["url"]}, Output(text=f"{citation['url']}\n{citation['cited_text']}"))


def with_sources(reply: Reply) -> str:
    addresses = dict.fromkeys(citation["url"] for citation in _citations(reply))
    return "\n\n".join([reply.text, "\n".join(f"- <{address}>" for address in addresses)]).strip()


def _citations(reply: Reply) -> list[Block]:
    return [citation for block in reply.content for citation in block.get("citations") or () if "url" in citation]
