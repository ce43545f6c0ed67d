"""Values of one dimension that took another's place: renamed, merged or split, or forever coming and going.

Arrays are shaped (values, times), oldest first, and hold each value's volume per day.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

import numpy as np

from kpi.numerics.robust import Floats, Mask, divide, spread
from kpi.policy import labels

_MOST_MOVERS = 40


@dataclass(frozen=True)
class Handover:
    """At `time`, volume passed from the values `old` to the values `new`."""

    old: tuple[int, ...]
    new: tuple[int, ...]
    time: int


@dataclass(frozen=True)
class Roles:
    """By value, the part that it may take in a handover."""

    eligible: Mask
    """Any at all."""
    movable: Mask
    """That of coming or going."""
    gone: Mask
    """It left during the last time."""


def lifetimes(volume: Floats, absent: float) -> tuple[np.ndarray, np.ndarray]:
    """Each value's first time, and the time after its last. It is there when it has over `absent` of its peak share."""
    share = divide(volume, volume.sum(0), 0.0)
    there = share > absent * share.max(1, keepdims=True)
    return there.argmax(1), volume.shape[1] - there[:, ::-1].argmax(1)


def find_handovers(volume: Floats, names: Sequence[str], roles: Roles) -> list[Handover]:
    """Those that the names show come first, and then those that the volumes do, in the order of time.

    >>> volume = np.array([[5.0, 5, 5, 0], [0, 0, 0, 5], [9, 9, 9, 9]])
    >>> find_handovers(volume, "abc", Roles(np.ones(3, bool), np.ones(3, bool), np.zeros(3, bool)))
    [Handover(old=(0,), new=(1,), time=3)]
    """
    volume, found = volume.copy(), []

    def join(handover: Handover) -> None:
        heir, *others = (*handover.new, *handover.old)
        volume[heir] += volume[others].sum(0)
        volume[others] = 0
        found.append(handover)

    for handover in list(_respellings(volume, names)):
        join(handover)
    for time in range(1, volume.shape[1]):
        while best := _likeliest(volume, names, roles, time):
            join(best)
            roles = replace(roles, gone=roles.gone & ~np.isin(np.arange(len(volume)), best.old))
    return found


def passing_values(volume: Floats, eligible: Mask) -> Mask:
    """In a dimension that keeps getting new values, as app versions and campaigns do, those that came or went."""
    first, stop = lifetimes(volume, labels.FADED)
    times, larger = volume.shape[1], eligible & (_peak_share(volume) >= labels.LEAST_SHARE)
    if len(set(first[larger & (first > 0)])) < labels.TURNOVER_ARRIVALS:
        return np.zeros(len(volume), bool)
    # A value that was there all along, and is gone only now, has closed.
    passing: Mask = (first > 0) | (stop < times - 1)
    return passing


def _peak_share(volume: Floats) -> Floats:
    peak: Floats = divide(volume, volume.sum(0), 0.0).max(1)
    return peak


def plain_name(name: str) -> str:
    """The name without its case, spacing and width. A short one keeps its dashes, since A- is not A."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    return re.sub(r"[\s_\0-]" if len(folded) > 3 else r"[\s\0]", "", folded)


def _respellings(volume: Floats, names: Sequence[str]) -> Iterator[Handover]:
    """Names that differ only in case or spacing, where the volume went from some of them to another."""
    alike = defaultdict(list)
    for at in np.argsort(-volume.sum(1), kind="stable")[: labels.MOST_VALUES].tolist():
        alike[plain_name(names[at])].append(at)
    for group in (each for plain, each in alike.items() if plain and len(each) > 1):
        times = np.flatnonzero(volume[group].sum(0) > 0)
        share = divide(volume[group], volume[group].sum(0), 0.0)[:, times]
        if len(times) and (rise := share[:, -1] - share[:, 0]).max() >= labels.RESPELT_SHARE:
            heir = int(rise.argmax())
            time = times[(share[heir] - share[heir, 0] > rise[heir] / 10).argmax()]
            yield Handover(tuple(each for each in group if each != group[heir]), (group[heir],), int(time))


def _likeliest(volume: Floats, names: Sequence[str], roles: Roles, time: int) -> Handover | None:
    """The values that best make up for one that came or went at this time, if any do."""
    (first, stop), peak, last = lifetimes(volume, labels.ABSENT), _peak_share(volume), volume.shape[1] - 1
    before = volume[:, max(time - labels.TIMES_COMPARED, 0) : time].mean(1)
    after = volume[:, time : time + labels.TIMES_COMPARED].mean(1)
    came, went = first == time, (first < time) & ((stop == time) | (roles.gone & (stop > last) & (time == last)))
    movers = np.flatnonzero((came | went) & roles.eligible & roles.movable & (peak > 0))
    movers = movers[np.argsort(-np.abs(after - before)[movers], kind="stable")][:_MOST_MOVERS]
    arrivals = np.zeros(last + 1)
    np.maximum.at(arrivals, first, peak * (first > 0) * (first != time))
    steady = roles.eligible & (first < time) & (stop > time) & ~went
    for mover in movers[peak[movers] >= max(labels.LEAST_SHARE, labels.BEYOND_TURNOVER * np.sort(arrivals)[-2])]:
        others = [at for at in movers.tolist() if came[at] != came[mover]]
        partners = _moved_the_other_way(volume, before, after, time, steady, -1 if came[mover] else 1)
        groups = [[at] for at in (*others, *partners)]
        groups += [others[:count] + partners[:more] for count in range(len(others) + 1) for more in range(4)]
        costs = [
            (cost, group)
            for group in filter(None, groups)
            if (cost := _cost(before, after, names, int(mover), group, set(group) <= set(others))) is not None
        ]
        whole = [at for at in movers.tolist() if at != mover]
        if not costs and others and _cost(before, after, names, int(mover), whole, False) is not None:
            costs = [(0.0, whole)]
        if costs:
            members = sorted([int(mover), *min(costs)[1]], key=lambda at: -after[at])
            gained = [at for at in members if came[at] or (came[mover] == went[at] and not came[mover])]
            return Handover(tuple(at for at in members if at not in gained), tuple(gained), time)
    return None


def _moved_the_other_way(volume: Floats, before: Floats, after: Floats, time: int, steady: Mask, way: int) -> list[int]:
    """Values that stayed, and gained or lost far more than they do from one time to the next. Largest first."""
    earlier = divide(volume[:, :time], volume[:, :time].sum(0), 0.0) * before.sum()
    noise = spread(np.diff(earlier)) if time > 2 else np.zeros(len(volume))
    change = way * (after - before)
    clear = steady & (change > np.maximum(labels.PARTNER_DEVIATIONS * noise, labels.PARTNER_CHANGE * before))
    order: list[int] = np.argsort(-change * clear, kind="stable")[: min(int(clear.sum()), 3)].tolist()
    return order


def _cost(
    before: Floats, after: Floats, names: Sequence[str], mover: int, group: list[int], clean: bool
) -> float | None:
    """How badly the group makes up for the mover, or None if it doesn't. In a `clean` one, all came or went too."""
    members = [mover, *group]
    # How everything grew meanwhile is shown by the steadiest of the others, since a real cause may have struck some.
    was, now = (np.append(each, each.sum()) for each in (np.delete(before, members), np.delete(after, members)))
    growths = divide(now, was)[was >= labels.LEAST_REST * before.sum()]
    growth = growths[np.abs(growths - 1).argmin()] if len(growths) and before.sum() else 1.0
    change = (after - growth * before)[members]
    gained, lost = change[change > 0].sum(), -change[change < 0].sum()
    balance = float(divide(min(gained, lost), max(gained, lost), 0.0))
    is_large = max(gained, lost) >= labels.LARGE_SHARE * before.sum()
    if balance < (labels.CLEAN_BALANCE if clean and is_large else labels.BALANCE):
        return None
    likeness = min(SequenceMatcher(None, plain_name(names[mover]), plain_name(names[at])).ratio() for at in group)
    cost = labels.COST_OF_A_VALUE * len(group) + labels.COST_OF_A_PARTNER * (not clean)
    return 1 - balance + cost - labels.WORTH_OF_A_NAME * likeness
