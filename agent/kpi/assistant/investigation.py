"""`kpi diagnose` with either engine."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, TypeAlias

from kpi.analyses.diagnosis.investigator import diagnose
from kpi.analyses.diagnosis.result import Diagnosis
from kpi.assistant.turns.engines import EngineChoice, choose_engine
from kpi.errors import InputError
from kpi.language import Phrases, language_of
from kpi.request import Request
from kpi.workspace import Workspace

if TYPE_CHECKING:
    from kpi.assistant.conversations.conversation import Conversation
    from kpi.assistant.conversations.events import Event

Watcher: TypeAlias = AbstractContextManager[Callable[["Conversation", "Event"], None]]
"""While it is open, it shows a conversation's events and replies to its plans and questions."""


def investigate(
    workspace: Workspace,
    request: Request,
    *,
    engine: EngineChoice = "auto",
    plan: bool = False,
    second_opinion: str | None = None,
    ask: Callable[[str, Sequence[str]], int] | None = None,
    watcher: Callable[[], Watcher] | None = None,
) -> Diagnosis:
    """The diagnosis, not yet saved. Claude's work is stored as a conversation, which can be resumed."""
    if choose_engine(workspace.project, engine, second_opinion=second_opinion) == "builtin" and not plan:
        return diagnose(workspace, request, ask=ask)
    if plan and not watcher:
        raise InputError("A plan needs someone to approve it. Pass a watcher, or leave the plan out.")
    if not request.question and not request.metric:
        raise InputError("Say what to diagnose: ask a question, or pass --metric.")

    from kpi.assistant.conversations.conversation import Conversation
    from kpi.assistant.turns.answers import with_findings

    project, question = workspace.project, request.question
    language = request.language or (language_of(question) if question else project.settings.language)
    conversation = Conversation.start(project)
    with watcher() if watcher else nullcontext(lambda conversation, event: None) as show:
        answer = conversation.ask(
            question or Phrases("kpi.assistant", language)("follow_up.why", metric=request.metric),
            lambda event: show(conversation, event),
            engine=engine,
            deep=request.deep,
            plan=plan,
            interactive=bool(ask and watcher),
            second_opinion=second_opinion,
            save=False,
            language=language,
            request=request,
        )
    if not answer:
        raise InputError("The plan was not approved, so nothing was run.")
    for evidence in map(conversation.evidence, answer.evidence):
        if evidence.diagnosis and evidence.diagnosis.id == answer.diagnosis:
            return with_findings(evidence.diagnosis, answer)
    raise InputError(f"No metric was found to diagnose. Name one with --metric. Claude said: {answer.text}")
