"""A turn answered by Claude: its context is assembled, the loop runs, and the answer is marked."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import datetime
from zoneinfo import ZoneInfo

from kpi.assistant.claude import wire
from kpi.assistant.claude.client import Claude
from kpi.assistant.claude.compaction import record
from kpi.assistant.claude.dialogue import dialogue_tools
from kpi.assistant.claude.grounding import MIN_HYPOTHESES, review
from kpi.assistant.claude.history import History
from kpi.assistant.claude.loop import Loop
from kpi.assistant.claude.own_servers import own_tools
from kpi.assistant.claude.prompts import prompt
from kpi.assistant.conversations.events import Answer, Retract
from kpi.assistant.turns.answers import compose
from kpi.assistant.turns.cues import asks_why_it_moved, has_cue, mentions
from kpi.assistant.turns.first_steps import in_words, read, run
from kpi.assistant.turns.turn import Turn
from kpi.errors import InputError, KpiError, UnclearError
from kpi.language import Phrases
from kpi.request import Request
from kpi.tools.evidence import within
from kpi.tools.registry import TOOLS, error_text
from kpi.tools.skills import skill
from kpi.workspace import Workspace

BRIEFING_TOKENS = 1_000
MAX_AREAS = 20


def answer_with_claude(turn: Turn, earlier_questions: tuple[str, ...] = ()) -> Answer:
    unseen = turn.store.last(turn.conversation, "answer") > turn.state.told
    notes = [_today(turn), *([prompt("catch_up", record=record(turn, turn.state.told))] if unseen else [])]
    if earlier_questions:
        notes.append(prompt("earlier", questions="\n".join(f"- {each}" for each in earlier_questions)))
    notes += _findings(turn)
    notes += [skill("verification")] * turn.asked.deep + [prompt("plan")] * turn.needs_plan
    with open_loop(turn) as loop:
        loop.history.add(wire.from_program("\n\n".join(notes)), wire.text(turn.asked.text))
        text = loop.run()
    found = review(turn, text)
    _follow_own_request(turn)
    if found.premature:
        withheld = turn.say("answer.withheld", tested=found.tested, needed=MIN_HYPOTHESES)
        turn.warn(withheld)
        found = replace(found, text=withheld, supports=())
    elif found.causes:
        turn.warn(Phrases("kpi.tools", turn.asked.language)("unsupported_cause"))
    if found.missing_steps:
        turn.warn(turn.say("notice.steps_missing", steps=", ".join(found.missing_steps)))
    if found.unknown_ids:
        turn.warn(turn.say("notice.unknown_ids", ids=", ".join(found.unknown_ids)))
    for draft in dict.fromkeys(each.input["draft"] for each in turn.evidence if each.tool == "query_draft"):
        turn.warn(turn.say("notice.draft", draft=draft))
    text = found.text if found.premature else found.marked
    answer = compose(turn, text, model=loop.claude.model, usage=loop.claude.usage, supports=found.supports)
    return answer.model_copy(update={"unsupported_causes": tuple(each.sentence for each in found.causes)})


def _follow_own_request(turn: Turn) -> None:
    """Where no request was read and run, follow-ups change the last one that Claude filled in."""
    results = [result for each in turn.evidence if (result := each.diagnosis or each.result)]
    if results and not turn.request and turn.evidence[-1].tool != "query_draft":
        turn.update(request=results[-1].request)


@contextmanager
def open_loop(turn: Turn) -> Iterator[Loop]:
    settings = turn.project.settings.claude
    if not turn.state.system:
        turn.update(system=turn.wait(turn.using_workspace(lambda workspace: _system(turn, workspace))))
    system = turn.state.system
    turn.casefile.question = turn.casefile.question or "\n".join(turn.casefile.quoted)
    turn.casefile.quoted += system[1:]
    with Claude(settings, turn.options.model) as claude, own_tools(turn) as own:
        claude.on_busy = lambda status: turn.emit(Retract(reason=turn.say("retract.busy", status=status)))
        tools = TOOLS | dialogue_tools(turn) | own
        listed = [wire.tool(name, each.description, each.short_schema) for name, each in tools.items()]
        yield Loop(
            turn, claude, History(turn, claude.model, system, listed + [wire.WEB_SEARCH] * settings.web_search), tools
        )


def _findings(turn: Turn) -> list[str]:
    """The built-in diagnosis of a why-question, unless it is the one that Claude already has."""
    request, question, previous = turn.options.request, turn.asked.text, turn.state.request
    if not request and (not has_cue("why", question) or has_cue("build", question)):
        # Claude reads it too, but a later "why is that down?" must not be taken for the subject before this one.
        with suppress(KpiError):
            if (asked := read(turn, in_words(question), previous)).analysis != "diagnosis":
                turn.update(request=asked)
        return []
    try:
        asked = read(turn, request or in_words(question), previous)
        if asked.analysis == "values":
            asked = asked.changed(analysis="diagnosis", by=(), order=(), limit=None)
        if previous and turn.state.subject and _scope(asked) == _scope(previous):
            return []
        return [prompt("findings", findings=run(turn, asked).shown_with_ids)]
    except KpiError as error:
        if request and (request.metric or not isinstance(error, UnclearError)):
            raise
        if not request and not asks_why_it_moved(question):
            return []
        turn.update(subject=f"e{turn.store.next_evidence(turn.conversation)}")
        return [prompt("no_findings", reason=error_text(error))]


def _scope(request: Request) -> Request:
    return request.without_words().changed(language=None, deep=False)


def _system(turn: Turn, workspace: Workspace) -> tuple[str, ...]:
    """The rules, which every conversation shares in the cache, and then what is particular to this project and area."""
    areas = [area.name for area in workspace.knowledge.areas()]
    project = prompt(
        "project",
        instructions=turn.project.settings.claude.instructions,
        areas=", ".join(areas[:MAX_AREAS] + ["…"] * (len(areas) > MAX_AREAS)) or "none",
        briefing=within(workspace.knowledge.briefing(_route(turn, workspace), BRIEFING_TOKENS * 3), BRIEFING_TOKENS),
    )
    return f"{skill('method')}\n\n{prompt('conversation')}", project.strip()


def _route(turn: Turn, workspace: Workspace) -> str | None:
    """The area that the question was read to be about, or else the one that it names by its longest name."""
    if turn.state.request and turn.state.request.area:
        with suppress(InputError):
            return workspace.knowledge.area(turn.state.request.area).name
    named = [
        (len(name), area.name)
        for area in workspace.knowledge.areas()
        for name in (area.name, area.label, *area.aliases)
        if mentions(turn.asked.text, name)
    ]
    return max(named)[1] if named else None


def _today(turn: Turn) -> str:
    settings = turn.project.settings
    today = datetime.now(ZoneInfo(settings.timezone)).date()
    return prompt("today", today=today, timezone=settings.timezone, week_start=settings.week_start.title())
