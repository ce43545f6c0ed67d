"""What the team remembers."""

import datetime
from typing import Annotated, Literal

from fastapi import APIRouter, Query
from pydantic import BaseModel, ConfigDict

from kpi.context import Entry, Kind, Memory
from kpi.context.corrections import MetricNames
from kpi.text.words import fold
from kpi.web.routes.problems import or_not_found
from kpi.web.site import Accepted, Served
from kpi.wording import Wording
from kpi.workspace import Workspace

router = APIRouter(prefix="/memory", tags=["memory"])


class Remembered(BaseModel):
    """`path` is the file that holds it, within the project."""

    model_config = ConfigDict(from_attributes=True)

    id: str
    date: datetime.date | None
    end: datetime.date | None
    kind: Kind
    text: str
    source: str
    url: str | None
    area: str | None
    path: str
    retracted: bool


class Timeline(BaseModel):
    """`faults` are lines of the files that look like entries and can't be read."""

    entries: list[Remembered]
    more: bool
    faults: list[str]


class Note(BaseModel):
    model_config = ConfigDict(extra="forbid", str_max_length=20_000)

    text: str
    kind: Literal["event", "trap", "todo", "definition", "correction"] = "event"
    date: datetime.date | None = None
    end: datetime.date | None = None
    area: str | None = None
    url: str | None = None


class Added(BaseModel):
    """For a correction, `metrics` are those that it was understood to name, which diagnoses will check together."""

    entry: Remembered
    metrics: list[str]
    labels: list[str]


@router.get("")
def search_memory(
    site: Served,
    text: Annotated[str, Query(max_length=500)] = "",
    kind: Kind | None = None,
    area: str | None = None,
    limit: Annotated[int, Query(ge=1, le=2_000)] = 50,
    retracted: Annotated[bool, Query(description="List the retracted entries too.")] = False,
) -> Timeline:
    """Corrections, and then the entries that match, or with no text the newest. An area sees everyone's too."""
    memory = Memory(site.project)
    area = memory.knowledge.area(area).name if area else None
    states = (False, True) if retracted else (False,)
    found: list[Entry] = []
    if kind in (None, "correction"):
        corrections = (each for state in states for each in memory.knowledge.correction_entries(retracted=state)[::-1])
        words = fold(text).split()
        found += (
            each
            for each in corrections
            if all(word in fold(each.text) for word in words) and (not area or each.area in (area, None))
        )
    notes = [
        each
        for state in states
        for each in memory.search(text, [kind] if kind else (), area, limit + 1, retracted=state)
    ]
    found += notes if text.strip() else sorted(notes, key=lambda each: each.date or datetime.date.min, reverse=True)
    entries = [Remembered.model_validate(each) for each in found[:limit]]
    return Timeline(entries=entries, more=len(found) > limit, faults=memory.faults()[:5])


@router.post("", status_code=201)
def remember(site: Served, note: Note, language: Accepted) -> Added:
    """As `kpi remember` does. The date is today unless it is given."""
    with Workspace(site.project) as workspace:
        # The names are read first, so that nothing is written by a request that then fails.
        names = workspace.catalog.metric_names() if note.kind == "correction" else {}
        entry = workspace.memory.add(note.text, note.kind, note.date, note.area or None, end=note.end, url=note.url)
        knowledge = workspace.knowledge
        finder = MetricNames(names, knowledge.glossary(), knowledge.area(entry.area).metrics if entry.area else ())
        metrics, say = list(finder.named_in(entry.text)), Wording(language)
        labels = [say.label(workspace.catalog.metric(name)) for name in metrics]
    return Added(entry=Remembered.model_validate(entry), metrics=metrics, labels=labels)


@router.delete("/{entry_id}")
def retract(site: Served, entry_id: str, reason: Annotated[str, Query(max_length=500)] = "") -> list[Remembered]:
    """As `kpi retract` does: the entry stays in its file, struck through, and is never recalled."""
    with or_not_found():
        return [Remembered.model_validate(each) for each in Memory(site.project).retract(entry_id, reason)]


@router.post("/{entry_id}/restore")
def restore(site: Served, entry_id: str) -> list[Remembered]:
    """Undo a retraction, as `kpi retract --undo` does."""
    with or_not_found():
        return [Remembered.model_validate(each) for each in Memory(site.project).restore(entry_id)]
