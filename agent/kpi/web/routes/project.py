"""The project as a whole, and its metrics at a glance."""

from fastapi import APIRouter
from pydantic import BaseModel

from kpi.assistant.conversations.commands import command_help
from kpi.assistant.conversations.conversation import MAX_CHARACTERS
from kpi.assistant.turns.engines import Engine, choose_engine
from kpi.context import Knowledge
from kpi.language import Language
from kpi.web.overview import Glance, Overview, glance_of, last_overview
from kpi.web.routes.files import report_formats
from kpi.web.site import Served
from kpi.wording import Wording
from kpi.wording.errors import translated

router = APIRouter(tags=["project"])


class AreaName(BaseModel):
    name: str
    label: str
    labels: dict[Language, str]


class About(BaseModel):
    name: str
    language: Language
    engine: Engine
    model: str | None
    areas: list[AreaName]
    commands: dict[Language, dict[str, str]]
    report_formats: list[str]
    max_characters: int
    team: bool
    """Whether this is a team's server, where people sign in."""


@router.get("/project")
def describe_project(site: Served) -> About:
    """The project's name and areas, who answers questions, and what a message can be."""
    project, engine = site.project, choose_engine(site.project, site.engine)
    wordings = Wording("en"), Wording("ja")
    return About(
        name=str(project.definition.get("name") or project.root.name),
        language=project.settings.language,
        engine=engine,
        model=project.settings.claude.model if engine == "claude" else None,
        areas=[
            AreaName(name=area.name, label=area.label, labels={each.language: each.label(area) for each in wordings})
            for area in Knowledge(project).areas()
        ],
        commands={"en": command_help("en"), "ja": command_help("ja")},
        report_formats=report_formats(),
        max_characters=MAX_CHARACTERS,
        team=project.person is not None,
    )


@router.get("/metrics")
def survey_metrics(site: Served, area: str | None = None, language: Language = "en", refresh: bool = False) -> Overview:
    """Each metric's latest complete period beside what was expected, with its trend. Those that moved come first."""
    overview = site.overviews.get(site.project, area or None, language, refresh=refresh)
    unchecked = {name: translated(reason, language) for name, reason in overview.unchecked.items()}
    return overview.model_copy(update={"unchecked": unchecked})


@router.get("/metrics/last")
def recall_metrics(site: Served, area: str | None = None, language: Language = "en") -> Overview | None:
    """What /api/metrics last gave, however long ago, or null. No query is run."""
    return last_overview(site.project, area or None, language)


@router.get("/metrics/glance")
def measure_metric(site: Served, metric: str, language: Language = "en") -> Glance | None:
    """One metric as /api/metrics gives it, measured now. It is null if the metric can't be judged."""
    return glance_of(site.project, metric, language)
