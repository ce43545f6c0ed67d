"""The public holidays of the country in `kpi.yml`."""

from collections.abc import Mapping
from datetime import date
from functools import cache

from kpi.errors import InputError, suggest
from kpi.language import Language


@cache
def holidays_of(country: str | None, first_year: int, last_year: int, language: Language = "en") -> Mapping[date, str]:
    if not country:
        return {}
    import holidays

    code, _, region = country.partition("-")
    try:
        return dict(
            holidays.country_holidays(
                code,
                subdiv=region or None,
                years=range(first_year, last_year + 1),
                language="ja" if language == "ja" and code == "JP" else "en_US",
            )
        )
    except NotImplementedError:
        hint = suggest(code, holidays.list_supported_countries()) if not region else ""
        raise InputError(
            f"No holiday calendar is known for {country!r}. Set country in kpi.yml to a code such as JP or US-IL.{hint}"
        ) from None
