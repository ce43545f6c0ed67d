"""A public holiday or the time of year did it."""

from dataclasses import replace
from datetime import date

import numpy as np

from kpi.analyses.diagnosis.finding import Finding
from kpi.analyses.diagnosis.observations import Observations
from kpi.analyses.diagnosis.observations.earlier_years import holidays_in
from kpi.analyses.diagnosis.observations.leaders import is_concentrated, leading_drivers
from kpi.analyses.diagnosis.observations.peaks import find_missed_peak
from kpi.numerics.expectation import Forecast
from kpi.numerics.robust import Floats, divide
from kpi.numerics.season import EarlierYears, Season, best_season, could_be_a_season, earlier_gaps
from kpi.observation.movement import Movement, measure_movement
from kpi.observation.panel import is_flow
from kpi.observation.query_log import cite
from kpi.period import Period
from kpi.policy import changes, seasons, verdicts
from kpi.segment import Segment
from kpi.wording import Day, Listed, Words, days, phrase, sentence


def examine(seen: Observations) -> Finding | None:
    movement = seen.movement
    if not movement.moved or movement.actual is None or movement.expected is None or not movement.variation:
        return None
    if recurring := _recurring_days(seen):
        cause = phrase("calendar.recurring", days=days(recurring))
        return Finding("calendar", "supported", sentence(cause), movement.evidence, explains=True, cause=cause)
    holidays = holidays_in(seen.observer, movement)
    season = best_season(seen.earlier_years, movement.actual, movement.expected, movement.variation)
    names = Listed([*holidays.values()], 3) if holidays and seen.history.timeline.grain == "day" else ""
    is_the_holiday = bool(names) and _only_holidays_moved(seen)
    if season and (season.accounts or not is_the_holiday or season.share > verdicts.HOLIDAY_WITHOUT_PRECEDENT):
        return _from_earlier_years(seen, season, names)
    if is_the_holiday:
        detail, cause = phrase("calendar.holiday", holidays=names), phrase("calendar.holiday_cause", holidays=names)
        return Finding("calendar", "supported", detail, movement.evidence, explains=True, cause=cause, brief=cause)
    if not seen.workspace.calendar.country:
        return Finding("calendar", "untested", phrase("calendar.unknown"))
    if not names and (near := _holiday_close_by(seen)):
        words: dict[str, Words] = {"holiday": near[1], "day": Day(near[0])}
        return Finding(
            "calendar", "untested", phrase("calendar.near", **words), aside=phrase("calendar.near_aside", **words)
        )
    detail = phrase("calendar.not_the_holiday", holidays=names) if names else phrase("calendar.no_holiday")
    return Finding("calendar", "rejected", detail, movement.evidence)


def list_years(seen: Observations, years: Season | EarlierYears) -> Words:
    timeline, each_year = seen.history.timeline, []
    for origin, gap in zip(map(int, years.origins), map(float, years.gaps), strict=True):
        then = replace(seen.movement.topic, period=timeline.period(origin, seen.movement.expectation.length))
        change = then.gap("gap", gap) if seen.history.series.signed else then.change("change", gap)
        each_year.append(phrase("calendar.year", year=timeline.day(origin).year, change=change))
    return Listed(each_year)


def _recurring_days(seen: Observations) -> list[date]:
    """A billing day or the like that only one of two periods holds, if that accounts for the change between them."""
    series, timeline, reference = seen.history.series, seen.history.timeline, seen.movement.reference.period
    if not reference or not series.cycle_days.any():
        return []
    spans = [timeline.span(each) for each in (seen.period, reference)]
    found = [first + np.flatnonzero(series.cycle_days[first : first + count]) for first, count in spans]
    if min(spans)[0] < 0 or len(found[0]) == len(found[1]) or all(series.main_cycle(*each) is None for each in spans):
        return []
    now, then = (measure_movement(seen.history, each) for each in (seen.period, reference))
    is_explained = abs(now.gap - then.gap) < (1 - seasons.AMPLE_SHARE) * abs(seen.movement.gap)
    return [*map(timeline.day, max(found, key=len).tolist())] if is_explained and not now.moved else []


def _from_earlier_years(seen: Observations, season: Season, names: Words) -> Finding:
    movement, topic = seen.movement, seen.movement.topic
    years, share = list_years(seen, season), topic.share("seasonal_share", min(max(season.share, 0.0), 1.0))
    detail, evidence = phrase("calendar.earlier", years=years, share=share), movement.evidence
    if not season.accounts or find_missed_peak(seen):
        form = "calendar.further" if season.share > 1 else "calendar.earlier"
        return Finding("calendar", "rejected", phrase(form, years=years, share=share), evidence)
    is_lone = len(season.origins) == 1 and not names and not movement.reference.period
    if is_lone and not could_be_a_season(seen.history.series, season.origins[0], season.gaps[0], movement.expectation):
        return Finding("calendar", "rejected", phrase("calendar.lone_year", years=years), evidence)
    if inside := _unseasonal_segment(seen, season):
        elsewhere = phrase("calendar.elsewhere", years=years, segment=inside.history.subject.segment)
        return Finding("calendar", "rejected", elsewhere, cite(evidence, inside.evidence))
    return Finding(
        "calendar",
        "supported",
        detail,
        evidence,
        explains=True,
        cause=phrase("calendar.cause_named" if names else "calendar.cause", holidays=names, years=years),
        brief=phrase("calendar.brief_named" if names else "calendar.brief", holidays=names),
        years=len(season.origins),
        aside=_departure(seen, season),
        arithmetic=(phrase("calendar.arithmetic", seasonal=topic.value("seasonal", season.expected), share=share),),
    )


def _unseasonal_segment(seen: Observations, season: Season) -> Movement | None:
    """The segment that leads the change, if it did nothing of the kind in those years."""
    if seen.movement.reference.period or not is_concentrated(seen) or leading_drivers(seen)[0].effect == "mix":
        return None
    inside, lifts = _in_earlier_years(seen, season, leading_drivers(seen)[0].segment)
    return inside if inside.gap and np.median(lifts) / inside.gap < seasons.IN_THE_SEGMENT else None


def _in_earlier_years(seen: Observations, season: Season, segment: Segment) -> tuple[Movement, Floats]:
    """A segment in the period, and what each of those years would add to its expected value."""
    history, expectation, origins = seen.history, seen.movement.expectation, np.array(season.origins)
    subject = replace(seen.subject, segment=segment)
    (own,) = seen.observer.histories([subject], history.timeline.period(0, len(history.series)), history)
    inside = measure_movement(own, seen.period)
    # A stall that opens only for the season has no ordinary days, in any year.
    if not inside.expected:
        return inside, np.nan_to_num(own.series.value(origins, expectation.length))
    gaps = earlier_gaps(own.series, origins, expectation.length, expectation.weeks, expectation.method)
    return inside, np.nan_to_num(gaps) * (1 if own.series.signed else inside.expected)


def _departure(seen: Observations, season: Season) -> Words:
    """A season can hide an incident: one large segment, or the whole, is far from every one of its earlier years."""
    movement = seen.movement
    if movement.reference.period:
        return ""
    if segment := _out_of_step(seen):
        inside, lifts = _in_earlier_years(seen, season, segment)
        if _is_beyond(inside, lifts, seasons.OUT_OF_STEP * abs(season.expected) / 2):
            due = inside.topic.value("seasonal", (inside.expected or 0) + float(np.median(lifts)))
            return phrase("calendar.but_segment", segment=segment, actual=inside.quantities[0], seasonal=due)
    lifts = np.array(season.gaps) * (1 if seen.history.series.signed else movement.expected or 0)
    if _is_beyond(movement, lifts, seasons.OUT_OF_STEP * abs(season.expected)):
        return phrase("calendar.but_whole", seasonal=movement.topic.value("seasonal", season.expected))
    return ""


def _is_beyond(movement: Movement, lifts: Floats, least: float) -> bool:
    if not movement.variation or movement.actual is None or movement.expected is None:
        return False
    nearest = movement.expected + float(np.clip(movement.gap, lifts.min(), lifts.max()))
    z = movement.variation.widened(np.sqrt(2)).z(movement.actual, nearest)
    return abs(movement.actual - nearest) >= least and abs(z) >= seasons.MISSED_Z


def _out_of_step(seen: Observations) -> Segment:
    """The value that is furthest from having moved as the rest did, if that is much of the total."""
    if not (cube := seen.cube) or not is_flow(seen.subject):
        return {}
    amounts = seen.subject.formula.evaluate(cube.amounts)
    now, usual = amounts[:, 0], amounts[:, 1:].sum(1)
    found: Segment = {}
    least = seasons.OUT_OF_STEP * abs(now.sum())
    for at, codes in enumerate(cube.codes.T):
        own_now, own_usual = (np.bincount(codes, each * ~cube.pooled[:, at]) for each in (now, usual))
        apart = np.abs(own_now - own_usual * divide(now.sum() - own_now, usual.sum() - own_usual, 0.0))
        apart *= np.abs(own_usual) <= abs(usual.sum()) / 2
        if apart.max() > least:
            found, least = cube.segment([at], [int(apart.argmax())]), apart.max()
    return found


def _holiday_close_by(seen: Observations) -> tuple[date, str] | None:
    """People shop before a holiday and stay away after it, by how much only an earlier year could show."""
    around = Period(
        seen.period.shifted(-verdicts.NEAR_HOLIDAY_DAYS).start, seen.period.shifted(verdicts.NEAR_HOLIDAY_DAYS).end
    )
    holidays = seen.observer.holidays(around) if seen.history.timeline.grain == "day" else {}
    return min(((day, name) for day, name in holidays.items() if day in around), default=None)


def _only_holidays_moved(seen: Observations) -> bool:
    """Whether the gap lies on the holidays and the days beside them, and other holidays didn't go the other way."""
    movement, series = seen.movement, seen.history.series
    near = np.convolve(series.holidays, [1, 1, 1], "same")[movement.start : movement.stop] > 0
    steps = np.arange(movement.start, movement.stop)
    gaps = np.nan_to_num(series.daily[steps] - movement.daily_expected[steps]) * movement.direction
    if abs(movement.z_of_days(steps[~near])) >= changes.MOVED_Z and gaps[near].sum() < seasons.AMPLE_SHARE * gaps.sum():
        return False
    own = steps[series.holidays[steps]]
    if movement.direction * movement.z_of_days(own) < changes.MOVED_Z or gaps[near].sum() < gaps.sum() / 2:
        return False
    if not any(np.nansum(rows[own]) for rows in seen.history.rows.values()):
        return True  # A shop that is busy on other holidays may still close for one.
    # Christmas Day is far deeper than most holidays, so only their direction is asked of the others.
    others = np.flatnonzero(series.holidays[: movement.start])
    others = others[others >= seen.history.present[0] + verdicts.FEWEST_WEEKS_BEFORE * series.cycle][-12:]
    daily = movement.expectation.daily_variation
    if len(others) < 3 or not daily:
        return True
    due = Forecast(series, others, movement.expectation.weeks).value(1, movement.expectation.method)
    deviates = movement.direction * daily.scale.gap(series.daily[others], due) / daily.deviation
    return bool((deviates > changes.MOVED_Z).mean() >= verdicts.HOLIDAYS_ALIKE)
