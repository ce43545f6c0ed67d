"""Charts with a row for each label, which suits long ones: bars and waterfalls."""

from collections.abc import Sequence

from kpi.report.charts.axis import Axis
from kpi.report.charts.canvas import FONT_SIZE, Canvas
from kpi.report.charts.chart import Chart
from kpi.report.typography import ems, shortened

_LABEL_EMS = 32


def draw_waterfall(canvas: Canvas, chart: Chart, top: float) -> float:
    """It starts from zero change rather than from the metric's level, so that no axis is cut short."""
    steps = chart.steps()
    labels, sizes, _, ends, _ = zip(*steps, strict=True)
    axis, left, right = _frame(canvas, labels, sizes, ends)
    # On a phone a bar has the whole width, under its label.
    above, height = (18, 48) if canvas.narrow else (0, 32)
    if canvas.narrow:
        room, left, right = right / FONT_SIZE, 1, canvas.width - 2
    else:
        room = _LABEL_EMS
        zero = axis.place(0, left, right)
        canvas.line([(zero, top), (zero, top + height * len(steps))], "rest")
    for row, (label, size, start, end, colour) in enumerate(steps):
        y, total = top + row * height, colour == "total"
        first, last = axis.place(start, left, right), axis.place(end, left, right)
        weight, words = 600 if total else None, y + 16 - above / 4
        canvas.text(0, words, shortened(label, room), "ink", font_weight=weight)
        canvas.rect(min(first, last), y + above + 7, max(abs(last - first), 1.5), height - above - 14, colour, rx=1.5)
        canvas.text(canvas.width - 2, words, size, "ink", "end", font_weight=weight)
        if row < len(steps) - 1 and not canvas.narrow:
            canvas.line([(last, y + 7), (last, y + 2 * height - 7)], "muted", stroke_width=0.7)
        canvas.tooltip(0, y, canvas.width, height, [label, size])
    return top + height * len(steps) + 6


def draw_sideways(canvas: Canvas, chart: Chart, top: float) -> float:
    colours, labels = chart.colours(), chart.labels()
    if len(chart.series) > 1 or chart.title != chart.series[0].name:
        top = canvas.legend(
            top, [(each.name, colour, "box") for each, colour in zip(chart.series, colours, strict=True)]
        )
    values = [value for series in chart.series for value in series.values]
    axis, left, right = _frame(canvas, labels, [chart.unit.value(value) for value in values], values)
    zero, height = axis.place(0, left, right), len(chart.series) * 16 + 10
    canvas.line([(zero, top), (zero, top + height * len(labels))], "rest")
    for row, label in enumerate(labels):
        y = top + row * height
        canvas.text(0, y + height / 2, shortened(label, (left - 19) / FONT_SIZE), "ink")
        for index, (series, colour) in enumerate(zip(chart.series, colours, strict=True)):
            end = axis.place(series.values[row] or 0, left, right)
            canvas.rect(min(zero, end), y + 6 + index * 16, abs(end - zero), 14, colour, rx=1.5)
            canvas.text(max(zero, end) + 6, y + 13 + index * 16, series.unit.value(series.values[row]))
        lines = (f"{each.name}: {each.unit.value(each.values[row])}" for each in chart.series)
        canvas.tooltip(0, y, canvas.width, height, [label, *lines])
    return top + height * len(labels) + 6


def _frame(
    canvas: Canvas, labels: Sequence[str], figures: Sequence[str], values: Sequence[float | None]
) -> tuple[Axis, float, float]:
    """The scale, and where the bars may start and end between their labels and their figures."""
    known = [0.0, *filter(None, values)]
    axis = Axis(min(known), max(known) if len(known) > 1 else 1.0, 1.0)
    left = min(max(map(ems, labels)), 11 if canvas.narrow else _LABEL_EMS) * FONT_SIZE + 20
    return axis, left, canvas.width - max(map(ems, figures)) * FONT_SIZE - 24
