"""Slash commands. They run as turns, so the terminal and the web page treat them alike."""

from collections.abc import Callable

from kpi.assistant.conversations.events import Answer, Artifact, Cleared, Context, Notice
from kpi.assistant.conversations.store import State
from kpi.assistant.turns.calls import run_call
from kpi.assistant.turns.markdown import transcript
from kpi.assistant.turns.turn import Turn
from kpi.errors import InputError, suggest
from kpi.files import write_atomically
from kpi.language import Language, Phrases
from kpi.tools.reports import reports_dir


def _compact(turn: Turn, argument: str) -> None:
    if turn.asked.engine == "builtin" or len(turn.store.messages(turn.conversation)) < 2:
        turn.emit(Notice(text=turn.say("notice.nothing_to_compact")))
        return
    from kpi.assistant.claude.compaction import compact
    from kpi.assistant.claude.engine import open_loop

    with open_loop(turn) as loop:
        compact(turn, loop.history, loop.claude)


def _context(turn: Turn, argument: str) -> None:
    state, limit = turn.state, turn.project.settings.claude.context_tokens
    turn.emit(Context(tokens=state.context_tokens, limit=limit, layers=state.layers))
    values = {"tokens": state.context_tokens, "limit": limit, "results": len(turn.casefile.evidence)}
    turn.emit(
        Notice(text=turn.say("notice.context" if state.layers else "notice.no_context", **values, **state.layers))
    )


def _clear(turn: Turn, argument: str) -> None:
    turn.store.add_messages(turn.conversation, [], replace=True)
    first = turn.store.next_evidence(turn.conversation)
    turn.update(**dict(State(deep=turn.state.deep, first_evidence=first, told=turn.emit(Cleared()))))
    turn.emit(Notice(text=turn.say("notice.cleared")))


def _deep(turn: Turn, argument: str) -> None:
    if argument not in ("", "on", "off"):
        raise InputError(turn.say("refusal.deep"))
    deep = argument == "on" if argument else not turn.state.deep
    turn.update(deep=deep)
    turn.emit(Notice(text=turn.say("notice.deep" if deep else "notice.standard")))


def _export(turn: Turn, argument: str) -> None:
    """The questions and answers with their SQL or, given a format, the last diagnosis as a report."""
    if argument:
        diagnoses = [each.id for each in turn.casefile.evidence.values() if each.diagnosis]
        if not diagnoses:
            raise InputError(turn.say("refusal.no_diagnosis"))
        run_call(turn, "write_report", id=diagnoses[-1], format=argument.lstrip("."))
        return
    events = turn.store.events(turn.conversation, turn.store.last(turn.conversation, "cleared"), "answer")
    answers = [event for event in events if isinstance(event, Answer)]
    if not answers:
        raise InputError(turn.say("refusal.no_export"))
    name, title = f"{turn.conversation}.md", turn.store.title(turn.conversation) or ""
    write_atomically(reports_dir(turn.project) / name, transcript(title, answers))
    turn.emit(Artifact(name=name, kind="export", title=title))


def _help(turn: Turn, argument: str) -> None:
    lines = (f"{name}  {sentence}" for name, sentence in command_help(turn.asked.language).items())
    turn.emit(Notice(text="\n".join(lines)))


COMMANDS: dict[str, Callable[[Turn, str], None]] = {
    "/compact": _compact,
    "/context": _context,
    "/clear": _clear,
    "/deep": _deep,
    "/export": _export,
    "/help": _help,
}


def command_help(language: Language) -> dict[str, str]:
    return {name: Phrases("kpi.assistant", language)(f"command.{name[1:]}") for name in COMMANDS}


def run_command(turn: Turn) -> None:
    name, *arguments = turn.asked.text.lower().split()
    if name not in COMMANDS:
        raise InputError(f"There is no command {name[:40]}.{suggest(name, COMMANDS)} /help lists them.")
    COMMANDS[name](turn, " ".join(arguments))
