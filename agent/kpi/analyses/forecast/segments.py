"""Which segments are behind: their plan or, with none, what was expected of them when the period began."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta

from kpi.analyses.forecast.landing import Landing
from kpi.analyses.forecast.projection import Projection, ShortHistoryError, project
from kpi.observation.history import History
from kpi.observation.observer import Observer
from kpi.observation.panel import fetch_panel
from kpi.observation.plan import NoPlanError, Plan
from kpi.period import Period
from kpi.wording import Quantity

_MOST_SEGMENTS = 12
_MOST_DIMENSIONS = 3


@dataclass(frozen=True)
class Standing:
    so_far: Quantity
    forecast: Quantity
    reference: Quantity
    """Its role is `plan` or `expected`."""
    shortfall: float
    """How far it is on the wrong side of its reference. A ratio's is weighted by the segment's size."""
    is_behind: bool
    """Against an earlier forecast, only a gap beyond that forecast's usual error counts."""

    @property
    def gap(self) -> Quantity:
        return self.forecast.minus(self.reference)


def standings(
    observer: Observer, history: History, landing: Landing, period: Period, through: date, by: Sequence[str]
) -> list[Standing]:
    """Worst first, in the dimension asked for or else in the one where a segment is furthest behind."""
    subject, plan = history.subject, None
    # A running total by segment takes the warehouse many times as long, so it has to be asked for.
    is_costly = any(part.kind == "cumulative" for part in subject.formula.parts)
    if subject.over_time == "mean" or not landing.projection.seen or (is_costly and not by):
        return []
    if landing.target and landing.target.role == "plan":
        plan = Plan(observer, subject)
    usable = observer.dimensions(subject.metric)
    planned = [name for name in (plan.dimensions if plan else ()) if name in usable]
    found = []
    for name in by or (planned or list(usable))[:_MOST_DIMENSIONS]:
        rows = sorted(
            _within(observer, history, landing, period, through, name, plan), key=lambda each: -each.shortfall
        )
        if len(rows) > 1:
            found.append(rows)
    # A segment is the more telling, the fewer of the others share its shortfall.
    return max(found, key=lambda rows: rows[0].shortfall - rows[1].shortfall, default=[])


def _within(
    observer: Observer, history: History, landing: Landing, period: Period, through: date, name: str, plan: Plan | None
) -> Iterator[Standing]:
    subject, planned = history.subject, None
    reach = history.timeline.period(0, len(history.series))
    panel = fetch_panel(observer, subject, [name], reach, history, _MOST_SEGMENTS)
    with suppress(NoPlanError):
        planned = plan.over(period, [name]) if plan else None
    projected: list[tuple[History, Projection, Quantity, float]] = []
    for each in panel.histories if len(panel.histories) > 1 else ():
        segment, noise = each.subject.segment, 0.0
        topic = replace(landing.topic, segment=segment, queries=(each.evidence,))
        with suppress(ShortHistoryError):
            if planned:
                values = dict(zip(planned.segments, planned.values.tolist(), strict=True))
                reference = replace(planned.topic, segment=segment).value("plan", values.get((segment[name],)))
            else:
                at_start = project(observer, each, period, period.start - timedelta(1))
                reference, noise = topic.value("expected", at_start.forecast), at_start.doubt.deviation
            projected.append((each, project(observer, each, period, through), reference, noise))

    # Each keeps its own forecast, unscaled, so that it reads the same here as when it is asked about alone.
    for each, own, reference, noise in projected:
        topic, forecast = replace(landing.topic, segment=each.subject.segment, queries=(each.evidence,)), own.forecast
        shortfall = 0.0 if reference.value is None else (reference.value - forecast) * (-1 if landing.is_ceiling else 1)
        is_behind = shortfall > noise
        if ratio := subject.formula.ratio:
            start, _ = history.timeline.span(period)
            own_size, size = (one.series.parts[ratio[1].name][start:][: own.seen].sum() for one in (each, history))
            shortfall *= own_size / size if size else 0
        yield Standing(
            topic.value("so_far", own.so_far), topic.value("forecast", forecast), reference, shortfall, is_behind
        )
