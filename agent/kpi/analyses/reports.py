"""The report of any result, through its analysis's outline."""

import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from kpi import report
from kpi.analyses import find_analysis
from kpi.analyses.analysis import Length
from kpi.result import Result

if TYPE_CHECKING:
    from rich.console import Console

    from kpi.report.document import Document

_PRESENTED = (".pdf", ".pptx", ".docx")
_LONGEST_NAME = 40


def document_of(result: Result, length: Length = "full", *, in_terminal: bool = False) -> "Document":
    """It leads with the result's headline. Only a terminal is told which flag changes an assumption."""
    from kpi.report.editions import for_readers, leading_with_headline

    document = find_analysis(result.analysis).document(result if in_terminal else for_readers(result), length)
    return replace(leading_with_headline(document, result), source=result)


def write_report(result: Result, path: Path, *, sql: bool = False) -> None:
    """In the format that the file's extension names. Paper and slides hold the workings and queries only with `sql`."""
    from kpi.report.editions import without_workings

    document, is_short = document_of(result), path.suffix.lower() in _PRESENTED and not sql
    report.write_document(without_workings(document) if is_short else document, path)


def print_report(result: Result, console: "Console | None" = None, *, full: bool = False) -> None:
    """About a screen or, in `full`, every section."""
    report.print_document(document_of(result, "full" if full else "glance", in_terminal=True), console, full=full)


def render_markdown(result: Result) -> str:
    """The brief report as text alone, for a chat."""
    from kpi.report.formats.markdown import render

    return render(document_of(result, "brief"))


def file_stem(result: Result) -> str:
    """`cvr-project_a-2026-03-09-to-2026-03-15`, or `revenue-forecast-2026-03` for another analysis of a month."""
    from kpi.wording.phrases import is_a_month

    request, period = result.request, result.request.period
    kind = None if result.analysis in ("diagnosis", "values") else result.analysis
    metric = None if kind and request.other_metrics else request.metric
    names = (re.sub(r"\W+", "-", each)[:_LONGEST_NAME] for each in (metric, kind, request.area) if each)
    if not period:
        return "-".join(names)
    days = (
        f"{period.start:%Y-%m}"
        if is_a_month(period)
        else "-to-".join(dict.fromkeys(map(str, (period.start, period.end))))
    )
    return "-".join([*names, days])
