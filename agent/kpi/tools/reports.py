"""Charts, decks and reports. They are written in one folder, under names that the program makes."""

import re
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field

from kpi import report
from kpi.analyses import reports
from kpi.errors import InputError
from kpi.language import Phrases
from kpi.project import Project
from kpi.report.charts.chart import ChartKind
from kpi.tools.casefile import Casefile
from kpi.tools.diagnoses import find_diagnosis
from kpi.tools.evidence import Evidence, File, Output
from kpi.tools.tool import Input, tool
from kpi.workspace import Workspace

if TYPE_CHECKING:
    from kpi.report import Chart

Format = Literal["html", "md", "pdf", "docx", "pptx", "xlsx"]

_ROWS_ON_A_SLIDE = 60


class MakeChart(Input):
    """Chart a query's result or a diagnosis. What you leave out is chosen. Call again to revise it."""

    id: str
    kind: ChartKind | None = None
    title: str = ""
    x: str | None = None
    y: list[str] = Field(default_factory=list)
    split_by: str | None = None


class Slide(Input):
    title: str
    bullets: list[str] = Field(default_factory=list)
    show: str | None = Field(None, description="The id of a chart, table or diagnosis")


class WriteDeck(Input):
    """Gather results into slides. To revise a deck, send all of it again under the same name."""

    name: str = "deck"
    title: str
    slides: list[Slide] = Field(min_length=1, max_length=50)


class WriteReport(Input):
    """Write a diagnosis as a report."""

    id: str
    format: Format = "html"


@tool("files", "conclude")
def make_chart(workspace: Workspace, casefile: Casefile, given: MakeChart) -> Output:
    evidence = _source(casefile, given.id)
    casefile.refuse_unsupported(given.title)
    chart = _chart(evidence, casefile, **given.model_dump(exclude={"id"}))
    path = _path(workspace.project, casefile, f"chart-{evidence.id}", "svg")
    report.write_chart(chart, path)
    title = chart.title or ", ".join(series.name for series in chart.series)
    written = File(name=path.name, kind="chart", title=title, content=chart.model_dump(mode="json"))
    adds_up = chart.kind == "pie" or (chart.kind == "stacked_bar" and len(chart.series) > 1)
    drawn = [name for name in evidence.units if adds_up and (name in given.y or not given.y)]
    rates = [name for name in drawn if name in evidence.definitions and workspace.metrics.formula(name).ratio]
    say = Phrases("kpi.tools", casefile.language or "en")
    caveats = tuple(say("no_sum", metric=evidence.labels.get(name, name)) for name in rates)
    return Output(text=f"Drew a {chart.kind} chart in {path}.", basis="echo", files=(written,), caveats=caveats)


@tool("files", "conclude")
def write_deck(workspace: Workspace, casefile: Casefile, given: WriteDeck) -> Output:
    texts = [given.title, *(text for slide in given.slides for text in (slide.title, *slide.bullets))]
    own = {
        text
        for each in casefile.evidence.values()
        for text in (each.title, each.diagnosis and each.diagnosis.conclusion)
    }
    casefile.refuse_unsupported(*(text for text in texts if text not in own))
    slides = tuple(_slide(slide, casefile) for slide in given.slides)
    deck = report.Deck(title=given.title, slides=slides, language=casefile.language or "en")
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
    evidence, diagnosis = find_diagnosis(casefile, given.id)
    path = _path(workspace.project, casefile, f"report-{evidence.id}", given.format)
    reports.write_report(diagnosis, path)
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
    return _source(casefile, str(evidence.input["id"])) if evidence.tool in ("make_chart", "read_result") else evidence


def _path(project: Project, casefile: Casefile, name: str, extension: str) -> Path:
    words = re.findall(r"\w+", f"{casefile.name} {name[:40].lower()}")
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
        raise InputError(f"{evidence.id} is not a table. Chart the result of query_metrics, metric_sql or diagnose.")
    chart = report.chart_from_rows(columns, rows, units=units, language=casefile.language or "en", **choices)

    def labelled(name: str) -> str:
        return " · ".join(evidence.labels.get(part, part) for part in name.split(" · "))

    series = tuple(each.model_copy(update={"name": labelled(each.name)}) for each in chart.series)
    return chart.model_copy(update={"series": series, "x_title": labelled(chart.x_title)})


def _slide(slide: Slide, casefile: Casefile) -> "report.Slide":
    """A result's caveats go with it, since a slide is read far from the conversation."""
    shown: dict[str, Any] = {}
    bullets = list(slide.bullets)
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
    return report.Slide(title=slide.title, bullets=tuple(bullets), **shown)
