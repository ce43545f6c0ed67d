"""A shop with nothing wrong: random dimensions, sizes, weekdays, trends, holidays and noise at every level."""

from dataclasses import dataclass, field
from datetime import date, timedelta
from itertools import product

import holidays
import numpy as np

from kpi.period import Period

DIMENSIONS = ("channel", "device", "plan", "region", "city")
"""Each city lies in one region."""


@dataclass
class World:
    """Arrays are shaped (days, leaves). The means can be changed until `draw` turns them into amounts."""

    first: date
    period: Period
    leaves: dict[str, np.ndarray]
    visits: np.ndarray
    rate: np.ndarray
    price: np.ndarray
    amounts: dict[str, np.ndarray] = field(default_factory=dict)
    copies: dict[str, np.ndarray] = field(default_factory=dict)
    """By table, how many times each row was loaded."""

    @property
    def week(self):
        start = (self.period.start - self.first).days
        return slice(start, start + self.period.days)

    def inside(self, segment):
        return np.logical_and.reduce([self.leaves[name] == value for name, value in segment.items()])

    def draw(self, random):
        visits = random.poisson(self.visits * random.gamma(50, 1 / 50, self.visits.shape))
        orders = random.binomial(visits, np.clip(self.rate, 0, 1))
        # The sum of that many skewed prices.
        revenue = np.round(self.price * random.gamma(np.maximum(orders, 1e-9) / 1.5, 1.5), 2)
        self.amounts = {"visits": visits, "orders": orders, "revenue": revenue, "signups": random.binomial(orders, 0.9)}
        self.copies = {table: np.ones(visits.shape, int) for table in ("traffic", "orders", "crm")}

    def usual_error(self, metric, random):
        """The relative deviation of a week from the mean of the four before it, measured on a trial draw."""
        self.draw(random)
        weeks = min(self.week.start // 7, 16)
        totals = {
            name: values[self.week.start - 7 * weeks : self.week.start].sum(1).reshape(weeks, 7).sum(1)
            for name, values in self.amounts.items()
        }
        ratios = {"cvr": totals["orders"] / totals["visits"], "order_value": totals["revenue"] / totals["orders"]}
        series = (totals | ratios)[metric]
        errors = [np.log(series[at] / series[at - 4 : at].mean()) for at in range(4, weeks)]
        return max(float(np.sqrt(np.mean(np.square(errors)))), 0.008)


def ordinary_world(random, years=False):
    """With `years`, it has over two years of history and a yearly wave. Its last week holds no holiday."""
    closed = holidays.country_holidays("US", years=range(2018, 2026))
    while True:
        period = Period.ending(date(2022, 1, 2) + timedelta(7 * int(random.integers(150))), 7)
        if not any(day in closed for day in Period(period.shifted(-1).start, period.shifted(1).end)):
            break
    length = 7 * int(random.integers(112, 130) if years else random.integers(13, 34))
    days = Period.ending(period.end, length)
    leaves = _leaves(random, small=years)
    step = np.arange(length)[:, None]

    size = _by_value(random, leaves, 0.7) * random.lognormal(0, 0.3, len(leaves["channel"]))
    weekday = np.tile(random.lognormal(0, random.uniform(0.03, 0.25), 7), length // 7)[:, None]
    trend = np.exp(step * random.normal(0, 0.0003 if years else 0.001))
    wave = 1 + 0.08 * years * np.sin(2 * np.pi * step / 365.25 + random.uniform(0, 7))
    holiday = np.where([day in closed for day in days], random.uniform(0.5, 1), 1)[:, None]
    visits = 10 ** random.uniform(3.3, 5) * size / size.sum() * weekday * trend * wave * holiday
    odds = random.choice([0.02, 0.05, 0.1, 0.3, 5], p=[0.25, 0.3, 0.25, 0.1, 0.1]) * _by_value(random, leaves, 0.35)
    odds = odds * _wobble(random, leaves, length)
    price = random.uniform(20, 200) * _by_value(random, leaves, 0.2) * _wobble(random, leaves, length) ** 0.5
    return World(days.start, period, leaves, visits * _wobble(random, leaves, length), odds / (1 + odds), price)


def _leaves(random, small):
    def names(prefix, least, most):
        return [f"{prefix}{number}" for number in random.permutation(90)[: random.integers(least, most + 1)] + 10]

    regions = names("region", 3, 4 if small else 6)
    places = [(region, f"{city}{region[-2:]}") for region in regions for city in names("city", 2, 3 if small else 4)]
    channels = [*names("channel", 3, 4 if small else 6), None]
    rows = [(*rest, *place) for *rest, place in product(channels, names("device", 2, 3), names("plan", 2, 3), places)]
    return dict(zip(DIMENSIONS, np.array(rows, object).T, strict=True))


def _by_value(random, leaves, deviation):
    factor = 1.0
    for values in leaves.values():
        codes = np.unique(values.astype(str), return_inverse=True)[1]
        factor = factor * random.lognormal(0, deviation, codes.max() + 1)[codes]
    return factor


def _wobble(random, leaves, length):
    """Noise that lingers for days: some shared by everything, and some of each value's own."""

    def lingering(count, deviation):
        noise = random.standard_t(8, (length, count)) * deviation * 0.7
        for at in range(1, length):
            noise[at] += 0.6 * noise[at - 1]
        return noise

    noise, own = lingering(1, random.uniform(0.01, 0.04)), random.uniform(0.005, 0.03)
    for values in leaves.values():
        codes = np.unique(values.astype(str), return_inverse=True)[1]
        noise = noise + lingering(codes.max() + 1, own)[:, codes]
    return np.exp(noise)
