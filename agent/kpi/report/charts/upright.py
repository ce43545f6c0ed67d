"""Charts whose values run up the page: lines, areas, bars and dots."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from kpi.language import Phrases
from kpi.report.charts.axis import Axis
from kpi.report.charts.canvas import FONT_SIZE, Canvas
from kpi.report.charts.chart import Chart
from kpi.report.typography import ems, shortened
from kpi.units import Unit

_HEIGHT = 210
_MOST_TOOLTIPS = 400
_MOST_TIERS, _TIER = 4, 16
_NO_DIGITS = str.maketrans("", "", "0123456789")


@dataclass(frozen=True)
class _Plot:
    axis: Axis
    xs: list[float]
    slot: float
    left: float
    top: float
    tiers: int
    """The lines of text under it."""

    def y(self, value: float) -> float:
        return self.axis.place(value, self.top + _HEIGHT, self.top)


def draw_upright(canvas: Canvas, chart: Chart, top: float) -> float:
    top = _draw_legend(canvas, chart, top) + (26 if chart.marks else 10)
    spans = stacked(chart) if chart.kind in ("area", "stacked_bar") else None
    axis = value_axis(chart)
    ticks = axis.labels(chart.unit, chart.language)
    left = max(map(ems, ticks)) * FONT_SIZE + 10
    plot = _lay_out(canvas, chart, axis, left, top)
    if chart.focus:
        first, last = (plot.xs[at] for at in chart.focus)
        canvas.rect(first - plot.slot / 2, top, last - first + plot.slot, _HEIGHT, "wash")
    for tick, label in zip(axis.ticks, ticks, strict=True):
        canvas.line([(left, plot.y(tick)), (canvas.width, plot.y(tick))], "rule" if tick else "rest")
        canvas.text(left - 8, plot.y(tick), label, anchor="end")
    if chart.band:
        _draw_area(canvas, plot, list(zip(chart.band.low, chart.band.high, strict=True)), "band", 0.8)
    _draw_marks(canvas, chart, plot)
    if chart.kind == "area" and spans:
        for colour, layer in zip(chart.colours(), spans, strict=True):
            _draw_area(canvas, plot, layer, colour, 0.8)
    elif chart.kind in ("bar", "stacked_bar"):
        _draw_bars(canvas, chart, plot, spans)
    else:
        _draw_lines(canvas, chart, plot)
    _add_tooltips(canvas, chart, plot)
    return top + _HEIGHT + 14 + plot.tiers * _TIER


def stacked(chart: Chart) -> list[list[tuple[float, float]]]:
    """Where each series starts and ends at each position, with losses stacked downwards from zero."""
    reached: dict[tuple[int, bool], float] = {}
    layers = []
    for series in chart.series:
        layer = []
        for at, value in enumerate(each or 0.0 for each in series.values):
            start = reached.get((at, value < 0), 0.0)
            reached[at, value < 0] = start + value
            layer.append((start, start + value))
        layers.append(layer)
    return layers


def value_axis(chart: Chart) -> Axis:
    """Lengths are only honest from zero, while a line may use the whole height."""
    if chart.kind in ("area", "stacked_bar"):
        return Axis.around(end for layer in stacked(chart) for span in layer for end in span)
    values = [value for series in chart.series for value in series.values]
    band = (*chart.band.low, *chart.band.high) if chart.band else ()
    return Axis.around([*values, *band, *([] if chart.kind in ("line", "scatter") else [0.0])])


def _draw_legend(canvas: Canvas, chart: Chart, top: float) -> float:
    entries = [
        (series.name, colour, "dashed" if series.reference else "line" if chart.kind == "line" else "box")
        for series, colour in zip(chart.series, chart.colours(), strict=True)
    ]
    if chart.band:
        entries.append((chart.band.name, "band", "box"))
    if len(entries) == 1 and chart.title == chart.series[0].name:
        return top
    return canvas.legend(top, entries)


def _lay_out(canvas: Canvas, chart: Chart, axis: Axis, left: float, top: float) -> _Plot:
    """Place each position along the bottom, and label as many as there is room for."""
    below, room = top + _HEIGHT + 16, canvas.width - left
    if chart.kind == "scatter":
        across = Axis.around(map(float, chart.x), 3 if canvas.narrow else 7)
        for tick, label in zip(across.ticks, across.labels(Unit(), chart.language), strict=True):
            canvas.text(across.place(tick, left + 10, canvas.width - 24), below, label, anchor="middle")
        canvas.text(left + room / 2, below + _TIER + 2, shortened(chart.x_title, room / FONT_SIZE), anchor="middle")
        return _Plot(axis, [across.place(float(x), left + 10, canvas.width - 24) for x in chart.x], 10, left, top, 2)
    slot, days = room / len(chart.x), chart.days()
    xs = [left + slot * (at + 0.5) for at in range(len(chart.x))]
    labels = [shortened(label, max(slot / FONT_SIZE - 0.5, 12 if days else 7)) for label in chart.labels()]
    stride = math.ceil((max(map(ems, labels)) * FONT_SIZE + (20 if days else 4)) / slot)
    if days and stride > 2 and (days[1] - days[0]).days == 1:
        stride = math.ceil(stride / 7) * 7
    # A day can be told from its neighbours and a name can't, so names take turns on several lines.
    is_counted = len({label.translate(_NO_DIGITS) for label in labels}) == 1 and chart.kind == "line"
    tiers, stride = (
        (stride, 1) if not (days or is_counted) and stride <= _MOST_TIERS else (1, stride + is_counted * (stride > 1))
    )
    for at in range((chart.focus[0] if chart.focus else 0) % stride, len(xs), stride):
        half, drop = ems(labels[at]) * FONT_SIZE / 2, at % tiers * _TIER
        canvas.line([(xs[at], top + _HEIGHT), (xs[at], top + _HEIGHT + 4)], "rest")
        canvas.text(max(half, min(xs[at], canvas.width - half)), below + drop, labels[at], anchor="middle")
    return _Plot(axis, xs, slot, left, top, tiers)


def _runs(known: Sequence[bool]) -> Iterator[list[int]]:
    """The stretches of positions between gaps. A missing value is never drawn as zero, or bridged."""
    return (list(run) for present, run in groupby(range(len(known)), known.__getitem__) if present)


def _draw_area(
    canvas: Canvas, plot: _Plot, spans: Sequence[tuple[float | None, float | None]], colour: str, opacity: float
) -> None:
    for run in _runs([None not in span for span in spans]):
        at_x = [(at, plot.xs[at] + shift) for at in run for shift in ((0,) if len(run) > 1 else (-3, 3))]
        lower, upper = ([(x, plot.y(spans[at][side] or 0)) for at, x in at_x] for side in (0, 1))
        canvas.polygon([*upper, *reversed(lower)], colour, fill_opacity=opacity)


def _draw_lines(canvas: Canvas, chart: Chart, plot: _Plot) -> None:
    for series, colour in reversed(list(zip(chart.series, chart.colours(), strict=True))):
        for run in _runs([value is not None for value in series.values]):
            points = [(plot.xs[at], plot.y(series.values[at] or 0)) for at in run]
            if chart.kind == "line":
                width, dashes = (1.2, "4 3") if series.reference else (2, None)
                canvas.line(points, colour, stroke_width=width, stroke_dasharray=dashes, stroke_linejoin="round")
            for at, (x, y) in zip(run, points, strict=True):
                in_focus = chart.focus and chart.focus[0] <= at <= chart.focus[1] and plot.slot > 5
                if chart.kind == "scatter":
                    canvas.dot(x, y, 3.5, colour, fill_opacity=0.7)
                elif len(run) == 1 or (in_focus and not series.reference):
                    canvas.dot(x, y, 3, colour)


def _draw_bars(canvas: Canvas, chart: Chart, plot: _Plot, spans: list[list[tuple[float, float]]] | None) -> None:
    abreast = 1 if spans else len(chart.series)
    width = min(plot.slot * 0.72 / abreast, 64)
    for index, (series, colour) in enumerate(zip(chart.series, chart.colours(), strict=True)):
        for at, value in enumerate(series.values):
            if value is None:
                continue
            start, end = map(plot.y, spans[index][at] if spans else (0, value))
            x = plot.xs[at] + width * ((0 if spans else index) - abreast / 2)
            canvas.rect(x, min(start, end), width * (0.92 if abreast > 1 else 1), abs(end - start), colour)
            label = series.unit.value(value)
            if len(chart.series) == 1 and len(chart.x) <= 12 and ems(label) * FONT_SIZE < plot.slot:
                canvas.text(plot.xs[at], min(start, end) - 9, label, "ink", "middle")


def _draw_marks(canvas: Canvas, chart: Chart, plot: _Plot) -> None:
    """Flags stand in a row above the plot, each pushed aside only as far as its neighbours need."""
    marks = sorted(chart.marks, key=lambda mark: (mark.at, mark.onset))
    widths = [max(18, ems(mark.label) * 11 + (14 if mark.onset else 6)) for mark in marks]
    lefts: list[float] = []
    for index, mark in enumerate(marks):
        lefts.append(max(plot.xs[mark.at] - widths[index] / 2, lefts[-1] + widths[index - 1] + 3 if lefts else 0))
    limit = float(canvas.width)
    for mark, left, width in reversed(list(zip(marks, lefts, widths, strict=True))):
        left = min(left, limit - width)
        limit, x, colour = left - 3, plot.xs[mark.at], "ink" if mark.onset else "warning"
        stem = [(left + width / 2, plot.top - 8), (x, plot.top), (x, plot.top + _HEIGHT)]
        canvas.line(stem, colour, stroke_dasharray=None if mark.onset else "2 3", stroke_opacity=0.7)
        canvas.rect(left, plot.top - 26, width, 18, colour, rx=9)
        canvas.text(left + width / 2, plot.top - 17, mark.label, "paper", "middle", font_size=11, font_weight=600)


def _add_tooltips(canvas: Canvas, chart: Chart, plot: _Plot) -> None:
    stride = math.ceil(len(chart.x) / _MOST_TOOLTIPS)
    say, labels = Phrases("kpi.report", chart.language), chart.labels(full=True)
    for at in range(0, len(chart.x), stride):
        lines = [labels[at], *(f"{each.name}: {each.unit.value(each.values[at])}" for each in chart.series)]
        if chart.band and chart.band.low[at] is not None:
            low, high = (chart.unit.value(side[at]) for side in (chart.band.low, chart.band.high))
            lines.append(f"{chart.band.name}: {say('range', low=low, high=high)}")
        lines += (f"{mark.label}: {mark.text}" for mark in chart.marks if mark.at == at and mark.text)
        if chart.kind != "scatter":
            canvas.tooltip(plot.xs[at] - plot.slot / 2, plot.top, plot.slot * stride, _HEIGHT, lines)
        elif known := [value for each in chart.series if (value := each.values[at]) is not None]:
            canvas.tooltip(plot.xs[at] - 5, plot.y(known[0]) - 5, 10, 10, lines)
