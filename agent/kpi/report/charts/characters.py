"""A line chart drawn with Braille dots, two across and four down in each character."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from rich.cells import cell_len
from rich.text import Text

from kpi.report.charts.chart import Chart

_ROWS = 6
_WIDEST = 72
_BLANK = 0x2800
_DOTS = ((0x01, 0x08), (0x02, 0x10), (0x04, 0x20), (0x40, 0x80))
_BAND, _ONSET = "░", "▲"
_SIGNS = "∘+×"


def plot(chart: Chart, width: int) -> Text:
    """The first series as a line, and the next few as signs. A band, and the signs that go with it, are drawn only
    behind the focus, since at this size all of them would hide the line.
    """
    values = chart.series[0].values
    first, last = chart.focus or (0, len(values) - 1)
    sides = enumerate(zip(chart.band.low, chart.band.high, strict=True)) if chart.band else ()
    band = {
        at: (low, high) for at, (low, high) in sides if first <= at <= last and low is not None and high is not None
    }
    others = [
        (sign, at, value)
        for sign, series in zip(_SIGNS, chart.series[1:], strict=False)
        for at, value in enumerate(series.values)
        if value is not None and (first <= at <= last or not chart.band)
    ]
    known = sorted(value for value in (*values, *(each[2] for each in others)) if value is not None)
    bottom, top = _limits(known, [*values[first : last + 1], *(end for span in band.values() for end in span)])
    ticks = {_ROWS // 2: chart.unit.value(top)}
    if top > bottom:
        highest, lowest = "≥" * (known[-1] > top), "≤" * (known[0] < bottom)
        ticks = {0: highest + chart.unit.value(top), _ROWS - 1: lowest + chart.unit.value(bottom)}
    margin = max(map(cell_len, ticks.values())) + 1
    columns = max(min(width - margin - 1, _WIDEST, 4 * len(values)), 1)
    xs = [int((at + 0.5) * 2 * columns / len(values)) for at in range(len(values))]

    def height(value: float) -> int:
        value = min(max(value, bottom), top)
        return round((top - value) / (top - bottom) * (4 * _ROWS - 1)) if top > bottom else 2 * _ROWS

    grid = [[(" ", "")] * columns for _ in range(_ROWS)]
    for at, (low, high) in band.items():
        for row in range(height(high) // 4, height(low) // 4 + 1):
            for column in range(at * columns // len(values), -(-(at + 1) * columns // len(values))):
                grid[row][column] = (_BAND, "dim")
    for sign, at, value in others:
        grid[height(value) // 4][xs[at] // 2] = (sign, "yellow")
    dots: dict[tuple[int, int], int] = {}
    for x, y in _joined([None if value is None else (x, height(value)) for x, value in zip(xs, values, strict=True)]):
        dots[y // 4, x // 2] = dots.get((y // 4, x // 2), _BLANK) | _DOTS[y % 4][x % 2]
    for (row, column), code in dots.items():
        grid[row][column] = (chr(code), "bold cyan" if xs[first] // 2 <= column <= xs[last] // 2 else "")

    lines = []
    for row, cells in enumerate(grid):
        tick = f"{ticks[row]} ┤" if row in ticks else "│"
        lines.append(Text.assemble((" " * (margin + 1 - cell_len(tick)) + tick, "dim"), *cells))
    lines += (Text(" " * (margin + 1)) + line for line in _footing(chart, xs, columns, bool(band)))
    return Text("\n").join(lines)


def _limits(known: Sequence[float], essential: Sequence[float | None]) -> tuple[float, float]:
    """The lowest and highest value to draw. A freak day outside the focus is cut off if it would flatten the rest."""
    kept = [value for value in essential if value is not None]
    freaks = len(known) // 25
    usual, every = [known[freaks], known[-1 - freaks], *kept], [known[0], known[-1], *kept]
    chosen = usual if 0 < max(usual) - min(usual) < (max(every) - min(every)) / 2 else every
    return min(chosen), max(chosen)


def _joined(points: Sequence[tuple[int, int] | None]) -> Iterator[tuple[int, int]]:
    """Every dot of the lines between neighbouring points, with a gap wherever one is missing."""
    yield from filter(None, points)
    for start, end in pairwise(points):
        if start and end:
            across, down = end[0] - start[0], end[1] - start[1]
            count = max(across, abs(down))
            yield from (
                (start[0] + round(across * n / count), start[1] + round(down * n / count)) for n in range(count)
            )


def _footing(chart: Chart, xs: Sequence[int], columns: int, shaded: bool) -> Iterator[Text]:
    """The marks, the first and last day, and the key."""
    flags = [" "] * columns
    for mark in sorted(chart.marks, key=lambda mark: not mark.onset):
        at = xs[mark.at] // 2
        # A flag whose place is taken stands just before it, as an event stands before what follows from it.
        free = next((column for column in (*range(at, -1, -1), *range(at, columns)) if flags[column] == " "), at)
        flags[free] = _ONSET if mark.onset else mark.label
    if chart.marks:
        yield Text("".join(flags), "yellow")
    first, *later = chart.labels()
    last = later[-1] if later else ""
    key = [f"{_BAND} {chart.band.name}"] if chart.band and shaded else []
    key += [f"{sign} {each.name}" for sign, each in zip(_SIGNS, chart.series[1:], strict=False)]
    legend = "  ".join([*key, *(f"{_ONSET} {mark.label}" for mark in chart.marks if mark.onset)])
    spare = columns - cell_len(first + legend + last)
    if spare >= 6:
        yield Text(first + " " * (spare // 2) + legend + " " * (spare - spare // 2) + last, "dim")
    else:
        yield Text(f"{first}{' ' * max(columns - cell_len(first + last), 1)}{last}\n{legend}".rstrip(), "dim")
