"""The report of a forecast."""

from collections.abc import Iterator

from kpi.analyses.analysis import Length
from kpi.analyses.forecast.result import Forecast
from kpi.language import Phrases
from kpi.report.charts.chart import Band, Chart, Series
from kpi.report.document import Block, Cell, ChartBlock, Document, Headline, Number, Span
from kpi.report.estimates import Row, between, headline, note, sections, table
from kpi.report.frame import frame
from kpi.report.palette import Tone, tone_of
from kpi.report.typography import period_text
from kpi.units import relative_change

_TONES: dict[str | None, Tone] = {"likely": "good", "met": "good", "unlikely": "bad", "missed": "bad"}
_AT_A_GLANCE = 5


def outline(forecast: Forecast, length: Length = "full") -> Document:
    say = Phrases("kpi.analyses.forecast", forecast.language)
    contents = {
        "path": _path(forecast, say),
        "segments": _segments(forecast, say, None if length == "full" else _AT_A_GLANCE),
        "backtest": _backtest(forecast, say, length),
    }
    verdict = forecast.verdict and Span(say(f"verdicts.{forecast.verdict}"), "strong", _TONES.get(forecast.verdict))
    return frame(
        forecast,
        length,
        verdict=verdict,
        headlines=_headlines(forecast, say),
        sections=sections(say, contents, forecast.messages),
    )


def _headlines(forecast: Forecast, say: Phrases) -> Iterator[Headline]:
    unit, language, is_over = forecast.unit, forecast.language, forecast.through >= forecast.period.end
    yield headline(say("columns.actual" if is_over else "columns.so_far"), Number(forecast.so_far, unit), language)
    if not is_over:
        low, high = (Number(each, unit) for each in forecast.interval)
        yield headline(say("columns.forecast"), Number(forecast.forecast, unit), language, between(low, high, say))
    if forecast.target is not None:
        yield headline(say(f"columns.{forecast.target_source}"), Number(forecast.target, unit), language)
    if forecast.chance is not None and not is_over:
        chance = Number(forecast.chance, form="share")
        cell = Cell.counting(chance, language, tone=_TONES.get(forecast.verdict))
        if not 0.01 <= forecast.chance <= 0.99:
            cell = Cell.of(say(f"odds.{forecast.verdict}"), tone=_TONES.get(forecast.verdict))
        yield Headline(say("columns.chance"), cell)


def _path(forecast: Forecast, say: Phrases) -> Iterator[Block]:
    points, unit = forecast.series, forecast.unit
    if len(points) < 2:
        return
    lines = {"actual": [each.actual for each in points], "forecast": [each.forecast for each in points]}
    series = [
        Series(name=say(f"columns.{name}"), values=tuple(values), unit=unit)
        for name, values in lines.items()
        if any(each is not None for each in values)
    ]
    if forecast.target is not None:
        name = say(f"columns.{forecast.target_source}")
        series.append(Series(name=name, values=(forecast.target,) * len(points), unit=unit, reference=True))
    band = Band(name=say("chart.band"), low=tuple(at.low for at in points), high=tuple(at.high for at in points))
    if series:
        days, has_band = tuple(str(each.day) for each in points), points[-1].high is not None
        yield ChartBlock(Chart(x=days, series=tuple(series), band=band if has_band else None, language=say.language))


def _segments(forecast: Forecast, say: Phrases, most: int | None) -> Iterator[Block]:
    if not forecast.segments:
        return
    unit, largest = forecast.unit, max(abs(each.gap or 0) for each in forecast.segments)
    rows: Iterator[Row] = (
        (
            each.label,
            *(Number(value, unit) for value in (each.so_far, each.forecast, each.reference)),
            Cell.counting(
                Number(each.gap, unit, "gap", largest), say.language, tone=tone_of(each.gap, forecast.good_direction)
            ),
        )
        for each in forecast.segments[:most]
    )
    keys = ("segment", "so_far", "forecast", forecast.segments_against, "gap")
    yield table((say(f"columns.{key}") for key in keys), rows, say.language)
    yield note(say("chart.apart"))


def _backtest(forecast: Forecast, say: Phrases, length: Length) -> Iterator[Block]:
    if forecast.trials and length == "full":
        rows = (
            (
                period_text(each.period, say.language),
                Number(each.forecast, forecast.unit),
                Number(each.actual, forecast.unit),
                Number(relative_change(each.forecast, each.actual), form="change"),
            )
            for each in forecast.trials
        )
        yield table((say(f"columns.{key}") for key in ("period", "forecast", "actual", "error")), rows, say.language)
    if forecast.backtest:
        yield note(forecast.backtest)
