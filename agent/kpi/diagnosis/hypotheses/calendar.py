"""A public holiday or the time of year did it."""

from collections.abc import Iterator
from datetime import date

import numpy as np

from kpi.diagnosis.case import Case, Finding
from kpi.diagnosis.movement import MOVED_Z
from kpi.numerics.expectation import Forecast
from kpi.numerics.robust import Floats
from kpi.numerics.season import ALIGNMENTS, AMPLE_SHARE, HOLIDAY_RULES, Season, best_season, earlier_gaps, gaps_between
from kpi.period import Period
from kpi.units import percent

_FEWEST_WEEKS_BEFORE = 3
_NEAR_DAYS = 2


def examine(case: Case) -> Finding | None:
    say, movement = case.say, case.movement
    if not movement.moved or movement.actual is None or movement.expected is None or not movement.variation:
        return None
    holidays = {day: name for day, name in _holidays(case).items() if day in case.period}
    season = best_season(_alignments(case, holidays), movement.actual, movement.expected, movement.variation)
    names = say.listed(holidays.values(), most=3) if case.history.timeline.grain == "day" else ""
    if season:
        finding = _from_earlier_years(case, season, names)
        # A holiday that fell on a weekend in earlier years has no precedent there.
        if season.accounts or not names or not _only_holidays_moved(case) or season.share > 0.2:
            return finding
    if names and _only_holidays_moved(case):
        return Finding(
            case.tested("calendar", "supported", say("calendar.holiday", holidays=names), movement.evidence),
            verdict="seasonal",
            cause=say("calendar.holiday_cause", holidays=names),
        )
    if not case.observer.settings.country:
        return Finding(case.tested("calendar", "untested", say("calendar.unknown")))
    if not season and not names and (near := _holiday_close_by(case)):
        words = {"holiday": near[1], "day": say.day(near[0], "short")}
        hypothesis = case.tested("calendar", "untested", say("calendar.near", **words))
        return Finding(hypothesis, aside="" if case.settled else say("calendar.near_aside", **words))
    finding_text = say("calendar.not_the_holiday", holidays=names) if names else say("calendar.no_holiday")
    return Finding(case.tested("calendar", "rejected", finding_text, movement.evidence))


def _from_earlier_years(case: Case, season: Season, names: str) -> Finding:
    say, timeline = case.say, case.history.timeline
    years = say.listed(
        say(
            "calendar.year",
            year=timeline.day(origin).year,
            change=case.unit.gap(gap, say.language) if case.history.series.signed else percent(gap, signed=True),
        )
        for origin, gap in zip(season.origins, season.gaps, strict=True)
    )
    share = percent(min(max(season.share, 0.0), 1.0))
    finding = say("calendar.earlier", years=years, share=share)
    return Finding(
        case.tested("calendar", "supported" if season.accounts else "rejected", finding, case.movement.evidence),
        verdict="seasonal" if season.accounts else None,
        cause=say("calendar.cause_named" if names else "calendar.cause", holidays=names, years=years),
        arithmetic=(say("calendar.arithmetic", seasonal=case.unit.value(season.expected), share=share),),
    )


def _holidays(case: Case) -> dict[date, str]:
    return dict(sorted(case.observer.holidays(Period(case.history.timeline.first, case.period.end)).items()))


def _holiday_close_by(case: Case) -> tuple[date, str] | None:
    """People shop before a holiday and stay away after it, by how much only an earlier year could show."""
    around = Period(case.period.shifted(-_NEAR_DAYS).start, case.period.shifted(_NEAR_DAYS).end)
    holidays = case.observer.holidays(around) if case.history.timeline.grain == "day" else {}
    return min(((day, name) for day, name in holidays.items() if day in around), default=None)


def _alignments(case: Case, holidays: dict[date, str]) -> Iterator[tuple[np.ndarray, Floats, bool]]:
    movement, timeline, series = case.movement, case.history.timeline, case.history.series
    years = range(case.period.start.year - 1, timeline.first.year - 1, -1)
    middle = timeline.day(movement.start + (movement.expectation.length - 1) // 2)
    # The day that moved most is likeliest to be the holiday by whose rule the dates shift.
    deviates = np.nan_to_num(movement.direction * movement.daily_deviates()[movement.start : movement.stop])
    shifts = {
        tuple(timeline.step(align(day, year)) - timeline.step(day) for year in years): align in HOLIDAY_RULES
        for align in reversed(ALIGNMENTS)
        for day in (middle, timeline.day(movement.start + int(deviates.argmax())))
    }
    for day, name in list(holidays.items())[:3] if timeline.grain == "day" else ():
        same = {each.year: each for each, other in _holidays(case).items() if other == name and each.year < day.year}
        shifts[tuple((each - day).days for each in reversed(same.values()))] = False
    earliest = case.history.present[0] + _FEWEST_WEEKS_BEFORE * timeline.cycle
    expectation, most = movement.expectation, case.observer.settings.diagnosis.earlier_years
    for shift, is_guess in sorted(shifts.items()):
        moves = np.array(shift, dtype=int)
        moves = moves[(movement.start + moves >= earliest) & (-moves >= expectation.length)][:most]
        if movement.baseline:
            first, count = timeline.span(movement.baseline)
            moves = moves[first + moves >= case.history.present[0]]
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


def _only_holidays_moved(case: Case) -> bool:
    """Whether the gap lies on the holidays and the days beside them, and other holidays didn't go the other way."""
    movement, series = case.movement, case.history.series
    near = np.convolve(series.holidays, [1, 1, 1], "same")[movement.start : movement.stop] > 0
    steps = np.arange(movement.start, movement.stop)
    gaps = np.nan_to_num(series.daily[steps] - movement.daily_expected[steps]) * movement.direction
    if abs(movement.z_of_days(steps[~near])) >= MOVED_Z and gaps[near].sum() < AMPLE_SHARE * gaps.sum():
        return False
    own = steps[series.holidays[steps]]
    if movement.direction * movement.z_of_days(own) < MOVED_Z or gaps[near].sum() < gaps.sum() / 2:
        return False
    if not any(np.nansum(rows[own]) for rows in case.history.rows.values()):
        return True  # A shop that is busy on other holidays may still close for one.
    # Christmas Day is far deeper than most holidays, so only their direction is asked of the others.
    others = np.flatnonzero(series.holidays[: movement.start])
    others = others[others >= case.history.present[0] + _FEWEST_WEEKS_BEFORE * series.cycle][-12:]
    daily = movement.expectation.daily_variation
    if len(others) < 3 or not daily:
        return True
    due = Forecast(series, others, movement.expectation.weeks).value(1, movement.expectation.method)
    deviates = movement.direction * daily.scale.gap(series.daily[others], due) / daily.deviation
    return bool((deviates > MOVED_Z).mean() >= 0.25)
