"""What each kind of warehouse must do, and how it fails."""

from collections.abc import Sequence
from typing import Protocol

from kpi.errors import KpiError
from kpi.project import Project
from kpi.warehouse.profile import Profile
from kpi.warehouse.table import Arrays, Table

BUILD_FIRST = "Run `dbt build`, and check that --target is the one that was built."


class WarehouseError(KpiError):
    """The warehouse could not run a query. `said` is its own message, which may quote the data."""

    def __init__(self, engine: str, said: str, advice: str = "") -> None:
        super().__init__(f"{engine} could not run the query: {said.strip()}{f' {advice}' if advice else ''}")
        self.engine = engine
        self.said = said
        self.advice = advice


class QueryTimeout(KpiError):  # noqa: N818
    def __init__(self, seconds: float) -> None:
        super().__init__(
            f"The query was cancelled after {seconds:g} s. "
            "Ask for a shorter period or fewer dimensions, or raise limits.query_seconds in kpi.yml."
        )


class QueryCancelledError(KpiError):
    def __init__(self) -> None:
        super().__init__("The query was cancelled.")


class OverBudgetError(KpiError):
    """A query was refused because of what it would cost."""


class Engine(Protocol):
    def __init__(self, project: Project, profile: Profile, spent: int) -> None:
        """Connect. `spent` is what earlier connections of the same command were billed, in bytes."""

    @property
    def bytes_billed(self) -> int | None: ...

    def run(self, statements: Sequence[str], max_rows: int | None) -> list[Table]: ...

    def arrays(self, sql: str) -> tuple[Arrays, Table]: ...

    def estimate(self, sql: str) -> int | None: ...

    def preview(self, relation: str, rows: int) -> Table | None:
        """The first rows of a table, where the engine has a cheaper way to them than a query."""

    def column_types(self, relation: str) -> dict[str, str] | None:
        """The columns of a table, none if it is not there, where the engine has a cheaper way to them than a query."""

    def cancel(self) -> None:
        """Stop what is running. It is called from another thread."""

    def close(self) -> None: ...


def readable_size(size: float) -> str:
    """`1.25 GB`."""
    for unit in ("bytes", "kB", "MB", "GB", "TB"):
        if size < 999.5 or unit == "TB":
            break
        size /= 1000
    return f"{size:.3g} {unit}" if size < 999.5 else f"{size:,.0f} {unit}"
