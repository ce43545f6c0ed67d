"""The metric against its expected band, and what happened around the onset."""

import math
import re
from bisect import bisect_right
from collections.abc import Iterator
from datetime import date

from kpi.analyses.diagnosis.bridge.result import Comparison
from kpi.analyses.diagnosis.outline.bridge import asked_for, words_for
from kpi.analyses.diagnosis.result import Diagnosis, Event
from kpi.language import Phrases
from kpi.report.charts.chart import MOST_POINTS, Band, Chart, Mark, Series
from kpi.report.document import Block, Bullets, Cell, ChartBlock, Paragraph, Span, Table, Text
from kpi.report.typography import day_text
from kpi.wording.formats import value_label

_MARKED_EVENTS = 5
_EVENT_CHARACTERS = 400
_DAYS_IN = {"week": 7, "month": 31, "quarter": 92, "year": 366}


def trend_chart(diagnosis: Diagnosis) -> Chart | None:
    """None when there is no value to draw."""
    say = Phrases("kpi.report", diagnosis.language)
    points, unit, comparison = diagnosis.series[-MOST_POINTS:], diagnosis.unit, asked_for(diagnosis)
    if comparison and comparison.period and comparison.covered.days > 1 and diagnosis.grain == "day":
        points = tuple(each for each in points if each.day in comparison.covered)
    if all(point.actual is None or not math.isfinite(point.actual) for point in points):
        return None
    days = [point.day for point in points]

    def position(day: date) -> int | None:
        at = bisect_right(days, day) - 1
        return at if at >= 0 and (day - days[-1]).days < _DAYS_IN.get(diagnosis.grain, 1) else None

    series = [Series(name=say("columns.actual"), values=tuple(point.actual for point in points), unit=unit)]
    if any(expected := tuple(point.expected for point in points)):
        name = comparison.label if comparison else say("columns.expected")
        series.append(Series(name=name, values=expected, unit=unit, reference=True))
    band = Band(
        name=say("chart.band"), low=tuple(each.low for each in points), high=tuple(each.high for each in points)
    )
    marks = [
        Mark(at=at, label=str(number), text=event.text[:_EVENT_CHARACTERS])
        for number, event in enumerate(diagnosis.events[:_MARKED_EVENTS], 1)
        if (at := position(event.date)) is not None
    ]
    if diagnosis.onset and (at := position(diagnosis.onset)) is not None:
        marks.append(Mark(at=at, label=say("chart.onset"), onset=True))
    if comparison and comparison.period and days[0] == comparison.covered.start and len(days) > 1:
        return _both_periods(diagnosis, comparison, series[0], marks)
    first, last = (bisect_right(days, day) - 1 for day in (diagnosis.period.start, diagnosis.period.end))
    return Chart(
        x=tuple(map(str, days)),
        x_title=say("columns.date"),
        series=tuple(series),
        band=band if any(high is not None for high in band.high) else None,
        marks=tuple(marks),
        focus=(max(first, 0), last) if last >= 0 and position(diagnosis.period.start) is not None else None,
        language=diagnosis.language,
    )


def _both_periods(diagnosis: Diagnosis, comparison: Comparison, own: Series, marks: list[Mark]) -> Chart:
    """One over the other from their first days, for as long as the longer runs."""
    words, earlier = words_for(diagnosis), comparison.steps
    count = min(max(len(own.values), len(earlier)), MOST_POINTS)
    actual, other = ((*values, *[None] * count)[:count] for values in (own.values, earlier))
    return Chart(
        x=tuple(words("outline.day", number=number + 1) for number in range(count)),
        x_title=words("outline.day_title"),
        series=(
            own.model_copy(update={"values": actual}),
            Series(name=comparison.label, values=other, unit=diagnosis.unit, reference=True),
        ),
        marks=tuple(marks),
        language=diagnosis.language,
    )


def trend(diagnosis: Diagnosis, say: Phrases) -> Iterator[ChartBlock]:
    if chart := trend_chart(diagnosis):
        yield ChartBlock(chart)


def trend_explained(diagnosis: Diagnosis, say: Phrases) -> Iterator[Block]:
    """Single days can lie inside their band while the period lies outside its range, which needs a word."""
    for figure in trend(diagnosis, say):
        yield figure
        chart = figure.chart
        if diagnosis.interval and chart.band and chart.focus and chart.focus[0] < chart.focus[1]:
            low, high = map(diagnosis.unit.value, diagnosis.interval)
            usual, actual = say("range", low=low, high=high), diagnosis.unit.value(diagnosis.actual)
            yield Paragraph((Span(say("chart.band_note", range=usual, actual=actual)),), "note")


def events(diagnosis: Diagnosis, say: Phrases) -> Iterator[Block]:
    if diagnosis.events:
        items = (
            Cell(
                (Span(day_text(event.date, say.language, "day"), "strong"), Span(" · "), happening(event)),
                note=(
                    Span(event.source, url=event.url),
                    *([Span(f" · {_in_labels(event.reason)}")] if event.reason else []),
                ),
            )
            for event in diagnosis.events
        )
        yield Bullets(tuple(items), start=1)
        yield Paragraph((Span(say("events.caution")),), "note")


def timeline(diagnosis: Diagnosis, say: Phrases) -> Iterator[Block]:
    """The events that don't fit the change, so that the reader can judge what was passed over."""
    fitting = {(event.date, event.text) for event in diagnosis.events}
    rows = tuple(
        (Cell.of(day_text(event.date, say.language, "day")), Cell(_source(event)), Cell((happening(event),)))
        for event in diagnosis.timeline
        if (event.date, event.text) not in fitting
    )
    if rows:
        yield Table(tuple(Cell.of(say(f"columns.{key}")) for key in ("date", "source", "event")), rows)


def happening(event: Event) -> Span:
    return Span(event.text[:_EVENT_CHARACTERS] + "…" * (len(event.text) > _EVENT_CHARACTERS))


def _source(event: Event) -> Text:
    return (Span(event.source, url=event.url), *([Span(f" · {_in_labels(event.area)}")] if event.area else []))


def _in_labels(text: str) -> str:
    return re.sub(r"[A-Za-z0-9_]+", lambda name: value_label(name[0]), text)
