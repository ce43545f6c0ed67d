"""Charts, decks and reports. They are written in one folder, under names that the program makes."""

import re
from importlib.util import find_spec
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field

from kpi import report
from kpi.analyses import find_analysis, reports
from kpi.errors import InputError
from kpi.language import Phrases
from kpi.project import Project
from kpi.report.charts.chart import ChartKind
from kpi.tools.casefile import Casefile
from kpi.tools.claims.causes import unsupported_causes
from kpi.tools.evidence import Evidence, File, Output
from kpi.tools.figures import figures_in
from kpi.tools.tool import Input, tool
from kpi.workspace import Workspace

if TYPE_CHECKING:
    from kpi.report import Chart

Format = Literal["html", "md", "pdf", "docx", "pptx", "xlsx"]

_ROWS_ON_A_SLIDE = 60


class MakeChart(Input):
    """Chart any table or analysis. What you leave out is chosen. To revise a chart, give the chart's own id."""

    id: str
    kind: ChartKind | None = None
    title: str = ""
    x: str | None = None
    y: list[str] = Field(default_factory=list)
    split_by: str | None = None


class Slide(Input):
    title: str
    bullets: list[str] = Field(default_factory=list)
    show: str | None = Field(None, description="The id of a chart, table or analysis")


class WriteDeck(Input):
    """Gather results into slides. To revise a deck, send all of it again under the same name."""

    name: str = "deck"
    title: str
    slides: list[Slide] = Field(min_length=1, max_length=50)


class WriteReport(Input):
    """Write the result of any analysis as a report."""

    id: str
    format: Format = "html"


@tool("files", "conclude")
def make_chart(workspace: Workspace, casefile: Casefile, given: MakeChart) -> Output:
    evidence = _source(casefile, given.id)
    casefile.refuse_unsupported(workspace, given.title, evidence.title)
    choices = given.model_dump(exclude={"id"}) | {"title": casefile.printed(given.title).text}
    chart = _chart(evidence, casefile, **choices)
    adds_up = chart.kind == "pie" or (chart.kind == "stacked_bar" and len(chart.series) > 1)
    drawn = [name for name in evidence.units if adds_up and (name in given.y or not given.y)]
    rates = [name for name in drawn if name in evidence.definitions and workspace.metrics.formula(name).ratio]
    if rates:
        chart = _chart(evidence, casefile, **choices | {"kind": "bar"})
    path = _chart_path(workspace.project, casefile, casefile.find(given.id), evidence)
    report.write_chart(chart, path)
    title = chart.title or ", ".join(series.name for series in chart.series)
    written = File(name=path.name, kind="chart", title=title, content=chart.model_dump(mode="json"))
    say = Phrases("kpi.tools", casefile.language or "en")
    caveats = tuple(say("no_sum", metric=evidence.labels.get(name, name)) for name in rates)
    return Output(text=f"Drew a {chart.kind} chart in {path}.", basis="echo", files=(written,), caveats=caveats)


@tool("files", "conclude")
def write_deck(workspace: Workspace, casefile: Casefile, given: WriteDeck) -> Output:
    results = [each.diagnosis or each.result for each in casefile.evidence.values()]
    own = {each.title for each in casefile.evidence.values()}
    own |= {text for each in results if each for text in (each.conclusion, each.headline, *each.support)}
    # The deck's title is no heading, since a slide may be about anything.
    parts = [
        ("", given.title),
        *(line for slide in given.slides for line in (("##", slide.title), *(("-", each) for each in slide.bullets))),
    ]
    outline = (f"{mark} {_subject_of(text) if text in own else text}" for mark, text in parts)
    casefile.refuse_unsupported(workspace, "\n".join(outline))
    written = [text for _, text in parts if text not in own and not any(text in each for each in casefile.quoted)]
    for cause in unsupported_causes("\n".join(written), casefile.checker, casefile.since(None)):
        raise InputError(str(cause))
    slides = tuple(_slide(slide, casefile) for slide in given.slides)
    deck = report.Deck(title=casefile.printed(given.title).text, slides=slides, language=casefile.language or "en")
    formats = ("html", "pptx") if find_spec("pptx") else ("html",)
    paths = [_path(workspace.project, casefile, given.name, each) for each in formats]
    for path in paths:
        report.write_deck(deck, path)
    lines = [f"Wrote {' and '.join(map(str, paths))}.", given.model_dump_json(exclude_defaults=True)]
    if "pptx" not in formats:
        lines.append("A PowerPoint file needs: pip install 'kpi-agent[office]'")
    files = tuple(File(name=path.name, kind="deck", title=given.title) for path in paths)
    return Output(text="\n".join(lines), basis="echo", files=files)


@tool("files", "conclude")
def write_report(workspace: Workspace, casefile: Casefile, given: WriteReport) -> Output:
    evidence = _source(casefile, given.id)
    if not (result := evidence.diagnosis or evidence.result):
        raise InputError(f"{evidence.id} is a result of {evidence.tool}, which has no report. Use write_deck for it.")
    path = _path(workspace.project, casefile, f"report-{evidence.id}", given.format, evidence)
    reports.write_report(result, path)
    written = File(name=path.name, kind="report", title=evidence.title)
    return Output(text=f"Wrote {path}.", basis="echo", files=(written,))


def reports_dir(project: Project) -> Path:
    return project.state_dir() / "reports"


def report_file(project: Project, name: str) -> Path:
    """A file of the reports folder. Any other name is refused, and so is a link that leads out of it."""
    folder = reports_dir(project).resolve()
    path = (folder / name).resolve() if re.fullmatch(r"\w[\w.-]{0,120}", name) else folder
    if path.parent != folder or not path.is_file():
        raise InputError(f"There is no report {name[:80]!r}.")
    return path


def _source(casefile: Casefile, evidence_id: str) -> Evidence:
    """The result that a chart or a page was made from, or that result itself."""
    evidence = casefile.find(evidence_id)
    if evidence.tool == "read_result" and evidence.source:
        return casefile.find(evidence.source)
    return _source(casefile, str(evidence.input["id"])) if evidence.tool == "make_chart" else evidence


def _chart_path(project: Project, casefile: Casefile, named: Evidence, source: Evidence) -> Path:
    """A revision keeps its chart's file. Another chart of the same result gets a file of its own."""
    if named.tool == "make_chart":
        return reports_dir(project) / named.files[0].name
    taken = {file.name for each in casefile.evidence.values() for file in each.files}
    names = (f"chart-{source.id}{f'-{number}' if number > 1 else ''}" for number in count(1))
    return next(path for name in names if (path := _path(project, casefile, name, "svg", source)).name not in taken)


def _path(project: Project, casefile: Casefile, name: str, extension: str, of: Evidence | None = None) -> Path:
    result = (of.diagnosis or of.result) if of else None
    subject = reports.file_stem(result)[:64] if result else ""
    words = re.findall(r"\w+", f"{subject} {casefile.name} {name[:40].lower()}")
    return reports_dir(project) / f"{'-'.join(words) or 'deck'}.{extension}"


def _chart(evidence: Evidence, casefile: Casefile, **choices: Any) -> "Chart":
    columns, rows, units = evidence.columns, list[Any](evidence.rows), evidence.units
    choices["title"] = choices.get("title") or evidence.title
    if diagnosis := evidence.diagnosis:
        from kpi.analyses.diagnosis.outline.trend import trend_chart

        if not choices.get("kind") and (trend := trend_chart(diagnosis)):
            return trend.model_copy(update={"title": choices["title"]})
        say = Phrases("kpi.tools", diagnosis.language)
        columns, rows = (
            (say("day"), say("actual"), say("expected")),
            [(p.day, p.actual, p.expected) for p in diagnosis.series],
        )
        units = dict.fromkeys(columns[1:], diagnosis.unit)
    if not columns:
        return _chart_of_report(evidence, choices["title"], choices.get("kind"))
    chart = report.chart_from_rows(columns, rows, units=units, language=casefile.language or "en", **choices)

    def labelled(name: str) -> str:
        return " · ".join(evidence.labels.get(part, part) for part in name.split(" · "))

    series = tuple(each.model_copy(update={"name": labelled(each.name)}) for each in chart.series)
    return chart.model_copy(update={"series": series, "x_title": labelled(chart.x_title)})


def _chart_of_report(evidence: Evidence, title: str, kind: str | None) -> "Chart":
    """The first chart of an analysis's report, or its first of that kind."""
    from kpi.report.document import ChartBlock

    result = evidence.result
    document = find_analysis(result.analysis).document(result) if result else None
    blocks = [*document.opening, *(block for each in document.sections for block in each.blocks)] if document else []
    charts = [each.chart for each in blocks if isinstance(each, ChartBlock)]
    if not charts:
        raise InputError(f"{evidence.id} has nothing to chart. Give the id of a table or of an analysis.")
    chart = next((each for each in charts if kind in (None, each.kind)), None)
    if not chart:
        kinds = ", ".join(dict.fromkeys(each.kind for each in charts))
        raise InputError(f"The charts of {evidence.id} are: {kinds}. For another kind, chart a table of query_metrics.")
    return chart.model_copy(update={"title": title})


def _subject_of(sentence: str) -> str:
    """The program's own sentence is not checked, but its names and dates still say what stands under it.

    So it loses its figures, and becomes a question, which asserts no direction.
    """
    for figure in reversed(list(figures_in(sentence))):
        sentence = sentence[: figure.start] + sentence[figure.end :]
    return f"{sentence}?"


def _slide(slide: Slide, casefile: Casefile) -> "report.Slide":
    """A result's caveats go with it, since a slide is read far from the conversation."""
    shown: dict[str, Any] = {}
    bullets = [casefile.printed(each).text for each in slide.bullets]
    if evidence := casefile.find(slide.show) if slide.show else None:
        bullets += dict.fromkeys([*evidence.caveats, *_source(casefile, evidence.id).caveats])
        if evidence.tool == "make_chart":
            shown["chart"] = report.Chart.model_validate(evidence.files[0].content)
        elif evidence.diagnosis or not evidence.columns:
            shown["chart"] = _chart(evidence, casefile)
        elif len(evidence.rows) == 1 and evidence.units.keys() == set(evidence.columns):
            values = zip(evidence.headings, evidence.columns, list[Any](evidence.rows[0]), strict=True)
            bullets[:0] = [f"{label}: {evidence.units[name].value(cell)}" for label, name, cell in values]
        elif len(evidence.rows) > _ROWS_ON_A_SLIDE or len(evidence.columns) > 20:
            raise InputError(f"{evidence.id} is too large for a slide. Chart it, or query fewer rows.")
        else:
            shown["table"] = report.SlideTable(
                columns=evidence.headings, rows=evidence.rows, units=evidence.heading_units
            )
    return report.Slide(title=casefile.printed(slide.title).text, bullets=tuple(bullets), **shown)
