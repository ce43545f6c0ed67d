"""`kpi ask`."""

import sys
from functools import partial
from typing import Annotated

import typer

from kpi.cli.options import Json, ProfilesDir, ProjectDir, Target, note, print_json
from kpi.cli.transcript import (
    DeepFlag,
    EngineFlag,
    NoSaveFlag,
    PlanFlag,
    ResumeFlag,
    SecondOpinionFlag,
    VerboseFlag,
    terminal_watcher,
)
from kpi.language import Phrases
from kpi.project import Project


def run(
    question: Annotated[list[str], typer.Argument(help="In English or Japanese.", metavar="QUESTION")],
    engine: EngineFlag = "auto",
    resume: ResumeFlag = None,
    deep: DeepFlag = False,
    plan: PlanFlag = False,
    second_opinion: SecondOpinionFlag = None,
    verbose: VerboseFlag = False,
    no_save: NoSaveFlag = False,
    as_json: Json = False,
    project_dir: ProjectDir = None,
    profiles_dir: ProfilesDir = None,
    target: Target = None,
) -> None:
    """Ask one question about your metrics. Without a key it answers "why" and "what was" questions."""
    from kpi.assistant.conversations.conversation import Conversation
    from kpi.cli.watcher import print_answer

    project = Project.find(project_dir, profiles_dir, target)
    conversation = (
        Conversation.resume(project, resume) if resume else Conversation.start(project, must_keep=not no_save)
    )
    with terminal_watcher(verbose) as show:
        answer = conversation.ask(
            " ".join(question),
            partial(show, conversation),
            engine=engine,
            deep=deep or None,
            plan=plan,
            interactive=sys.stdin.isatty() and not as_json,
            second_opinion=second_opinion,
            save=not no_save,
        )
    if as_json:
        print_json(answer and answer.model_dump(mode="json", exclude={"type", "number"}))
    elif answer:
        print_answer(conversation, answer)
        say = Phrases("kpi.assistant", answer.language)
        if conversation.is_kept:
            note("\n" + say("terminal.saved", answer=answer.id, conversation=conversation.id))
