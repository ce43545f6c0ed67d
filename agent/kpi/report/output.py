"""Writes reports, decks and charts in the format that a file's extension names."""

import os
from collections.abc import Mapping
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from kpi.errors import InputError
from kpi.files import write_atomically
from kpi.report.formats import FORMATS, TYPESETTER

if TYPE_CHECKING:
    from kpi.report.charts.chart import Chart
    from kpi.report.deck import Deck
    from kpi.report.document import Document

_SPELLINGS = {".htm": ".html", ".markdown": ".md"}
_PICTURES = {".svg": (), ".png": TYPESETTER}


def check_report_path(path: Path) -> None:
    """Refuse a path that no report can be written to, before the work is done."""
    _check(path, {extension: each.needs for extension, each in FORMATS.items()})


def write_deck(deck: "Deck", path: Path) -> None:
    from kpi.report.deck import deck_document

    write_document(deck_document(deck), path)


def write_chart(chart: "Chart", path: Path) -> None:
    """As a picture, or alone in any format of a report."""
    from kpi.report.charts.svg import chart_svg, describe
    from kpi.report.document import ChartBlock, Document, Span

    _check(path, _PICTURES | {extension: each.needs for extension, each in FORMATS.items()})
    if _extension(path) == ".svg":
        write_atomically(path.expanduser(), chart_svg(chart))
    elif _extension(path) == ".png":
        from kpi.report.typesetter import to_png

        write_atomically(path.expanduser(), to_png(chart_svg(chart)))
    else:
        figure = ChartBlock(chart.model_copy(update={"title": ""}))
        write_document(Document(chart.language, chart, Span(describe(chart)), opening=(figure,)), path)


def write_document(document: "Document", path: Path) -> None:
    check_report_path(path)
    import_module(f"kpi.report.formats.{FORMATS[_extension(path)].module}").write(document, path.expanduser())


def _extension(path: Path) -> str:
    return _SPELLINGS.get(path.suffix.lower(), path.suffix.lower())


def _check(path: Path, needs: Mapping[str, tuple[str, ...]]) -> None:
    path, extension = path.expanduser(), _extension(path)
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file, such as {path / 'report.html'}.")
    if extension not in needs:
        raise InputError(f"Can't tell a format from the name {path.name}. End it with one of {', '.join(needs)}.")
    if not all(map(find_spec, needs[extension])):
        raise InputError(
            f"Writing {extension} needs the office extra. Install it with: pip install 'kpi-agent[office]'. "
            "HTML, Markdown and JSON work without it."
        )
    folder = next(parent for parent in path.resolve().parents if parent.exists())
    if not folder.is_dir():
        raise InputError(f"Can't write {path}: {folder} is a file, not a folder. Choose another place.")
    if not os.access(folder, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
        raise InputError(f"Can't write {path}: it or its folder is read-only. Choose another place.")
