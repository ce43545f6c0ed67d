"""How often an experiment with no effect is called significant: `python -m benchmarks.experiments [SEED [COUNT]]`."""

import sys

import numpy as np

from kpi.numerics.comparison import Moments, doubt_between_units, planned_share

METRICS = {
    "conversions per visit": lambda means: means[1] / means[0],
    "revenue per user": lambda means: means[2],
    "revenue per order": lambda means: means[2] / means[1],
}
DESIGNS = ((2_000, 0.5), (20_000, 0.5), (20_000, 0.1))


def arms(rng, users, share):
    """Users differ widely in how often they come, how readily they buy and what they spend."""
    visits = 1 + rng.poisson(rng.lognormal(0.5, 1, users))
    orders = rng.binomial(visits, rng.beta(0.5, 4, users))
    amounts, treated = np.stack([visits, orders, orders * rng.lognormal(4, 0.8, users)]), rng.random(users) < share
    return [Moments(each.shape[1], each.sum(1), each @ each.T) for each in (amounts[:, treated], amounts[:, ~treated])]


def false_alarms(seed, count, users, share):
    """The share of experiments called significant, by metric, and of those called out of balance."""
    rng, alarms = np.random.default_rng(seed), dict.fromkeys([*METRICS, "sample ratio"], 0.0)
    for _ in range(count):
        first, second = arms(rng, users, share)
        alarms["sample ratio"] += (planned_share(first.count, second.count) is None) / count
        for name, value_of in METRICS.items():
            gap = value_of(first.sums / first.count) - value_of(second.sums / second.count)
            alarms[name] += (abs(gap) > doubt_between_units(first, second, value_of).margin) / count
    return alarms


if __name__ == "__main__":
    seed, count = [*map(int, sys.argv[1:]), *(1, 2000)[len(sys.argv) - 1 :]]
    for users, share in DESIGNS:
        rates = ", ".join(f"{name} {rate:.1%}" for name, rate in false_alarms(seed, count, users, share).items())
        print(f"{users:,} users, {share:.0%} treated: {rates}")
