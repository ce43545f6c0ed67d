"""Bounds on what a query may take."""

from pydantic import Field

from kpi.settings.section import Section


class Limits(Section):
    query_seconds: float = Field(60, gt=0, description="A query that runs longer is cancelled.")
    rows: int = Field(10_000, gt=0, description="The most rows that `kpi query` and `kpi sql` return.")
