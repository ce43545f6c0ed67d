"""A chart as columns of numbers, from which PowerPoint and Excel draw one that can be edited."""

from dataclasses import dataclass
from typing import Literal

from kpi.language import Phrases
from kpi.report.charts.axis import Axis, decimals
from kpi.report.charts.chart import Chart
from kpi.report.charts.upright import value_axis
from kpi.report.palette import COLOURS, SERIES
from kpi.report.spreadsheet import number_format
from kpi.report.typography import shortened


@dataclass(frozen=True)
class Layer:
    """A `spacer` is unseen, and lifts the `band` or the bar that is stacked on it. `flags` label single points."""

    name: str
    values: tuple[float | None, ...]
    role: Literal["data", "reference", "spacer", "band", "flags"] = "data"
    colour: str = COLOURS["muted"]
    point_colours: tuple[str, ...] = ()
    flags: tuple[tuple[int, str], ...] = ()


@dataclass(frozen=True)
class Editable:
    """`axis` is None where the program should choose, so that the chart follows its data when that is edited."""

    categories: tuple[str | float, ...]
    layers: tuple[Layer, ...]
    axis: Axis | None
    tick_format: str
    value_format: str
    label_every: int = 1


def editable(chart: Chart) -> Editable:
    """`chart` is one panel."""
    say = Phrases("kpi.report", chart.language)
    values = [abs(value) for series in chart.series for value in series.values if value]
    whole = all(value >= 100 or value == int(value) for value in values) and chart.unit.kind != "percent"
    value_format = number_format(chart.unit, 0 if whole else 2)
    if chart.kind == "waterfall":
        return _waterfall(chart, say, value_format)
    layers = [
        Layer(series.name, series.values, "reference" if series.reference else "data", COLOURS[colour], _slices(chart))
        for series, colour in zip(chart.series, chart.colours(), strict=True)
    ]
    axis = value_axis(chart)
    if chart.kind == "line" and chart.band:
        name, sides = chart.band.name, zip(chart.band.low, chart.band.high, strict=True)
        widths = tuple(None if low is None or high is None else high - low for low, high in sides)
        layers += [
            Layer(say("chart.low", name=name), chart.band.low, "spacer"),
            Layer(name, widths, "band", COLOURS["band"]),
        ]
    if chart.kind == "line" and chart.marks:
        # Labels of neighbouring days would overlap, so those close together share one.
        flags: dict[int, list[str]] = {}
        for mark in sorted(chart.marks, key=lambda mark: not mark.onset):
            near = next((at for at in flags if abs(at - mark.at) < len(chart.x) / 50), mark.at)
            flags.setdefault(near, []).append(mark.label)
        marked = {mark.at for mark in chart.marks}
        tops = tuple(axis.high if at in marked else None for at in range(len(chart.x)))
        labels = tuple((at, " ".join(names)) for at, names in flags.items())
        layers.append(Layer(say("chart.marks"), tops, "flags", COLOURS["warning"], flags=labels))
    tick_format = number_format(chart.unit, decimals(axis.step * (100 if chart.unit.kind == "percent" else 1)))
    categories = tuple(map(float, chart.x)) if chart.kind == "scatter" else tuple(chart.labels())
    every = -(-len(chart.x) // 10) if chart.days() else 1
    return Editable(
        categories, tuple(layers), axis if chart.band or chart.marks else None, tick_format, value_format, every
    )


def _slices(chart: Chart) -> tuple[str, ...]:
    return tuple(SERIES[at % len(SERIES)] for at in range(len(chart.x))) if chart.kind == "pie" else ()


def _waterfall(chart: Chart, say: Phrases, value_format: str) -> Editable:
    """Stacked bars on an unseen one. A step that crosses zero is two bars, as stacks grow away from zero."""
    steps = chart.steps()
    spans = [sorted((start, end)) for _, start, end, _ in steps]
    colours = tuple(COLOURS[colour] for *_, colour in steps)
    spacer = tuple(max(low, 0.0) + min(high, 0.0) for low, high in spans)
    above = tuple(max(high, 0.0) - max(low, 0.0) for low, high in spans)
    below = tuple(min(low, 0.0) - min(high, 0.0) for low, high in spans)
    layers = (
        Layer(say("chart.offset"), spacer, "spacer"),
        Layer(say("chart.above"), above, point_colours=colours),
        Layer(say("chart.below"), below, point_colours=colours),
    )
    names = (
        f"{shortened(label, 26)}   {chart.unit.gap(end - start, chart.language)}" for label, start, end, _ in steps
    )
    return Editable(tuple(names), layers, None, value_format, value_format)
