"""The histories of a metric's largest segments, from one query, and the calendar that a history is forecast on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta

import numpy as np

from kpi.numerics.forecast import Rhythm
from kpi.observation.history import History, Subject, read_history
from kpi.observation.observer import Observer
from kpi.period import Period
from kpi.segment import as_value

_STEPS_IN_YEAR = {"day": 364, "week": 52, "month": 12, "quarter": 4, "year": 1}


@dataclass(frozen=True)
class Panel:
    histories: tuple[History, ...]
    """The largest first. Each one's subject names its segment."""
    complete: bool
    """Whether no smaller segment was left out."""


def fetch_panel(
    observer: Observer, subject: Subject, dimensions: Sequence[str], reach: Period, like: History, most: int
) -> Panel:
    """`like` gives the timeline. The segments are ranked inside the warehouse, however many there are."""
    name, daily = observer.workspace.warehouse.syntax.name, subject.daily(reach)
    keys = ", ".join(map(name, dimensions))
    ratio = subject.formula.ratio
    size = (ratio[1].name if ratio else subject.measured[0]) if subject.over_time == "sum" else daily.metrics[-1]
    compiled = observer.workspace.metrics.compile(replace(daily, by=(subject.time, *dimensions), order=()))
    sql = (
        f"select * from (\nselect sized.*, dense_rank() over (order by size desc, {keys}) as place from (\n"
        f"select daily.*, sum(coalesce(abs({name(size)}), 0)) over (partition by {keys}) as size from (\n"
        f"{compiled}\n) as daily\n) as sized\n) as ranked\nwhere place <= {most + 1}\norder by 1 desc, place"
    )
    say = observer.wording(subject.metric)
    label = say.label(observer.workspace.catalog.metric(subject.metric))
    purpose = say("purpose.daily", label=say("subject", label=label, scope=say.listed(map(say.dimension, dimensions))))
    table, evidence = observer.log.run(sql, purpose)
    rows: dict[int, list[tuple[object, ...]]] = {}
    for row in table.rows:
        rows.setdefault(row[-1], []).append(row)
    columns = (subject.time, *dimensions, *daily.metrics, "size", "place")
    histories = []
    for place in sorted(rows)[:most]:
        segment = {**subject.segment, **dict(zip(dimensions, map(as_value, rows[place][0][1:]), strict=False))}
        own = replace(table, columns=columns, rows=rows[place])
        histories.append(read_history(replace(subject, segment=segment), own, evidence, reach, {}, like=like))
    return Panel(tuple(histories), len(rows) <= most)


def is_flow(subject: Subject) -> bool:
    """Whether the metric is an amount that days add up to, as revenue less cost is and a rate is not."""
    if subject.over_time != "sum":
        return False
    one, other = (
        {name: np.array(at + 2.0) ** power for at, name in enumerate(subject.measured)} for power in (1.0, 2.5)
    )
    both = {name: one[name] + other[name] for name in one}
    evaluate = subject.formula.evaluate
    return bool(np.isclose(evaluate(one) + evaluate(other), evaluate(both)))


def rhythm_of(observer: Observer, history: History, first: int, count: int) -> Rhythm:
    """For so many steps of the history's timeline from `first`, which may run past its end."""
    timeline = history.timeline
    year = _STEPS_IN_YEAR[timeline.grain]
    if timeline.grain != "day":
        return Rhythm(1, year)
    days = timeline.period(first, count)
    names = observer.workspace.calendar.holidays(days)
    month_days = [-1 if (day + timedelta(1)).day == 1 else day.day for day in days]
    return Rhythm(7, year, [names.get(day, "") for day in days], month_days)
