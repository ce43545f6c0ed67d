"""A model has no rows on days when it always has some, everywhere or within one segment."""

from collections.abc import Iterator
from datetime import date

import numpy as np

from kpi.analyses.diagnosis.finding import Finding
from kpi.analyses.diagnosis.observations import Observations
from kpi.analyses.diagnosis.observations.due_days import due_days
from kpi.analyses.diagnosis.observations.lateness import find_lateness
from kpi.analyses.diagnosis.observations.other_pipelines import other_pipelines, was_present
from kpi.analyses.diagnosis.observations.suspects import first_suspect, suspect_clause
from kpi.numerics.robust import divide, mean
from kpi.numerics.season import ALIGNMENTS
from kpi.observation.movement import Movement
from kpi.observation.query_log import cite
from kpi.policy import data_checks
from kpi.segment import Segment
from kpi.wording import Joined, Listed, days, phrase, sentence, within


def examine(seen: Observations) -> Finding:
    history = seen.history
    for model in history.rows:
        empty, last = _empty_days(seen.movement, model), history.last_day(model)
        # Days after a model's last are late rather than lost, unless the filter is all that went quiet.
        inner = [day for day in empty if last and day < last]
        if inner and not _is_sudden(seen.movement, model, inner):
            continue
        if inner or (empty and not _is_only_late(seen) and _is_lost(seen, seen.movement, model, empty)):
            return _supported(seen, seen.movement, model, inner or empty)
    for model, segment in list(_quiet_segments(seen))[: data_checks.QUIET_SEGMENTS_CHECKED]:
        movement = seen.within(segment)
        empty = [day for day in _empty_days(movement, model) if history.rows[model][history.timeline.step(day)]]
        if (
            empty
            and _is_sudden(movement, model, empty)
            and _is_lost(seen, movement, model, empty)
            and _matters(seen, movement, empty)
        ):
            return _supported(seen, movement, model, empty)
    detail = phrase("missing_rows.rejected", models=Listed([*map(seen.model_name, history.rows)]))
    return Finding(
        "missing_rows", "rejected", detail, cite([history.evidence], seen.cube.evidence if seen.cube else ())
    )


def _supported(seen: Observations, movement: Movement, model: str, empty: list[date]) -> Finding:
    segment = movement.history.subject.segment
    suspect, why = first_suspect(seen, model, ["zero_rows"])
    what = phrase("missing_rows.cause", model=seen.model_name(model), within=within(segment), days=days(empty))
    others = other_pipelines(seen, model, segment) if seen.subject.formula.grain == "day" else ()
    there = [each.metric.name for each in others if was_present(each, empty)]
    return Finding(
        "missing_rows",
        "supported",
        Joined([sentence(what), phrase("missing_rows.witness", metrics=Listed(there)) if there else "", why]),
        cite(movement.evidence, *(each.movement.evidence for each in others)),
        explains=True,
        cause=Joined([what, suspect_clause(seen, suspect, model)], ""),
        brief=what,
        segment=segment,
        onset=empty[0],
        model=suspect,
        todo=phrase("missing_rows.todo", suspect=seen.model_name(suspect), days=days(empty)),
        related=others,
    )


def _is_only_late(seen: Observations) -> bool:
    late = find_lateness(seen)
    return bool(late and late.is_whole_story)


def _empty_days(movement: Movement, model: str) -> list[date]:
    history = movement.history
    empty = due_days(movement, model) & (history.rows[model] == 0) & ~history.series.holidays
    found = [history.timeline.day(step) for step in range(movement.start, movement.stop) if empty[step]]
    return [day for day in found if not _is_closed_every_year(movement, model, day)]


def _is_closed_every_year(movement: Movement, model: str, day: date) -> bool:
    rows, timeline = movement.history.rows[model], movement.history.timeline
    for align in ALIGNMENTS:
        steps = [timeline.step(align(day, day.year - back)) for back in (1, 2, 3)]
        earlier = [rows[step] for step in steps if step >= 0 and not np.isnan(rows[step])]
        if earlier and not any(earlier):
            return True
    return False


def _quiet_segments(seen: Observations) -> Iterator[tuple[str, Segment]]:
    """Segments with no rows on a day when the model has others, those that lost the most rows first."""
    if not (cube := seen.cube):
        return
    found = []
    for model, daily in cube.daily_rows.items():
        usual = cube.rows[model][:, 1:].sum(1)
        share, loaded = divide(usual, usual.sum(), 0.0), daily.sum(0) > 0
        segments: list[Segment] = [driver.segment for driver in seen.drivers]
        for at, codes in enumerate(cube.codes.T):
            larger = np.bincount(codes, share * ~cube.pooled[:, at]) >= data_checks.LEAST_SHARE_OF_ROWS
            segments += [cube.segment([at], [code]) for code in np.flatnonzero(larger).tolist()]
        for segment in segments:
            leaves = cube.leaves(segment)
            empty = loaded & (daily[leaves].sum(0) == 0)
            # Rows that only lost their label are still there.
            for unnamed in (cube.blank(name) for name in segment if empty.any()):
                empty &= divide(daily[unnamed].sum(0), daily.sum(0)) - share[unnamed].sum() < share[leaves].sum() / 2
            if lost := float(share[leaves].sum() * empty.sum()):
                found.append((-round(lost, 9), len(segment), model, segment))
    given = []
    for *_, model, segment in sorted(found, key=lambda each: each[:2]):
        if (model, segment) not in given:
            given.append((model, segment))
            yield model, segment


def _is_lost(seen: Observations, movement: Movement, model: str, empty: list[date]) -> bool:
    """A segment can really stop. Its rows were lost if they were soon back, or if another pipeline saw it go on."""
    history, steps = movement.history, [seen.history.timeline.step(day) for day in empty]
    other_models = [rows for name, rows in history.rows.items() if name != model]
    if any((rows[steps] > 0).all() for rows in other_models):
        return True
    others = other_pipelines(seen, model, history.subject.segment)
    if others or other_models:
        return any(was_present(each, empty) for each in others)
    rows, first, last = history.rows[model], steps[0], steps[-1]
    before, after = np.flatnonzero(rows[:first] > 0), np.flatnonzero(rows[last:] > 0)
    return bool(len(before) and len(after) and last + after[0] - before[-1] - 1 <= data_checks.LONGEST_DROPOUT)


def _is_sudden(movement: Movement, model: str, empty: list[date]) -> bool:
    """A segment that has dwindled to a few rows a day will have none on some."""
    rows = movement.history.rows[model]
    first = movement.history.timeline.step(empty[0])
    near = np.concatenate([rows[max(first - 3, 0) : first], rows[first : first + len(empty) + 3]])
    usual = rows[max(movement.start - 28, 0) : movement.start]
    steady = data_checks.STEADY_ROWS_SHARE * float(mean(usual[usual > 0]))
    return bool(mean(near[near > 0]) >= min(data_checks.PLENTY_OF_ROWS, steady))


def _matters(seen: Observations, inside: Movement, empty: list[date]) -> bool:
    """When the total moved, empty days that are too few or too small to have moved it are not the answer."""
    whole, steps = seen.movement, np.array([seen.history.timeline.step(day) for day in empty])
    if seen.subject.over_time != "sum":
        return True
    if not whole.moved:
        volume = (seen.history.series.ratio or seen.subject.measured[:1])[-1]
        return abs(inside.expected_parts[volume]) >= data_checks.LEAST_MISSING * abs(whole.expected_parts[volume])
    due, came = inside.expectation.span(), inside.history.series.parts
    parts = {name: np.nansum(each[whole.start : whole.stop]) for name, each in whole.history.series.parts.items()}
    mended = {name: parts[name] + np.nansum(due[name][steps - whole.start] - came[name][steps]) for name in parts}
    evaluate = seen.subject.formula.evaluate
    return bool((evaluate(parts) - evaluate(mended)) / whole.gap >= data_checks.MISSING_EXPLAINS)
