"""The report of an action's impact."""

from collections.abc import Iterator

from kpi.analyses.analysis import Length
from kpi.analyses.impact.result import Impact, Money
from kpi.language import Phrases
from kpi.report.charts.chart import Band, Chart, Mark, Series
from kpi.report.document import Block, Cell, ChartBlock, Document, Headline, Number, Span
from kpi.report.estimates import between, headline, note, sections, table
from kpi.report.frame import frame
from kpi.report.palette import Tone, tone_of
from kpi.report.typography import day_text

_TONES: dict[str, Tone] = {"effect": "accent", "no_effect": "muted", "inconclusive": "warning"}
_MOST_DONORS = {"full": 10, "brief": 5, "glance": 3}


def outline(impact: Impact, length: Length = "full") -> Document:
    say = Phrases("kpi.analyses.impact", impact.language)
    contents = {
        "fit": _fit(impact, say),
        "cumulative": _cumulative(impact, say, length),
        "donors": _donors(impact, say, _MOST_DONORS[length]),
        "events": _events(impact, say) if length != "glance" else (),
    }
    return frame(
        impact,
        length,
        verdict=Span(say(f"verdicts.{impact.verdict}"), "strong", _TONES[impact.verdict]),
        headlines=_headlines(impact, say),
        sections=sections(say, contents, impact.messages),
    )


def _headlines(impact: Impact, say: Phrases) -> Iterator[Headline]:
    language = impact.language
    yield headline(say("columns.actual"), Number(impact.actual, impact.unit), language)
    yield headline(say("columns.counterfactual"), Number(impact.counterfactual, impact.unit), language)
    studies: list[tuple[str, Impact | Money, str | None]] = [(say("columns.effect"), impact, impact.good_direction)]
    studies += [(impact.money.label, impact.money, "up")] if impact.money else []
    for label, study, good in studies:
        low, high, size = (Number(each, study.unit, "gap") for each in (*study.interval, study.effect))
        tone = tone_of(study.effect, good) if study.verdict == "effect" else None
        yield headline(label, size, language, between(low, high, say), tone)


def _fit(impact: Impact, say: Phrases) -> Iterator[Block]:
    points, unit = impact.series, impact.unit
    first = sum(each.day < impact.period.start for each in points)
    actual = Series(name=say("columns.actual"), values=tuple(each.actual for each in points), unit=unit)
    path = tuple(each.counterfactual for each in points)
    chart = Chart(
        x=tuple(str(each.day) for each in points),
        series=(actual, Series(name=say("columns.counterfactual"), values=path, unit=unit, reference=True)),
        marks=(Mark(at=first, label=say("chart.start"), onset=True),),
        focus=(first, len(points) - 1),
        language=say.language,
    )
    yield ChartBlock(chart)
    yield note(impact.fit)


def _cumulative(impact: Impact, say: Phrases, length: Length) -> Iterator[Block]:
    points = [each for each in impact.series if each.day >= impact.period.start]
    if length == "glance":
        return
    if len(points) > 1:
        effect = Series(name=say("columns.effect"), values=tuple(each.cumulative for each in points), unit=impact.unit)
        nothing = Series(name=say("chart.nothing"), values=(0,) * len(points), unit=impact.unit, reference=True)
        band = Band(name=say("chart.band"), low=tuple(at.low for at in points), high=tuple(at.high for at in points))
        days = tuple(str(each.day) for each in points)
        yield ChartBlock(Chart(x=days, series=(effect, nothing), band=band, language=say.language))
    yield note(impact.placebos)


def _donors(impact: Impact, say: Phrases, most: int) -> Iterator[Block]:
    rows = [(each.label, Number(each.weight, form="share")) for each in impact.donors[:most]]
    if rest := impact.donors[most:]:
        rows.append((say("donors.more", count=len(rest)), Number(sum(each.weight for each in rest), form="share")))
    if rows:
        yield table((say("columns.donor"), say("columns.weight")), rows, say.language)


def _events(impact: Impact, say: Phrases) -> Iterator[Block]:
    rows = [
        (day_text(each.date, say.language, "day"), Cell((Span(each.source, url=each.url),)), each.text)
        for each in impact.other_events
    ]
    if rows:
        yield table((say(f"columns.{key}") for key in ("date", "source", "event")), rows, say.language)
