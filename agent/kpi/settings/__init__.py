"""The optional `kpi.yml` beside `dbt_project.yml`. Secrets never go in it."""

from pathlib import Path
from typing import Literal, get_args
from zoneinfo import available_timezones

import yaml
from pydantic import Field, ValidationError, field_validator

from kpi.errors import InputError, suggest
from kpi.files import read_text
from kpi.settings.claude import ClaudeSettings
from kpi.settings.collectors import Source
from kpi.settings.diagnosis import DiagnosisSettings
from kpi.settings.limits import Limits
from kpi.settings.section import Section
from kpi.settings.team import TeamSettings

Weekday = Literal["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]

FORMAT_VERSION = 1
MAX_CHARACTERS = 200_000
_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905


class Settings(Section):
    version: int = Field(default=FORMAT_VERSION, description="The format of this file.")
    country: str | None = Field(
        default=None, description="Whose public holidays count: an ISO code, as in `JP` or `US-IL`."
    )
    timezone: str = Field(
        default="UTC", description="The business's time zone. It decides which day is today, and events' dates."
    )
    week_start: Weekday = Field(default="monday", description="The day on which a week begins.")
    fiscal_year_start: int | None = Field(
        default=None,
        ge=1,
        le=12,
        description="The month in which the fiscal year begins, as `4` or `April`. Custom granularities in the time "
        "spine win over it.",
    )
    fiscal_year_named_by: Literal["start", "end"] | None = Field(
        default=None,
        description="Whether FY2026 starts or ends in 2026. By default it starts then if `country` is JP or the "
        "year begins in April, and otherwise ends.",
    )
    language: Literal["en", "ja"] = Field(
        default="en", description="The language of answers when there is no question to follow."
    )
    diagnosis: DiagnosisSettings = DiagnosisSettings()
    limits: Limits = Limits()
    claude: ClaudeSettings = ClaudeSettings()
    collect: list[Source] = Field(default=[], description="Where `kpi collect` gathers events.")
    team: TeamSettings | None = Field(default=None, description="Makes `kpi serve` [a server for a team](team.md).")

    @property
    def first_weekday(self) -> int:
        """`week_start` as `date.weekday` counts it."""
        return get_args(Weekday).index(self.week_start)

    @field_validator("version")
    @classmethod
    def _is_readable(cls, version: int) -> int:
        if version > FORMAT_VERSION:
            raise ValueError("this file was written for a newer kpi; upgrade kpi")
        return version

    @field_validator("week_start", "language", "fiscal_year_named_by", mode="before")
    @classmethod
    def _in_lower_case(cls, value: object) -> object:
        return value.strip().lower() if isinstance(value, str) else value

    @field_validator("fiscal_year_start", mode="before")
    @classmethod
    def _as_a_month(cls, value: object) -> object:
        name = str(value).strip().lower().removesuffix("月")
        months = [at for at, month in enumerate(_MONTHS, 1) if len(name) >= 3 and month.startswith(name)]
        return months[0] if months else name

    @field_validator("country", mode="before")
    @classmethod
    def _in_upper_case(cls, value: object) -> object:
        if value is False:  # YAML reads Norway's code, NO, as false.
            return "NO"
        return value.strip().upper() if isinstance(value, str) else value

    @field_validator("timezone")
    @classmethod
    def _is_a_zone(cls, name: str) -> str:
        zones = {zone.lower(): zone for zone in available_timezones()}
        if name.strip().lower() not in zones:
            raise ValueError(f"{name!r} is not a time zone such as Asia/Tokyo.{suggest(name, zones.values())}")
        return zones[name.strip().lower()]


def load_settings(path: Path) -> Settings:
    if not path.exists():
        return Settings()
    text = read_text(path)
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"{path} is longer than {MAX_CHARACTERS:,} characters, the limit for settings.")
    try:
        content = yaml.safe_load(text)
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        raise InputError(f"{path} is not valid YAML: {error}") from None
    try:
        return Settings.model_validate(content or {})
    except ValidationError as error:
        faults = (
            f"{'.'.join(map(str, fault['loc'])) or 'top level'}: {fault['msg'].removeprefix('Value error, ')}"
            for fault in error.errors()
        )
        raise InputError(f"Fix {path}. " + "; ".join(faults)) from None
