"""One project's catalog, warehouse, metrics and knowledge, each opened when it is first needed."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Self

from kpi.project import Project

if TYPE_CHECKING:
    from kpi.calendar import Calendar, Fiscal
    from kpi.catalog import Catalog
    from kpi.context import Knowledge, Memory
    from kpi.metrics import SemanticLayer
    from kpi.warehouse import Warehouse


class Workspace:
    """Use it for one command, request or turn: while it is open, DuckDB's file can't be rebuilt by dbt."""

    def __init__(self, project: Project, progress: Callable[[str], None] = lambda message: None) -> None:
        self.project = project
        self.progress = progress

    @cached_property
    def calendar(self) -> "Calendar":
        from kpi.calendar import Calendar

        settings = self.project.settings
        return Calendar(settings.timezone, settings.first_weekday, settings.country, self._fiscal)

    def _fiscal(self) -> "Fiscal | None":
        from kpi.calendar import Fiscal
        from kpi.metrics.tables import custom_grain_days

        settings = self.project.settings
        starts_it = (settings.country or "")[:2] == "JP" or settings.fiscal_year_start == 4
        named_by = settings.fiscal_year_named_by or ("start" if starts_it else "end")
        spine = next((each for each in self.catalog.time_spines() if each.get("custom_granularities")), None)
        if spine and (found := Fiscal.from_spine(custom_grain_days(self.warehouse, spine), named_by)):
            return found
        return Fiscal.from_month(settings.fiscal_year_start, named_by) if settings.fiscal_year_start else None

    @cached_property
    def catalog(self) -> "Catalog":
        from kpi.catalog import open_catalog

        return open_catalog(self.project, self.progress)

    @cached_property
    def warehouse(self) -> "Warehouse":
        from kpi.warehouse import open_warehouse

        return open_warehouse(self.project)

    @cached_property
    def metrics(self) -> "SemanticLayer":
        from kpi.metrics import SemanticLayer

        return SemanticLayer(self.project, self.catalog, self.warehouse)

    @cached_property
    def knowledge(self) -> "Knowledge":
        from kpi.context import Knowledge

        return Knowledge(self.project)

    @cached_property
    def memory(self) -> "Memory":
        from kpi.context import Memory

        return Memory(self.project)

    def fingerprints(self, metrics: Iterable[str]) -> dict[str, str]:
        """Of each metric's definition, by which a replay sees that one has changed."""
        return {name: self.catalog.metric(name).fingerprint for name in metrics}

    def close(self) -> None:
        if "warehouse" in vars(self):
            self.warehouse.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()
