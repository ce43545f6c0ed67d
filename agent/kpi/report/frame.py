"""What the report of any result has: its title and conclusion, its warnings, its assumptions and its queries."""

from collections.abc import Iterable

from kpi.language import Phrases
from kpi.report.document import Block, Bullets, Cell, Document, Headline, Paragraph, Section, Span
from kpi.report.queries import queries
from kpi.report.typography import day_text, period_text, shortened
from kpi.result import Result

_TITLE_EMS = 50


def frame(
    result: Result,
    length: str,
    *,
    verdict: Span | None = None,
    headlines: Iterable[Headline] = (),
    opening: Iterable[Block] = (),
    sections: Iterable[Section] = (),
) -> Document:
    """An analysis's own blocks and sections, within that. Only a `full` report has the queries."""
    say = Phrases("kpi.report", result.language)
    warnings = (Paragraph((Span(each),), "warning") for each in result.warnings)
    appendices: dict[str, tuple[Block, ...]] = {
        "assumptions": (Bullets(tuple(map(Cell.of, result.assumptions))),) if result.assumptions else (),
        "evidence": tuple(queries(result, say)) if length == "full" else (),
    }
    closing = (Section(Span(say(f"sections.{key}")), each, appendix=True) for key, each in appendices.items() if each)
    return Document(
        result.language,
        result,
        title=title_of(result),
        subtitle=subtitle_of(result),
        verdict=verdict,
        conclusion=(Span(result.conclusion),),
        support=tuple((Span(each),) for each in result.support),
        headlines=tuple(headlines),
        opening=(*warnings, *opening),
        sections=(*sections, *closing),
        footer=footer_of(result),
    )


def title_of(result: Result) -> Span:
    return Span(shortened(result.subject, _TITLE_EMS))


def subtitle_of(result: Result) -> Span:
    return Span(period_text(result.request.period, result.language) if result.request.period else "")


def footer_of(result: Result) -> Span:
    say, made = Phrases("kpi.report", result.language), day_text(result.created_at.date(), result.language)
    return Span(say("footer", id=result.id, day=made, engine=say(f"engines.{result.engine}")))
