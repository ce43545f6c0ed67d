"""Sections cut down to a few lines each, so that a terminal shows the answer on about one screen."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from kpi.analyses.diagnosis.outline import drivers as in_full
from kpi.analyses.diagnosis.outline.reasoning import STATUSES, short_names
from kpi.analyses.diagnosis.outline.related import by_segment, change_of
from kpi.analyses.diagnosis.outline.trend import happening
from kpi.analyses.diagnosis.result import Diagnosis
from kpi.language import Phrases
from kpi.report.document import Block, Bullets, Cell, ChartBlock, Paragraph, Span, Table
from kpi.report.editions import without_commands
from kpi.report.typography import day_text

_MOST_EVENTS = 3
_QUOTED = 30
_SIGNS = {"supported": "✓", "untested": "?", "rejected": "✗"}


def support(diagnosis: Diagnosis, lines: Sequence[str]) -> list[str]:
    """The events have their own few lines, under the chart whose flags they explain."""
    openings = [" ".join(each.text.split())[:_QUOTED] for each in diagnosis.events]
    return [line for line in lines if not any(opening in line for opening in openings)]


def drivers(diagnosis: Diagnosis, say: Phrases) -> Iterator[Block]:
    """Without the ids of queries, which aren't listed here. One driver's waterfall would only repeat its table."""
    for block in in_full.drivers(diagnosis, say):
        if isinstance(block, Table):
            yield replace(block, rows=tuple((replace(name, text=name.text[:1]), *rest) for name, *rest in block.rows))
        elif diagnosis.drivers[1:] or not isinstance(block, ChartBlock):
            yield block


def events(diagnosis: Diagnosis, say: Phrases) -> Iterator[Block]:
    items = tuple(
        Cell(
            (
                Span(day_text(event.date, say.language, "day"), "strong"),
                Span(" · "),
                happening(event),
                Span(f" · {event.source}", tone="muted"),
            )
        )
        for event in diagnosis.events[:_MOST_EVENTS]
    )
    if items:
        yield Bullets(items, start=1)


def related(diagnosis: Diagnosis, say: Phrases) -> Iterator[Block]:
    """What moved, and what held though it was expected to move with the metric. Second sources are left out."""
    items = []
    for segment, others in by_segment(diagnosis).items():
        readings = [
            f"{each.label} {change_of(each).text(say.language)}"
            if each.moved
            else say(f"related.brief_{each.state}", label=each.label, change=change_of(each).text(say.language))
            for each in others
            if each.role not in ("cross_check", "check_with")
            and (each.moved or each.role != "same_segment")
            and each.state != "unknown"
        ]
        if readings:
            where = say("related.where", segment=segment or say("related.overall"))
            items.append(Cell((Span(where, tone="muted"), Span(" · ".join(readings)))))
    if items:
        yield Bullets(tuple(items))


def hypotheses(diagnosis: Diagnosis, say: Phrases) -> Iterator[Block]:
    items = []
    for status, tone in STATUSES.items():
        if statements := short_names(diagnosis, status):
            label = Span(say("lead_in", words=say(f"statuses.{status}")), "strong", tone)
            listed = Span(" · ".join(statements), tone="muted" if status == "rejected" else None)
            items.append(Cell((label, listed), marker=_SIGNS[status]))
    if items:
        yield Bullets(tuple(items))


def earlier_findings(diagnosis: Diagnosis, say: Phrases) -> Iterator[Block]:
    if diagnosis.earlier_findings:
        finding = diagnosis.earlier_findings[0]
        day = Span(day_text(finding.date, say.language), "strong")
        yield Paragraph((day, Span(f" · {finding.text}"), Span(f" · {say('earlier.recalled')}", tone="muted")))


def assumptions(diagnosis: Diagnosis, say: Phrases) -> Iterator[Block]:
    if diagnosis.assumptions:
        brief = say("space").join(map(without_commands, diagnosis.assumptions))
        yield Paragraph((Span(brief),), "note")
