"""The report of a funnel: its steps, what each did to the last, and its segments."""

from collections.abc import Sequence
from itertools import pairwise

from kpi.analyses.analysis import Length
from kpi.analyses.funnel.result import Funnel, FunnelStep
from kpi.language import Phrases
from kpi.report.charts.chart import Chart, Series
from kpi.report.document import Block, Cell, ChartBlock, Document, Number, Section, Span, Table
from kpi.report.estimates import note
from kpi.report.frame import frame
from kpi.report.palette import Tone, tone_of
from kpi.units import Unit

_RATE = Unit("percent")
_TONES: dict[str, Tone] = {"lost": "bad", "gained": "good", "data_issue": "warning"}


def outline(funnel: Funnel, length: Length = "full") -> Document:
    say = Phrases("kpi.analyses.funnel", funnel.language)
    blocks, message = list[Block]([_steps(funnel, funnel.steps, say)]), ""
    if length == "full" and funnel.verdict in ("lost", "gained"):
        blocks.append(ChartBlock(_effects(funnel, say)))
        message = say(
            f"messages.{funnel.verdict}", step=next(each.label for each in funnel.steps if each.metric == funnel.step)
        )
    sections = [Section(Span(say("sections.steps")), tuple(blocks), message=message)]
    if funnel.segment_steps:
        title = say("sections.inside", segment=funnel.segment_label)
        sections.append(Section(Span(title), (_steps(funnel, funnel.segment_steps, say),)))
    if funnel.split:
        sections.append(Section(Span(say("sections.split")), (_split(funnel, say), note(say("notes.rates")))))
    verdict = Span(say(f"verdicts.{funnel.verdict}"), "strong", _TONES.get(funnel.verdict, "muted"))
    return frame(funnel, length, verdict=verdict, sections=sections)


def _steps(funnel: Funnel, steps: Sequence[FunnelStep], say: Phrases) -> Table:
    language, final = funnel.language, steps[-1]
    reference = "usual" if funnel.request.reference.kind == "usual" else "before"
    keys = ("step", "count", f"{reference}_count", "rate", f"{reference}_rate", "effect")
    rows = []
    for at, step in enumerate(steps):
        tone = tone_of(step.effect, "up") if step.moved and funnel.verdict in ("lost", "gained") else None
        rates = (
            Cell.counting(Number(each, _RATE), language) if at else Cell() for each in (step.rate, step.expected_rate)
        )
        rows.append(
            (
                Cell.of(step.label, "strong" if step.metric == funnel.step else "plain"),
                *(Cell.counting(Number(each, step.unit), language) for each in (step.actual, step.expected)),
                *rates,
                Cell.counting(Number(step.effect, final.unit, "gap", final.expected), language, tone=tone),
            )
        )
    return Table(tuple(Cell.of(say(f"columns.{key}")) for key in keys), tuple(rows))


def _effects(funnel: Funnel, say: Phrases) -> Chart:
    steps = funnel.steps
    names = [f"{before.label}{say('arrow')}{after.label}" for before, after in pairwise(steps)]
    return Chart(
        kind="waterfall",
        title=say("sections.effects", final=steps[-1].label),
        x=(steps[0].label, *names),
        series=(Series(name=say("columns.effect"), values=tuple(each.effect for each in steps), unit=steps[-1].unit),),
        good_direction="up",
        language=funnel.language,
    )


def _split(funnel: Funnel, say: Phrases) -> Table:
    language, first, last = funnel.language, funnel.steps[0], funnel.steps[-1]
    rates = (f"→ {each.label}" for each in funnel.steps[1:])
    columns = (say("columns.segment"), first.label, *rates, last.label)
    rows = (
        (
            Cell.of(each.label),
            Cell.counting(Number(each.counts[0], first.unit), language),
            *(Cell.counting(Number(rate, _RATE), language) for rate in each.rates[1:]),
            Cell.counting(Number(each.counts[-1], last.unit), language),
        )
        for each in funnel.split
    )
    return Table(tuple(map(Cell.of, columns)), tuple(rows))
