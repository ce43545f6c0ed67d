"""A line chart drawn with characters: a dot for each value, over the shaded band."""

import math
from collections.abc import Sequence
from statistics import fmean

from rich.cells import cell_len
from rich.text import Text

from kpi.report.charts.chart import Chart

_ROWS = 7
_BAND, _EARLIER, _FOCUS, _ONSET = "░", "•", "●", "▲"


def plot(chart: Chart, width: int) -> Text:
    """The first series. When there are more values than columns, neighbours are averaged."""
    room = max(width - 4 - max(cell_len(chart.unit.value(value)) for value in chart.series[0].values), 10)
    merged = math.ceil(len(chart.x) / room)
    values = _averaged(chart.series[0].values, merged)
    lows, highs = (_averaged(side, merged) for side in ((chart.band.low, chart.band.high) if chart.band else ((), ())))
    known = [value for value in (*values, *lows, *highs) if value is not None]
    bottom, top = min(known), max(known)
    stride = min(room // len(values), 4)

    def row_of(value: float) -> int:
        return round((top - value) / (top - bottom) * (_ROWS - 1)) if top > bottom else _ROWS // 2

    grid = [[(" ", "")] * (len(values) * stride) for _ in range(_ROWS)]
    for at, (low, high) in enumerate(zip(lows, highs, strict=True)):
        for row in range(row_of(high), row_of(low) + 1) if low is not None and high is not None else ():
            grid[row][at * stride : (at + 1) * stride] = [(_BAND, "dim")] * stride
    for at, value in enumerate(values):
        if value is not None:
            in_focus = chart.focus and chart.focus[0] // merged <= at <= chart.focus[1] // merged
            grid[row_of(value)][at * stride] = (_FOCUS, "bold cyan") if in_focus else (_EARLIER, "")

    ticks = {row_of(value): chart.unit.value(value) for value in (bottom, (bottom + top) / 2, top)}
    margin = max(map(cell_len, ticks.values())) + 1
    lines = [
        Text.assemble((" " * (margin - 1 - cell_len(ticks.get(row, ""))) + ticks.get(row, "") + " ", "dim"), *cells)
        for row, cells in enumerate(grid)
    ]
    lines += (Text(" " * margin) + line for line in _footing(chart, len(grid[0]), merged, stride))
    return Text("\n", no_wrap=True, overflow="crop").join(lines)


def _footing(chart: Chart, width: int, merged: int, stride: int) -> list[Text]:
    """The marks, the first and last day, and the key."""
    flags = [" "] * (width + 1)
    for mark in sorted(chart.marks, key=lambda mark: not mark.onset):
        at = mark.at // merged * stride
        # A flag whose place is taken stands just before it, as an event stands before what follows from it.
        free = next((column for column in (*range(at, -1, -1), *range(at, width)) if flags[column] == " "), at)
        flags[free] = _ONSET if mark.onset else mark.label
    labels = chart.labels()
    ends = labels[0] + (
        labels[-1].rjust(max(width - cell_len(labels[0] + labels[-1]), 1) + len(labels[-1])) if len(labels) > 1 else ""
    )
    key = [f"{_FOCUS} {chart.series[0].name}"]
    key += [f"{_BAND} {chart.band.name}"] if chart.band else []
    key += [f"{_ONSET} {mark.label}" for mark in chart.marks if mark.onset]
    marks = [Text("".join(flags), "yellow")] if chart.marks else []
    return [*marks, Text(ends, "dim"), Text("  ".join(key), "dim")]


def _averaged(values: Sequence[float | None], count: int) -> list[float | None]:
    groups = ([each for each in values[at : at + count] if each is not None] for at in range(0, len(values), count))
    return [fmean(group) if group else None for group in groups]
