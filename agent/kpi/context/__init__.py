"""What happened outside the data: the team's knowledge, its memory, and the events that may explain a change."""

from kpi.context.areas import Area
from kpi.context.corrections import Correction
from kpi.context.entry import Entry, Kind
from kpi.context.events import Change, EventMatch, RankedEvent, rank_events
from kpi.context.glossary import Glossary
from kpi.context.knowledge import Knowledge
from kpi.context.memory import Memory
from kpi.context.templates import Parameter, Template

__all__ = [
    "Area",
    "Change",
    "Correction",
    "Entry",
    "EventMatch",
    "Glossary",
    "Kind",
    "Knowledge",
    "Memory",
    "Parameter",
    "RankedEvent",
    "Template",
    "rank_events",
]
