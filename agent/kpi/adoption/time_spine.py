"""The table of days that dbt demands of any project with a semantic model."""

from importlib.resources import files

from kpi.adoption.changes import Change, unused_path
from kpi.adoption.yaml_text import dump
from kpi.catalog import Catalog
from kpi.workspace import Workspace

_NAME = "time_spine_daily"
# dbt takes a model of this name as the spine, with no YAML.
_OLDER_NAME = "metricflow_time_spine"


def has_time_spine(catalog: Catalog) -> bool:
    return bool(catalog.time_spines()) or any(node.name == _OLDER_NAME for node in catalog.nodes("model"))


def draft_time_spine(workspace: Workspace, folder: str) -> list[Change]:
    if has_time_spine(workspace.catalog):
        return []
    taken = {node.name for node in workspace.catalog.nodes("model", "seed", "snapshot")}
    name = f"kpi_{_NAME}" if _NAME in taken else _NAME
    entry = {
        "name": name,
        "description": "Every day from 2000 to 2049. MetricFlow's time spine.",
        "config": {"meta": {"grain": ["date_day"]}},
        "time_spine": {"standard_granularity_column": "date_day"},
        "columns": [{"name": "date_day", "granularity": "day"}],
    }
    sql = (files("kpi.adoption") / "starter" / "time_spine.sql").read_text(encoding="utf-8")
    return [
        Change(f"{folder}/{name}.sql", sql),
        Change(unused_path(workspace.project, f"{folder}/{name}", ".yml"), dump({"version": 2, "models": [entry]})),
    ]
