"""The checks on an answer: sampled rows, implausible figures, and totals reached by a second way."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from kpi.analyses.diagnosis.decision import Decision
from kpi.analyses.diagnosis.finding import Related
from kpi.analyses.diagnosis.observations import Observations
from kpi.errors import KpiError
from kpi.observation.cube_sql import is_weighted
from kpi.observation.movement import Movement, known
from kpi.observation.observer import TOO_LARGE
from kpi.observation.query_log import cite
from kpi.policy import data_checks
from kpi.units import percent, relative_change
from kpi.warehouse import Table
from kpi.wording import Listed, Words, phrase

SAMPLE_ROWS = 50


@dataclass(frozen=True)
class Check:
    status: Literal["done", "flagged", "skipped"]
    notes: tuple[Words, ...]
    evidence: tuple[str, ...] = ()
    related: tuple[Related, ...] = ()


@dataclass(frozen=True)
class Checks:
    sample: Check
    sanity: Check
    cross_check: Check


def verify(seen: Observations, decision: Decision, filter_evidence: tuple[str, ...]) -> Checks:
    """`filter_evidence` are the queries that found the filter's values."""
    sample, sanity = _sample(seen, decision, filter_evidence), _sanity(seen)
    try:
        return Checks(sample, sanity, _cross_check(seen))
    except TOO_LARGE as error:
        return Checks(sample, sanity, Check("skipped", (str(error),)))


def _sample(seen: Observations, decision: Decision, filter_evidence: tuple[str, ...]) -> Check:
    """Rows are looked at when the data is in doubt."""
    notes: list[Words] = [phrase("sample.filter")] if filter_evidence else []
    if not seen.scope.deep and decision.verdict != "data_issue":
        return Check("done" if notes else "skipped", (*notes, phrase("sample.skipped")), filter_evidence)
    evidence, flagged, observer = list(filter_evidence), False, seen.observer
    for model in seen.history.rows:
        name = seen.model_name(model)
        try:
            table = seen.workspace.metrics.sample(model, SAMPLE_ROWS, period=seen.period)
        except KpiError as error:
            notes.append(phrase("sample.failed", model=name, reason=str(error)))
            continue
        # A diagnosis is forwarded and stored, so it keeps what the rows showed and not the rows.
        without_rows = Table(table.columns, [], sql=table.sql)
        evidence.append(observer.log.record(without_rows, observer.say("purpose.sample", model=name), len(table.rows)))
        oddities = list(_oddities(table))
        flagged |= bool(oddities)
        form = "sample.odd" if oddities else "sample.clean"
        notes.append(phrase(form, model=name, count=len(table.rows), oddities=Listed(oddities)))
    return Check("flagged" if flagged else "done", tuple(notes), tuple(evidence))


def _oddities(table: Table) -> Iterator[Words]:
    for name in table.columns if table.rows else ():
        values = table.column(name)
        numbers = [each for each in values if isinstance(each, int | float) and not isinstance(each, bool)]
        if (empty := sum(each is None or each == "" for each in values) / len(values)) > data_checks.MOSTLY_EMPTY:
            yield phrase("sample.empty", column=name, share=percent(empty))
        elif 0 < (negative := sum(each < 0 for each in numbers)) < data_checks.FEW_NEGATIVE * len(numbers):
            yield phrase("sample.negative", column=name, count=negative)


def _sanity(seen: Observations) -> Check:
    movement, metric, flags = seen.movement, seen.scope.metric, []
    change = relative_change(movement.actual, movement.expected)
    if change is not None and abs(change) > data_checks.LARGE_CHANGE:
        flags.append(phrase("sanity.tenfold" if change >= data_checks.TENFOLD_CHANGE else "sanity.large", label=metric))
    rows = sum(float(np.nansum(each[movement.start : movement.stop])) for each in seen.history.rows.values())
    if rows > data_checks.MANY_ROWS:
        flags.append(phrase("sanity.rows", rows=movement.topic.count("rows", rows)))
    if seen.cube and not is_weighted(seen.subject):
        for name, codes in zip(seen.cube.dimensions, seen.cube.codes.T, strict=True):
            parts = {part: np.bincount(codes, amounts[:, 0]) for part, amounts in seen.cube.amounts.items()}
            values = seen.subject.formula.evaluate(parts)
            values = values[np.isfinite(values) & (values != 0)]
            if len(values) >= 3 and np.allclose(values, values[0], rtol=1e-9, atol=0) and values[0] != 1:
                flags.append(phrase("sanity.equal", label=metric, dimension=seen.dimensions[name]))
    return Check("flagged", tuple(flags)) if flags else Check("done", (phrase("sanity.passed"),))


def _cross_check(seen: Observations) -> Check:
    second = seen.subject_for(seen.scope.metric.cross_check or "", {})
    others = seen.others([second] if second and second.where == seen.subject.where else [])
    checks = [*_totals(seen), *(_second_source(seen, each) for each in others)]
    faults = [each for each in checks if each.status == "flagged"]
    return Check(
        "flagged" if faults else "done",
        tuple(note for each in faults or checks for note in each.notes),
        cite(seen.movement.evidence, *(each.evidence for each in checks)),
        tuple(seen.related(each, "cross_check") for each in others),
    )


def _totals(seen: Observations) -> Iterator[Check]:
    """The sum of the days and that of the segments, each against one query of the whole period."""
    movement, subject, timeline = seen.movement, seen.subject, seen.history.timeline
    # The history of monthly data holds whole months, whatever days were asked for.
    if not subject.adds_up or subject.formula.needs_time or timeline.period(*timeline.span(seen.period)) != seen.period:
        yield Check("done", (phrase("cross_check.not_additive"),))
        return
    (whole,), query = seen.observer.whole(subject, [seen.period])
    sums: list[tuple[str, float | None, tuple[str, ...]]] = [("days", movement.from_days, (seen.history.evidence,))]
    if cube := seen.cube:
        parts = {name: each[:, 0].sum() for name, each in cube.amounts.items()}
        sums.append(("segments", known(subject.formula.evaluate(parts)), cube.evidence))
    for pieces, total, evidence in sums:
        agrees = math.isclose(total or 0, whole or 0, rel_tol=1e-6, abs_tol=1e-9)
        note = phrase(
            "cross_check.agrees" if agrees else "cross_check.differs",
            total=replace(movement.topic, queries=evidence).value(f"sum_of_{pieces}", total),
            whole=movement.topic.value("actual", whole),
            pieces=phrase(f"cross_check.{pieces}"),
        )
        yield Check("done" if agrees else "flagged", (note,), (query, *evidence))


def _second_source(seen: Observations, other: Movement) -> Check:
    """Two sources seldom agree exactly, so their ratio is set against the usual one."""
    (actual, expected), (own_actual, own_expected) = other.quantities, seen.movement.quantities
    now, usual = relative_change(actual.value, own_actual.value), relative_change(expected.value, own_expected.value)
    note = phrase(
        "cross_check.second",
        label=seen.catalog.metric(other.history.subject.metric),
        own=seen.scope.metric,
        value=actual,
        now=other.topic.change("against_metric", now).made_by("relative_change", actual, own_actual),
        usual=other.topic.change("usually_against_metric", usual).made_by("relative_change", expected, own_expected),
    )
    is_apart = abs((now or 0) - (usual or 0)) > data_checks.SOURCES_APART
    return Check("flagged" if is_apart else "done", (note,), other.evidence)
