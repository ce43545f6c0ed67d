"""Segments by day on which impacts and forecasts are scored: simulated, or real ones from a folder."""

import json
from dataclasses import dataclass
from datetime import date, timedelta

import duckdb
import numpy as np

from kpi.calendar.public_holidays import holidays_of
from kpi.numerics.forecast import Rhythm


@dataclass(frozen=True)
class Panel:
    name: str
    first: date
    country: str
    values: np.ndarray
    """A row for each segment, largest first."""

    def rhythm(self):
        days = [self.first + timedelta(at) for at in range(self.values.shape[1])]
        names = holidays_of(self.country, days[0].year, days[-1].year)
        month_days = [-1 if (day + timedelta(1)).day == 1 else day.day for day in days]
        return Rhythm(7, 364, [names.get(day, "") for day in days], month_days)


def simulated(rng, days=800):
    """Counts with weekdays, a season, holidays, pay days, a trend, swings, and at times a billing day."""
    segments, steps = int(rng.choice([2, 4, 12, 30])), np.arange(days)
    panel = Panel("simulated", date(2021, 1, 4) + timedelta(int(rng.integers(365))), "US", np.zeros((segments, days)))
    rhythm = panel.rhythm()
    month_days = np.array(rhythm.month_days)

    def swings(count, size):
        shocks = rng.normal(0, size * 0.44, (count, days))
        for at in steps[1:]:
            shocks[:, at] += 0.9 * shocks[:, at - 1]
        return shocks

    shared = (
        rng.uniform(0, 0.2) * np.sin(2 * np.pi * (steps / 365.25 + rng.random()))
        + rng.uniform(0, 0.08) * np.cos(2 * np.pi * month_days / 31)
        + rng.normal(0, 0.001) * steps
        + rng.uniform(-0.7, 0.1) * (np.array(rhythm.holidays) != "")
        + rng.choice([0, 0, 1.2]) * (month_days == 1)
        + swings(1, rng.uniform(0.01, 0.06))
    )
    weekdays = (rng.normal(0, 0.2, 7) + rng.normal(0, 0.05, (segments, 7)))[:, steps % 7]
    sizes = np.sort(rng.lognormal(6, 0.8, segments))[::-1, None]
    logs = rng.uniform(0.7, 1.3, (segments, 1)) * shared + weekdays + swings(segments, 0.025)
    panel.values[:] = rng.poisson(sizes * np.exp(logs))
    return panel


def real(folders):
    """One for each dimension of each daily or hourly Parquet file that a folder's `index.json` describes."""
    for index in (folder / "index.json" for folder in folders if (folder / "index.json").exists()):
        for name, about in json.loads(index.read_text()).items():
            for dimension in about["dimensions"] if about["grain"] != "month" else ():
                facts = duckdb.read_parquet(str(index.with_name(f"{name}.parquet")))
                rows = facts.aggregate(f"happened_at::date, {dimension}, sum(amount)").fetchall()
                first, names = min(row[0] for row in rows), sorted({row[1] for row in rows})
                values = np.zeros((len(names), (max(row[0] for row in rows) - first).days + 1))
                for day, value, amount in rows:
                    values[names.index(value), (day - first).days] = amount
                yield Panel(name, first, about["country"], values[np.argsort(-values.sum(1))][:41])


def drawn(draw):
    """Each panel with the generator from which to draw a case's day."""
    rng = np.random.default_rng(draw.seed)
    for _ in range(draw.size):
        yield simulated(rng), rng
    for panel in real(draw.folders):
        yield from [(panel, rng)] * draw.size
