"""Documents, charts and decks, for the terminal and as files. Each name is loaded when it is first used."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kpi.report.charts.chart import Chart as Chart
    from kpi.report.charts.chart import ChartKind as ChartKind
    from kpi.report.charts.chart import Series as Series
    from kpi.report.charts.rows import chart_from_rows as chart_from_rows
    from kpi.report.charts.svg import chart_svg as chart_svg
    from kpi.report.deck import Deck as Deck
    from kpi.report.deck import Slide as Slide
    from kpi.report.deck import SlideTable as SlideTable
    from kpi.report.formats import FORMATS as FORMATS
    from kpi.report.output import check_report_path as check_report_path
    from kpi.report.output import write_chart as write_chart
    from kpi.report.output import write_deck as write_deck
    from kpi.report.output import write_document as write_document
    from kpi.report.terminal import print_document as print_document
    from kpi.report.terminal import print_markdown as print_markdown

_NAMES = {
    "charts.chart": ("Chart", "ChartKind", "Series"),
    "charts.rows": ("chart_from_rows",),
    "charts.svg": ("chart_svg",),
    "deck": ("Deck", "Slide", "SlideTable"),
    "formats": ("FORMATS",),
    "output": (
        "check_report_path",
        "write_chart",
        "write_deck",
        "write_document",
    ),
    "terminal": ("print_document", "print_markdown"),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for module, names in _NAMES.items():
            if name in names:
                return getattr(import_module(f"{__name__}.{module}"), name)
        raise AttributeError(name)
