"""What the fields of a request can be changed to."""

from collections.abc import Sequence
from typing import Annotated

from fastapi import APIRouter, Query

from kpi.language import Language
from kpi.period import Period
from kpi.tools.evidence import plain_rows
from kpi.web.chips import MOST_VALUES, Dimensions, Option, dimensions_of
from kpi.web.site import Served
from kpi.wording import Wording
from kpi.workspace import Workspace

router = APIRouter(prefix="/requests", tags=["requests"])

Words = Annotated[str, Query(max_length=500)]


@router.get("/dimensions")
def list_dimensions(site: Served, metric: Words, language: Language = "en") -> Dimensions:
    """What a metric can be filtered and split by. No query is run."""
    with Workspace(site.project) as workspace:
        return dimensions_of(workspace, [metric], language)


@router.get("/values")
def list_values(
    site: Served, metric: Words, dimension: Words, period: Words = "", text: Words = "", language: Language = "en"
) -> list[Option]:
    """A dimension's commonest values in the period, among those that hold `text`."""
    with Workspace(site.project) as workspace:
        workspace.metrics.hide_pii()
        days = workspace.calendar.parse(period) if period else None
        rows: list[Sequence[object]] = []
        # A value is typed as its label shows it, with spaces where the warehouse may have underscores.
        for like in dict.fromkeys((text.strip(), text.strip().replace(" ", "_"))):
            rows += workspace.metrics.values(metric, dimension, period=days, like=like or None, limit=MOST_VALUES).rows
    values = dict.fromkeys(value for value, _ in plain_rows(rows) if not isinstance(value, list | dict))
    return [Option(value=value, label=Wording(language).value(value)) for value in values]


@router.get("/period")
def read_period(site: Served, text: Words) -> Period:
    """The days that `2026-02`, `FY2026 Q2` or a range stands for in the project's calendar."""
    with Workspace(site.project) as workspace:
        return workspace.calendar.parse(text)
