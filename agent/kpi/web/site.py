"""What one server serves, and how a route gets at it."""

from dataclasses import dataclass, field, replace
from typing import Annotated

from fastapi import Depends, Request

from kpi.assistant.engines import EngineChoice
from kpi.project import Project
from kpi.web.overview import Overviews


@dataclass(frozen=True)
class Site:
    project: Project
    engine: EngineChoice = "auto"
    overviews: Overviews = field(default_factory=Overviews)


async def _site(request: Request) -> Site:
    """A project remembers its settings, so each request gets a new one, which sees an edit of kpi.yml."""
    site: Site = request.app.state.site
    return replace(site, project=replace(site.project))


Served = Annotated[Site, Depends(_site)]
