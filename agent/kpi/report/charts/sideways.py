"""Charts with a row for each label, which suits long ones: bars and waterfalls."""

from collections.abc import Sequence

from kpi.report.charts.axis import Axis
from kpi.report.charts.canvas import FONT_SIZE, WIDTH, Canvas
from kpi.report.charts.chart import Chart
from kpi.report.typography import ems, shortened

_LABEL_EMS = 26


def draw_waterfall(canvas: Canvas, chart: Chart, top: float) -> float:
    """It starts from zero change rather than from the metric's level, so that no axis is cut short."""
    steps, height = chart.steps(), 32
    labels, sizes, _, ends, _ = zip(*steps, strict=True)
    axis, left, right = _frame(labels, sizes, ends)
    zero = axis.place(0, left, right)
    canvas.line([(zero, top), (zero, top + height * len(steps))], "rest")
    for row, (label, size, start, end, colour) in enumerate(steps):
        y, total = top + row * height, row == len(steps) - 1
        first, last = axis.place(start, left, right), axis.place(end, left, right)
        weight = 600 if total else None
        canvas.text(0, y + height / 2, shortened(label, _LABEL_EMS), "ink", font_weight=weight)
        canvas.rect(min(first, last), y + 7, max(abs(last - first), 1.5), height - 14, colour, rx=1.5)
        canvas.text(WIDTH - 2, y + height / 2, size, "ink", "end", font_weight=weight)
        if not total:
            canvas.line([(last, y + 7), (last, y + 2 * height - 7)], "muted", stroke_width=0.7)
        canvas.tooltip(0, y, WIDTH, height, [label, size])
    return top + height * len(steps) + 6


def draw_sideways(canvas: Canvas, chart: Chart, top: float) -> float:
    colours, labels = chart.colours(), chart.labels()
    if len(chart.series) > 1 or chart.title != chart.series[0].name:
        top = canvas.legend(
            top, [(each.name, colour, "box") for each, colour in zip(chart.series, colours, strict=True)]
        )
    values = [value for series in chart.series for value in series.values]
    axis, left, right = _frame(labels, [chart.unit.value(value) for value in values], values)
    zero, height = axis.place(0, left, right), len(chart.series) * 16 + 10
    canvas.line([(zero, top), (zero, top + height * len(labels))], "rest")
    for row, label in enumerate(labels):
        y = top + row * height
        canvas.text(0, y + height / 2, shortened(label, _LABEL_EMS), "ink")
        for index, (series, colour) in enumerate(zip(chart.series, colours, strict=True)):
            end = axis.place(series.values[row] or 0, left, right)
            canvas.rect(min(zero, end), y + 6 + index * 16, abs(end - zero), 14, colour, rx=1.5)
            canvas.text(max(zero, end) + 6, y + 13 + index * 16, series.unit.value(series.values[row]))
        lines = (f"{each.name}: {each.unit.value(each.values[row])}" for each in chart.series)
        canvas.tooltip(0, y, WIDTH, height, [label, *lines])
    return top + height * len(labels) + 6


def _frame(labels: Sequence[str], figures: Sequence[str], values: Sequence[float | None]) -> tuple[Axis, float, float]:
    """The scale, and where the bars may start and end between their labels and their figures."""
    known = [0.0, *filter(None, values)]
    axis = Axis(min(known), max(known) if len(known) > 1 else 1.0, 1.0)
    left = min(max(map(ems, labels)), _LABEL_EMS) * FONT_SIZE + 20
    return axis, left, WIDTH - max(map(ems, figures)) * FONT_SIZE - 24
