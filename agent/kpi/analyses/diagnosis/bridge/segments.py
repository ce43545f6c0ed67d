"""A change split among the values of some dimensions."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import cast

import numpy as np

from kpi.analyses.diagnosis.bridge.ends import Ends, midway
from kpi.analyses.diagnosis.bridge.lines import Line, Split
from kpi.analyses.diagnosis.bridge.result import BridgeEffect, Method
from kpi.analyses.diagnosis.bridge.sides import Sides, from_cube, read_sides
from kpi.analyses.diagnosis.observations import Observations
from kpi.numerics.bridge import concentration, split_rate_mix, split_segments
from kpi.numerics.robust import Floats, as_normal, divide
from kpi.observation.cube_sql import is_weighted
from kpi.observation.movement import known
from kpi.policy import bridges, drivers
from kpi.wording import Words, phrase

_SAME = 1e-6


def by_segment(seen: Observations, ends: Ends, by: tuple[str, ...], *, asked: bool) -> Split:
    """Where the segments don't add up to the whole, as with a median, each has its two figures and no effect."""
    subject, formula = seen.subject, seen.subject.formula
    parts = [subject.metric] if is_weighted(subject) else [part.name for part in formula.parts]
    sides = read_sides(seen, ends, by, parts, exact=asked)
    if is_weighted(subject):
        return unbridged(seen, sides, sides.before[subject.metric], sides.after[subject.metric], asked=asked)
    before, after = formula.evaluate(sides.before), formula.evaluate(sides.after)
    earlier = ends.reported.value if ends.reported else None
    if not subject.adds_up and not (
        _adds_up(seen, sides.after, ends.actual.value) and _adds_up(seen, sides.before, earlier)
    ):
        return unbridged(seen, sides, before, after, asked=asked)
    effects = _effects(seen, ends, sides)
    method: Method = "rate_mix" if formula.ratio else "segments"
    return listed(seen, Split(method, note=phrase(f"method.{method}")), sides, before, after, effects, asked=asked)


def best_dimension(seen: Observations, ends: Ends) -> tuple[str, ...]:
    """The one whose first few values explain most, if there is one."""
    scores = {}
    for name in seen.cube.dimensions if seen.cube else ():
        sides = from_cube(seen, seen.cube, (name,)) if seen.cube else None
        if sides and len(sides.segments) > 1:
            scores[name] = _score(seen, ends, sides)
    return (max(scores, key=lambda name: scores[name]),) if scores else ()


def _score(seen: Observations, ends: Ends, sides: Sides) -> tuple[float, int]:
    """Between splits that tell as much, the one with fewer values wins."""
    if seen.subject.formula.ratio and not is_weighted(seen.subject):
        bottom = seen.subject.formula.ratio[1].name
        amounts = np.nan_to_num(np.sum(list(_effects(seen, ends, sides).values()), axis=0))
        sizes = sum(
            divide(np.abs(side[bottom]), np.abs(side[bottom]).sum(), 0.0) for side in (sides.before, sides.after)
        )
    else:
        first = next(iter(sides.after))
        # Each side's shares, which need no scale and no adding up.
        before, after = (divide(side[first], np.abs(side[first]).sum(), 0.0) for side in (sides.before, sides.after))
        amounts, sizes = after - before, np.abs(after) + np.abs(before)
    found = concentration(np.where(sides.pooled, 0.0, amounts), np.asarray(sizes), bridges.ROW_DISCOUNT)
    return float(f"{found:.6g}"), -len(sides.segments)


def _effects(seen: Observations, ends: Ends, sides: Sides) -> dict[str, Floats]:
    formula = seen.subject.formula
    before, after = midway(sides.before, ends.factors, 1), midway(sides.after, ends.factors, -1)
    if formula.ratio:
        top, bottom, scale = formula.ratio[0].name, formula.ratio[1].name, formula.ratio[2]
        with np.errstate(all="ignore"):
            return split_rate_mix((scale * before[top], before[bottom]), (scale * after[top], after[bottom]))
    amounts = split_segments(formula.evaluate, before, after)
    is_new, is_lost = (~np.any(list(side.values()), axis=0) for side in (before, after))
    return {"volume": amounts * ~(is_new | is_lost), "new": amounts * is_new, "lost": amounts * is_lost}


def listed(
    seen: Observations,
    split: Split,
    sides: Sides,
    before: Floats,
    after: Floats,
    effects: Mapping[str, Floats],
    *,
    asked: bool,
) -> Split:
    """The split with a line for each of the largest segments."""
    typed = {cast(BridgeEffect, effect): np.nan_to_num(amounts) for effect, amounts in effects.items()}
    amounts = np.sum(list(typed.values()), axis=0)
    present = (np.nan_to_num(before) != 0) | (np.nan_to_num(after) != 0) | (amounts != 0)
    kept = _largest(np.abs(amounts), present & ~sides.pooled, asked=asked)
    deviates = _deviates(seen, sides, amounts)
    lines = [
        Line(
            sides.segment(at),
            {effect: float(each[at]) for effect, each in typed.items()},
            sides.segment(at),
            known(before[at]),
            known(after[at]),
            any(each.segment == sides.segment(at) for each in seen.drivers)
            or (None if np.isnan(deviates[at]) else bool(abs(deviates[at]) >= bridges.NOISE_Z)),
        )
        for at in kept
    ]
    return replace(
        split,
        lines=lines,
        by=sides.by,
        evidence=sides.evidence,
        effects={effect: float(each.sum()) for effect, each in typed.items()},
        others=0 if sides.pooled.any() else int(present.sum()) - len(kept),
    )


def unbridged(seen: Observations, sides: Sides, before: Floats, after: Floats, *, asked: bool, why: str = "") -> Split:
    """The segments that are largest in the period or, for an average of some kind, those that moved most."""
    kinds = {part.kind for part in seen.subject.formula.parts}
    why = why or next((each for each in ("percentile", "extreme", "distinct") if each in kinds), "other")
    note: Words = phrase(f"unbridged.{why}", label=seen.scope.metric)
    present = ~(np.isnan(before) & np.isnan(after)) & ~sides.pooled
    order = np.argsort(-np.nan_to_num(np.abs(after - before)), kind="stable")
    kept = order[present[order]][: bridges.MOST_LINES_ASKED if asked else bridges.MOST_LINES].tolist()
    lines = [Line(sides.segment(at), {}, sides.segment(at), known(before[at]), known(after[at])) for at in kept]
    return Split("none", lines, note, sides.by, sides.evidence, others=int(present.sum()) - len(kept))


def _largest(sizes: Floats, nameable: np.ndarray, *, asked: bool) -> Sequence[int]:
    # Rounded, so that dust doesn't decide between two that are equal.
    order = np.argsort(-np.round(divide(sizes, sizes.sum(), 0.0), 9), kind="stable")
    order = order[nameable[order]]
    enough = int(np.searchsorted(np.cumsum(sizes[order]), bridges.ENOUGH_EXPLAINED * sizes.sum())) + 1
    count = bridges.MOST_LINES_ASKED if asked else min(enough, bridges.MOST_LINES)
    # One that is left over is better named than called the rest.
    kept: list[int] = order[: count + (len(order) == count + 1)].tolist()
    return kept


def _adds_up(seen: Observations, parts: Mapping[str, Floats], whole: float | None) -> bool:
    total = seen.subject.formula.evaluate({name: each.sum() for name, each in parts.items()})
    return whole is not None and bool(np.isclose(total, whole, rtol=_SAME, atol=0))


def _deviates(seen: Observations, sides: Sides, amounts: Floats) -> Floats:
    """Each segment's amount against how much the same segment adds to the metric from one earlier week to another."""
    formula, movement, cycle = seen.subject.formula, seen.movement, seen.history.timeline.cycle
    count = next(iter(sides.weeks.values())).shape[1] if sides.weeks else 0
    if not sides.weeks or count < drivers.FEWEST_WEEKS:
        return np.full(len(amounts), np.nan)
    weeks = max(movement.expectation.length / cycle, 1)
    if formula.ratio:
        top, bottom = sides.weeks[formula.ratio[0].name], sides.weeks[formula.ratio[1].name]
        whole = np.nansum(bottom, axis=0)
        added = formula.ratio[2] * divide(top - divide(np.nansum(top), whole.sum()) * bottom, whole) / weeks
    elif any(operator in formula.text for operator in "*/") and len(formula.parts) > 1:
        return np.full(len(amounts), np.nan)
    else:
        added = formula.evaluate(sides.weeks)
    # An earlier period has a chance error of its own.
    noise = (
        added.std(1, ddof=1) * weeks**bridges.NOISE_GROWTH * np.sqrt(2 if movement.reference.period else 1 + 1 / count)
    )
    return as_normal(divide(amounts, noise), count - 1)
