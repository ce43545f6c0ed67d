"""A PDF, typeset by Typst from the document as data."""

import json
from dataclasses import fields, is_dataclass
from importlib.resources import files
from pathlib import Path

from kpi.files import write_atomically
from kpi.report.charts.svg import chart_svg, describe
from kpi.report.document import Bullets, ChartBlock, Document, QueryBlock, Table
from kpi.report.palette import COLOURS
from kpi.report.typesetter import to_pdf

# The width of the page's text, in ems of a table's font.
_TABLE_ROOM = 54


def write(document: Document, path: Path) -> None:
    def as_data(value: object) -> object:
        if not is_dataclass(value):
            return None
        data = {field.name: getattr(value, field.name) for field in fields(value)}
        match value:
            case ChartBlock():
                data |= {"svg": chart_svg(value.chart, margin=0), "alt": describe(value.chart)}
            case Table():
                data |= {"numeric": value.numeric, "widths": value.fitted(_TABLE_ROOM)}
            case Bullets():
                data["markers"] = value.markers
            case QueryBlock():
                data |= {"blocks": value.blocks(document.say, most=5), "rows": None}
            case Document():
                data |= {"name": value.name, "statement": value.statement, "wordy": value.wordy, "colours": COLOURS}
                data["support"] = value.supporting
        return data | {"kind": getattr(value, "kind", None), "number": None}

    template = (files("kpi.report") / "templates" / "page.typ").read_text(encoding="utf-8")
    write_atomically(path, to_pdf(template, report=json.dumps(document, default=as_data, ensure_ascii=False)))
