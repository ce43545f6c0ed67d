"""What one server serves, and how a route gets at it."""

from dataclasses import dataclass, field, replace
from typing import Annotated

from fastapi import Depends, Request

from kpi.assistant.turns.engines import EngineChoice
from kpi.language import Language
from kpi.project import Project
from kpi.web.overview import Overviews


@dataclass(frozen=True)
class Site:
    project: Project
    engine: EngineChoice = "auto"
    overviews: Overviews = field(default_factory=Overviews)
    begun: dict[str, int] = field(default_factory=dict)
    """For each conversation, the number of the last event before the latest turn that this server began."""


async def current_site(request: Request) -> Site:
    """A project remembers its settings, so each request gets a new one, which sees an edit of kpi.yml."""
    site: Site = request.app.state.site
    return replace(site, project=replace(site.project))


Served = Annotated[Site, Depends(current_site)]


def accepted_language(request: Request) -> Language:
    """The page sends its own language, whatever the browser's is."""
    return "ja" if request.headers.get("accept-language", "").startswith("ja") else "en"


Accepted = Annotated[Language, Depends(accepted_language)]
