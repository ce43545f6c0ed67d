"""ClickHouse, whose dbt adapter has no cursors."""

from dataclasses import replace
from typing import Any

from kpi.project import Project
from kpi.warehouse.adapter import Adapter
from kpi.warehouse.profile import Profile


class ClickHouse(Adapter):
    def __init__(self, project: Project, profile: Profile, spent: int) -> None:
        # The adapter would create and drop tables as it connects, to learn whether it can swap them.
        super().__init__(project, replace(profile, output=profile.output | {"check_exchange": False}), spent)

    def _fetch(self, sql: str, max_rows: int | None) -> tuple[list[str], list[Any]]:
        # MetricFlow's outer joins need NULL where there is no match. ClickHouse would give zeros and empty text.
        result = self._handle.query(f"{sql}\nSETTINGS join_use_nulls = 1")
        # Over HTTP, a result with no rows comes without its columns.
        columns = result.column_names or [row[0] for row in self._handle.query(f"DESCRIBE ({sql})").result_set]
        return list(columns), list(result.result_set)
