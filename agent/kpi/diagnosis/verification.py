"""The checks on an answer: sampled rows, implausible figures, and totals reached by a second way."""

import math
from collections.abc import Iterator

import numpy as np

from kpi.diagnosis.case import Case
from kpi.diagnosis.cube_sql import is_weighted
from kpi.diagnosis.evidence import cite
from kpi.diagnosis.movement import known
from kpi.diagnosis.observer import TOO_LARGE
from kpi.diagnosis.result import RelatedMetric, Step
from kpi.errors import KpiError
from kpi.units import percent, relative_change
from kpi.warehouse import Table

SAMPLE_ROWS = 50
_MANY_ROWS = 100_000_000
_SOURCES_APART = 0.1


def sample_models(case: Case, confirmed: tuple[str, ...]) -> Step:
    """`confirmed` are the queries that found the filter's values. Rows are looked at when the data is in doubt."""
    say = case.say
    notes, evidence, flagged = [say("sample.filter")] if confirmed else [], list(confirmed), False
    if not case.deep and not (case.settled and case.settled.verdict == "data_issue"):
        return Step(
            name="sample",
            status="done" if notes else "skipped",
            notes=(*notes, say("sample.skipped")),
            evidence=confirmed,
        )
    for model in case.history.rows:
        name = case.model_name(model)
        try:
            table = case.workspace.metrics.sample(model, SAMPLE_ROWS, period=case.period)
        except KpiError as error:
            notes.append(say("sample.failed", model=name, reason=error))
            continue
        # A diagnosis is forwarded and stored, so it keeps what the rows showed and not the rows.
        evidence.append(
            case.observer.evidence.record(
                Table(table.columns, [], sql=table.sql), say("purpose.sample", model=name), len(table.rows)
            )
        )
        oddities = list(_oddities(case, table))
        flagged |= bool(oddities)
        notes.append(
            say(
                "sample.odd" if oddities else "sample.clean",
                model=name,
                count=len(table.rows),
                oddities=say.listed(oddities),
            )
        )
    return Step(name="sample", status="flagged" if flagged else "done", notes=tuple(notes), evidence=tuple(evidence))


def _oddities(case: Case, table: Table) -> Iterator[str]:
    for name in table.columns if table.rows else ():
        values = table.column(name)
        numbers = [each for each in values if isinstance(each, int | float) and not isinstance(each, bool)]
        if (empty := sum(each is None or each == "" for each in values) / len(values)) > 0.5:
            yield case.say("sample.empty", column=name, share=percent(empty))
        elif 0 < (negative := sum(each < 0 for each in numbers)) < 0.1 * len(numbers):
            yield case.say("sample.negative", column=name, count=negative)


def check_sanity(case: Case) -> Step:
    say, movement, flags = case.say, case.movement, []
    change = relative_change(movement.actual, movement.expected)
    if change is not None and abs(change) > 2:
        flags.append(say("sanity.tenfold" if change >= 9 else "sanity.large", label=case.label))
    rows = sum(float(np.nansum(each[movement.start : movement.stop])) for each in case.history.rows.values())
    if rows > _MANY_ROWS:
        flags.append(say("sanity.rows", rows=f"{rows:,.0f}"))
    if case.cube and not is_weighted(case.subject):
        for name, codes in zip(case.cube.dimensions, case.cube.codes.T, strict=True):
            parts = {part: np.bincount(codes, amounts[:, 0]) for part, amounts in case.cube.amounts.items()}
            values = case.subject.formula.evaluate(parts)
            values = values[np.isfinite(values) & (values != 0)]
            if len(values) >= 3 and np.allclose(values, values[0], rtol=1e-9, atol=0) and values[0] != 1:
                flags.append(say("sanity.equal", label=case.label, dimension=say.dimension(name)))
    return Step(name="sanity", status="flagged" if flags else "done", notes=tuple(flags) or (say("sanity.passed"),))


def cross_check(case: Case) -> tuple[Step, tuple[RelatedMetric, ...]]:
    try:
        return _cross_check(case)
    except TOO_LARGE as error:
        return Step(name="cross_check", status="skipped", notes=(str(error),)), ()


def _cross_check(case: Case) -> tuple[Step, tuple[RelatedMetric, ...]]:
    say, movement, subject = case.say, case.movement, case.subject
    notes: list[str] = []
    faults: list[str] = []
    evidence, related = list(movement.evidence), []
    if subject.adds_up and not subject.formula.needs_time:
        (whole,), id_ = case.observer.whole(subject, [case.period])
        evidence.append(id_)
        sums = {"days": movement.actual}
        if case.cube:
            sums["segments"] = known(
                subject.formula.evaluate({name: each[:, 0].sum() for name, each in case.cube.amounts.items()})
            )
            evidence += case.cube.evidence
        for name, total in sums.items():
            agrees = math.isclose(total or 0, whole or 0, rel_tol=1e-6, abs_tol=1e-9)
            words = {
                "total": case.unit.value(total),
                "whole": case.unit.value(whole),
                "pieces": say(f"cross_check.{name}"),
            }
            (notes if agrees else faults).append(
                say("cross_check.agrees" if agrees else "cross_check.differs", **words)
            )
    else:
        notes.append(say("cross_check.not_additive"))
    second = case.subject_for(case.scope.metric.cross_check or "", {})
    for other in case.others([second] if second and second.where == subject.where else []):
        related.append(case.related(other, "cross_check"))
        evidence += other.evidence
        now, usual = relative_change(other.actual, movement.actual), relative_change(other.expected, movement.expected)
        words = {"label": related[0].label, "value": related[0].unit.value(other.actual), "own": case.label}
        text = say("cross_check.second", now=percent(now, signed=True), usual=percent(usual, signed=True), **words)
        (faults if abs((now or 0) - (usual or 0)) > _SOURCES_APART else notes).append(text)
    step = Step(
        name="cross_check",
        status="flagged" if faults else "done",
        notes=tuple(faults or notes),
        evidence=cite(evidence),
    )
    return step, tuple(related)
