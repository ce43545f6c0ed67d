"""One team's server, apart from its ways in: who is who, their budgets, the audit log and the workers."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import replace
from datetime import datetime
from zoneinfo import ZoneInfo

from kpi.assistant.turns.engines import EngineChoice
from kpi.errors import ForbiddenError, KpiError
from kpi.person import Person
from kpi.project import Project
from kpi.settings.team import TeamSettings
from kpi.team.knowledge_branch import Branch
from kpi.team.people import person_for, team_of
from kpi.team.records import Account, Records
from kpi.team.workers import Workers
from kpi.warehouse import readable_size


class Team:
    """The `Server` that the lower layers report to."""

    def __init__(self, project: Project, engine: EngineChoice = "auto") -> None:
        self._project, self._engine, self._read_at = project, engine, self._settings_stamp(project)
        settings = team_of(project)
        self.records = Records(project.state_dir() / "team.db")
        self.workers = Workers(settings.workers)
        self.branch = Branch(project, settings.knowledge) if settings.knowledge else None

    @property
    def project(self) -> Project:
        """With nobody in it, and so with no limits. It follows edits of kpi.yml."""
        if (stamp := self._settings_stamp(self._project)) != self._read_at:
            self._project, self._read_at = replace(self._project), stamp
        return self._project

    @property
    def settings(self) -> TeamSettings:
        return team_of(self.project)

    def project_for(self, account: Account, channel: str | None = None) -> Project:
        return self.project_as(person_for(self.project, account, channel))

    def project_as(self, person: Person) -> Project:
        return replace(self.project, person=person, server=self)

    def engine_for(self, person: Person) -> EngineChoice:
        budget = self.settings.tokens_per_day
        return "builtin" if budget is not None and self.spent_today(person, "tokens") >= budget else self._engine

    def spent_today(self, person: Person, kind: str) -> int:
        now = datetime.now(ZoneInfo(self.project.settings.timezone))
        midnight = now.replace(hour=0, minute=0, second=0, microsecond=0)
        return self.records.spent(person.email, kind, midnight.timestamp())

    def run_turn(self, person: Person, question: str, work: Callable[[], int]) -> None:
        def run() -> None:
            if tokens := work():
                self.records.log(person.email, "tokens", "", tokens)

        self.records.log(person.email, "asked", question)
        self.workers.submit(run)

    def waiting(self) -> AbstractContextManager[None]:
        return self.workers.waiting()

    def check_budget(self, person: Person) -> None:
        if (budget := self.settings.bytes_per_day) is not None and self.spent_today(person, "query") >= budget:
            raise ForbiddenError(f"Your queries have used today's {readable_size(budget)}. Ask again tomorrow.")

    def queried(self, person: Person, sql: str, bytes_billed: int | None) -> None:
        self.records.log(person.email, "query", sql, bytes_billed or 0)

    def wrote_knowledge(self, person: Person) -> None:
        self.records.log(person.email, "knowledge", "")
        if self.branch:
            try:
                self.branch.commit(person)
            except KpiError as error:
                # The note is in its file and in use. The next commit takes it along.
                self.branch.problem = str(error)

    @staticmethod
    def _settings_stamp(project: Project) -> tuple[int, int]:
        status = (project.root / "kpi.yml").stat()
        return status.st_mtime_ns, status.st_size
