"""The outline of a diagnosis's report, which every format shares."""

from kpi.diagnosis.result import Diagnosis
from kpi.language import Phrases
from kpi.report.document import Document, Section, Span
from kpi.report.outline import drivers, evidence, reasoning, summary, trend
from kpi.report.typography import day_text, period_text

# The catalog's key for the title, the function that gives the content, and whether a terminal shows it too.
_SECTIONS = (
    ("trend", trend.trend, True),
    ("events", trend.events, True),
    ("drivers", drivers.drivers, True),
    ("mix_and_rate", drivers.mix_and_rate, False),
    ("drill_down", drivers.drill_down, False),
    ("related", drivers.related, True),
    ("hypotheses", reasoning.hypotheses, True),
    ("timeline", trend.timeline, False),
    ("earlier", reasoning.earlier_findings, True),
    ("lineage", reasoning.lineage, False),
    ("assumptions", reasoning.assumptions, True),
    ("arithmetic", reasoning.arithmetic, False),
    ("next_steps", reasoning.next_steps, True),
    ("checks", reasoning.checks, False),
    ("evidence", evidence.queries, False),
)


def outline(diagnosis: Diagnosis, *, brief: bool = False) -> Document:
    """The report, or its `brief` part. A section with nothing to say is left out."""
    language = diagnosis.language
    say = Phrases("kpi.report", language)
    sections = [
        Section(Span(say(f"sections.{key}")), blocks)
        for key, content, in_brief in _SECTIONS
        if (in_brief or not brief) and (blocks := tuple(content(diagnosis, say)))
    ]
    made = day_text(diagnosis.created_at.date(), language)
    return Document(
        language,
        diagnosis,
        title=Span(diagnosis.label),
        subtitle=Span(period_text(diagnosis.period, language)),
        verdict=summary.verdict(diagnosis, say),
        conclusion=summary.conclusion(diagnosis),
        headlines=tuple(summary.headlines(diagnosis, say)),
        opening=tuple(summary.opening(diagnosis, say)),
        sections=tuple(sections),
        footer=Span(say("footer", id=diagnosis.id, day=made, engine=say(f"engines.{diagnosis.engine}"))),
    )
