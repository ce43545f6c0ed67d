"""What a reader sees first: the verdict, the conclusion, the figures that matter, and any reason for doubt."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from kpi.analyses.diagnosis.outline.bridge import asked_for, words_for
from kpi.analyses.diagnosis.result import Diagnosis
from kpi.language import Phrases
from kpi.report.document import Block, Bullets, Cell, Headline, Number, Paragraph, Span, Text, cited
from kpi.report.palette import Tone, tone_of
from kpi.report.typography import day_text
from kpi.units import percent, relative_change

# From this relative change on, "44.8× expected" is easier to grasp than "+4,377%".
_MULTIPLE_FROM = 2
_QUOTED = re.compile("“[^”]*”|「[^」]*」")
_IN_HEADLINES = ("facts.actual", "facts.expected", "facts.interval", "facts.onset", "headline.interval")


def gap_of(actual: float | None, expected: float | None) -> float | None:
    return None if actual is None or expected is None else actual - expected


def verdict(diagnosis: Diagnosis, say: Phrases) -> Span:
    tones: dict[str, Tone] = {"data_issue": "warning", "no_change": "muted", "seasonal": "muted"}
    asked, gap = asked_for(diagnosis), gap_of(diagnosis.actual, diagnosis.expected)
    # The verdict says whether the period was unusual, which is not what was asked of a plan or an earlier figure.
    if asked and gap is not None and diagnosis.verdict != "data_issue":
        side = "above" if gap > 0 else "below" if gap else "level"
        standing = words_for(diagnosis)(
            f"outline.{side}", label=asked.label.lower() if asked.kind == "plan" else asked.label
        )
        return Span(standing, "strong", tone_of(gap, diagnosis.good_direction) or "accent")
    if not diagnosis.judged:
        return Span(
            Phrases("kpi.analyses.diagnosis", diagnosis.language)("confidence.cannot_tell"), "strong", "warning"
        )
    name = "unlocated" if _is_unlocated(diagnosis) else diagnosis.verdict
    return Span(say(f"verdicts.{name}"), "strong", tones.get(diagnosis.verdict, "accent"))


def _is_unlocated(diagnosis: Diagnosis) -> bool:
    """The verdict is also broad when no segment explains the change, though it was not seen everywhere either."""
    doubted = any(each.kind == "everywhere" and each.status != "supported" for each in diagnosis.hypotheses)
    return diagnosis.verdict == "broad" and doubted


def conclusion(diagnosis: Diagnosis, say: Phrases) -> Text:
    """The built-in investigator's sentence can trail off in asides, which are muted so that the cause stands out."""
    sentence = diagnosis.conclusion
    if diagnosis.unverified:
        from kpi.report.narrative import marked

        return marked(sentence, diagnosis.unverified)
    unquoted = _QUOTED.sub(lambda quote: "_" * len(quote[0]), sentence)
    if diagnosis.engine == "builtin" and (found := re.search(say.entry("summary.before_asides"), unquoted)):
        return Span(sentence[: found.end()]), Span(sentence[found.end() :], tone="muted")
    return (Span(sentence),)


def headlines(diagnosis: Diagnosis, say: Phrases) -> Iterator[Headline]:
    unit, language = diagnosis.unit, diagnosis.language
    actual = Cell.counting(Number(diagnosis.actual, unit), language)
    yield Headline(say("columns.actual"), replace(actual, note=cited("", diagnosis.evidence)[2:]))

    expected = Cell.counting(Number(diagnosis.expected, unit), language)
    if diagnosis.interval and not asked_for(diagnosis):
        low, high = map(unit.value, diagnosis.interval)
        expected = replace(expected, note=(Span(say("summary.usual", range=say("range", low=low, high=high))),))
    asked = asked_for(diagnosis)
    yield Headline(asked.label if asked else say("columns.expected"), expected)

    # Noise, the calendar and missing rows are neither good news nor bad.
    gap = gap_of(diagnosis.actual, diagnosis.expected)
    tone = tone_of(gap, diagnosis.good_direction) if diagnosis.verdict in ("localized", "broad") else None
    tone = tone_of(gap, diagnosis.good_direction) if asked and diagnosis.verdict != "data_issue" else tone
    notes = [say(f"summary.{tone}")] if tone else []
    if (change := relative_change(diagnosis.actual, diagnosis.expected)) is not None:
        multiple = change >= _MULTIPLE_FROM and (diagnosis.expected or 0) > 0
        times = say("summary.times", times=f"{change + 1:,.1f}")
        relative = percent(change, signed=True)
        notes.insert(0, relative if asked else times if multiple else say("summary.relative", change=relative))
    # The gap between 1,207 and 1,204 is +3, not +3.35.
    size = None if unit.kind == "percent" else max(abs(diagnosis.actual or 0), abs(diagnosis.expected or 0))
    difference = Cell.counting(Number(gap, unit, "gap", size if size and size >= 100 else None), language, tone=tone)
    yield Headline(say("columns.gap"), replace(difference, note=(Span(" · ".join(notes)),) if notes else ()))

    if onset := diagnosis.onset:
        form = "month" if diagnosis.grain == "month" else "day" if onset.year == diagnosis.period.end.year else "full"
        yield Headline(say("summary.onset"), Cell.of(day_text(onset, language, form)))


def opening(diagnosis: Diagnosis, say: Phrases, *, quoting: bool = True) -> Iterator[Block]:
    for warning in diagnosis.warnings:
        yield Paragraph((Span(warning),), "warning")
    if diagnosis.unverified:
        figures = say("comma").join(diagnosis.unverified)
        yield Paragraph((Span(say("summary.unverified", figures=figures)),), "warning")
    if diagnosis.narrative:
        from kpi.report.narrative import read_markdown

        yield from read_markdown(diagnosis.narrative, diagnosis.unverified)
    if facts := [each for each in beyond_headlines(diagnosis, diagnosis.facts) if each not in diagnosis.support]:
        if diagnosis.narrative:
            yield Paragraph((Span(say("summary.facts")),), "heading")
        yield Bullets(tuple(map(Cell.of, facts)))
    # A reported difference is certain. Only a cause that is offered for it can be doubted.
    is_exact = asked_for(diagnosis) and diagnosis.verdict == "no_change"
    if diagnosis.confidence and not (diagnosis.narrative or is_exact):
        own = Phrases("kpi.analyses.diagnosis", diagnosis.language)
        level = own(f"confidence.{diagnosis.confidence}")
        yield Paragraph((Span(own("confidence.line", level=level, reason=diagnosis.confidence_reason)),), "note")
    asked = [say("summary.question", question=diagnosis.question)] if diagnosis.question and quoting else []
    # With no question, the reading would only repeat the title.
    read = [diagnosis.reading] if diagnosis.question else []
    if reading := " · ".join(filter(None, [*asked, *read])):
        yield Paragraph((Span(reading),), "note")


def beyond_headlines(diagnosis: Diagnosis, facts: Sequence[str]) -> list[str]:
    """Without those that the large figures already give, which are known by the investigator's wording."""
    wording = Phrases("kpi.analyses.diagnosis", diagnosis.language)
    patterns = [".+".join(map(re.escape, re.split(r"\{\w+\}", wording.entry(key)))) for key in _IN_HEADLINES]
    written = map(diagnosis.unit.value, (diagnosis.actual, diagnosis.expected, *(diagnosis.interval or ())))
    figures = [*written, *([str(diagnosis.onset.year)] if diagnosis.onset else [])]
    return [
        fact
        for fact in facts
        if not (any(figure in fact for figure in figures) and any(re.fullmatch(each, fact) for each in patterns))
    ]
