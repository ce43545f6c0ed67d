"""Shares of a whole, as a ring with its figures beside it."""

import math

from kpi.report.charts.canvas import Canvas
from kpi.report.charts.chart import MOST_SERIES, Chart
from kpi.report.typography import shortened
from kpi.units import percent

_RADIUS = 105


def draw_pie(canvas: Canvas, chart: Chart, top: float) -> float:
    values = chart.series[0].values
    whole = sum(filter(None, values)) or 1.0
    ring, key = 2 * _RADIUS + 16, 24 * len(values) + 16
    # The key stands beside the ring or, on a phone, under it.
    if canvas.narrow:
        height, centre, middle = ring + key, canvas.width / 2, top + ring / 2
        left, right, key_middle = 0, canvas.width - 2, top + ring + key / 2
    else:
        height, centre, middle = max(ring, key), 150, top + max(ring, key) / 2
        left, right, key_middle = 310, canvas.width - 30, middle
    turned = 0.0
    for index, (label, value) in enumerate(zip(chart.labels(), values, strict=True)):
        share, colour = (value or 0) / whole, f"series{index % MOST_SERIES}"
        angles = [math.tau * (turned + share * step / 90) for step in range(91)]
        outer, inner = (
            [(centre + radius * math.sin(angle), middle - radius * math.cos(angle)) for angle in angles]
            for radius in (_RADIUS, _RADIUS * 0.58)
        )
        if share:
            canvas.polygon([*outer, *reversed(inner)], colour, stroke="paper")
        turned += share
        y = key_middle + 24 * (index - (len(values) - 1) / 2)
        canvas.rect(left, y - 5, 10, 10, colour, rx=2)
        canvas.text(left + 18, y, shortened(label, 15 if canvas.narrow else 20), "ink")
        canvas.text(right - 60, y, chart.unit.value(value), anchor="end")
        canvas.text(right, y, percent(share), "ink", "end")
        canvas.tooltip(left, y - 12, canvas.width - left, 24, [label, chart.unit.value(value)])
    return top + height
