"""Putting one case to an engine, and noting what came back."""

import re
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import date
from functools import cache, cached_property, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from kpi.analyses.diagnosis.result import Diagnosis
from kpi.assistant.turns.engines import Engine
from kpi.errors import InputError
from kpi.evaluation.cases import Case
from kpi.observation.extent import latest_complete_day
from kpi.period import Period
from kpi.project import Project
from kpi.question.conditions import flattened
from kpi.question.reader import read_request
from kpi.reference import Reference
from kpi.request import UNDECIDED, Filter, Request
from kpi.segment import Value
from kpi.workspace import Workspace

if TYPE_CHECKING:
    from kpi.tools.evidence import Evidence

_NEGATION = re.compile(r"<>|!=|\bnot\b", re.IGNORECASE)


@dataclass(frozen=True)
class Subject:
    """What an answer is about, in the form in which two are compared. Areas count through their filters."""

    metric: str
    period: Period | None
    baseline: Period | None
    values: Mapping[str, Sequence[Value]]
    excludes: bool
    by: tuple[str, ...] | None
    """None where it is not known."""
    area: str | None = None
    """An area that has no filter."""


@dataclass(frozen=True)
class Attempt:
    subject: Subject | None = None
    """None when the engine asked back or refused."""
    refusal: str = ""
    diagnosis: Diagnosis | None = None
    text: str = ""
    by_claude: bool = False
    unverified: tuple[str, ...] = ()
    tokens: int = 0
    misattached: tuple[str, ...] = ()
    unsupported_causes: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Scratch(Project):
    """The project with its knowledge, conversations and reports in a folder that is thrown away."""

    folder: Path = Path()

    @property
    def knowledge_dir(self) -> Path:
        return self.folder / "knowledge"

    def state_dir(self) -> Path:
        return self.folder


class Examiner:
    def __init__(self, workspace: Workspace, engine: Engine) -> None:
        self._workspace = workspace
        self._engine = engine
        self._latest_day: Callable[[str], date] = cache(partial(latest_complete_day, workspace))

    def wanted(self, case: Case) -> Subject | None:
        """What the case says that the answer is about. Raises InputError if the project has no such names."""
        if not case.metric:
            return None
        request = self._request(case)
        by = [self._workspace.metrics.dimension(name, case.metric).name for name in case.by]
        return self._subject(request, by)

    def attempt(self, case: Case) -> Attempt:
        if not case.question:
            return self._answer(case, self._request(case))
        try:
            latest_day = (lambda metric, day=case.as_of: day) if case.as_of else self._latest_day
            request = read_request(self._workspace, Request(analysis=UNDECIDED, question=case.question), latest_day)
        except InputError as error:
            return self._converse(case, None) if self._engine == "claude" else Attempt(refusal=str(error))
        subject = self._subject(request, request.by)
        if self._engine == "builtin" and not case.needs_answer:
            return Attempt(subject)
        # The engines count from the end of the data, so a case that is set earlier hands them its days.
        latest = self._latest_day(request.metric) if request.metric else case.as_of
        then = case.as_of if case.as_of != latest else None
        request = request.changed(period=request.period or (Period.ending(then, 7) if then else None))
        if request.analysis == "diagnosis" or case.needs_diagnosis:
            attempt = self._answer(case, request.changed(analysis="diagnosis"))
        elif self._engine == "claude":
            question = f"{case.question}\n(Answer as if the data ended on {then}.)" if then else case.question
            attempt = self._converse(case.model_copy(update={"question": question}), None)
        else:
            attempt = self._converse(case, request)
        return attempt if self._engine == "claude" else replace(attempt, subject=subject)

    def _request(self, case: Case) -> Request:
        metric, dimension = self._workspace.catalog.metric(case.metric or "").name, self._workspace.metrics.dimension
        filters = [
            Filter(dimension=dimension(name, metric).name, values=tuple(map(typed, values)), excluded=excluded)
            for excluded, listed in ((False, case.filter), (True, case.excluding))
            for name, values in listed.items()
        ]
        reference = Reference.baseline(case.baseline)
        return Request(metric=metric, period=case.period, reference=reference, area=case.area, filters=tuple(filters))

    def _subject(self, request: Request, by: Sequence[str] | None) -> Subject:
        workspace = self._workspace
        request = flattened(workspace, request)
        metric, where = workspace.catalog.metric(request.metric).name if request.metric else "", request.where
        area = workspace.knowledge.area(request.area) if request.area else None
        values = workspace.metrics.filter_values(where, metric) if where and metric else {}
        excludes = bool(_NEGATION.search(re.sub(r"'[^']*'", "", where or "")))
        unfiltered = area.name if area and not area.filter else None
        split = None if by is None else tuple(by)
        return Subject(metric, request.period, request.reference.period, values, excludes, split, unfiltered)

    def _answer(self, case: Case, request: Request) -> Attempt:
        if self._engine == "claude":
            return self._converse(case, request)

        from kpi.assistant.investigation import investigate

        diagnosis = investigate(self._workspace, request, engine="builtin")
        return Attempt(diagnosis=diagnosis, text="\n".join((diagnosis.conclusion, *diagnosis.facts)))

    def _converse(self, case: Case, request: Request | None) -> Attempt:
        from kpi.assistant.conversations.conversation import Conversation
        from kpi.assistant.conversations.events import ToolCall

        events: list[object] = []
        question = case.question or f"Why did {case.metric} move?"
        with self._scratch() as project:
            conversation = Conversation.start(project)
            answer = conversation.ask(question, events.append, engine=self._engine, save=False, request=request)
            assert answer
            results = [*map(conversation.evidence, answer.evidence)]
        diagnosis = next((each.diagnosis for each in results if each.diagnosis), None)
        asked = any(isinstance(each, ToolCall) and each.name == "ask_user" for each in events)
        subject = None if asked and case.asks else self._examined(diagnosis, results)
        return Attempt(
            subject,
            "" if subject else answer.text,
            diagnosis,
            answer.text,
            answer.engine == "claude",
            answer.unverified,
            answer.usage.tokens if answer.usage else 0,
            answer.misattached,
            answer.unsupported_causes,
        )

    def _examined(self, diagnosis: Diagnosis | None, results: Sequence["Evidence"]) -> Subject | None:
        """What Claude took the question to be about: its first diagnosis, or else its first query of metrics."""
        from kpi.tools.queries import QueryMetrics

        if diagnosis:
            return self._subject(diagnosis.request, None)
        for each in results:
            if each.tool == "query_metrics":
                query = QueryMetrics.model_validate({key: v for key, v in each.input.items() if v is not None})
                return self._subject(query.request("values", self._workspace).changed(analysis="diagnosis"), None)
        return None

    @cached_property
    def _folder(self) -> TemporaryDirectory[str]:
        return TemporaryDirectory(prefix="eval-", dir=self._workspace.project.state_dir())

    @contextmanager
    def _scratch(self) -> Iterator[Project]:
        """Claude's tools can write to knowledge, so each case gets a fresh copy of it."""
        real = self._workspace.project
        project = _Scratch(real.root, real.profiles_flag, real.target, real.dbt, Path(self._folder.name))
        try:
            if real.knowledge_dir.is_dir():
                shutil.copytree(real.knowledge_dir, project.knowledge_dir)
            yield project
        finally:
            shutil.rmtree(project.knowledge_dir, ignore_errors=True)

    def close(self) -> None:
        if "_folder" in vars(self):
            with suppress(OSError):
                self._folder.cleanup()


def typed(written: str) -> Value:
    """A dimension's value as a case writes it."""
    return {"null": None, "~": None, "": None, "true": True, "false": False}.get(written.lower(), written)
