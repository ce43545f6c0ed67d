"""The days on which named holidays fall."""

from datetime import date, timedelta
from functools import cache

from kpi.period import Period
from kpi.question.words import fold, tidy

# Month and day of the first day, and the length. A negative month is in the year before: New Year 2026 starts in 2025.
_FIXED = {
    "new_year": (-12, 29, 6),
    "turn_of_year": (12, 29, 6),
    "year_end": (12, 29, 3),
    "first_three_days": (1, 1, 3),
    "new_years_day": (1, 1, 1),
    "new_years_eve": (12, 31, 1),
    "valentines": (2, 14, 1),
    "golden_week": (4, 29, 7),
    "obon": (8, 13, 4),
    "halloween": (10, 31, 1),
    "christmas_eve": (12, 24, 1),
    "christmas": (12, 25, 1),
}
_AFTER_THANKSGIVING = {"thanksgiving": 0, "black_friday": 1, "cyber_monday": 4}
# A name that the project's own country lacks is looked for in the countries of the two languages.
_FALLBACK_COUNTRIES = ("US", "JP")
_YEAR_OF_NAMES = 2025


def holiday_in(name: str, year: int, country: str | None) -> Period | None:
    if name in _FIXED:
        month, day, days = _FIXED[name]
        start = date(year - (month < 0), abs(month), day)
        # When one of May 3 to 5 is a Sunday, May 6 is a holiday in its place.
        days += name == "golden_week" and date(year, 5, 6).weekday() < 3
        return Period(start, start + timedelta(days - 1))
    if name == "easter":
        from dateutil.easter import easter

        return Period(easter(year), easter(year))
    if name in _AFTER_THANKSGIVING:
        found = _public_holidays(country if name == "thanksgiving" else None, year).get("thanksgiving day")
        return found and found.shifted(_AFTER_THANKSGIVING[name])
    return _public_holidays(country, year).get(name)


def public_holiday_names(country: str | None) -> list[str]:
    return list(_public_holidays(country, _YEAR_OF_NAMES))


@cache
def _public_holidays(country: str | None, year: int) -> dict[str, Period]:
    import holidays

    found: dict[str, Period] = {}
    for place in dict.fromkeys(filter(None, (country, *_FALLBACK_COUNTRIES))):
        code, _, subdivision = place.partition("-")
        for language in ("en_US", "ja") if code == "JP" else ("en_US",):
            try:
                days = holidays.country_holidays(code, subdivision or None, year, observed=False, language=language)
            except NotImplementedError:  # An unknown country is reported by the calendar check, which needs it.
                continue
            for day in sorted(days):
                for name in days.get_list(day):
                    found.setdefault(fold(tidy(name)), Period(day, day))
    return found
