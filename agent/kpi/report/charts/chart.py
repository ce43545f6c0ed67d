"""A chart as data, which each format draws in its own way."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from itertools import accumulate
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from kpi.language import Language, Phrases
from kpi.report.palette import SERIES, tone_of
from kpi.report.typography import aligned_gap, day_in, day_text, one_line, printable
from kpi.units import Unit

MOST_POINTS = 5000
MOST_SERIES = len(SERIES)

ChartKind = Literal["line", "area", "bar", "stacked_bar", "horizontal_bar", "pie", "scatter", "waterfall"]
Label = Annotated[str, AfterValidator(lambda text: one_line(printable(text)))]
Reading = Annotated[
    float | None, AfterValidator(lambda value: value if value is None or math.isfinite(value) else None)
]


class Drawn(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True, coerce_numbers_to_str=True)


class Series(Drawn):
    """One value for each label of the chart's `x`. A percentage is a fraction: 0.05 is 5%."""

    name: Label
    values: tuple[Reading, ...]
    unit: Annotated[Unit, AfterValidator(lambda unit: replace(unit, name=one_line(printable(unit.name))))] = Unit()
    reference: bool = False
    """A quiet dashed line to compare with, such as what was expected."""


class Band(Drawn):
    name: Label
    low: tuple[Reading, ...]
    high: tuple[Reading, ...]


class Mark(Drawn):
    """A flag at one position of `x`. `text` says what it stands for."""

    at: int
    label: Label
    text: Label = ""
    onset: bool = False


class Step(NamedTuple):
    label: str
    size: str
    start: float
    end: float
    colour: str


class Chart(Drawn):
    """A waterfall's one series holds its steps, and their total is added. A scatter's `x` are numbers."""

    kind: ChartKind = "line"
    title: Label = ""
    x: tuple[Label, ...] = Field(min_length=1, max_length=MOST_POINTS)
    series: tuple[Series, ...] = Field(min_length=1, max_length=MOST_SERIES)
    x_title: Label = ""
    language: Language = "en"
    good_direction: Literal["up", "down"] | None = None
    band: Band | None = None
    marks: tuple[Mark, ...] = ()
    focus: tuple[int, int] | None = None
    """The first and last position of a stretch to shade."""
    remainder: bool = False
    """Whether a waterfall's last step is what is left over, which is drawn in grey."""
    ends: tuple[tuple[Label, float], tuple[Label, float]] | None = None
    """The name and the level that a waterfall starts from, and those that it arrives at."""

    pair: tuple["Chart", ...] = ()
    """Two charts to draw side by side in its place, as for one metric over two spans of time."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        columns = [*(each.values for each in self.series), *((self.band.low, self.band.high) if self.band else ())]
        if any(len(values) != len(self.x) for values in columns):
            raise ValueError(f"Each series needs one value for each of the {len(self.x)} labels in x.")
        if any(not 0 <= at < len(self.x) for at in (*(mark.at for mark in self.marks), *(self.focus or ()))):
            raise ValueError("A mark or the focus lies outside x.")
        if self.kind == "pie" and any(value and value < 0 for values in columns for value in values):
            raise ValueError("A pie can't show negative values. Use a bar chart.")
        if self.kind == "scatter" and not all(re.fullmatch(r"-?\d*\.?\d+(e[-+]?\d\d?)?", label) for label in self.x):
            raise ValueError("A scatter chart needs numbers in x. Use a line or bar chart.")
        return self

    @property
    def unit(self) -> Unit:
        return self.series[0].unit

    def panels(self) -> list["Chart"]:
        """Charts that can each do with one axis: a rate and a count are never drawn to the same scale."""
        if self.pair:
            return list(self.pair)
        groups: dict[object, list[Series]] = {}
        for index, series in enumerate(self.series):
            groups.setdefault(index if self.kind in ("pie", "waterfall") else series.unit, []).append(series)
        if len(groups) == 1:
            return [self]
        return [
            self.model_copy(update={"series": tuple(group), "title": ", ".join(each.name for each in group)})
            for group in groups.values()
        ]

    def days(self) -> list[date] | None:
        """`x` as days, if that is what it holds."""
        days = [day for label in self.x if (day := day_in(label))]
        return days if len(days) == len(self.x) else None

    def labels(self, *, full: bool = False) -> list[str]:
        """`x` as it is shown: briefly on an axis, or in `full`."""
        days = self.days()
        if not days:
            return list(self.x)
        form = day_form(days)
        return [day_text(day, self.language, "weekday" if full and form != "month" else form) for day in days]

    def steps(self) -> list[Step]:
        """A waterfall's bars, ending with the total. Its two levels are marks on either side, with no length."""
        sizes = [value or 0.0 for value in self.series[0].values]
        ends = list(accumulate(sizes))
        colours: list[str] = [
            tone_of(size, self.good_direction) or ("series0" if size > 0 else "series1") for size in sizes
        ]
        if self.remainder:
            colours[-1] = "rest"
        total = Phrases("kpi.report", self.language)("chart.total")
        bars = [*zip(self.labels(), [0.0, *ends[:-1]], sizes, colours, strict=True), (total, 0.0, ends[-1], "total")]
        largest = max(map(abs, sizes))
        steps = [
            Step(label, aligned_gap(size, largest, self.unit, self.language), start, start + size, colour)
            for label, start, size, colour in bars
        ]
        if not self.ends:
            return steps
        first, last = (
            Step(label, self.unit.value(level), at, at, "total")
            for (label, level), at in zip(self.ends, (0.0, ends[-1]), strict=True)
        )
        return [first, *steps, last]

    def colours(self) -> list[str]:
        """The palette's name for each series' colour."""
        return ["muted" if each.reference else f"series{index}" for index, each in enumerate(self.series)]


def day_form(days: Sequence[date]) -> str:
    """The briefest way to write these days that still tells them apart."""
    if len(days) > 1 and all(day.day == 1 for day in days):
        return "month"
    return "short" if (max(days) - min(days)).days < 330 else "full"
