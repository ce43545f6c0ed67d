"""Shares of a whole, as a ring with its figures beside it."""

import math

from kpi.report.charts.canvas import WIDTH, Canvas
from kpi.report.charts.chart import MOST_SERIES, Chart
from kpi.report.typography import shortened
from kpi.units import percent

_RADIUS = 105


def draw_pie(canvas: Canvas, chart: Chart, top: float) -> float:
    values = chart.series[0].values
    whole = sum(filter(None, values)) or 1.0
    height = max(2 * _RADIUS, 24 * len(values)) + 16
    middle, turned = top + height / 2, 0.0
    for index, (label, value) in enumerate(zip(chart.labels(), values, strict=True)):
        share, colour = (value or 0) / whole, f"series{index % MOST_SERIES}"
        angles = [math.tau * (turned + share * step / 90) for step in range(91)]
        outer, inner = (
            [(150 + radius * math.sin(angle), middle - radius * math.cos(angle)) for angle in angles]
            for radius in (_RADIUS, _RADIUS * 0.58)
        )
        if share:
            canvas.polygon([*outer, *reversed(inner)], colour, stroke="paper")
        turned += share
        y = middle + 24 * (index - (len(values) - 1) / 2)
        canvas.rect(310, y - 5, 10, 10, colour, rx=2)
        canvas.text(328, y, shortened(label, 20), "ink")
        canvas.text(WIDTH - 90, y, chart.unit.value(value), anchor="end")
        canvas.text(WIDTH - 30, y, percent(share), "ink", "end")
        canvas.tooltip(310, y - 12, WIDTH - 310, 24, [label, chart.unit.value(value)])
    return top + height
