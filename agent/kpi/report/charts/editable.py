"""A chart as columns of numbers, from which PowerPoint and Excel draw one that can be edited."""

import math
from dataclasses import dataclass
from datetime import date
from typing import Literal

from kpi.language import Phrases
from kpi.report.charts.axis import Axis, decimals
from kpi.report.charts.chart import Chart, day_form
from kpi.report.charts.upright import value_axis
from kpi.report.palette import COLOURS, SERIES
from kpi.report.spreadsheet import number_format
from kpi.report.typography import shortened
from kpi.units import Unit

_LABELS = 8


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
class Calendar:
    """An axis of real dates, with a label after `every` so many of `unit`."""

    format: str
    unit: Literal["days", "months"]
    every: int


@dataclass(frozen=True)
class Editable:
    """`axis` is None where the program should choose, so that the chart follows its data when that is edited."""

    categories: tuple[str | float | date, ...]
    layers: tuple[Layer, ...]
    axis: Axis | None
    tick_format: str
    value_format: str
    calendar: Calendar | None = None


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
        layers.append(_flags(chart, axis, say))
    tick_format = number_format(chart.unit, decimals(axis.step * (100 if chart.unit.kind == "percent" else 1)))
    # Left to itself, a program starts some lines at zero and others not, and flattens the first.
    fixed = axis if chart.band or chart.marks or any(each.reference for each in chart.series) else None
    days = chart.days()
    if days and len(days) > _LABELS and chart.kind in ("line", "area"):
        return Editable(tuple(days), tuple(layers), fixed, tick_format, value_format, _calendar(days, say))
    categories = tuple(float(label) if chart.kind == "scatter" else label for label in chart.labels())
    return Editable(categories, tuple(layers), fixed, tick_format, value_format)


def _flags(chart: Chart, axis: Axis, say: Phrases) -> Layer:
    """The onset's flag flies higher than the others, so that its word clears their numbers."""
    names: dict[int, list[str]] = {}
    heights: dict[int, float] = {}
    for mark in sorted(chart.marks, key=lambda mark: mark.onset):
        names.setdefault(mark.at, []).append(mark.label)
        heights[mark.at] = axis.high - (0 if mark.onset else (axis.high - axis.low) / 8)
    labels = tuple((at, " · ".join(each)) for at, each in sorted(names.items()))
    values = tuple(map(heights.get, range(len(chart.x))))
    return Layer(say("chart.marks"), values, "flags", COLOURS["warning"], flags=labels)


def _calendar(days: list[date], say: Phrases) -> Calendar:
    form, span = day_form(days), (max(days) - min(days)).days
    if form == "month":
        return Calendar(say(f"dates.office.{form}"), "months", math.ceil(span / 31 / _LABELS))
    every = math.ceil(span / _LABELS)
    return Calendar(say(f"dates.office.{form}"), "days", every if every < 3 else math.ceil(every / 7) * 7)


def _slices(chart: Chart) -> tuple[str, ...]:
    return tuple(SERIES[at % len(SERIES)] for at in range(len(chart.x))) if chart.kind == "pie" else ()


def _waterfall(chart: Chart, say: Phrases, value_format: str) -> Editable:
    """Stacked bars on an unseen one. A step that crosses zero is two bars, as stacks grow away from zero."""
    steps = chart.steps()
    scale = 1
    if chart.unit.kind == "percent":
        scale, value_format = 100, number_format(Unit("number", say("points")), 2)
    spans = [sorted((step.start * scale, step.end * scale)) for step in steps]
    colours = tuple(COLOURS[step.colour] for step in steps)
    spacer = tuple(max(low, 0.0) + min(high, 0.0) for low, high in spans)
    above = tuple(max(high, 0.0) - max(low, 0.0) for low, high in spans)
    below = tuple(min(low, 0.0) - min(high, 0.0) for low, high in spans)
    layers = (
        Layer(say("chart.offset"), spacer, "spacer"),
        Layer(say("chart.above"), above, point_colours=colours),
        Layer(say("chart.below"), below, point_colours=colours),
    )
    names = tuple(f"{shortened(step.label, 32)}   {step.size}" for step in steps)
    return Editable(names, layers, None, value_format, value_format)
