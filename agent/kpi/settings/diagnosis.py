"""How much a diagnosis reads."""

from pydantic import Field

from kpi.settings.section import Section


class DiagnosisSettings(Section):
    earlier_years: int = Field(
        default=3, ge=0, le=10, description="Years of daily totals read to learn the season and the usual variation."
    )
    skip_dimensions: list[str] = Field(default=[], description="Dimensions that are never searched for drivers.")
