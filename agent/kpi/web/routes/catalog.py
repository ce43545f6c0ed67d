"""Metrics and models, with their lineage."""

import math
from contextlib import suppress
from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import BaseModel

from kpi.catalog import Catalog, open_catalog
from kpi.catalog.values import Failure, Risk
from kpi.errors import KpiError
from kpi.language import Language
from kpi.text.words import fold
from kpi.web.routes.problems import or_not_found
from kpi.web.site import Served
from kpi.wording import Wording
from kpi.workspace import Workspace

router = APIRouter(prefix="/catalog", tags=["catalog"])

Offset = Annotated[int, Query(ge=0, le=1_000_000)]
_PAGE = 50
_COLUMNS = 500
_RELATIVES = 24
_CAUTIONS = 50


class Item(BaseModel):
    id: str
    name: str
    resource_type: str
    label: str = ""
    description: str = ""


class Items(BaseModel):
    items: list[Item]
    more: bool


class Relative(BaseModel):
    id: str
    name: str
    resource_type: str
    parents: list[str]
    risks: list[str]


class Lineage(BaseModel):
    nodes: list[Relative]
    left_out: int


class Description(BaseModel):
    """`facts` are what `kpi describe --json` prints. The lineage holds the node itself and those nearest to it.

    `risks` and `failures` are its own and those upstream of it.
    """

    label: str
    facts: dict[str, Any]
    lineage: Lineage
    risks: list[Risk]
    failures: list[Failure]
    labels: dict[str, str]
    """Of the metrics that its facts name."""
    grains: list[str]
    """Of a metric: the units of time that it can be asked for in."""


@router.get("")
def search_catalog(
    site: Served, text: str = "", resource_type: str | None = None, offset: Offset = 0, language: Language = "en"
) -> Items:
    """What matches `text`, best first. With no text, all of one type by name, which is metrics unless it is given."""
    catalog, say = open_catalog(site.project), Wording(language)
    if text.strip():
        hits = catalog.search(text, _PAGE + 1, resource_types=[resource_type] if resource_type else (), offset=offset)
        found = [(hit.unique_id, hit.name, hit.resource_type, hit.description) for hit in hits]
    else:
        nodes = sorted(catalog.nodes(resource_type or "metric"), key=lambda node: node.name)
        found = [(n.unique_id, n.name, n.resource_type, n.description) for n in nodes[offset : offset + _PAGE + 1]]
    items = [
        Item(id=key, name=name, resource_type=kind, label=_label(catalog, name, kind, say), description=about[:300])
        for key, name, kind, about in found[:_PAGE]
    ]
    if typed := fold(text.strip()):
        items.sort(key=lambda item: _left_to_type(item, typed))
    return Items(items=items, more=len(found) > _PAGE)


@router.get("/{name}")
def describe_node(site: Served, name: str, language: Language = "en") -> Description:
    """A metric, model or other node, by its name or its unique id."""
    catalog = open_catalog(site.project)
    with or_not_found():
        facts = catalog.describe(name, limit=_COLUMNS)
    unique_id = facts["unique_id"]
    concerned = {unique_id, *(node.unique_id for node in catalog.upstream(unique_id))}
    named = [
        *(facts.get("companions") or ()),
        *(facts.get("funnel") or ()),
        facts.get("plan"),
        facts.get("cross_check"),
    ]
    return Description(
        label=_label(catalog, facts["name"], facts["resource_type"], Wording(language)) or facts["name"],
        facts=facts,
        lineage=_lineage(catalog, unique_id),
        risks=list(catalog.risks(unique_id)[::-1][:_CAUTIONS]),
        failures=[each for each in catalog.pipeline_status().failures if concerned & set(each.nodes)][:_CAUTIONS],
        labels={
            name: _label(catalog, name, "metric", Wording(language)) for name in named if name in catalog.metric_names()
        },
        grains=_grains(site, facts["name"]) if facts["resource_type"] == "metric" else [],
    )


def _grains(site: Served, metric: str) -> list[str]:
    """A metric that can't be compiled still has its page."""
    with suppress(KpiError), Workspace(site.project) as workspace:
        return list(workspace.metrics.grains(metric))
    return []


def _left_to_type(item: Item, typed: str) -> float:
    """Someone who has typed the start of a name most likely means the shortest that starts so."""
    names = (fold(item.name), fold(item.label))
    return min((len(name) - len(typed) for name in names if name.startswith(typed)), default=math.inf)


def _label(catalog: Catalog, name: str, resource_type: str, say: Wording) -> str:
    return say.label(catalog.metric(name)) if resource_type == "metric" else ""


def _lineage(catalog: Catalog, unique_id: str) -> Lineage:
    page = catalog.lineage(unique_id, limit=_RELATIVES)
    ways = ("upstream", "downstream")
    shown = [unique_id, *(each["unique_id"] for way in ways for each in page[way])]
    nodes = [
        Relative(
            id=node.unique_id,
            name=node.name,
            resource_type=node.resource_type,
            parents=[each for each in node.parents if each in shown],
            risks=[risk.note or risk.kind for risk in node.risks],
        )
        for node in map(catalog.node, shown)
    ]
    return Lineage(nodes=nodes, left_out=sum(sum(page[f"{way}_counts"].values()) for way in ways) + 1 - len(nodes))
