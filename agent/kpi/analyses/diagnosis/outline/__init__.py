"""The outline of a diagnosis's report, which every format shares."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from kpi.analyses.analysis import Length
from kpi.analyses.diagnosis.hours.outline import by_hour
from kpi.analyses.diagnosis.outline import bridge, drivers, glance, reasoning, related, summary, trend
from kpi.analyses.diagnosis.outline.messages import message_of
from kpi.analyses.diagnosis.result import Diagnosis
from kpi.language import Phrases
from kpi.report.document import Block, Document, Section, Span
from kpi.report.frame import footer_of, subtitle_of, title_of
from kpi.report.queries import queries

_Content = Callable[[Diagnosis, Phrases], Iterable[Block]]


class _Part(NamedTuple):
    """A section: its title's key in the catalog, its content, and what is left of it at a glance, if anything."""

    key: str
    content: _Content
    at_a_glance: _Content | None = None
    appendix: bool = False


_PARTS = (
    _Part("hours", by_hour, by_hour),
    _Part("trend", trend.trend_explained, trend.trend),
    _Part("bridge", bridge.bridge, bridge.at_a_glance),
    _Part("events", trend.events, glance.events),
    _Part("drivers", drivers.drivers, glance.drivers),
    _Part("mix_and_rate", drivers.mix_and_rate),
    _Part("drill_down", drivers.drill_down),
    _Part("next_steps", reasoning.next_steps, reasoning.next_steps),
    _Part("related", related.related, glance.related, appendix=True),
    _Part("hypotheses", reasoning.hypotheses, glance.hypotheses),
    _Part("timeline", trend.timeline, appendix=True),
    _Part("earlier", reasoning.earlier_findings, glance.earlier_findings, appendix=True),
    _Part("lineage", reasoning.lineage, appendix=True),
    _Part("assumptions", reasoning.assumptions, glance.assumptions, appendix=True),
    _Part("arithmetic", reasoning.arithmetic, appendix=True),
    _Part("checks", reasoning.checks, appendix=True),
    _Part("evidence", queries, appendix=True),
)


def outline(diagnosis: Diagnosis, length: Length = "full") -> Document:
    """The report. A brief one has its main sections, and a glance a few lines of each. Empty ones are left out."""
    language = diagnosis.language
    say = Phrases("kpi.report", language)
    sections = []
    # Whoever names a reference or a split has asked for the bridge, so it comes first.
    leading = "bridge" if bridge.asked_for(diagnosis) or diagnosis.request.by else None
    for part in sorted(_PARTS, key=lambda each: each.key != leading):
        content = part.at_a_glance if length == "glance" else part.content
        if content and (part.at_a_glance or length == "full") and (blocks := tuple(content(diagnosis, say))):
            title = bridge.title(diagnosis) if part.key == "bridge" else say(f"sections.{part.key}")
            blocks = tuple(bridge.beside_it(diagnosis, blocks)) if part.key == "drivers" else blocks
            message = message_of(part.key, diagnosis, say)
            sections.append(Section(Span(title), blocks, appendix=part.appendix, message=message))
    support = summary.beyond_headlines(diagnosis, diagnosis.support)
    return Document(
        language,
        diagnosis,
        title=title_of(diagnosis) if diagnosis.subject else Span(diagnosis.label),
        subtitle=subtitle_of(diagnosis),
        verdict=summary.verdict(diagnosis, say),
        conclusion=summary.conclusion(diagnosis, say),
        support=tuple(
            (Span(each),) for each in (glance.support(diagnosis, support) if length == "glance" else support)
        ),
        headlines=tuple(summary.headlines(diagnosis, say)),
        opening=tuple(summary.opening(diagnosis, say, quoting=length != "glance")),
        sections=tuple(sections),
        footer=footer_of(diagnosis),
    )
