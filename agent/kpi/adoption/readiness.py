"""What stands between a project and its first diagnosis."""

from collections.abc import Callable
from dataclasses import dataclass

from kpi.adoption.time_spine import has_time_spine
from kpi.errors import InputError, KpiError
from kpi.warehouse.credentials import adapter_plugin
from kpi.workspace import Workspace


@dataclass(frozen=True)
class Requirement:
    """`detail` says what was found or, when it is not met, the cause and the fix."""

    name: str
    met: bool
    detail: str


def check_foundations(workspace: Workspace) -> list[Requirement]:
    """What `kpi init` can't supply."""
    adapter = _checked("adapter", _adapter, workspace)
    if not adapter.met:
        connection = Requirement("connection", False, "Not tried without an adapter.")
    else:
        connection = _checked("connection", _connection, workspace)
    return [adapter, connection, _checked("artifacts", _artifacts, workspace)]


def check_semantics(workspace: Workspace) -> list[Requirement]:
    return [_checked("time spine", _time_spine, workspace), _checked("metrics", _metrics, workspace)]


def _checked(name: str, check: Callable[[Workspace], str], workspace: Workspace) -> Requirement:
    try:
        return Requirement(name, True, check(workspace))
    except KpiError as error:
        return Requirement(name, False, str(error))


def _adapter(workspace: Workspace) -> str:
    profile, title = workspace.warehouse.profile, workspace.warehouse.syntax.title
    # kpi opens DuckDB itself, and any other warehouse through its dbt adapter.
    if profile.adapter != "duckdb":
        adapter_plugin(profile)
    return f"{title}, target {profile.target}"


def _connection(workspace: Workspace) -> str:
    workspace.warehouse.run("SELECT 1")
    return "the warehouse answers"


def _artifacts(workspace: Workspace) -> str:
    count = len(workspace.catalog.nodes("model"))
    return f"{count:,} model{'s' * (count != 1)}"


def _time_spine(workspace: Workspace) -> str:
    if not has_time_spine(workspace.catalog):
        raise InputError("There is none. `kpi init` drafts one with the first metrics.")
    return "defined"


def _metrics(workspace: Workspace) -> str:
    if not (count := len(workspace.catalog.metric_names())):
        raise InputError("There are none. Run `kpi init MODEL` for a built model that has a date column.")
    return f"{count:,} defined"
