"""The rows are there, but some hold a value that can't be right: NaN, infinity, NULL, zero, or a NUL character."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from kpi.analyses.diagnosis.finding import Finding
from kpi.analyses.diagnosis.observations import Observations
from kpi.analyses.diagnosis.observations.labels import has_nul
from kpi.analyses.diagnosis.observations.suspects import first_suspect, suspect_clause
from kpi.metrics import MetricQuery, Part
from kpi.numerics.robust import divide
from kpi.observation.history import Subject
from kpi.period import Period
from kpi.policy import data_checks
from kpi.wording import Joined, Words, days, phrase, sentence

_WEEKS_BEFORE = 5


@dataclass(frozen=True)
class _Fault:
    form: str
    column: Words
    model: str
    days: list[date]
    evidence: tuple[str, ...]
    share: float = 1.0
    """Of the period's rows, how many more than usual are broken."""
    daily_share: float | None = None


def examine(seen: Observations) -> Finding:
    movement = seen.movement
    faults = [*_null_amounts(seen), *_not_finite(seen), *_zero_amounts(seen), *_nul_characters(seen)]
    if not faults:
        return Finding("broken_values", "rejected", phrase("broken_values.none"), (seen.history.evidence,))
    fault = faults[0]
    suspect, why = first_suspect(seen, fault.model, ["other"])
    words: dict[str, Words] = {"column": fault.column, "model": seen.model_name(fault.model), "days": days(fault.days)}
    share = replace(movement.topic, queries=fault.evidence).share("null_rows", fault.daily_share)
    what = phrase(f"broken_values.{fault.form}", share=share, **words)
    change = min(abs(movement.gap / movement.expected), 1) if movement.moved and movement.expected else 0
    explains = fault.share >= data_checks.BROKEN_EXPLAIN * change
    return Finding(
        "broken_values",
        "supported",
        Joined([sentence(what), why]),
        fault.evidence,
        explains=explains,
        cause=Joined([what, suspect_clause(seen, suspect, fault.model)], ""),
        brief=what,
        onset=fault.days[0],
        model=suspect,
        todo=phrase("broken_values.todo", **words),
        warning=sentence(what),
    )


def null_counts(subject: Subject, period: Period) -> MetricQuery | None:
    """By day, the NULLs and the rows behind each part that is not a mere count, in the period and the weeks before."""
    names = [name for part in subject.formula.parts if part.nulls for name in (part.nulls, part.rows)]
    lead = 7 * _WEEKS_BEFORE if subject.formula.grain == "day" else 366
    return (
        subject.query(tuple(names), Period(period.shifted(-lead).start, period.end), (subject.time,)) if names else None
    )


def _null_amounts(seen: Observations) -> Iterator[_Fault]:
    """A sum passes over NULLs in silence, so they are counted whenever anything stirred."""
    query, observer = null_counts(seen.subject, seen.period), seen.observer
    if not query or not (seen.is_stirred or _has_blank_day(seen)):
        return
    table, evidence = observer.log.run(observer.compile(query), observer.say("purpose.nulls"))
    dates = table.column(seen.subject.time)
    inside = np.array([day is not None and day >= seen.period.start for day in dates], bool)
    for part in (each for each in seen.subject.formula.parts if each.nulls):
        nulls, rows = (np.nan_to_num(np.array(table.column(name), float)) for name in (part.nulls or "", part.rows))
        shares = divide(nulls, rows)
        earlier = np.sort(shares[~inside & (rows > 0)])
        if not len(earlier):
            continue
        usual = float(np.median(earlier))
        # The days of one earlier week may be the start of this very fault.
        highest = earlier[-8] if len(earlier) > 20 else earlier[len(earlier) // 2]
        chance = data_checks.NULL_DEVIATIONS * np.sqrt(divide(usual * (1 - usual), rows))
        broken = inside & (shares > highest + np.maximum(data_checks.NULL_AMOUNTS, chance))
        if broken.any():
            excess = (nulls - usual * rows)[broken].sum() / ((1 - usual) * rows[inside].sum())
            daily = float(nulls[broken].sum() / rows[broken].sum())
            found = sorted(day for day, is_broken in zip(dates, broken, strict=True) if is_broken)
            yield _Fault("null", part.column, part.model, found, (evidence,), float(excess), daily)


def _has_blank_day(seen: Observations) -> bool:
    """Whether a day has rows and nothing to show for them, which leaves an average as it was."""
    steps, parts = slice(seen.movement.start, seen.movement.stop), seen.history.series.parts
    return any(
        ((np.nan_to_num(parts[part.name][steps]) == 0) & (seen.history.rows[part.model][steps] > 0)).any()
        for part in seen.subject.formula.parts
        if part.nulls and part.name in parts and part.model in seen.history.rows
    )


def _not_finite(seen: Observations) -> Iterator[_Fault]:
    parts: dict[str, Part] = {part.name: part for part in seen.subject.formula.parts}
    for name, steps in seen.unreadable_steps.items():
        part = parts.get(name, seen.subject.formula.parts[0])
        found = [seen.history.timeline.day(step) for step in steps]
        yield _Fault("not_finite", part.column, part.model, found, (seen.history.evidence,))


def _zero_amounts(seen: Observations) -> Iterator[_Fault]:
    """Records as many as ever, and all of them worth nothing. A table of daily totals has such days when it closes."""
    history, start, stop = seen.history, seen.movement.start, seen.movement.stop
    for part in (each for each in seen.subject.formula.parts if each.nulls and each.name in history.series.parts):
        if (rows := history.rows.get(part.model)) is None or seen.subject.over_time != "sum":
            continue
        amounts, is_busy = history.series.parts[part.name], rows >= data_checks.FEWEST_NULL_ROWS
        before = np.flatnonzero(is_busy[:start])[-7 * _WEEKS_BEFORE :]
        if len(before) < 7 or (np.abs(amounts[before]) <= rows[before]).any():
            continue
        are_records = np.median(np.abs(rows[before[7:]] - rows[before[:-7]])) > 0 if len(before) > 7 else False
        blank = start + np.flatnonzero(((amounts == 0) & is_busy & ~history.series.holidays)[start:stop])
        if len(blank) and are_records:
            found, share = [*map(history.timeline.day, blank.tolist())], rows[blank].sum() / rows[start:stop].sum()
            yield _Fault("zero", part.column, part.model, found, (history.evidence,), float(share))


def _nul_characters(seen: Observations) -> Iterator[_Fault]:
    if not (cube := seen.raw_cube):
        return
    model, daily = next(iter(cube.daily_rows.items()))
    for at, name in enumerate(cube.dimensions):
        leaves = np.array([has_nul(value) for value in cube.values[at]], bool)[cube.codes[:, at]]
        if found := [cube.days[day].start for day in np.flatnonzero(daily[leaves].sum(0))]:
            dimension, share = seen.dimensions[name], float(daily[leaves].sum() / daily.sum())
            yield _Fault("nul", dimension.short_name, dimension.model or model, found, cube.evidence, share)
