"""Making room in Claude's context while keeping what was found."""

import json
from collections.abc import Iterable, Sequence

from kpi.assistant.claude import wire
from kpi.assistant.claude.client import Claude, ServiceError
from kpi.assistant.claude.history import History
from kpi.assistant.claude.prompts import prompt
from kpi.assistant.conversations.events import Answer, Asked, Notice, Replied
from kpi.assistant.turns.turn import Turn
from kpi.tools.evidence import Evidence, estimate_tokens
from kpi.tools.skills import skill


def compact(turn: Turn, history: History, claude: Claude | None) -> None:
    """Replace the history by Claude's summary and by a record that code writes, so that no summary can lose an id.

    With no `claude`, as when the history is already too long to send, the record stands alone.
    """
    before = history.tokens
    summary = _summary(turn, history, claude) if claude else ""
    text = prompt("compacted", summary=summary, record=record(turn, turn.store.last(turn.conversation, "cleared")))
    standing = [skill("verification")] * turn.asked.deep + [prompt("plan")] * turn.needs_plan
    question = [] if turn.asked.text.startswith("/") else [f"The question to answer now: {turn.asked.text}"]
    history.restart("\n\n".join([text, *standing, *question]))
    turn.emit(Notice(text=turn.say("notice.compacted", before=before, after=history.tokens)))


def record(turn: Turn, after: int) -> str:
    """What was asked, answered and found after that event, the latest part if it is long."""
    casefile, share = turn.casefile, min(turn.project.settings.claude.context_tokens // 25, 4_000)
    said = [
        f"{'Answer' if isinstance(event, Answer) else 'User'}: {_short(event.text, 700)}"
        for event in turn.store.events(turn.conversation, after, "asked", "replied", "answer")
        if isinstance(event, Asked | Replied | Answer) and event.text and not event.text.startswith("/")
    ]
    notes = [_short(str(each.input["text"]), 400) for each in casefile.evidence.values() if each.tool == "take_note"]
    tested = [
        _short(f"{each.status}: {each.statement} {each.finding}", 300) + f" [{', '.join(each.evidence)}]"
        for each in casefile.hypotheses(turn.state.subject)
    ]
    results = [_listed(each) for each in casefile.evidence.values() if each.basis != "echo" or each.files]
    parts = {"Conversation": said, "Notes": notes, "Hypotheses": tested, "Results": results}
    return "\n\n".join(f"{title}:\n" + "\n".join(_latest(lines, share)) for title, lines in parts.items() if lines)


def _summary(turn: Turn, history: History, claude: Claude) -> str:
    history.abandon_searches()
    messages = [*history.messages, wire.from_user(wire.from_program(prompt("compact")))]
    try:
        reply = turn.wait(turn.start(lambda: claude.respond(history.system, messages, history.tools, may_call=False)))
    except ServiceError:
        return ""
    return turn.casefile.marked(reply.text[:6_000]) if reply.ending == "answered" else ""


def _listed(evidence: Evidence) -> str:
    result = evidence.diagnosis or evidence.result
    found = result.conclusion if result else ", ".join(file.name for file in evidence.files)
    return f"[{evidence.id}] {evidence.tool} {_short(json.dumps(evidence.input, ensure_ascii=False), 160)} {found}"


def _latest(lines: Sequence[str], tokens: int) -> Iterable[str]:
    kept: list[str] = []
    for line in reversed(lines):
        tokens -= estimate_tokens(line)
        if tokens < 0 and kept:
            kept.append(f"- ({len(lines) - len(kept)} earlier ones are left out)")
            break
        kept.append(f"- {line}")
    return reversed(kept)


def _short(text: str, characters: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= characters else line[:characters] + "…"
