"""What the team knows and remembers."""

import datetime
from typing import Literal

from kpi.tools.casefile import Casefile
from kpi.tools.evidence import Output
from kpi.tools.privacy import without_quoted_values
from kpi.tools.skills import Playbook, skill
from kpi.tools.tool import Days, Input, tool
from kpi.workspace import Workspace

_ENTRIES = 200
_NOTHING = "Memory holds nothing that matches. A period with no text lists all of its events."


class ReadKnowledge(Input):
    """The team's areas, playbooks, corrections and templates, or else one general playbook."""

    area: str | None = None
    playbook: Playbook | None = None


class SearchMemory(Input):
    """Dated events (releases, campaigns, news) and the team's findings, traps and definitions. A period alone lists
    every area's events in it."""

    text: str = ""
    period: Days | None = None


class Remember(Input):
    """Add to the team's memory. A correction is a lesson for later analyses."""

    text: str
    kind: Literal["event", "trap", "todo", "definition", "correction"]
    date: datetime.date | None = None
    area: str | None = None


@tool("catalog", "plan")
def read_knowledge(workspace: Workspace, casefile: Casefile, given: ReadKnowledge) -> Output:
    if given.playbook and not given.area:
        return Output(text=skill(given.playbook), basis="echo")
    knowledge = workspace.knowledge
    areas = [knowledge.area(given.area)] if given.area else knowledge.areas()
    lines = [f"Area {each.name} ({', '.join((each.label, *each.aliases))}); filter: {each.filter}" for each in areas]
    lines.append(knowledge.briefing(areas[0].name if given.area else None, 40_000))
    return Output(text="\n".join([*lines, *([skill(given.playbook)] if given.playbook else [])]))


@tool("catalog", "run")
def search_memory(workspace: Workspace, casefile: Casefile, given: SearchMemory) -> Output:
    memory, period = workspace.memory, given.period
    if period and not given.text:
        entries = memory.events(period)
    else:
        entries = memory.search(given.text, limit=_ENTRIES * 10 if period else 30)
    if period:
        entries = [e for e in entries if e.date and e.date <= period.end and (e.end or e.date) >= period.start]
    lines = [" | ".join(filter(None, (e.days, e.kind, e.source, e.area, e.text, e.url))) for e in entries[:_ENTRIES]]
    if len(entries) > _ENTRIES:
        lines.insert(0, "There are more than these. Narrow the period, or add words.")
    text = without_quoted_values("\n".join(lines), workspace.catalog)
    return Output(text=text or _NOTHING, basis="recorded")


@tool("files", "conclude")
def remember(workspace: Workspace, casefile: Casefile, given: Remember) -> Output:
    entry = workspace.memory.add(casefile.marked(given.text), given.kind, given.date, given.area, source="claude")
    return Output(text=f"Remembered as {entry.id} in {entry.path}: {entry.text}", basis="echo")
