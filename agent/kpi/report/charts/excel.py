"""A chart as one of Excel's own, which draws on the cells of a sheet."""

import re
from typing import Any

from kpi.report.charts.chart import Chart
from kpi.report.charts.editable import Editable, Layer
from kpi.report.palette import COLOURS

_KINDS = {
    "bar": {"type": "column"},
    "stacked_bar": {"type": "column", "subtype": "stacked"},
    "horizontal_bar": {"type": "bar"},
    "waterfall": {"type": "bar", "subtype": "stacked"},
    "area": {"type": "area", "subtype": "stacked"},
    "pie": {"type": "doughnut"},
}


def excel_chart(book: Any, sheet: str, chart: Chart, plan: Editable, title_at: tuple[int, int]) -> Any:
    """Names are given as cells, since XlsxWriter would take some literal ones for formulas."""
    drawn = book.add_chart(_KINDS.get(chart.kind, {"type": chart.kind}))
    banded = any(layer.role == "band" for layer in plan.layers)
    behind = book.add_chart(_KINDS["area"]) if banded else drawn
    last = len(plan.categories)
    for column, layer in enumerate(plan.layers, 1):
        cells = {
            "name": [sheet, 0, column],
            "categories": [sheet, 1, 0, last, 0],
            "values": [sheet, 1, column, last, column],
        }
        # The band's column is headed as the width that it holds, which is not what the key should call it.
        name = {"name": re.sub("[=!]", " ", layer.name)} if layer.role == "band" else {}
        (behind if layer.role in ("spacer", "band") else drawn).add_series(
            cells | name | _series_look(chart, layer, last)
        )
    if banded:
        behind.combine(drawn)
    layers = sorted(plan.layers, key=lambda layer: layer.role not in ("spacer", "band"))
    quiet: dict[str, object] = {"num_font": {"color": COLOURS["muted"], "size": 9}, "line": {"none": True}}
    grid = {"visible": chart.kind != "waterfall", "line": {"color": COLOURS["rule"]}}
    values = quiet | {"num_format": plan.tick_format, "major_gridlines": grid, "visible": chart.kind != "waterfall"}
    if plan.axis:
        values |= {"min": plan.axis.low, "max": plan.axis.high, "major_unit": plan.axis.step}
    sideways = chart.kind in ("waterfall", "horizontal_bar")
    labels: dict[str, object] = quiet | {"label_position": "low", "reverse": sideways}
    labels |= {"line": {"color": COLOURS["rest"]}, "major_tick_mark": "none"}
    if calendar := plan.calendar:
        labels |= {"date_axis": True, "num_format": calendar.format}
        labels |= {"major_unit": calendar.every, "major_unit_type": calendar.unit}
    if chart.kind == "scatter":
        labels["name"] = [sheet, 0, 0]
    behind.set_x_axis(values if sideways else labels)
    behind.set_y_axis(labels if sideways else values)
    unnamed = [index for index, layer in enumerate(layers) if layer.role in ("spacer", "flags")]
    alone = chart.kind == "waterfall" or (len(layers) == 1 and chart.kind != "pie")
    behind.set_legend({"none": alone, "position": "top", "delete_series": unnamed})
    behind.set_title({"name": [sheet, *title_at], "name_font": {"size": 11, "color": COLOURS["ink"]}})
    behind.set_chartarea({"border": {"none": True}})
    return behind


def _series_look(chart: Chart, layer: Layer, count: int) -> dict[str, object]:
    if layer.role == "spacer":
        return {"fill": {"none": True}, "border": {"none": True}, "gap": 50}
    if layer.role == "flags" or chart.kind == "scatter":
        paint = {"color": layer.colour}
        look: dict[str, object] = {"line": {"none": True}, "marker": {"type": "circle", "fill": paint, "border": paint}}
        if flags := dict(layer.flags):
            labels: dict[int, object] = {at: {"value": text.lstrip("=")} for at, text in flags.items()}
            custom = [labels.get(at, {"delete": True}) for at in range(count)]
            look["data_labels"] = {"value": True, "position": "above", "custom": custom}
        return look
    if chart.kind == "line" and layer.role != "band":
        dashed = layer.role == "reference"
        return {
            "line": {"color": layer.colour, "width": 1 if dashed else 2, "dash_type": "dash" if dashed else "solid"}
        }
    points = [{"fill": {"color": colour}} for colour in layer.point_colours]
    return {"fill": {"color": layer.colour}, "points": points, "gap": 50}
