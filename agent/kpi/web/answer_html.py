"""An answer as the page shows it. The reports' own renderer writes it, so nothing in it can run or load."""

import logging
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup

from kpi.analyses.diagnosis.outline import outline
from kpi.analyses.diagnosis.result import Diagnosis
from kpi.analyses.reports import render_markdown
from kpi.assistant.conversations.conversation import Conversation
from kpi.assistant.conversations.events import Answer
from kpi.assistant.turns.answers import full_text
from kpi.assistant.turns.markdown import without_title
from kpi.report import Chart, chart_svg
from kpi.report.charts.canvas import PHONE_WIDTH
from kpi.report.document import Block, Cell, ChartBlock, Paragraph
from kpi.report.formats.html import render_blocks
from kpi.report.narrative import read_markdown
from kpi.tools.evidence import Evidence
from kpi.tools.figures import figures_in
from kpi.web.sources import Linker
from kpi.wording import Wording

# The sections of a diagnosis that a chat shows, and whether each starts unfolded. The report has them all.
_SECTIONS = {
    "trend": True,
    "events": True,
    "drivers": True,
    "next_steps": True,
    "hypotheses": False,
    "related": False,
    "earlier": False,
    "assumptions": False,
    "checks": False,
}


def answer_html(conversation: Conversation, answer: Answer) -> str:
    """An answer that can't be laid out is shown as its text, or its conversation could never be opened again."""
    try:
        return _laid_out(conversation, answer)
    except Exception:
        logging.getLogger(__name__).exception("An answer could not be laid out.")
        return Markup('<pre class="wraps">{}</pre>').format(answer.text)


def _laid_out(conversation: Conversation, answer: Answer) -> str:
    """The built-in engine's diagnosis is laid out as its report is. Under Claude's text, it is folded away."""
    evidence = [conversation.evidence(name) for name in answer.evidence]
    found = next((each for each in evidence if each.diagnosis and each.diagnosis.id == answer.diagnosis), None)
    text = full_text(answer)
    if found and found.diagnosis and answer.engine == "builtin":
        before, same, after = text.partition(without_title(render_markdown(found.diagnosis)))
        text = before + after if same else ""
    linker = Linker(_CheckedFigures(answer).find, found.id if found else None)
    blocks = linker.blocks(read_markdown(text, answer.unverified))
    if answer.engine == "builtin":
        # The sentence that names a file is for terminals. Here the file itself is shown.
        blocks = [block for block in blocks if not _names_a_file(block, answer.files)]
    charts = {file.name: file.content for each in evidence for file in each.files if file.kind == "chart"}
    blocks += (ChartBlock(Chart.model_validate(chart)) for name, chart in charts.items() if name in answer.files)
    prose = Markup('<div class="prose">{}</div>').format(_html(blocks)) if blocks else Markup()
    return prose + (_diagnosis(found, folded=answer.engine == "claude") if found else "")


def _names_a_file(block: Block, names: Sequence[str]) -> bool:
    return isinstance(block, Paragraph) and any(name in span.text for span in block.text for name in names)


class _CheckedFigures:
    """The figures of an answer, handed out in the order of its text, since two alike may have different sources."""

    def __init__(self, answer: Answer) -> None:
        self._sources: dict[str, deque[list[str]]] = defaultdict(deque)
        queries = {query.id for query in answer.queries}
        for figure in answer.figures:
            query = f"{figure.evidence}.{figure.query}"
            self._sources[figure.text].append([query if query in queries else figure.evidence or ""])

    def find(self, text: str, cited: Sequence[str]) -> Sequence[str]:
        sources = self._sources.get(text)
        return list(filter(None, sources.popleft())) if sources else ()


def _diagnosis(evidence: Evidence, *, folded: bool) -> Markup:
    diagnosis = evidence.diagnosis
    assert diagnosis
    document = outline(diagnosis)

    def resting_on(queries: Iterable[str]) -> Linker:
        """For figures whose row cites nothing. Those of an event or an earlier finding rest on no query."""
        usual = [f"{evidence.id}.{query}" for query in queries]
        return Linker(lambda figure, cited: cited or usual, evidence.id)

    whole, only_cited = resting_on(diagnosis.evidence), resting_on(())
    split = resting_on([*diagnosis.evidence, *(query for driver in diagnosis.drivers for query in driver.evidence)])
    concluded = _concluded(diagnosis)
    concluding = Linker(
        lambda figure, cited: (
            [f"{evidence.id}.{query}" for query in concluded.get(figure, ())] or split.find(figure, cited)
        ),
        evidence.id,
    )
    by_title = {section.title.text: section.blocks for section in document.sections}

    def sections() -> Iterator[tuple[str, str, bool, Markup]]:
        for key, unfolded in _SECTIONS.items():
            title = document.say(f"sections.{key}")
            if title in by_title and (key != "checks" or diagnosis.request.deep):
                yield key, title, unfolded, _html((split if key == "drivers" else only_cited).blocks(by_title[title]))

    def line(cell: Cell) -> Markup:
        return _html([Paragraph(cell.text), *([Paragraph(cell.note, "note")] if cell.note else [])])

    warnings = [block for block in document.opening if isinstance(block, Paragraph) and block.role == "warning"]
    facts = [block for block in document.opening if not isinstance(block, Paragraph)]
    return Markup(
        _template().render(
            document=document,
            folded=folded,
            conclusion=line(concluding.cell(Cell(document.conclusion))),
            headlines=[(each.label, line(whole.cell(each.value))) for each in document.headlines],
            warnings=_html(warnings),
            facts=_html(whole.blocks(facts)),
            sections=list(sections()),
        )
    )


def _concluded(diagnosis: Diagnosis) -> dict[str, list[str]]:
    """The queries of each figure that the conclusion can hold. It cites none, so they are found by their wording."""
    say = Wording(diagnosis.language)
    named = [each for each in diagnosis.related if each.moved and each.label in diagnosis.conclusion]
    measured = [
        (diagnosis.actual, diagnosis.expected, diagnosis.unit, diagnosis.evidence),
        *((each.actual, each.expected, diagnosis.unit, each.evidence) for each in diagnosis.drivers),
        *((each.actual, each.expected, each.unit, each.evidence) for each in named),
    ]
    queries: dict[str, list[str]] = defaultdict(list)
    for actual, expected, unit, evidence in measured:
        for text in (unit.value(actual), unit.value(expected), say.change(actual, expected, unit)):
            for figure in figures_in(text):
                queries[figure.text] += evidence
    return queries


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
    return templates.get_template("diagnosis.html")
