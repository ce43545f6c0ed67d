"""What a reader sees first: the verdict, the conclusion, the figures that matter, and any reason for doubt."""

from collections.abc import Iterator
from dataclasses import replace

from kpi.diagnosis.result import Diagnosis
from kpi.language import Phrases
from kpi.report.document import Block, Bullets, Cell, Headline, Number, Paragraph, Span, Text, cited
from kpi.report.palette import Tone, tone_of
from kpi.report.typography import day_text
from kpi.units import percent, relative_change


def gap_of(actual: float | None, expected: float | None) -> float | None:
    return None if actual is None or expected is None else actual - expected


def verdict(diagnosis: Diagnosis, say: Phrases) -> Span:
    tones: dict[str, Tone] = {"data_issue": "warning", "no_change": "muted", "seasonal": "muted"}
    return Span(say(f"verdicts.{diagnosis.verdict}"), "strong", tones.get(diagnosis.verdict, "accent"))


def conclusion(diagnosis: Diagnosis) -> Text:
    if not diagnosis.unverified:
        return (Span(diagnosis.conclusion),)
    from kpi.report.narrative import marked

    return marked(diagnosis.conclusion, diagnosis.unverified)


def headlines(diagnosis: Diagnosis, say: Phrases) -> Iterator[Headline]:
    unit, language = diagnosis.unit, diagnosis.language
    actual = Cell.counting(Number(diagnosis.actual, unit), language)
    yield Headline(say("columns.actual"), replace(actual, note=cited("", diagnosis.evidence)[2:]))

    expected = Cell.counting(Number(diagnosis.expected, unit), language)
    if diagnosis.interval:
        low, high = map(unit.value, diagnosis.interval)
        expected = replace(expected, note=(Span(say("summary.usual", range=say("range", low=low, high=high))),))
    yield Headline(say("columns.expected"), expected)

    # Noise, the calendar and missing rows are neither good news nor bad.
    gap = gap_of(diagnosis.actual, diagnosis.expected)
    tone = tone_of(gap, diagnosis.good_direction) if diagnosis.verdict in ("localized", "broad") else None
    notes = [say(f"summary.{tone}")] if tone else []
    if (change := relative_change(diagnosis.actual, diagnosis.expected)) is not None:
        notes.insert(0, say("summary.relative", change=percent(change, signed=True)))
    difference = Cell.counting(Number(gap, unit, "gap"), language, tone=tone)
    yield Headline(say("columns.gap"), replace(difference, note=(Span(" · ".join(notes)),) if notes else ()))

    if onset := diagnosis.onset:
        form = "month" if diagnosis.grain == "month" else "day" if onset.year == diagnosis.period.end.year else "full"
        yield Headline(say("summary.onset"), Cell.of(day_text(onset, language, form)))


def opening(diagnosis: Diagnosis, say: Phrases) -> Iterator[Block]:
    for warning in diagnosis.warnings:
        yield Paragraph((Span(warning),), "warning")
    if diagnosis.unverified:
        figures = say("comma").join(diagnosis.unverified)
        yield Paragraph((Span(say("summary.unverified", figures=figures)),), "warning")
    if diagnosis.narrative:
        from kpi.report.narrative import read_markdown

        yield from read_markdown(diagnosis.narrative, diagnosis.unverified)
    if diagnosis.facts:
        if diagnosis.narrative:
            yield Paragraph((Span(say("summary.facts")),), "heading")
        yield Bullets(tuple(map(Cell.of, diagnosis.facts)))
    asked = [say("summary.question", question=diagnosis.question)] if diagnosis.question else []
    if reading := " ".join(filter(None, [*asked, diagnosis.reading])):
        yield Paragraph((Span(reading),), "note")
