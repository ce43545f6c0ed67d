"""The report of a comparison."""

from collections.abc import Iterator

from kpi.analyses.analysis import Length
from kpi.analyses.comparison.result import Comparison
from kpi.language import Phrases
from kpi.report.charts.chart import Chart, Series
from kpi.report.document import Block, ChartBlock, Document, Headline, Number, Span
from kpi.report.estimates import Row, between, headline, note, sections, table
from kpi.report.frame import frame
from kpi.report.palette import Tone, tone_of
from kpi.units import Unit

_TONES: dict[str, Tone] = {"different": "accent", "alike": "muted", "inconclusive": "warning", "invalid": "bad"}
_AT_A_GLANCE = 4


def outline(comparison: Comparison, length: Length = "full") -> Document:
    say = Phrases("kpi.analyses.comparison", comparison.language)
    contents = {
        "trend": _trend(comparison, say) if length != "glance" else (),
        "mix": _mixes(comparison, say, None if length == "full" else _AT_A_GLANCE),
        "strata": _strata(comparison, say, length),
    }
    return frame(
        comparison,
        length,
        verdict=Span(say(f"verdicts.{comparison.verdict}"), "strong", _TONES[comparison.verdict]),
        headlines=_headlines(comparison, say),
        sections=sections(say, contents, comparison.messages),
    )


def _headlines(comparison: Comparison, say: Phrases) -> Iterator[Headline]:
    unit, language = comparison.unit, comparison.language
    for side in comparison.sides:
        yield headline(side.label, Number(side.value, unit), language)
    ends = [Number(each, unit, "gap") for each in comparison.interval or ()]
    tone = tone_of(comparison.gap, comparison.good_direction) if comparison.verdict == "different" else None
    interval = between(ends[0], ends[1], say) if ends else ""
    yield headline(say("columns.gap"), Number(comparison.gap, unit, "gap"), language, interval, tone)
    if comparison.like_for_like is not None:
        yield headline(say("columns.like_for_like"), Number(comparison.like_for_like, unit, "gap"), language)


def _trend(comparison: Comparison, say: Phrases) -> Iterator[Block]:
    points = comparison.series
    if len(points) > 1:
        lines = [each.first for each in points], [each.second for each in points]
        series = tuple(
            Series(name=side.label, values=tuple(values), unit=comparison.unit)
            for side, values in zip(comparison.sides, lines, strict=True)
        )
        yield ChartBlock(Chart(x=tuple(str(each.day) for each in points), series=series, language=say.language))
        if comparison.per_unit:
            yield note(say("chart.totals"))


def _mixes(comparison: Comparison, say: Phrases, most: int | None) -> Iterator[Block]:
    unit, mixes = comparison.unit, comparison.mixes[:most]
    largest = max((max(abs(each.mix), abs(each.like_for_like)) for each in mixes), default=0)
    rows: list[Row] = [
        (each.label, *(Number(size, unit, "gap", largest) for size in (each.mix, each.like_for_like))) for each in mixes
    ]
    if rows:
        yield table((say(f"columns.{key}") for key in ("held_equal", "mix", "like_for_like")), rows, say.language)


def _strata(comparison: Comparison, say: Phrases, length: Length) -> Iterator[Block]:
    strata, labels = (
        comparison.strata[: None if length == "full" else _AT_A_GLANCE],
        [each.label for each in comparison.sides],
    )
    if not strata:
        return
    dimension = comparison.mixes[0].label
    if length == "full":
        shares = tuple(
            Series(name=label, values=tuple(each.weights[at] for each in strata), unit=Unit("percent"))
            for at, label in enumerate(labels)
        )
        names, title = tuple(each.label for each in strata), say("chart.make_up", dimension=dimension)
        yield ChartBlock(Chart(kind="bar", title=title, x=names, series=shares, language=say.language))
    rows: list[Row] = [
        (
            each.label,
            *(Number(one, comparison.unit) for one in each.values),
            *(Number(one, form="share") for one in each.weights),
        )
        for each in strata
    ]
    yield table((dimension, *labels, *(say("columns.weight", side=label) for label in labels)), rows, say.language)
