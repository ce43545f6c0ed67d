"""The service's own web search, shown and recorded like any other tool."""

from kpi.analyses.diagnosis.result import StepName
from kpi.assistant.claude.wire import Reply, SearchResult
from kpi.assistant.conversations.events import Retract, ToolCall, ToolResult
from kpi.assistant.turns.turn import Turn
from kpi.tools.evidence import Output


def record_searches(turn: Turn, reply: Reply) -> None:
    """The pages come back encrypted, so only the passages that Claude cites can support a figure."""
    for each in reply.searches:
        if isinstance(each, SearchResult):
            turn.emit(ToolResult(id=each.call_id, name="web_search", output=each.text, is_error=each.is_error))
        else:
            turn.emit(Retract(reason=""))
            step: StepName | None = "run" if turn.asked.deep else None
            turn.emit(ToolCall(id=each.id, name=each.name, input=each.input, step=step))
    for citation in reply.citations:
        turn.file("web_search", {"url": citation.url}, Output(text=f"{citation.url}\n{citation.passage}"))


def with_sources(reply: Reply) -> str:
    addresses = dict.fromkeys(citation.url for citation in reply.citations)
    return "\n\n".join([reply.text, "\n".join(f"- <{address}>" for address in addresses)]).strip()
