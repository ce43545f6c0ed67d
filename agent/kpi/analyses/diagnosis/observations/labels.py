"""The cube with each renamed value joined to its old name, and without the values that merely come and go."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from kpi.numerics.robust import Floats, Mask, divide
from kpi.numerics.succession import Handover, Roles, find_handovers, lifetimes, passing_values, plain_name
from kpi.observation.cube import Cube
from kpi.observation.movement import Movement
from kpi.policy import changes, drivers, labels
from kpi.segment import Value, is_blank

_LAST_DAYS = 3


@dataclass(frozen=True)
class Relabelling:
    """The values `old` gave their volume to `new`, on `day` or in its week. The cube holds them all as `name`."""

    dimension: str
    old: tuple[Value, ...]
    new: tuple[Value, ...]
    name: Value
    day: date
    is_partial: bool
    """Whether some of `old` live on."""
    is_merge: bool
    """Whether some of `new` were there before."""

    @property
    def is_doubtful(self) -> bool:
        """A shop that closes and sends its customers next door leaves the same rows as two names made one."""
        return self.is_merge and len({plain_name(str(each)) for each in (*self.old, *self.new)}) > 1


@dataclass(frozen=True)
class Labels:
    cube: Cube
    relabellings: tuple[Relabelling, ...] = ()
    turning_over: tuple[str, ...] = ()
    """The dimensions whose passing values were pooled."""
    newly_filled: tuple[str, ...] = ()
    """Those that were empty until lately, and so were pooled whole."""

    @property
    def spellings(self) -> dict[tuple[str, Value], tuple[Value, ...]]:
        """For each value that the cube joined, every name that it went by and that SQL can carry."""
        found: dict[tuple[str, Value], tuple[Value, ...]] = {}
        for each in self.relabellings:
            names = [name for value in (*each.new, *each.old) for name in found.get((each.dimension, value), [value])]
            found[each.dimension, each.name] = tuple(name for name in dict.fromkeys(names) if not has_nul(name))
        return found


def has_nul(value: Value) -> bool:
    return isinstance(value, str) and "\0" in value


def join_labels(cube: Cube, movement: Movement) -> Labels:
    found: list[Relabelling] = []
    turning_over, newly_filled, oldest = [], [], date.min
    for at, name in enumerate(cube.dimensions):
        values = _Values(cube, movement, at)
        into, pool = np.arange(len(values.names)), np.array([has_nul(each) for each in values.names], bool)
        if filled := values.filled_since():
            if sum(block.start > filled for block in cube.blocks) <= drivers.FEWEST_WEEKS:
                cube = cube.joined(at, into, np.ones(len(into), bool))
                newly_filled.append(name)
                continue
            oldest = max(oldest, filled)
        for handover in values.handovers():
            relabelling, heir = values.described(handover)
            into[np.isin(into, into[[*handover.old, *handover.new]])] = heir
            found.append(relabelling)
        joined = np.bincount(into, minlength=len(into)) != 1
        if (
            passing := passing_values(values.volume, values.eligible & values.named & ~joined) & values.named & ~joined
        ).any():
            turning_over.append(name)
            if (cause := values.cause_among(np.flatnonzero(passing).tolist())) is not None:
                passing[cause], oldest = False, max(oldest, values.arrival(cause))
            pool |= passing
        if joined.any() or pool.any():
            cube = cube.joined(at, into, pool[into])
    return Labels(_since(cube, oldest), tuple(found), tuple(turning_over), tuple(newly_filled))


def with_names(cube: Cube, relabellings: Sequence[Relabelling]) -> Labels:
    """The cube with the values joined that another cube showed to be one."""
    for each in (each for each in relabellings if each.dimension in cube.dimensions):
        at = cube.dimensions.index(each.dimension)
        if codes := [code for code, value in enumerate(cube.values[at]) if value in (*each.old, *each.new)]:
            into, values = np.arange(len(cube.values[at])), list(cube.values)
            heir = next((code for code in codes if values[at][code] == each.name), codes[0])
            into[codes], values[at] = heir, (*values[at][:heir], each.name, *values[at][heir + 1 :])
            cube = replace(cube, values=tuple(values)).joined(at, into, np.zeros(len(into), bool))
    return Labels(cube, tuple(relabellings))


def _since(cube: Cube, day: date) -> Cube:
    """A passing value that is a cause, or a new column, is compared only with the weeks in which it was there."""
    kept = [at for at, block in enumerate(cube.blocks) if at < 2 or block.start > day]
    if len(kept) == len(cube.blocks) or day >= cube.blocks[0].start:
        return cube
    amounts, rows = ({name: each[:, kept] for name, each in table.items()} for table in (cube.amounts, cube.rows))
    return replace(cube, blocks=tuple(cube.blocks[at] for at in kept), amounts=amounts, rows=rows)


class _Values:
    """One dimension of the cube, by value and by block in the order of time."""

    def __init__(self, cube: Cube, movement: Movement, at: int) -> None:
        self._cube, self._movement, self._at, self.names = cube, movement, at, cube.values[at]
        formula = movement.history.subject.formula
        part = formula.ratio[1] if formula.ratio else formula.parts[0]
        earlier = [block for block in range(1, len(cube.blocks)) if cube.blocks[block].start < cube.blocks[0].start]
        self._order = [*sorted(earlier, key=lambda block: cube.blocks[block].start), 0]
        days = np.array([cube.blocks[block].days for block in self._order])
        self._daily_rows, rows = self._by_value(cube.daily_rows[part.model]), self._by_time(cube.rows[part.model])
        amounts = self._by_time(cube.amounts[part.name]) if part.additive and part.name in cube.amounts else rows
        # In a table of daily totals the rows stay as they were, and only the amounts show where the volume went.
        is_volume = amounts.clip(max=0).sum() > -amounts.sum() / 100 and amounts.sum() > rows.sum()
        self.volume = (amounts.clip(min=0) if is_volume else rows) / days
        per_day = rows.sum(0) / days
        is_totals = is_volume and per_day[:-1].std() < per_day.mean() / 20 if earlier else False
        self.named = np.array([not is_blank(each) for each in self.names], bool)
        self.eligible: Mask = is_totals | (rows.sum(1) >= labels.FEWEST_ROWS)
        loaded = self._daily_rows[:, self._daily_rows.sum(0) > 0]
        self._gone = (loaded[:, -_LAST_DAYS:].sum(1) == 0) & (loaded.shape[1] > 0)
        # A station that is shut still has its rows, of zero. A name that was dropped has none.
        self._movable = self._gone | ((rows / days).min(1) <= labels.ABSENT * (rows / days).max(1))

    def _by_value(self, table: Floats) -> Floats:
        codes = self._cube.codes[:, self._at]
        return np.stack([np.bincount(codes, column, len(self.names)) for column in table.T], axis=1)

    def _by_time(self, table: Floats) -> Floats:
        return self._by_value(table[:, self._order])

    def handovers(self) -> list[Handover]:
        """Without a split in which one new value made the metric move: that value is a cause, and not a new name."""
        names = ["(blank)" if is_blank(each) else str(each) for each in self.names]
        found = find_handovers(self.volume, names, Roles(self.eligible, self._movable, self._gone))
        # Rows that lost their value were not renamed.
        found = [each for each in found if self.named[[*each.new]].all() or not self.named[[*each.old]].any()]
        is_ratio = self._movement.history.subject.formula.ratio is not None
        return [each for each in found if not is_ratio or self.cause_among([*each.old, *each.new]) not in each.new]

    def filled_since(self) -> date | None:
        """The block in which a column that had been empty began to be filled. New traffic leaves the empty rows be."""
        named, blank = self.volume[self.named].sum(0), self.volume[~self.named].sum(0)
        empty = np.flatnonzero((named <= labels.ABSENT * blank) & (blank > 0))
        if not len(empty) or (last := int(empty[-1])) == len(named) - 1:
            return None
        lost = blank[last] - blank[-1]
        is_filled = min(lost, named[-1]) >= max(labels.FILLED * blank[last], max(lost, named[-1]) / 2)
        return self._cube.blocks[self._order[last + 1]].start if is_filled else None

    def arrival(self, code: int) -> date:
        first = int(lifetimes(self.volume, labels.FADED)[0][code])
        return self._cube.blocks[self._order[first]].start if first else date.min

    def described(self, handover: Handover) -> tuple[Relabelling, int]:
        """With the code of the value whose name the others take: the new one, or for a split the old."""
        old, new, time = list(handover.old), list(handover.new), handover.time
        first, stop = lifetimes(self.volume, labels.ABSENT)
        is_partial = bool(((stop[old] == self.volume.shape[1]) & ~self._gone[old]).any())
        by_name = str(self.names[old[0]]).casefold() == str(self.names[new[0]]).casefold()
        is_split = len(old) == 1 and (len(new) > 1 or (is_partial and not by_name))
        heir = old[0] if is_split or has_nul(self.names[new[0]]) else new[0]
        day = self._cube.blocks[self._order[time]].start
        if time == len(self._order) - 1 and self._daily_rows[new, 0].sum() == 0:
            day = self._cube.days[int((self._daily_rows[new].sum(0) > 0).argmax())].start
        names = (tuple(self.names[code] for code in codes) for codes in (old, new))
        is_merge = bool((first[new] < time).any())
        dimension = self._cube.dimensions[self._at]
        return Relabelling(dimension, next(names), next(names), self.names[heir], day, is_partial, is_merge), heir

    def cause_among(self, codes: Sequence[int]) -> int | None:
        """The one of some values that alone makes most of the gap, with none of the others making up for it."""
        movement, subject = self._movement, self._movement.history.subject
        if abs(movement.z) < changes.MOVED_Z or self.volume.shape[1] < 2 or not subject.adds_up:
            return None
        if ratio := subject.formula.ratio:
            tops, bottoms = (self._by_value(self._cube.amounts[part.name][:, :1])[:, 0] for part in ratio[:2])
            top, bottom = tops[codes], bottoms[codes]
            others = divide(top.sum() - top, bottom.sum() - bottom)
            # One that has replaced all of the others has nothing left to be compared with.
            others = np.where(bottom < (1 - labels.LEAST_REST) * bottom.sum(), others, np.nan)
            shares = np.nan_to_num(ratio[2] * (top - others * bottom) / bottoms.sum() / movement.gap)
        else:
            shares = self._shares_of_last_change()[codes]
            # A version that fades while a channel falls can seem to make that fall.
            rivals = (_Values(self._cube, movement, at) for at in range(len(self._cube.dimensions)) if at != self._at)
            if shares.max() >= labels.OWN_CHANGE and any(each.has_a_cause() for each in rivals):
                return None
        return codes[int(shares.argmax())] if shares.max() >= labels.OWN_CHANGE else None

    def has_a_cause(self) -> bool:
        return bool(self._shares_of_last_change().max() >= labels.OWN_CHANGE)

    def _shares_of_last_change(self) -> Floats:
        """Each value's part of the change since the block before, where it moved alone and no other made up for it."""
        before, now = self.volume[:, -2:].T
        shares = divide(now - before, now.sum() - before.sum(), 0.0)
        is_alone = (shares > 2 * divide(before, before.sum(), 0.0)) & (shares > -3 * shares.clip(max=0).sum())
        alone: Floats = shares * is_alone * ((now.sum() - before.sum()) * self._movement.gap > 0)
        return alone
