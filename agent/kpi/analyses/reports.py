"""The report of any result, through its analysis's outline."""

from pathlib import Path
from typing import TYPE_CHECKING

from kpi import report
from kpi.analyses import find_analysis
from kpi.result import Result

if TYPE_CHECKING:
    from rich.console import Console


def write_report(result: Result, path: Path) -> None:
    """In the format that the file's extension names."""
    report.write_document(find_analysis(result.analysis).document(result), path)


def print_report(result: Result, console: "Console | None" = None, *, full: bool = False) -> None:
    """About a screen or, in `full`, every section."""
    document = find_analysis(result.analysis).document(result, "full" if full else "glance")
    report.print_document(document, console, full=full)


def render_markdown(result: Result) -> str:
    """The brief report as text alone, for a chat."""
    from kpi.report.formats.markdown import render

    return render(find_analysis(result.analysis).document(result, "brief"))
