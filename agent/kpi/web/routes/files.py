"""Charts, decks and reports."""

from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

from fastapi import APIRouter, Query
from fastapi.responses import FileResponse, Response

from kpi.analyses.reports import file_stem, write_report
from kpi.analyses.saved import load_result
from kpi.errors import InputError
from kpi.report import FORMATS, Chart, write_chart
from kpi.report.formats.markdown import with_charts_inside
from kpi.result import Result
from kpi.tools.reports import report_file
from kpi.web.routes.conversations import Resumed
from kpi.web.routes.problems import or_not_found
from kpi.web.site import Served

router = APIRouter(tags=["files"])

_OFFICE = "application/vnd.openxmlformats-officedocument"
_TYPES = {
    "html": "text/html; charset=utf-8",
    "svg": "image/svg+xml",
    "png": "image/png",
    "md": "text/plain; charset=utf-8",
    "json": "application/json",
    "pdf": "application/pdf",
    "docx": f"{_OFFICE}.wordprocessingml.document",
    "pptx": f"{_OFFICE}.presentationml.presentation",
    "xlsx": f"{_OFFICE}.spreadsheetml.sheet",
}
# Whatever a file holds, it runs no script, loads nothing, and is not of the page's origin.
_INERT = "default-src 'none'; style-src 'unsafe-inline'; form-action 'none'; frame-ancestors 'self'"
_SANDBOX = "sandbox allow-popups allow-popups-to-escape-sandbox"

Sql = Annotated[bool, Query(description="Add the workings and each query to a PDF, a Word file or a deck.")]
Download = Annotated[bool, Query(description="Have the browser save it, and not show it.")]


def report_formats() -> list[str]:
    """Those whose libraries are installed."""
    return [name[1:] for name, each in FORMATS.items() if all(map(find_spec, each.needs))]


@router.get("/files/{name}", response_class=Response)
def read_file(site: Served, name: str, download: Download = False) -> Response:
    """A file that a conversation wrote in .kpi/reports, by the name in its `artifact` event."""
    with or_not_found():
        path = report_file(site.project, name)
    return _file(path, download)


@router.get("/diagnoses/{diagnosis_id}", response_class=Response)
def read_diagnosis(
    site: Served,
    diagnosis_id: str,
    format: Literal["json", "html", "md", "pdf", "docx", "pptx", "xlsx"] = "json",
    download: Download = False,
    sql: Sql = False,
) -> Response:
    """A saved result as a report, by the id in an `answer` event, or the `last` one. No query is run."""
    with or_not_found():
        result = load_result(site.project, diagnosis_id, Result)
    return report_response(result, format, download, sql)


@router.get("/conversations/{conversation_id}/evidence/{evidence_id}/file", response_class=Response)
def draw_evidence(
    conversation: Resumed,
    evidence_id: str,
    format: Literal["svg", "png", "json", "html", "md", "pdf", "docx", "pptx", "xlsx"] = "html",
    download: Download = False,
    sql: Sql = False,
) -> Response:
    """The chart that a result drew, or the report of its analysis, in any format. No query is run."""
    with or_not_found():
        evidence = conversation.evidence(evidence_id)
    if result := evidence.diagnosis or evidence.result:
        return report_response(result, format, download, sql)
    for file in evidence.files:
        if file.kind == "chart":
            chart = Chart.model_validate(file.content)
            return _written(partial(write_chart, chart), Path(file.name).stem, format, download)
    raise InputError(f"The result {evidence.id} is neither a chart nor an analysis.")


def report_response(result: Result, format: str, download: bool, sql: bool = False) -> Response:
    return _written(partial(write_report, result, sql=sql), file_stem(result), format, download)


def _written(write: Callable[[Path], None], name: str, format: str, download: bool) -> Response:
    with TemporaryDirectory() as folder:
        path = Path(folder) / f"report.{format}"
        write(path)
        return _file(path, download, f"{name}.{format}")


def _file(path: Path, download: bool, name: str | None = None) -> Response:
    """It is read at once, since a conversation may revise it and a report's folder is gone before it is sent."""
    kind = _TYPES.get(path.suffix[1:])
    disposition = "inline" if kind and not download else "attachment"
    named = FileResponse(path, filename=name or path.name, content_disposition_type=disposition)
    # Browsers refuse to show a PDF in a sandbox. Their viewer is one of its own.
    policy = _INERT if path.suffix == ".pdf" else f"{_INERT}; {_SANDBOX}"
    headers = {"Content-Disposition": named.headers["content-disposition"], "Content-Security-Policy": policy}
    content = with_charts_inside(path).encode() if path.suffix == ".md" else path.read_bytes()
    return Response(content, headers=headers, media_type=kind or "application/octet-stream")
