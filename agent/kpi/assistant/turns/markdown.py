"""Markdown that the program writes. It goes through the reports' own renderer, so users' text stays text."""

from collections.abc import Sequence

from kpi.analyses.reports import render_markdown
from kpi.assistant.conversations.events import Answer
from kpi.assistant.turns.answers import full_text
from kpi.language import Language
from kpi.report.document import Block, Bullets, Cell, Code, Document, Paragraph, Section, Span, Table
from kpi.report.formats.markdown import render
from kpi.report.narrative import read_markdown
from kpi.tools.evidence import Evidence, Output


def reply(
    language: Language, lead: str, table: Table | None = None, notes: Sequence[str] = (), *, numbered: bool = False
) -> str:
    """A sentence, then a table, then notes."""
    blocks: list[Block] = [Paragraph((Span(lead),)), *filter(None, [table])]
    if notes:
        blocks.append(Bullets(tuple(map(Cell.of, notes)), 1 if numbered else None))
    return without_title(render(Document(language, Output(), Span(""), opening=tuple(blocks))))


def of_result(evidence: Evidence) -> str:
    """The brief report of an analysis."""
    result = evidence.diagnosis or evidence.result
    assert result
    return without_title(render_markdown(result))


def without_title(markdown: str) -> str:
    return markdown.partition("\n")[2].strip()


def transcript(title: str, answers: Sequence[Answer]) -> str:
    sections = (
        Section(
            Span(answer.question),
            (
                *read_markdown(full_text(answer), answer.unverified),
                Code(f"kpi replay {answer.id}"),
                *(Code(f"-- {query.id}: {query.purpose}\n{query.sql}") for query in answer.queries),
            ),
        )
        for answer in answers
    )
    return render(Document(answers[-1].language, answers[-1], Span(title), sections=tuple(sections)))
