"""A waterfall drawn with block characters, half a column fine."""

from rich.cells import cell_len
from rich.table import Table
from rich.text import Text

from kpi.report.charts.chart import Chart

_WIDEST_BARS, _NARROWEST_BARS = 32, 8
_STYLES = {"good": "green", "bad": "red", "series0": "blue", "series1": "yellow", "rest": "dim", "total": ""}
_HALVES = {(False, False): " ", (True, False): "▌", (False, True): "▐", (True, True): "█"}


def waterfall(chart: Chart, width: int) -> Table:
    """A line for each step: its label, which wraps if it must, its size and its bar."""
    steps = chart.steps()
    sizes = max(cell_len(step.size) for step in steps)
    labels = max(min(max(cell_len(step.label) for step in steps), width - sizes - _NARROWEST_BARS - 4), 1)
    columns = max(min(width - labels - sizes - 4, _WIDEST_BARS), 1)
    low, high = min(0.0, *(step.end for step in steps)), max(0.0, *(step.end for step in steps))
    grid = Table.grid(padding=(0, 2))
    grid.add_column(width=labels, overflow="fold")
    grid.add_column(justify="right", no_wrap=True)
    grid.add_column(no_wrap=True)
    for step in steps:
        first, last = sorted(round((each - low) / (high - low or 1) * 2 * columns) for each in (step.start, step.end))
        bar = "".join(_HALVES[first <= 2 * at < last, first <= 2 * at + 1 < last] for at in range(columns))
        if first == last:
            bar = " " * min(first // 2, columns - 1) + "│"
        style = "bold" if step.colour == "total" else ""
        grid.add_row(Text(step.label, style), Text(step.size, style), Text(bar, _STYLES[step.colour]))
    return grid
