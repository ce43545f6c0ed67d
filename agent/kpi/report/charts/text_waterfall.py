"""A waterfall drawn with block characters, half a column fine."""

from rich.cells import cell_len, set_cell_size
from rich.text import Text

from kpi.report.charts.chart import Chart

_WIDEST_BARS, _NARROWEST_BARS = 32, 8
_STYLES = {"good": "green", "bad": "red", "series0": "blue", "series1": "yellow", "rest": "dim", "total": ""}
_HALVES = {(False, False): " ", (True, False): "▌", (False, True): "▐", (True, True): "█"}


def waterfall(chart: Chart, width: int) -> Text:
    """A line for each step: its label, its size and its bar."""
    steps = chart.steps()
    sizes = max(cell_len(step.size) for step in steps)
    labels = max(min(max(cell_len(step.label) for step in steps), width - sizes - _NARROWEST_BARS - 4), 1)
    columns = max(min(width - labels - sizes - 4, _WIDEST_BARS), 1)
    low, high = min(0.0, *(step.end for step in steps)), max(0.0, *(step.end for step in steps))
    lines = []
    for step in steps:
        first, last = sorted(round((each - low) / (high - low or 1) * 2 * columns) for each in (step.start, step.end))
        bar = "".join(_HALVES[first <= 2 * at < last, first <= 2 * at + 1 < last] for at in range(columns))
        if first == last:
            bar = " " * min(first // 2, columns - 1) + "│"
        label = step.label if cell_len(step.label) <= labels else set_cell_size(step.label, labels - 1) + "…"
        style = "bold" if step.colour == "total" else ""
        size = " " * (sizes - cell_len(step.size)) + step.size
        words = f"{set_cell_size(label, labels)}  {size}  "
        lines.append(Text.assemble((words, style), (bar.rstrip(), _STYLES[step.colour])))
    return Text("\n").join(lines)
