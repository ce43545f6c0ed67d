"""A request as the chips that stand above its answer, and the choices that each chip offers."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Literal

from pydantic import BaseModel

from kpi.analyses.values.labels import column_labels
from kpi.errors import KpiError
from kpi.language import Language
from kpi.project import Project
from kpi.report.editions import with_labels
from kpi.request import Request
from kpi.segment import Value
from kpi.wording import Wording
from kpi.workspace import Workspace

MOST_VALUES = 50
_TIME_GRAINS = ("day", "week", "month", "quarter", "year")


class Chip(BaseModel):
    """`name` is the metric, area or dimension that it is about. The page words what needs no project to word."""

    field: Literal["metric", "area", "filter", "where", "period", "reference", "split"]
    text: str
    name: str = ""
    excluded: bool = False


class Option(BaseModel):
    value: Value
    label: str


class Dimensions(BaseModel):
    """What a metric can be filtered and split by, and the `times` that its values can be split by too."""

    dimensions: list[Option]
    entities: list[Option]
    times: list[Option]
    has_plan: bool


def chips_of(project: Project, request: Request, language: Language) -> list[Chip]:
    """There are none once the project no longer has what the request names."""
    with suppress(KpiError), Workspace(project) as workspace:
        return list(_chips(workspace, request, language))
    return []


def _chips(workspace: Workspace, request: Request, language: Language) -> Iterator[Chip]:
    say = Wording(language, dimensions=workspace.metrics.dimensions(request.metric) if request.metric else ())
    for name in request.metrics:
        yield Chip(field="metric", name=name, text=say.label(workspace.catalog.metric(name)))
    for name in (*request.areas, *request.excluded_areas):
        yield Chip(
            field="area", name=name, text=say.label(workspace.knowledge.area(name)), excluded=name not in request.areas
        )
    for each in request.filters:
        text = say("segment.pair", name=say.dimension(each.dimension), value=say.listed(map(say.value, each.values), 3))
        yield Chip(field="filter", name=each.dimension, text=text, excluded=each.excluded)
    if request.where:
        yield Chip(field="where", text=with_labels(" ".join(request.where.split()), say))
    if request.period:
        yield Chip(field="period", text=say.hours(request.hours) if request.hours else say.period(request.period))
    reference = request.reference
    named = say.period(reference.period) if reference.period and reference.kind in ("range", "baseline") else ""
    named = say.label(workspace.catalog.metric(reference.metric)) if reference.metric else named
    yield Chip(field="reference", name=reference.kind, text=named)
    labels = column_labels(workspace, language, request.by, request.metrics)
    # The entity that a cohort follows is no split.
    is_followed = request.analysis == "cohort"
    for name in request.by:
        if is_followed and request.metric and workspace.metrics.dimension(name, request.metrics[-1]).kind == "entity":
            continue
        yield Chip(field="split", name=name, text=labels.get(name) or say.dimension(name))


def dimensions_of(workspace: Workspace, metrics: list[str], language: Language) -> Dimensions:
    layer = workspace.metrics
    every = [each for each in layer.dimensions(*metrics, entities=True) if not each.pii]
    say = Wording(language, dimensions=every)

    def options(kind: str) -> list[Option]:
        # Of two with one label, the one that needs fewer joins comes first and is kept.
        names = {say.dimension(each.name): each.name for each in reversed(every) if each.kind == kind}
        return [Option(value=name, label=label) for label, name in sorted(names.items())]

    times = [f"metric_time__{grain}" for grain in layer.grains(*metrics) if grain in _TIME_GRAINS]
    labels = column_labels(workspace, language, times, metrics)
    return Dimensions(
        dimensions=options("categorical"),
        entities=options("entity"),
        times=[Option(value=name, label=labels[name]) for name in times if name in labels],
        has_plan=bool(workspace.catalog.metric(metrics[0]).plan),
    )
