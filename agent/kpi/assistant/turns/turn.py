"""One question being answered: where its events go, and how it waits, asks and stops."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from itertools import takewhile
from typing import TypeVar

from pydantic import JsonValue

from kpi.assistant.conversations.events import (
    Artifact,
    Asked,
    Event,
    Notice,
    Plan,
    Progress,
    Question,
    Replied,
    ToolCall,
    ToolResult,
)
from kpi.assistant.conversations.signals import changes
from kpi.assistant.conversations.store import State, Store
from kpi.assistant.turns.engines import EngineChoice
from kpi.language import Phrases
from kpi.project import Project
from kpi.request import Choice, Request
from kpi.tools.casefile import Casefile
from kpi.tools.evidence import Evidence, Output
from kpi.workspace import Workspace

POLL_SECONDS = 0.04
# A page that was closed never replies, and its turn must not hold the conversation for ever.
REPLY_SECONDS = 3_600

T = TypeVar("T")


class StoppedError(BaseException):
    """The user stopped the turn. Like KeyboardInterrupt, it passes through handlers of ordinary errors."""


@dataclass(frozen=True)
class Options:
    engine: EngineChoice = "auto"
    plan: bool = False
    interactive: bool = True
    save: bool = True
    model: str | None = None
    second_opinion: str | None = None
    request: Request | None = None
    """Takes the place of the message's words."""
    area: str | None = None
    """The area that a question is about unless it names another."""


class Turn:
    """A turn that has a `parent` works on its behalf: it shows its calls there, and stops with it."""

    def __init__(
        self,
        project: Project,
        store: Store,
        conversation: str,
        asked: Asked,
        options: Options,
        parent: "Turn | None" = None,
    ) -> None:
        self.project = project
        self.store = store
        self.conversation = conversation
        self.asked = asked
        self.options = options
        self.parent = parent
        self.say = Phrases("kpi.assistant", asked.language)
        self.needs_plan = options.plan
        self.request: Request | None = None
        """The one that it ran."""
        self.evidence: list[Evidence] = []
        self.warnings: list[str] = []
        self._stopped = False
        self._workspaces: set[Workspace] = set()

        known = store.evidence(conversation, self.state.first_evidence)
        self.casefile = Casefile(conversation, known, store.next_evidence(conversation))
        self.casefile.language = asked.language
        self.casefile.deep = asked.deep
        self.casefile.ask = self.ask if options.interactive else None
        said = store.events(conversation, store.last(conversation, "cleared"), "asked", "replied")
        self.casefile.quoted = [event.text for event in said if isinstance(event, Asked | Replied)]

    @property
    def state(self) -> State:
        return self.store.state(self.conversation)

    def update(self, **changes: object) -> None:
        self.store.update(self.conversation, **changes)

    def check(self) -> None:
        if self.parent:
            self.parent.check()
        if self._stopped or self.store.last(self.conversation, "stopping") > self.asked.number:
            raise StoppedError

    def emit(self, event: Event) -> int:
        self.check()
        if self.parent and isinstance(event, ToolCall | ToolResult):
            self.parent.emit(event.model_copy(update={"id": f"{self.conversation}-{event.id}", "evidence": None}))
        return self.store.append(self.conversation, event)

    def warn(self, text: str) -> None:
        self.warnings.append(text)
        self.emit(Notice(text=text))

    def file(self, tool: str, given: dict[str, JsonValue], result: Output, call_id: str | None = None) -> Evidence:
        evidence = self.casefile.file(tool, given, result, call_id)
        self.store.add_evidence(self.conversation, evidence)
        self.evidence.append(evidence)
        for written in evidence.files:
            self.emit(Artifact(name=written.name, kind=written.kind, title=written.title))
        return evidence

    def ask(self, question: str, choices: Sequence[str]) -> str:
        return self.reply_to_question(question, choices).text

    def reply_to_question(self, question: str, choices: Sequence[str], options: Sequence[Choice] = ()) -> Replied:
        options = options or [Choice(label=each) for each in choices]
        return self._reply_to(Question(text=question, choices=tuple(choices), options=tuple(options)))

    def propose(self, steps: Sequence[str]) -> str | None:
        """Show a plan and wait. It gives the user's changes, or None once the plan is approved."""
        reply = self.reply_to_plan(steps)
        return None if reply.approved else reply.text

    def reply_to_plan(self, steps: Sequence[str], request: Request | None = None) -> Replied:
        reply = self._reply_to(Plan(steps=tuple(steps), request=request))
        if not (reply.approved or reply.text or reply.request):
            raise StoppedError
        self.needs_plan = not reply.approved
        return reply

    def start(self, work: Callable[[], T]) -> "Future[T]":
        """Begin slow work in a thread of its own, so that a stop needn't wait for it."""
        future: Future[T] = Future()

        def run() -> None:
            try:
                future.set_result(work())
            except BaseException as error:
                future.set_exception(error)

        threading.Thread(target=run, daemon=True).start()
        return future

    def wait(self, future: "Future[T]") -> T:
        while not wait([future], POLL_SECONDS).done:
            self.check()
        return future.result()

    @contextmanager
    def workspace(self) -> Iterator[Workspace]:
        """Each piece of work opens its own, so that dbt can rebuild a DuckDB file while Claude or the user thinks."""
        with Workspace(self.project, self._show_progress) as workspace:
            self._workspaces.add(workspace)
            try:
                yield workspace
            finally:
                self._workspaces.discard(workspace)

    def using_workspace(self, work: Callable[[Workspace], T]) -> "Future[T]":
        def run() -> T:
            with self.workspace() as workspace:
                return work(workspace)

        return self.start(run)

    def close(self) -> None:
        """Cancel the queries of any work that is left, and give it a moment to end."""
        self._stopped = True
        deadline = time.monotonic() + 2
        while self._workspaces and time.monotonic() < deadline:
            for workspace in list(self._workspaces):
                if "warehouse" in vars(workspace):
                    workspace.warehouse.cancel()
            time.sleep(POLL_SECONDS)

    def _show_progress(self, text: str) -> None:
        self.emit(Progress(text=text))

    def _reply_to(self, event: Plan | Question) -> Replied:
        number, deadline = self.emit(event), time.monotonic() + REPLY_SECONDS
        with self.project.server.waiting() if self.project.server else nullcontext():
            for _ in takewhile(lambda _: time.monotonic() < deadline, changes(self.conversation)):
                for reply in self.store.events(self.conversation, number, "replied"):
                    assert isinstance(reply, Replied)
                    self.casefile.quoted.append(reply.text)
                    return reply
                self.check()
        raise StoppedError
