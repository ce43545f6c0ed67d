"""A metric's parts hour by hour, in the business's time zone, as a whole or for each value of a dimension."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np

from kpi.metrics import MetricQuery
from kpi.numerics.robust import Floats
from kpi.observation.history import Subject
from kpi.observation.observer import Observer
from kpi.period import Period
from kpi.segment import Value


@dataclass(frozen=True)
class HourlyParts:
    """Each array has a row for each day and a column for each hour. An hour with no rows is zero."""

    parts: dict[Value, dict[str, Floats]]
    """By the dimension's value, or under None alone for the whole."""
    evidence: str


def hourly_query(subject: Subject, days: Period, split: str | None) -> MetricQuery:
    return subject.query(subject.measured, days, ("metric_time__hour", *filter(None, [split])))


def fetch_hourly(observer: Observer, subject: Subject, days: Period, splits: Sequence[str | None]) -> list[HourlyParts]:
    """One for each of `splits`, which are dimensions or None."""
    layer, names, say = observer.workspace.metrics, subject.measured, observer.wording(subject.metric)
    label, zone = say.label(observer.workspace.catalog.metric(subject.metric)), ZoneInfo(observer.settings.timezone)
    wanted = [
        (
            layer.compile(hourly_query(subject, days, split)),
            say("hours_by", label=label, dimension=say.dimension(split)) if split else say("hours_of", label=label),
        )
        for split in splits
    ]
    fetched = []
    for split, (table, evidence) in zip(splits, observer.log.run_many(wanted), strict=True):
        grids: dict[Value, Floats] = {}
        for row in table.rows:
            moment: datetime = row[0].astimezone(zone) if row[0].tzinfo else row[0]
            if moment.date() in days:
                value = row[1] if split else None
                if value not in grids:
                    grids[value] = np.zeros((days.days, 24, len(names)))
                grids[value][(moment.date() - days.start).days, moment.hour] += [
                    each or 0 for each in row[-len(names) :]
                ]
        parts = {value: {name: grid[..., at] for at, name in enumerate(names)} for value, grid in grids.items()}
        fetched.append(HourlyParts(parts, evidence))
    return fetched
