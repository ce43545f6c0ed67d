"""`kpi chat`."""

import sys
from collections.abc import Iterator
from functools import partial

from kpi.cli.options import ProfilesDir, ProjectDir, Target, note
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
from kpi.errors import KpiError
from kpi.language import Phrases
from kpi.project import Project


def run(
    engine: EngineFlag = "auto",
    resume: ResumeFlag = None,
    deep: DeepFlag = False,
    plan: PlanFlag = False,
    second_opinion: SecondOpinionFlag = None,
    verbose: VerboseFlag = False,
    no_save: NoSaveFlag = False,
    project_dir: ProjectDir = None,
    profiles_dir: ProfilesDir = None,
    target: Target = None,
) -> None:
    """Talk about your metrics, with follow-ups. Ctrl-C stops an answer, and Ctrl-D leaves."""
    from kpi.assistant.conversations.conversation import Conversation
    from kpi.assistant.conversations.events import Answer
    from kpi.assistant.turns.engines import choose_engine
    from kpi.cli.watcher import print_answer
    from kpi.report.typography import printable

    project = Project.find(project_dir, profiles_dir, target)
    choose_engine(project, engine, second_opinion=second_opinion)
    conversation = Conversation.resume(project, resume) if resume else Conversation.start(project)
    say = Phrases("kpi.assistant", project.settings.language)
    for earlier in [event for event in conversation.events() if isinstance(event, Answer)][-1:]:
        note(f"> {printable(earlier.question)}")
        print_answer(conversation, earlier)
    note(say("terminal.welcome"))
    if deep:
        conversation.ask("/deep on")
    options = {"engine": engine, "plan": plan, "second_opinion": second_opinion, "save": not no_save}
    for message in _messages():
        try:
            with terminal_watcher(verbose) as show:
                answer = conversation.ask(
                    message, partial(show, conversation), interactive=sys.stdin.isatty(), **options
                )
        except KeyboardInterrupt:
            note(say("terminal.stopped"))
        except KpiError as error:
            note(f"Error: {printable(str(error))}")
        else:
            if answer:
                say = Phrases("kpi.assistant", answer.language)
                print_answer(conversation, answer)
                note(
                    f"\n{say('terminal.next')}: {printable(' · '.join(answer.follow_ups))}\n"
                    if answer.follow_ups
                    else ""
                )
    if conversation.title:
        note(say("terminal.leaving", conversation=conversation.id))


def _messages() -> Iterator[str]:
    lines = _typed() if sys.stdin.isatty() else iter(sys.stdin.readline, "")
    for line in filter(None, map(str.strip, lines)):
        if line.lower() in ("/exit", "/quit", "exit", "quit"):
            return
        yield line


def _typed() -> Iterator[str]:
    from prompt_toolkit import PromptSession
    from prompt_toolkit.completion import WordCompleter

    from kpi.assistant.conversations.commands import COMMANDS

    completer = WordCompleter([*COMMANDS, "/exit"], sentence=True)
    session: PromptSession[str] = PromptSession("> ", completer=completer, reserve_space_for_menu=0)
    while True:
        try:
            yield session.prompt()
        except KeyboardInterrupt:
            continue
        except EOFError:
            return
