"""A chart as one of PowerPoint's own, with its data in a workbook inside the file."""

from io import BytesIO
from typing import Any

from pptx.chart.data import CategoryChartData, XyChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import (
    XL_CHART_TYPE,
    XL_LABEL_POSITION,
    XL_LEGEND_POSITION,
    XL_MARKER_STYLE,
    XL_TICK_LABEL_POSITION,
    XL_TICK_MARK,
)
from pptx.enum.dml import MSO_LINE_DASH_STYLE
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Pt

from kpi.report.charts.chart import Chart
from kpi.report.charts.editable import Editable, Layer, editable
from kpi.report.palette import COLOURS
from kpi.report.spreadsheet import new_workbook, put

_KINDS = {
    "line": XL_CHART_TYPE.LINE,
    "area": XL_CHART_TYPE.AREA_STACKED,
    "bar": XL_CHART_TYPE.COLUMN_CLUSTERED,
    "stacked_bar": XL_CHART_TYPE.COLUMN_STACKED,
    "horizontal_bar": XL_CHART_TYPE.BAR_CLUSTERED,
    "waterfall": XL_CHART_TYPE.BAR_STACKED,
    "pie": XL_CHART_TYPE.DOUGHNUT,
    "scatter": XL_CHART_TYPE.XY_SCATTER,
}


def rgb(colour: str) -> Any:
    """A name from the palette, or `#rrggbb`."""
    return RGBColor.from_string(COLOURS.get(colour, colour)[1:])  # type: ignore[no-untyped-call]


def add_chart(shapes: Any, chart: Chart, box: tuple[float, float, float, float]) -> None:
    """`chart` is one panel, and `box` its left, top, width and height in points."""
    plan = editable(chart)
    layers = sorted(plan.layers, key=lambda layer: layer.role not in ("spacer", "band"))
    drawn = shapes.add_chart(_KINDS[chart.kind], *map(Pt, box), _data(chart, plan, layers)).chart
    drawn.part.chart_workbook.update_from_xlsx_blob(_workbook(chart, plan, layers))
    drawn.font.size, drawn.font.color.rgb = Pt(13), rgb("muted")
    title = chart.title or (chart.series[0].name if len(layers) == 1 else "")
    drawn.has_title = bool(title)
    if title:
        run = drawn.chart_title.text_frame.paragraphs[0].add_run()
        run.text, run.font.size, run.font.bold, run.font.color.rgb = title, Pt(14), True, rgb("ink")
    plot = drawn.plots[0]
    plot.vary_by_categories = chart.kind == "pie"
    for series, layer in zip(plot.series, layers, strict=True):
        _paint(series, chart, layer)
    if chart.kind.endswith(("bar", "waterfall")):
        plot.gap_width = 55
    if chart.kind == "pie" or (chart.kind.endswith("bar") and len(layers) == 1 and len(chart.x) <= 15):
        plot.has_data_labels = True
        labels = plot.data_labels
        labels.show_value, labels.show_percentage = chart.kind != "pie", chart.kind == "pie"
        labels.number_format, labels.number_format_is_linked = "0%" if chart.kind == "pie" else plan.value_format, False
        labels.font.color.rgb = rgb("paper" if chart.kind == "pie" else "ink")
    if plan.axis and layers[-1].role == "flags":
        _drop_lines(plot.series[len(layers) - 1]._element, plan.axis.high - plan.axis.low)
    if chart.kind != "pie":
        _set_axes(drawn, chart, plan)
    _set_legend(drawn, chart, layers)
    if any(layer.role == "band" for layer in layers):
        _turn_into_band(plot._element)


def _data(chart: Chart, plan: Editable, layers: list[Layer]) -> Any:
    data: Any = (XyChartData if chart.kind == "scatter" else CategoryChartData)(plan.value_format)
    if chart.kind != "scatter":
        data.categories = plan.categories
    for layer in layers:
        if chart.kind == "scatter":
            series = data.add_series(layer.name)
            for x, y in zip(plan.categories, layer.values, strict=True):
                series.add_data_point(x, y)
        else:
            data.add_series(layer.name, layer.values)
    return data


def _workbook(chart: Chart, plan: Editable, layers: list[Layer]) -> bytes:
    """The cells where python-pptx puts them. Its own workbook would make a formula of a label such as =1+1."""
    content = BytesIO()
    with new_workbook(content) as book:
        sheet, look = book.add_worksheet(), book.add_format({"num_format": plan.value_format})
        day = book.add_format({"num_format": "yyyy-mm-dd"})
        for index, layer in enumerate(layers):
            top, column = (index * (len(plan.categories) + 2), 1) if chart.kind == "scatter" else (0, index + 1)
            put(sheet, top, column, layer.name)
            for row, (category, value) in enumerate(zip(plan.categories, layer.values, strict=True), top + 1):
                put(sheet, row, 0, category, day if plan.calendar else None)
                put(sheet, row, column, value, look)
    return content.getvalue()


def _paint(series: Any, chart: Chart, layer: Layer) -> None:
    if layer.role == "spacer":
        series.format.fill.background()
        series.format.line.fill.background()
    elif layer.role == "flags" or chart.kind == "scatter":
        series.format.line.fill.background()
        series.marker.style, series.marker.size = XL_MARKER_STYLE.CIRCLE, 8
        _fill(series.marker, layer.colour)
        series.marker.format.line.fill.background()
        for at, text in layer.flags:
            label = series.points[at].data_label
            run = label.text_frame.paragraphs[0].add_run()
            run.text, run.font.size, run.font.bold, run.font.color.rgb = text, Pt(12), True, rgb(layer.colour)
            label.position = XL_LABEL_POSITION.ABOVE
        # python-pptx turns on the values of a whole series when one of its points is given a label.
        for shown in series._element.xpath("c:dLbls/c:showVal"):
            shown.set("val", "0")
    elif chart.kind == "line" and layer.role != "band":
        line = series.format.line
        line.color.rgb, line.width, series.smooth = rgb(layer.colour), Pt(2.25), False
        if layer.role == "reference":
            line.width, line.dash_style = Pt(1.25), MSO_LINE_DASH_STYLE.DASH
    else:
        _fill(series, layer.colour)
        if hasattr(series, "invert_if_negative"):
            series.invert_if_negative = False
        for at, colour in enumerate(layer.point_colours):
            _fill(series.points[at], colour)
        # PowerPoint paints a negative bar white unless the point itself says otherwise.
        for index in series._element.xpath("self::*[parent::c:barChart]/c:dPt/c:idx"):
            index.addnext(_xml("invertIfNegative", 0))


def _fill(thing: Any, colour: str) -> None:
    thing.format.fill.solid()
    thing.format.fill.fore_color.rgb = rgb(colour)


def _set_axes(drawn: Any, chart: Chart, plan: Editable) -> None:
    labels, values = drawn.category_axis, drawn.value_axis
    labels.format.line.color.rgb = rgb("rest")
    labels.tick_label_position, labels.major_tick_mark = XL_TICK_LABEL_POSITION.LOW, XL_TICK_MARK.NONE
    values.format.line.fill.background()
    values.major_tick_mark = XL_TICK_MARK.NONE
    values.tick_labels.number_format, values.tick_labels.number_format_is_linked = plan.tick_format, False
    values.has_major_gridlines = values.visible = chart.kind != "waterfall"
    if values.visible:
        values.major_gridlines.format.line.color.rgb = rgb("rule")
    if plan.axis:
        values.minimum_scale, values.maximum_scale, values.major_unit = plan.axis.low, plan.axis.high, plan.axis.step
    if chart.kind in ("waterfall", "horizontal_bar"):
        labels.reverse_order, labels.tick_labels.font.color.rgb = True, rgb("ink")
    if chart.kind == "scatter":
        labels.axis_title.text_frame.text = chart.x_title
    if calendar := plan.calendar:
        labels.tick_labels.number_format, labels.tick_labels.number_format_is_linked = calendar.format, False
        labels._element.xpath("c:baseTimeUnit")[0].set("val", calendar.unit)
        labels._element.extend([_xml("majorUnit", calendar.every), _xml("majorTimeUnit", calendar.unit)])


def _set_legend(drawn: Any, chart: Chart, layers: list[Layer]) -> None:
    drawn.has_legend = chart.kind == "pie" or (len(layers) > 1 and chart.kind != "waterfall")
    if drawn.has_legend:
        drawn.legend.position = XL_LEGEND_POSITION.RIGHT if chart.kind == "pie" else XL_LEGEND_POSITION.TOP
        drawn.legend.include_in_layout = False
        for index in reversed([at for at, layer in enumerate(layers) if layer.role in ("spacer", "flags")]):
            entry = _xml("legendEntry")
            entry.extend([_xml("idx", index), _xml("delete", 1)])
            drawn.legend._element.insert(1, entry)


def _drop_lines(flags: Any, length: float) -> None:
    """An error bar from each flag down to the axis stands in for a vertical rule."""
    bars = _xml("errBars")
    settings = {"errDir": "y", "errBarType": "minus", "errValType": "fixedVal", "noEndCap": 1, "val": length}
    bars.extend(_xml(tag, value) for tag, value in settings.items())
    paint = f'<a:solidFill><a:srgbClr val="{COLOURS["warning"][1:]}"/></a:solidFill><a:prstDash val="sysDot"/>'
    bars.append(parse_xml(f'<c:spPr {nsdecls("c", "a")}><a:ln w="9525">{paint}</a:ln></c:spPr>'))
    flags.xpath("c:cat")[0].addprevious(bars)


def _turn_into_band(lines: Any) -> None:
    """Move the first two series to stacked areas behind the lines. python-pptx can't make such a chart itself."""
    areas = _xml("areaChart")
    areas.extend([_xml("grouping", "stacked"), _xml("varyColors", 0)])
    for series in lines.xpath("c:ser")[:2]:
        for only_for_lines in series.xpath("c:marker | c:smooth"):
            series.remove(only_for_lines)
        areas.append(series)
    areas.extend(_xml("axId", axis.get("val")) for axis in lines.xpath("c:axId"))
    lines.addprevious(areas)


def _xml(tag: str, value: object = None) -> Any:
    return parse_xml(f"<c:{tag} {nsdecls('c')}/>" if value is None else f'<c:{tag} {nsdecls("c")} val="{value}"/>')
