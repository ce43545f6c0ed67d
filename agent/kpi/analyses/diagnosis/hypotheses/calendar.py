"""A public holiday or the time of year did it."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date

import numpy as np

from kpi.analyses.diagnosis.finding import Finding
from kpi.analyses.diagnosis.observations import Observations
from kpi.numerics.expectation import Forecast
from kpi.numerics.robust import Floats
from kpi.numerics.season import ALIGNMENTS, HOLIDAY_RULES, Season, best_season, earlier_gaps, gaps_between
from kpi.period import Period
from kpi.policy import changes, seasons, verdicts
from kpi.wording import Day, Listed, Words, phrase


def examine(seen: Observations) -> Finding | None:
    movement = seen.movement
    if not movement.moved or movement.actual is None or movement.expected is None or not movement.variation:
        return None
    holidays = {day: name for day, name in _holidays(seen).items() if day in seen.period}
    season = best_season(_alignments(seen, holidays), movement.actual, movement.expected, movement.variation)
    names = Listed([*holidays.values()], 3) if holidays and seen.history.timeline.grain == "day" else ""
    is_the_holiday = bool(names) and _only_holidays_moved(seen)
    if season and (season.accounts or not is_the_holiday or season.share > verdicts.HOLIDAY_WITHOUT_PRECEDENT):
        return _from_earlier_years(seen, season, names)
    if is_the_holiday:
        detail, cause = phrase("calendar.holiday", holidays=names), phrase("calendar.holiday_cause", holidays=names)
        return Finding("calendar", "supported", detail, movement.evidence, explains=True, cause=cause)
    if not seen.workspace.calendar.country:
        return Finding("calendar", "untested", phrase("calendar.unknown"))
    if not names and (near := _holiday_close_by(seen)):
        words: dict[str, Words] = {"holiday": near[1], "day": Day(near[0])}
        return Finding(
            "calendar", "untested", phrase("calendar.near", **words), aside=phrase("calendar.near_aside", **words)
        )
    detail = phrase("calendar.not_the_holiday", holidays=names) if names else phrase("calendar.no_holiday")
    return Finding("calendar", "rejected", detail, movement.evidence)


def _from_earlier_years(seen: Observations, season: Season, names: Words) -> Finding:
    timeline, topic, each_year = seen.history.timeline, seen.movement.topic, []
    for origin, gap in zip(season.origins, season.gaps, strict=True):
        then = replace(topic, period=timeline.period(origin, seen.movement.expectation.length))
        change = then.gap("gap", gap) if seen.history.series.signed else then.change("change", gap)
        each_year.append(phrase("calendar.year", year=timeline.day(origin).year, change=change))
    years, share = Listed(each_year), topic.share("seasonal_share", min(max(season.share, 0.0), 1.0))
    return Finding(
        "calendar",
        "supported" if season.accounts else "rejected",
        phrase("calendar.earlier", years=years, share=share),
        seen.movement.evidence,
        explains=season.accounts,
        cause=phrase("calendar.cause_named" if names else "calendar.cause", holidays=names, years=years),
        arithmetic=(phrase("calendar.arithmetic", seasonal=topic.value("seasonal", season.expected), share=share),),
    )


def _holidays(seen: Observations) -> dict[date, str]:
    return dict(sorted(seen.observer.holidays(Period(seen.history.timeline.first, seen.period.end)).items()))


def _holiday_close_by(seen: Observations) -> tuple[date, str] | None:
    """People shop before a holiday and stay away after it, by how much only an earlier year could show."""
    around = Period(
        seen.period.shifted(-verdicts.NEAR_HOLIDAY_DAYS).start, seen.period.shifted(verdicts.NEAR_HOLIDAY_DAYS).end
    )
    holidays = seen.observer.holidays(around) if seen.history.timeline.grain == "day" else {}
    return min(((day, name) for day, name in holidays.items() if day in around), default=None)


def _alignments(seen: Observations, holidays: dict[date, str]) -> Iterator[tuple[np.ndarray, Floats, bool]]:
    movement, timeline, series = seen.movement, seen.history.timeline, seen.history.series
    years = range(seen.period.start.year - 1, timeline.first.year - 1, -1)
    middle = timeline.day(movement.start + (movement.expectation.length - 1) // 2)
    # The day that moved most is likeliest to be the holiday by whose rule the dates shift.
    deviates = np.nan_to_num(movement.direction * movement.daily_deviates()[movement.start : movement.stop])
    shifts = {
        tuple(timeline.step(align(day, year)) - timeline.step(day) for year in years): align in HOLIDAY_RULES
        for align in reversed(ALIGNMENTS)
        for day in (middle, timeline.day(movement.start + int(deviates.argmax())))
    }
    for day, name in list(holidays.items())[:3] if timeline.grain == "day" else ():
        same = {each.year: each for each, other in _holidays(seen).items() if other == name and each.year < day.year}
        shifts[tuple((each - day).days for each in reversed(same.values()))] = False
    earliest = seen.history.present[0] + verdicts.FEWEST_WEEKS_BEFORE * timeline.cycle
    expectation, most = movement.expectation, seen.observer.settings.diagnosis.earlier_years
    for shift, is_guess in sorted(shifts.items()):
        moves = np.array(shift, dtype=int)
        moves = moves[(movement.start + moves >= earliest) & (-moves >= expectation.length)][:most]
        if baseline := movement.reference.period:
            first, count = timeline.span(baseline)
            moves = moves[first + moves >= seen.history.present[0]]
            days = expectation.length / count if series.over_time == "sum" and not series.ratio else 1
            actual = series.value(movement.start + moves, expectation.length)
            gaps = gaps_between(series, actual, series.value(first + moves, count) * days)
        elif len(moves):
            gaps = earlier_gaps(
                series, movement.start + moves, expectation.length, expectation.weeks, expectation.method
            )
        else:
            continue
        yield movement.start + moves, gaps, is_guess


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
