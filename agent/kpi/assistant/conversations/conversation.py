"""Conversations. A handle holds no state of its own, so any thread or process can follow, answer or stop a turn."""

import logging
import threading
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, Self

from filelock import FileLock, Timeout

from kpi.analyses import find_analysis
from kpi.assistant.conversations.commands import run_command
from kpi.assistant.conversations.events import Answer, Asked, Context, Done, Event, Replied, Stopping
from kpi.assistant.conversations.signals import changes
from kpi.assistant.conversations.store import Store, Summary, new_id
from kpi.assistant.turns.engines import EngineChoice, choose_engine
from kpi.assistant.turns.plans import title_of
from kpi.assistant.turns.reply import reply_to
from kpi.assistant.turns.turn import Options, StoppedError, Turn
from kpi.errors import InputError, KpiError, UnclearError
from kpi.language import Language, language_of
from kpi.project import Project
from kpi.question.asking import GapError
from kpi.request import Request
from kpi.tools.evidence import Evidence
from kpi.wording.errors import translated
from kpi.workspace import Workspace

MAX_CHARACTERS = 8_000


class BusyError(InputError):
    """The conversation is still answering."""


def list_conversations(project: Project, limit: int = 50) -> list[Summary]:
    return Store(project).summaries(limit)


class Conversation:
    def __init__(self, project: Project, store: Store, conversation_id: str) -> None:
        self.project = project
        self.id = conversation_id
        self._store = store

    @classmethod
    def start(cls, project: Project, *, must_keep: bool = True) -> Self:
        """Without `must_keep`, a project that can't be written to gets a conversation that can't be resumed."""
        name = new_id()
        try:
            (store := Store(project)).create(name)
        except (KpiError, OSError):
            if must_keep:
                raise
            (store := Store(project, temporary=True)).create(name)
        return cls(project, store, name)

    @property
    def is_kept(self) -> bool:
        return self._store.scratch is None

    @classmethod
    def resume(cls, project: Project, conversation_id: str) -> Self:
        """The conversation of that id, or the `last` one. A turn that a crash left open is closed."""
        store, wanted = Store(project), conversation_id.strip().lower()
        wanted = next((each.id for each in store.summaries(1)), "") if wanted == "last" else wanted
        if not wanted.isascii() or store.title(wanted) is None:
            raise InputError(f"There is no conversation {conversation_id[:40]!r}. `kpi conversations` lists them.")
        conversation = cls(project, store, wanted)
        if conversation._is_open() and (lock := conversation._lock(0)):
            try:
                conversation._close_open_turn()
            finally:
                lock.release()
        return conversation

    @property
    def title(self) -> str:
        return self._store.title(self.id) or ""

    @property
    def deep(self) -> bool:
        return self._store.state(self.id).deep

    @property
    def running(self) -> bool:
        """A turn holds the conversation's lock, which the system frees if its process dies."""
        if not self._is_open():
            return False
        if lock := self._lock(0):
            lock.release()
        return lock is None

    def send(
        self,
        text: str = "",
        *,
        engine: EngineChoice = "auto",
        deep: bool | None = None,
        plan: bool = False,
        interactive: bool = True,
        second_opinion: str | None = None,
        save: bool = True,
        language: Language | None = None,
        request: Request | None = None,
        area: str | None = None,
    ) -> int:
        """Begin a turn in its own thread, and return the number of the last event before it.

        A `request` is run as it is, and `text` is then only its title. `area` applies to a question that names none.
        """
        if request and not text.strip():
            language = language or request.language
            text = request.question if request.is_unread and request.question else self._title(request, language)
        text = _checked(text)
        chosen = choose_engine(self.project, engine, second_opinion=second_opinion)
        request = request or self._offered(text)
        # An exact request for figures leaves nothing for a model to do.
        is_exact = request and not request.is_unread and request.analysis != "diagnosis" and not second_opinion
        asked = Asked(
            text=text,
            engine="builtin" if is_exact else chosen,
            language=language or self._language(text),
            deep=self.deep if deep is None else deep,
            request=request,
        )
        options = Options(engine, plan, interactive, save, second_opinion=second_opinion, request=request, area=area)
        lock = self._lock(0.5)
        if not lock:
            raise BusyError("This conversation is still answering. Wait for it, or stop it.")
        try:
            self._close_open_turn()
            self._store.update(self.id, gap=None)
            self._store.touch(self.id, "" if text.startswith("/") else " ".join(text.split())[:100])
            asked = asked.model_copy(update={"number": self._store.append(self.id, asked)})
            work = partial(self._run, asked, options, lock)
            if self.project.server:
                self.project.server.run_turn(self.project.who, text, work)
            else:
                threading.Thread(target=work, daemon=True).start()
        except BaseException:
            lock.release()
            raise
        return asked.number - 1

    def ask(self, text: str = "", listener: Callable[[Event], None] | None = None, **options: Any) -> Answer | None:
        """Send, and wait for the answer. There is none after a command or a stop. Ctrl-C stops the turn."""
        after = self.send(text, **{"interactive": False} | options)
        answer, done = None, None
        try:
            for event in self.follow(after):
                answer = event if isinstance(event, Answer) else answer
                if listener:
                    listener(event)
                if isinstance(event, Done):
                    done = event
                    break
        finally:
            if not done:
                self.stop()
                for _ in self.follow(after):
                    pass
        if not done:
            raise KpiError(f"The turn could not be stored in {self._store.path}. Check that the disk has room.")
        if done.status == "refused":
            raise UnclearError(done.error, done.choices) if done.choices else InputError(done.error)
        if done.status == "failed":
            raise KpiError(done.error)
        return answer

    def events(self, after: int = 0) -> list[Event]:
        return self._store.events(self.id, after)

    def follow(self, after: int = 0) -> Iterator[Event]:
        """The stored events and then the live ones, until no turn is running."""
        for _ in changes(self.id):
            running = self.running
            for event in self.events(after):
                after = event.number
                yield event
            if not running:
                return

    def stop(self) -> None:
        if self.running:
            self._store.append(self.id, Stopping(), while_open=True)

    def reply(self, text: str, request: Request | None = None) -> None:
        """In words or, with the request of one of the question's options, by its label."""
        self._reply("question", Replied(text=_checked(text), request=request))

    def approve(self, request: Request | None = None) -> None:
        """Run the plan's request, or this one in its place."""
        self._reply("plan", Replied(approved=True, request=request))

    def reject(self, feedback: str = "", request: Request | None = None) -> None:
        """Stop or, given what to change or the changed request, ask for another plan."""
        self._reply("plan", Replied(text=_checked(feedback) if feedback.strip() else "", request=request))

    def context(self) -> Context:
        state, limit = self._store.state(self.id), self.project.settings.claude.context_tokens
        return Context(tokens=state.context_tokens, limit=limit, layers=state.layers)

    def evidence(self, evidence_id: str) -> Evidence:
        digits = evidence_id.removeprefix("e").partition(".")[0]
        number = int(digits) if digits.isdecimal() and len(digits) < 10 else 0
        for found in self._store.evidence(self.id, number, number):
            return found
        raise InputError(f"This conversation has no result {evidence_id[:40]!r}.")

    def delete(self) -> None:
        if self.running:
            raise BusyError("This conversation is still answering. Stop it before you delete it.")
        self._store.delete(self.id)

    def _run(self, asked: Asked, options: Options, lock: FileLock) -> int:
        """It returns the model tokens that the answer used."""
        try:
            done = self._answer(asked, options)
            answers = self._store.events(self.id, asked.number, "answer")
            self._store.append(self.id, done)
            return sum(each.usage.tokens for each in answers if isinstance(each, Answer) and each.usage)
        except KpiError as error:
            logging.getLogger(__name__).error("%s", error)
            return 0
        finally:
            lock.release()

    def _answer(self, asked: Asked, options: Options) -> Done:
        try:
            turn = Turn(self.project, self._store, self.id, asked, options)
            try:
                (run_command if asked.text.startswith("/") else reply_to)(turn)
            finally:
                turn.close()
        except StoppedError:
            return Done(status="stopped")
        except GapError as error:
            self._store.update(self.id, gap=error.gap if error.gap.is_open else None)
            return Done(
                status="refused",
                error=translated(str(error), asked.language),
                choices=error.choices,
                options=error.gap.choices,
            )
        except InputError as error:
            return Done(
                status="refused", error=translated(str(error), asked.language), choices=getattr(error, "choices", ())
            )
        except (KpiError, OSError) as error:
            return Done(status="failed", error=translated(str(error), asked.language))
        except Exception as error:
            logging.getLogger(__name__).exception("A turn broke.")
            return Done(status="failed", error=f"A fault in kpi ended this answer: {type(error).__name__}.")
        return Done()

    def _reply(self, kind: str, reply: Replied) -> None:
        if self._store.last(self.id, kind) <= self._store.last(self.id, "replied", "done") or not self.running:
            raise InputError(f"No {kind} is waiting for a reply.")
        self._store.append(self.id, reply, while_open=True)

    def _offered(self, text: str) -> Request | None:
        """The request that these words pick: a suggestion of the last answer, or the question that was asked back."""
        if text.startswith("/"):
            return None
        if gap := self._store.state(self.id).gap:
            return gap.completed_by(text)
        answers = self._store.events(self.id, self._store.last(self.id, "asked"), "answer")
        offered = (each for answer in answers if isinstance(answer, Answer) for each in answer.suggestions)
        return next((each.request for each in offered if each.label.casefold() == text.casefold()), None)

    def _title(self, request: Request, language: Language | None) -> str:
        find_analysis(request.analysis)
        with Workspace(self.project) as workspace:
            return title_of(workspace, request, language or self._last_language())

    def _language(self, text: str) -> Language:
        """A command or a bare name, such as "iOS?", has no language of its own."""
        is_bare = text.isascii() and len(text.split()) < 2 and self._store.last(self.id, "asked")
        return self._last_language() if is_bare or text.startswith("/") else language_of(text)

    def _last_language(self) -> Language:
        earlier = [event.language for event in self._store.events(self.id, 0, "asked") if isinstance(event, Asked)]
        return earlier[-1] if earlier else self.project.settings.language

    def _lock(self, seconds: float) -> FileLock | None:
        lock = FileLock(self._store.path.parent / "locks" / f"{self.id}.lock", thread_local=False)
        try:
            lock.acquire(seconds, poll_interval=0.01)
        except Timeout:
            return None
        return lock

    def _is_open(self) -> bool:
        return self._store.last(self.id, "asked") > self._store.last(self.id, "done")

    def _close_open_turn(self) -> None:
        self._store.append(self.id, Done(status="interrupted"), while_open=True)


def _checked(text: str) -> str:
    text = text.strip().encode(errors="replace").decode()
    if not text:
        raise InputError("The message is empty. Ask about a metric, as in: why is revenue down?")
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"The message has {len(text):,} characters. The limit is {MAX_CHARACTERS:,}.")
    return "/" + text[1:] if text.startswith("／") else text
