"""A metric's parts by segment, in the period and in its reference: from the cube where it has them, or else a query."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta

import numpy as np

from kpi.analyses.diagnosis.bridge.ends import Ends, span_sql
from kpi.analyses.diagnosis.observations import Observations
from kpi.errors import InputError
from kpi.numerics.robust import Floats, Mask, divide
from kpi.observation.cube import Cube
from kpi.period import Period
from kpi.policy import drivers
from kpi.segment import Value, as_value

MOST_SEGMENTS = 200_000


@dataclass(frozen=True)
class Sides:
    """Arrays have an entry for each of `segments`, which hold a value for each name in `by`."""

    by: tuple[str, ...]
    segments: Sequence[tuple[Value, ...]]
    before: Mapping[str, Floats]
    after: Mapping[str, Floats]
    evidence: tuple[str, ...]
    pooled: Mask
    """Those that stand for many small values, and so can't be named."""
    weeks: Mapping[str, Floats] | None = None
    """The parts in earlier weeks, a column for each, which show the noise."""

    def segment(self, at: int) -> dict[str, Value]:
        return dict(zip(self.by, self.segments[at], strict=True))


def has_in_cube(seen: Observations, by: Sequence[str]) -> bool:
    cube = seen.cube
    return bool(cube and seen.subject.adds_up and set(by) <= set(cube.dimensions))


def read_sides(seen: Observations, ends: Ends, by: tuple[str, ...], metrics: Sequence[str], *, exact: bool) -> Sides:
    """With `exact`, every value stands apart. Under the usual level or a baseline, `before` adds up to `expected`."""
    reference = seen.movement.reference
    has_both = has_in_cube(seen, by) and (reference.period or not reference.is_reported or ends.planned)
    # A renamed value is one segment, but a plan keeps its own names.
    cube = (seen.raw_cube if ends.planned else seen.cube) if has_both else None
    sides = from_cube(seen, cube, by) if cube else None
    if not sides or not set(metrics) <= set(sides.after) or (exact and sides.pooled.any()):
        queried = _from_query(seen, ends, by, metrics)
        sides = replace(queried, weeks=_weeks_of(sides, queried.segments)) if sides else queried
    return sides if reference.is_reported or not seen.subject.adds_up else _scaled(seen, sides)


def from_cube(seen: Observations, cube: Cube, by: tuple[str, ...]) -> Sides:
    columns = [cube.dimensions.index(name) for name in by]
    key = np.zeros(len(cube.codes), np.int64)
    for at in columns:
        key = np.unique(key * len(cube.values[at]) + cube.codes[:, at], return_inverse=True)[1]
    _, first, codes = np.unique(key, return_index=True, return_inverse=True)
    blocks: dict[str, Floats] = {
        name: np.stack([np.bincount(codes, column) for column in amounts.T], axis=1, dtype=float)
        for name, amounts in cube.amounts.items()
    }
    is_anchored = seen.movement.reference.period is not None
    return Sides(
        by,
        [tuple(cube.values[at][cube.codes[leaf, at]] for at in columns) for leaf in first.tolist()],
        {name: each[:, 1] if is_anchored else each[:, 1:].mean(1) for name, each in blocks.items()},
        {name: each[:, 0] for name, each in blocks.items()},
        cube.evidence,
        np.asarray(cube.pooled[first][:, columns].any(1)),
        {name: each[:, 1 + is_anchored :] for name, each in blocks.items()},
    )


def _from_query(seen: Observations, ends: Ends, by: tuple[str, ...], metrics: Sequence[str]) -> Sides:
    name, observer = seen.workspace.warehouse.syntax.name, seen.observer
    columns = ", ".join(f"{name(each)} as c{at}" for at, each in enumerate((*by, *metrics)))
    sql = "\nunion all\n".join(
        f"select {at} as span, {columns} from (\n{span_sql(seen, metrics, span, by)}\n) as span_{at}"
        for at, span in enumerate(filter(None, (seen.period, _read_before(seen, ends))))
    )
    say = observer.wording(seen.subject.metric, "kpi.analyses.diagnosis.bridge")
    purpose = say("purpose.sides", label=say.label(seen.scope.metric))
    table, evidence = observer.log.run(f"select * from (\n{sql}\n) as spans\nlimit {MOST_SEGMENTS + 1}", purpose)
    if len(table.rows) > MOST_SEGMENTS:
        raise InputError(f"The split by {', '.join(by)} has over {MOST_SEGMENTS:,} rows. Choose a coarser one.")
    spellings = {} if ends.planned else observer.spellings
    joined = {(dimension, old): value for (dimension, value), names in spellings.items() for old in names}
    keys = [
        tuple(joined.get(each, each[1]) for each in zip(by, map(as_value, row[1:]), strict=False)) for row in table.rows
    ]
    places = {key: at for at, key in enumerate(sorted(set(keys), key=repr))}
    codes, spans = np.array([places[key] for key in keys], int), np.array([row[0] for row in table.rows], int)
    # A sum of no rows is zero, and a median of none is unknown.
    empty = np.nan if list(metrics) == [seen.subject.metric] else 0.0
    sides: tuple[dict[str, Floats], dict[str, Floats]] = {}, {}
    for column, metric in enumerate(metrics, len(by) + 1):
        values = np.array([row[column] for row in table.rows], float)
        for span, side in enumerate(sides):
            kept = (spans == span) & ~np.isnan(values)
            sums = np.bincount(codes[kept], values[kept], len(places))
            side[metric] = np.where(np.bincount(codes[kept], minlength=len(places)) > 0, sums, empty)
    return Sides(by, list(places), sides[1], sides[0], (evidence,), np.zeros(len(places), bool))


def _read_before(seen: Observations, ends: Ends) -> Period | None:
    """The days that `before` is read from. The usual level is shared among segments as the last weeks were."""
    if ends.planned:
        return None
    if seen.movement.reference.kind != "usual" or not seen.subject.adds_up:
        return ends.earlier
    timeline = seen.history.timeline
    first = timeline.day(seen.movement.start - drivers.EARLIER_WEEKS * timeline.cycle)
    return Period(first, timeline.day(seen.movement.start) - timedelta(1))


def _weeks_of(sides: Sides, segments: Sequence[tuple[Value, ...]]) -> dict[str, Floats]:
    """The earlier weeks of `sides`, in the order of other segments."""
    places = {each: at for at, each in enumerate(sides.segments) if not sides.pooled[at]}
    rows = [places.get(each, -1) for each in segments]
    padded = {
        name: np.pad(each, ((0, 1), (0, 0)), constant_values=np.nan) for name, each in (sides.weeks or {}).items()
    }
    return {name: each[rows] for name, each in padded.items()}


def _scaled(seen: Observations, sides: Sides) -> Sides:
    """Each part brought to its expected total. A driver keeps the expected value that the search gave it."""
    expected, before = seen.movement.expected_parts, dict(sides.before)
    for name in before.keys() & expected.keys():
        before[name] = _shared_out(before[name], expected[name])
    # A quantity follows its amount, so that prices stay as they were.
    first = next(iter(expected))
    for name in before.keys() - expected.keys():
        before[name] = before[name] * divide(before[first], sides.before[first], 1.0)
    named = {
        tuple(map(each.segment.get, sides.by)): each for each in seen.drivers if set(each.segment) == set(sides.by)
    }
    if named and seen.subject.formula.term == first and len(before) == 1:
        pinned = np.array([named[each].expected if each in named else None for each in sides.segments], float)
        free = np.isnan(pinned)
        if before[first][free].any():
            pinned[free] = _shared_out(before[first][free], expected[first] - np.nansum(pinned))
            before[first] = pinned
    return replace(sides, before=before)


def _shared_out(amounts: Floats, total: float) -> Floats:
    """Amounts in the same proportions that add up to the total. Those of mixed signs each move by their size."""
    shared: Floats = amounts + (total - amounts.sum()) * divide(np.abs(amounts), np.abs(amounts).sum(), 0.0)
    return shared
