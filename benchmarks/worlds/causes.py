"""The causes that can be planted. Each takes a random generator, and returns a world with the right answer for it.

A change in the business moves the total by 5 to 10 of its usual errors, so that there is something to find.
"""

from dataclasses import dataclass, field
from datetime import timedelta

import numpy as np

from benchmarks.worlds.world import DIMENSIONS, World, ordinary_world

_LEVERS = {"visits": "visits", "orders": "rate", "cvr": "rate", "revenue": "rate", "order_value": "price"}


@dataclass
class Story:
    world: World
    metric: str
    verdict: str
    segments: list[dict] = field(default_factory=list)
    effect: str | None = None
    hypothesis: str | None = None
    onset: int = 0
    """Days from the start of the period."""


class NoRoomError(Exception):
    """This world has no segment that could carry the cause."""


def tell(kind, seed):
    random = np.random.default_rng([seed, list(KINDS).index(kind)])
    while True:
        try:
            return KINDS[kind](random)
        except NoRoomError:
            continue


def _start(random, metrics=tuple(_LEVERS), years=None):
    world = ordinary_world(random, random.random() < 0.1 if years is None else years)
    metric = str(random.choice(metrics))
    return world, metric, world.usual_error(metric, random) * random.uniform(5, 10)


def _share(world, metric, inside):
    volume = world.visits[world.week] * (1 if metric == "visits" else world.rate[world.week])
    volume = volume * (world.price[world.week] if metric in ("revenue", "order_value") else 1)
    return volume[:, inside].sum() / volume.sum()


def _segment(random, world, metric, depth, least=0.04, most=0.45, dimensions=DIMENSIONS):
    for _ in range(30):
        names, leaf = random.choice(dimensions, depth, replace=False), random.integers(world.visits.shape[1])
        segment = {str(name): world.leaves[name][leaf] for name in names}
        share = _share(world, metric, world.inside(segment))
        if least <= share <= most and not {"region", "city"} <= set(segment) and None not in segment.values():
            return segment, share
    raise NoRoomError


def _move(world, metric, inside, change, onset=0):
    """Scale the leaves from the onset so that the week's total changes by about that share."""
    factor = 1 + change / _share(world, metric, inside) * 7 / (7 - onset)
    values = getattr(world, _LEVERS[metric])
    values[world.week.start + onset :, inside] *= factor
    if not 0.1 <= factor <= 4 or world.rate.max() > 1:
        raise NoRoomError


def _effect(metric):
    return "rate" if metric in ("cvr", "order_value") else "volume"


def _one_segment(random, depth, dimensions=DIMENSIONS):
    world, metric, change = _start(random)
    segment, onset = _segment(random, world, metric, depth, dimensions=dimensions)[0], int(random.integers(3))
    _move(world, metric, world.inside(segment), change * random.choice([-1, -1, 1]), onset)
    world.draw(random)
    return Story(world, metric, "localized", [segment], _effect(metric), onset=onset)


def _null_segment(random):
    world, metric, change = _start(random, ("cvr", "order_value"))
    inside = world.inside({"channel": None})
    if _share(world, metric, inside) > 0.45:
        raise NoRoomError
    _move(world, metric, inside, -change)
    world.draw(random)
    return Story(world, metric, "localized", [{"channel": None}], "rate")


def _two_segments(random, cancel=False):
    world, metric, change = _start(random)
    same = (str(random.choice(["channel", "city"])),) if cancel or random.random() < 0.5 else None
    segments = [_segment(random, world, metric, 1, most=0.3, dimensions=same or DIMENSIONS)[0] for _ in range(2)]
    first, second = map(world.inside, segments)
    if _share(world, metric, first & second) > 0.3 * min(_share(world, metric, each) for each in (first, second)):
        raise NoRoomError
    _move(world, metric, first, -0.7 * change)
    _move(world, metric, second, 0.7 * change / (1 - 0.7 * change) * (1 if cancel else -1))
    world.draw(random)
    return Story(world, metric, "no_change" if cancel else "localized", segments, _effect(metric))


def _mix(random):
    world, metric, change = _start(random, ("cvr",))
    segment, _ = _segment(random, world, "visits", 1, most=0.25)
    inside, poorer = world.inside(segment), random.uniform(0.05, 0.4)
    world.rate[:, inside] *= poorer
    own, whole = (
        (world.visits * world.rate)[world.week][:, each].sum() / world.visits[world.week][:, each].sum()
        for each in (inside, slice(None))
    )
    if (room := 1 - own / whole - change) < 0.2:
        raise NoRoomError
    world.visits[world.week, inside] *= 1 + change / room / _share(world, "visits", inside)
    world.draw(random)
    return Story(world, metric, "localized", [segment], "mix")


def _presence(random, new):
    world, metric, change = _start(random, ("visits",))
    segment, _ = _segment(random, world, metric, 1, least=change, most=0.4, dimensions=("channel", "city"))
    world.visits[slice(world.week.start) if new else world.week, world.inside(segment)] = 0
    world.draw(random)
    return Story(world, metric, "localized", [segment], "volume")


def _broad(random):
    world, metric, change = _start(random)
    uneven = random.lognormal(0, 0.03, world.visits.shape[1])
    getattr(world, _LEVERS[metric])[world.week] *= (1 - min(change, 0.6)) * uneven
    world.draw(random)
    return Story(world, metric, "broad")


def _seasonal(random):
    world, metric, change = _start(random, years=True)
    change = min(change, 0.6) * random.choice([-1, 1] if world.rate.max() < 0.5 else [-1])
    for year in range(3):
        start = world.week.start - 364 * year
        getattr(world, _LEVERS[metric])[start : start + 7] *= 1 + change * random.uniform(0.85, 1.15)
    world.draw(random)
    return Story(world, metric, "seasonal")


def _faulty(random, metrics=("visits", "orders", "cvr", "revenue")):
    world, metric, _ = _start(random, metrics)
    return world, metric, "traffic" if metric == "visits" else "orders", int(random.integers(5))


def _missing_day(random, in_segment=False):
    world, metric, table, day = _faulty(random)
    segments = [_segment(random, world, metric, 1, least=0.15)[0]] if in_segment else []
    inside, start = world.inside(segments[0]) if segments else slice(None), world.week.start + day
    if world.amounts["orders"][world.week][:, inside].sum() < 140:
        raise NoRoomError
    world.copies[table][start : start + random.integers(1, 3), inside] = 0
    return Story(world, metric, "data_issue", segments, hypothesis="missing_rows", onset=day)


def _duplicates(random):
    world, metric, table, day = _faulty(random)
    days = world.copies[table][world.week.start + day :][: random.integers(1, 4)]
    days += random.random(days.shape) < random.uniform(0.5, 1.5)
    return Story(world, metric, "data_issue", hypothesis="duplicates", onset=day)


def _late_load(random):
    world, metric, table, _ = _faulty(random)
    world.copies[table][-1] = random.random(world.visits.shape[1]) < random.uniform(-0.1, 0.3)
    return Story(world, metric, "data_issue", hypothesis="late_rows", onset=6)


def _null_surge(random):
    world, metric, _, _ = _faulty(random, ("visits",))
    unnamed = world.inside({"channel": None})
    if _share(world, metric, unnamed) > 0.3:
        raise NoRoomError
    week, lost = world.visits[world.week], random.uniform(0.3, 0.8)
    week[:, unnamed] *= 1 + lost * week[:, ~unnamed].sum() / week[:, unnamed].sum()
    week[:, ~unnamed] *= 1 - lost
    world.draw(random)
    return Story(world, metric, "data_issue", hypothesis="null_surge")


def _broken_tracking(random):
    world, metric, change = _start(random, ("orders", "cvr"))
    segment, _ = _segment(random, world, metric, int(random.integers(1, 3)), least=change)
    inside = world.inside(segment)
    orders = world.amounts["orders"][world.week]
    orders[:, inside] = random.binomial(orders[:, inside], random.uniform(0.05, 0.2))
    return Story(world, metric, "data_issue", [segment], hypothesis="collapse")


def _quiet(random, after_incident=False):
    world, metric, change = _start(random)
    if after_incident:
        inside = world.inside(_segment(random, world, metric, 1)[0]) if random.random() < 0.5 else slice(None)
        start = world.week.start - 7 * int(random.integers(1, 6))
        getattr(world, _LEVERS[metric])[start : start + 7, inside] *= max(1 - 3 * change, 0.2)
    world.draw(random)
    return Story(world, metric, "no_change")


def onset_day(story):
    return story.world.period.start + timedelta(story.onset)


QUIET = {"quiet": _quiet, "quiet after an incident": lambda random: _quiet(random, after_incident=True)}
CAUSES = {
    "one value": lambda random: _one_segment(random, 1),
    "two crossed values": lambda random: _one_segment(random, 2),
    "a region, not its cities": lambda random: _one_segment(random, 1, ("region",)),
    "the NULL segment": _null_segment,
    "two causes": _two_segments,
    "two that cancel": lambda random: _two_segments(random, cancel=True),
    "mix": _mix,
    "new segment": lambda random: _presence(random, new=True),
    "vanished segment": lambda random: _presence(random, new=False),
    "everywhere": _broad,
    "season": _seasonal,
    "missing days": _missing_day,
    "missing days in a segment": lambda random: _missing_day(random, in_segment=True),
    "duplicates": _duplicates,
    "late load": _late_load,
    "surge of NULLs": _null_surge,
    "broken tracking": _broken_tracking,
}
KINDS = QUIET | CAUSES
