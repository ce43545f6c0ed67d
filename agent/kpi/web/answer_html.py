"""An answer as the page shows it. The reports' own renderer writes it, so nothing in it can run or load."""

import logging
from collections import defaultdict, deque
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup

from kpi.analyses.diagnosis.result import Diagnosis
from kpi.analyses.reports import document_of, render_markdown
from kpi.assistant.conversations.conversation import Conversation
from kpi.assistant.conversations.events import Answer
from kpi.assistant.turns.answers import full_text
from kpi.assistant.turns.markdown import without_title
from kpi.report import Chart, chart_svg
from kpi.report.charts.canvas import PHONE_WIDTH
from kpi.report.document import Block, Bullets, Cell, ChartBlock, Paragraph, Table, plain
from kpi.report.editions import WORKINGS, uncited
from kpi.report.formats.html import render_blocks
from kpi.report.narrative import read_markdown
from kpi.result import Result
from kpi.tools.evidence import Evidence
from kpi.web.figures import Figures
from kpi.web.sources import Linker


class _Shown(NamedTuple):
    key: str
    title: str
    unfolded: bool
    html: Markup


def main_result(conversation: Conversation, answer: Answer) -> Evidence | None:
    """The analysis that an answer is about. Under Claude's text, a table of values is only a step on the way."""
    evidence = [conversation.evidence(name) for name in answer.evidence]
    diagnosed = (each for each in evidence if each.diagnosis and each.diagnosis.id == answer.diagnosis)
    shows_values = answer.engine == "builtin" and answer.request
    others = (each for each in evidence if each.result and (shows_values or each.result.analysis != "values"))
    return next(diagnosed, None) or next(others, None)


def answer_html(conversation: Conversation, answer: Answer) -> str:
    """An answer that can't be laid out is shown as its text, or its conversation could never be opened again."""
    try:
        return _laid_out(conversation, answer)
    except Exception:
        logging.getLogger(__name__).exception("An answer could not be laid out.")
        return Markup('<pre class="wraps">{}</pre>').format(answer.text)


def _laid_out(conversation: Conversation, answer: Answer) -> str:
    """The built-in engine's result is laid out as its report is. Under Claude's text, it is folded away."""
    evidence, found = [conversation.evidence(name) for name in answer.evidence], main_result(conversation, answer)
    text, result = full_text(answer), found and (found.diagnosis or found.result)
    if result and answer.engine == "builtin":
        before, same, after = text.partition(without_title(render_markdown(result)))
        # Values that were worded apart from their report, as by an earlier version, may span several results.
        if same or result.analysis != "values":
            text = before + after if same else ""
        else:
            result = None
    linker = Linker(_CheckedFigures(answer).find, found.id if found else None)
    blocks = linker.blocks(read_markdown(text, answer.unverified))
    if answer.engine == "builtin":
        # The sentence that names a file is for terminals. Here the file itself is shown.
        blocks = [block for block in blocks if not _names_a_file(block, answer.files)]
    charts = {file.name: file.content for each in evidence for file in each.files if file.kind == "chart"}
    blocks += (ChartBlock(Chart.model_validate(chart)) for name, chart in charts.items() if name in answer.files)
    prose = Markup('<div class="prose">{}</div>').format(_html(blocks)) if blocks else Markup()
    return prose + (_result(result, found.id, folded=answer.engine == "claude") if found and result else "")


def _names_a_file(block: Block, names: Sequence[str]) -> bool:
    return isinstance(block, Paragraph) and any(name in span.text for span in block.text for name in names)


class _CheckedFigures:
    """The figures of an answer, handed out in the order of its text, since two alike may have different sources."""

    def __init__(self, answer: Answer) -> None:
        self._sources: dict[str, deque[list[str]]] = defaultdict(deque)
        queries = {query.id for query in answer.queries}
        for figure in answer.figures:
            query = f"{figure.evidence}.{figure.query}"
            source = query if query in queries else figure.evidence or ""
            self._sources[figure.text].append([f"{figure.evidence}.{figure.figure}" if figure.figure else source])

    def find(self, text: str, cited: Sequence[str]) -> Sequence[str]:
        sources = self._sources.get(text)
        return list(filter(None, sources.popleft())) if sources else ()


def _result(result: Result, evidence: str, *, folded: bool) -> Markup:
    document, figures = document_of(result), Figures(result)
    # A number that is no figure, as in a result stored without any, opens the queries that it rests on.
    own = (
        (*result.evidence, *(each for driver in result.drivers for each in driver.evidence))
        if isinstance(result, Diagnosis)
        else ()
    )
    usual = [f"{evidence}.{query}" for query in own] or [evidence]
    measured = Linker(lambda number, cited: cited or usual, evidence, figures)
    # Those in an event or an earlier finding rest on no query.
    quoting = Linker(lambda number, cited: cited, evidence, figures)
    keys = {title: key for key, title in document.say.entry("sections").items()}
    sections = []
    for section in document.sections:
        key = keys.get(section.title.text, "")
        if key not in WORKINGS or (key == "checks" and result.request.deep):
            html = _html((measured if key == "drivers" else quoting).blocks(section.blocks))
            title = quoting.cells([Cell((section.title,))])[0].text[0].text
            sections.append(_Shown(key, title, not section.appendix and key != "hypotheses", html))

    # The chips above say how the question was read, and a diagnosis's further facts can wait.
    opening = [
        each
        for each in document.opening
        if not (isinstance(each, Paragraph) and result.reading and result.reading in plain(each.text))
        # The conclusion states a lone figure.
        and not (isinstance(each, Table) and len(each.columns) == len(each.rows) == 1)
    ]
    facts: list[Block] = [Paragraph(document.in_full)] if document.in_full else []
    if isinstance(result, Diagnosis):
        facts += (each for each in opening if isinstance(each, Bullets))
        opening = [each for each in opening if not isinstance(each, Bullets)]
    if facts:
        sections.insert(0, _Shown("measured", document.say("summary.facts"), False, _html(measured.blocks(facts))))

    def line(cell: Cell) -> Markup:
        return _html([Paragraph(cell.text), *([Paragraph(cell.note, "note")] if cell.note else [])])

    lead = measured if not result.figures else quoting
    is_title = plain(document.conclusion).rstrip(".。") == result.subject
    # Each large figure opens its queries when clicked, so it needs no tags for them.
    large = measured.cells([uncited(each.value) if result.figures else each.value for each in document.headlines])
    return Markup(
        _template().render(
            document=document,
            analysis=result.analysis,
            folded=folded,
            subtitle="" if document.subtitle.text in document.title.text else document.subtitle.text,
            conclusion="" if is_title else line(lead.cells([Cell(document.conclusion)])[0]),
            support=_html(lead.blocks(document.supporting)),
            headlines=[(each.label, line(cell)) for each, cell in zip(document.headlines, large, strict=True)],
            opening=_html(measured.blocks(opening)),
            sections=sections,
        )
    )


def _html(blocks: Sequence[Block]) -> Markup:
    """Each chart is drawn a second time for narrow screens, and the page's styles show one of the two."""
    html = Markup()
    for block in blocks:
        html += Markup(render_blocks([block]))
        if isinstance(block, ChartBlock):
            narrow = chart_svg(block.chart, in_page=True, width=PHONE_WIDTH)
            html += Markup('<figure class="for-phones">{}</figure>').format(Markup(narrow))
    return html


@cache
def _template() -> Template:
    templates = Environment(
        loader=PackageLoader("kpi.web"), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    return templates.get_template("result.html")
