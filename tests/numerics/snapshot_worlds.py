"""Simulated pairs of snapshots, with causes planted in them."""

from itertools import product

import numpy as np

from kpi.numerics.snapshot import Snapshots

KINDS = ("counts", "counts, forecast", "uneven counts", "money", "money, forecast", "profit", "rate", "order value")
DRIFTING = "drifting counts"
"""Each value of each dimension strays by 5%, which adding up its leaves doesn't remove."""
MEAN_ORDER = float(np.exp(3 + 1.2**2 / 2))


def snapshots(codes, *measures):
    """Dimensions are named a, b, c..., and each value is its own code."""
    codes = np.asarray(codes)
    dimensions = {chr(ord("a") + at): range(column.max() + 1) for at, column in enumerate(codes.T)}
    return Snapshots(dimensions, codes, np.array(measures, float))


def grid(*shape):
    return np.array(list(product(*map(range, shape))))


def within(codes, segment):
    return np.all([codes[:, ord(name) - ord("a")] == value for name, value in segment.items()], axis=0)


def world(random, kind, shape, events, causes=(), variety=1.0):
    """Leaves of uneven size with `events` on average. Each cause is a segment and the factor on its measure.

    `variety` scales how much the values differ in size and rate.
    """
    codes = grid(*shape)

    def by_value(spread):
        return np.prod([random.lognormal(0, spread, size)[codes[:, at]] for at, size in enumerate(shape)], axis=0)

    size, rate, factor = by_value(0.7 * variety), np.minimum(0.05 * by_value(0.5 * variety), 0.5), np.ones(len(codes))
    size *= events / size.mean()
    for segment, multiple in causes:
        factor[within(codes, segment)] *= multiple

    def money(orders):
        few = np.where(orders < 200, orders, 0)
        summed = np.bincount(np.repeat(np.arange(len(few)), few), random.lognormal(3, 1.2, few.sum()), len(few))
        many = orders - few
        return summed + MEAN_ORDER * (many + 1.8 * np.sqrt(many) * random.normal(size=len(many)))

    def side(factor):
        if kind == "rate":
            visits = random.poisson(size / 0.05)
            return [random.binomial(visits, np.minimum(rate * factor, 1)), visits]
        if kind == "order value":
            orders = random.poisson(size)
            return [money(orders) * rate * 100 * factor, orders]
        if kind == "profit":
            return [(money(random.poisson(size)) - money(random.poisson(size * rate * 10))) * factor]
        unevenness = random.lognormal(0, 0.1, len(size)) if kind == "uneven counts" else 1
        drift = by_value(0.05) if kind == DRIFTING else 1
        orders = random.poisson(size * factor * unevenness * drift)
        return [money(orders) if kind.startswith("money") else orders]

    forecast = [size * (MEAN_ORDER if kind.startswith("money") else 1)]
    return snapshots(codes, *side(factor), *(forecast if kind.endswith("forecast") else side(1)))
