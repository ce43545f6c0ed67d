"""Where the change comes from: segments, their mix and rate, and the way down to them."""

import math
from collections.abc import Iterator
from itertools import compress
from typing import Literal

from kpi.analyses.diagnosis.outline.bridge import asked_for
from kpi.analyses.diagnosis.outline.summary import gap_of
from kpi.analyses.diagnosis.result import Diagnosis, Driver
from kpi.language import Phrases
from kpi.report.charts.chart import Chart, Series
from kpi.report.document import Block, Cell, ChartBlock, Form, Number, Paragraph, Span, Style, Table, cited
from kpi.report.palette import tone_of
from kpi.units import percent

_DRAWN_DRIVERS = 8
# A driver gets a bar for each of its rate and mix when the lesser is at least this much of the greater.
_WORTH_A_BAR = 0.1


def headings(say: Phrases, *keys: str) -> tuple[Cell, ...]:
    return tuple(Cell.of(say(f"columns.{key}")) for key in keys)


def drivers(diagnosis: Diagnosis, say: Phrases) -> Iterator[Block]:
    if not diagnosis.drivers:
        return
    yield ChartBlock(_waterfall(diagnosis, say))
    rows: list[tuple[Cell, ...]] = [
        (
            Cell(cited(driver.label, driver.evidence), note=_remark(driver, say)),
            Cell.of(say(f"effects.{driver.effect}")),
            _figure(diagnosis, driver.expected, "value"),
            _figure(diagnosis, driver.actual, "value"),
            _figure(diagnosis, driver.contribution, "gap", toned=True),
            _figure(diagnosis, driver.share, "share"),
        )
        for driver in diagnosis.drivers
    ]
    gap = gap_of(diagnosis.actual, diagnosis.expected)
    if rest := _rest(diagnosis):
        share = _figure(diagnosis, rest / gap if gap else None, "share")
        rows.append(
            (Cell.of(_rest_label(diagnosis, say)), Cell(), Cell(), Cell(), _figure(diagnosis, rest, "gap"), share)
        )
    totals: list[tuple[float | None, Form]] = [
        (diagnosis.expected, "value"),
        (diagnosis.actual, "value"),
        (gap, "gap"),
        (1.0, "share"),
    ]
    figures = (_figure(diagnosis, value, form, "strong") for value, form in totals)
    rows.append((Cell.of(say("drivers.whole"), "strong"), Cell(), *figures))
    effects = any(driver.effect != "volume" for driver in diagnosis.drivers)
    kept = (True, effects, True, True, True, _has_shares(diagnosis))
    columns = headings(say, "segment", "effect", "expected", "actual", "contribution", "share")
    if (asked := asked_for(diagnosis)) and asked.period:
        columns = (*columns[:2], Cell.of(asked.label), *columns[3:])
    yield Table(tuple(compress(columns, kept)), tuple(tuple(compress(row, kept)) for row in rows))
    if caveat := _caveat(diagnosis):
        yield Paragraph((Span(say(f"drivers.{caveat}")),), "note")


def mix_and_rate(diagnosis: Diagnosis, say: Phrases) -> Iterator[Block]:
    rows = tuple(
        (
            Cell.of(driver.label),
            _figure(diagnosis, driver.rate_part, "gap", toned=True),
            _figure(diagnosis, driver.mix_part, "gap", toned=True),
            _figure(diagnosis, driver.expected_weight, "share"),
            _figure(diagnosis, driver.weight, "share"),
        )
        for driver in diagnosis.drivers
        if driver.rate_part is not None and driver.mix_part is not None
    )
    if rows:
        yield Table(headings(say, "segment", "rate_part", "mix_part", "expected_weight", "weight"), rows)
        yield Paragraph((Span(say("drivers.mix_and_rate")),), "note")


def drill_down(diagnosis: Diagnosis, say: Phrases) -> Iterator[Block]:
    """The paths to all drivers as one tree, in which a level that several share stands once."""
    children: dict[tuple[str, ...], dict[str, tuple[Cell, ...]]] = {}
    ends = {driver.path[-1].label for driver in diagnosis.drivers if driver.path}
    for driver in diagnosis.drivers:
        above: tuple[str, ...] = ()
        for step in (step for step in driver.path if step.segment):
            style: Style = "strong" if step.label in ends else "plain"
            children.setdefault(above, {})[step.label] = (
                Cell((Span(step.label, style),), depth=len(above) + 1),
                _figure(diagnosis, step.contribution, "gap", style),
                _figure(diagnosis, step.share, "share", style),
            )
            above += (step.label,)

    def below(above: tuple[str, ...]) -> Iterator[tuple[Cell, ...]]:
        for label, row in children.get(above, {}).items():
            yield row
            yield from below((*above, label))

    if len(children) > 1:
        gap = _figure(diagnosis, gap_of(diagnosis.actual, diagnosis.expected), "gap")
        whole = (Cell.of(say("drivers.whole")), gap, _figure(diagnosis, 1.0, "share"))
        kept = 3 if _has_shares(diagnosis) else 2
        columns = headings(say, "segment", "contribution", "share")
        yield Table(columns[:kept], tuple(row[:kept] for row in (whole, *below(()))))


def _has_shares(diagnosis: Diagnosis) -> bool:
    """The gap of a steady total is noise, and a share of noise can be any size."""
    gap = gap_of(diagnosis.actual, diagnosis.expected)
    return bool(gap) and diagnosis.verdict != "no_change" and any(each.share is not None for each in diagnosis.drivers)


def _caveat(diagnosis: Diagnosis) -> str | None:
    if diagnosis.verdict in ("no_change", "broad"):
        return "broad" if diagnosis.verdict == "broad" else "steady_total"
    overshoots = _has_shares(diagnosis) and any(round(driver.share or 0, 2) > 1 for driver in diagnosis.drivers)
    return "overshoot" if overshoots else None


def _rest_label(diagnosis: Diagnosis, say: Phrases) -> str:
    return say("drivers.elsewhere" if diagnosis.verdict in ("broad", "no_change", "seasonal") else "drivers.rest")


def _figure(diagnosis: Diagnosis, value: float | None, form: Form, style: Style = "plain", toned: bool = False) -> Cell:
    tone = tone_of(value, _good_direction(diagnosis)) if toned else None
    largest = max(abs(size) for size in (_rest(diagnosis), *(driver.contribution for driver in diagnosis.drivers)))
    return Cell.counting(Number(value, diagnosis.unit, form, largest), diagnosis.language, style, tone)


def _good_direction(diagnosis: Diagnosis) -> Literal["up", "down"] | None:
    return None if diagnosis.verdict == "data_issue" else diagnosis.good_direction


def _remark(driver: Driver, say: Phrases) -> tuple[Span, ...]:
    """What explains a driver whose own value may not have moved."""
    if driver.presence:
        return (Span(say(f"drivers.{driver.presence}")),)
    if driver.effect == "mix" and driver.weight is not None:
        return (Span(say("drivers.weight", usual=percent(driver.expected_weight), now=percent(driver.weight))),)
    return ()


def _rest(diagnosis: Diagnosis) -> float:
    """What the drivers leave unexplained, without the dust of floating-point sums."""
    rest = diagnosis.unexplained or 0.0
    return rest if abs(rest) > 1e-9 * max(abs(driver.contribution) for driver in diagnosis.drivers) else 0.0


def _waterfall(diagnosis: Diagnosis, say: Phrases) -> Chart:
    steps: list[tuple[str, float]] = []
    for driver in diagnosis.drivers[:_DRAWN_DRIVERS]:
        rate, mix = driver.rate_part or 0.0, driver.mix_part or 0.0
        lesser, greater = sorted((abs(rate), abs(mix)))
        split = lesser > _WORTH_A_BAR * greater and math.isclose(rate + mix, driver.contribution, rel_tol=1e-6)
        for effect, size in {"rate": rate, "mix": mix}.items() if split else [(driver.effect, driver.contribution)]:
            part = say("drivers.part", segment=driver.label, effect=say(f"effects.{effect}"))
            steps.append((driver.label if effect == "volume" else part, size))
    if others := diagnosis.drivers[_DRAWN_DRIVERS:]:
        label = say("drivers.others", count=len(others)) if len(others) > 1 else others[0].label
        steps.append((label, sum(driver.contribution for driver in others)))
    if rest := _rest(diagnosis):
        steps.append((_rest_label(diagnosis, say), rest))
    labels, sizes = zip(*steps, strict=True)
    return Chart(
        kind="waterfall",
        x=labels,
        x_title=say("columns.segment"),
        series=(Series(name=say("columns.contribution"), values=sizes, unit=diagnosis.unit),),
        remainder=bool(rest),
        good_direction=_good_direction(diagnosis),
        language=diagnosis.language,
    )
