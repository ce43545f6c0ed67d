"""The settings, knowledge and CI workflow that a project starts with. A file that exists is never replaced."""

import json
import os
import re
import shlex
from importlib.metadata import distribution
from importlib.resources import files
from pathlib import Path
from textwrap import indent

from pydantic import ValidationError

from kpi.adoption.changes import Change
from kpi.adoption.yaml_text import dump
from kpi.calendar.public_holidays import holidays_of
from kpi.context.layout import page
from kpi.dbt.program import Version
from kpi.errors import InputError
from kpi.project import Project
from kpi.settings import FORMAT_VERSION, Settings
from kpi.warehouse.profile import Profile

_KNOWLEDGE = ("institutional-context.md", "learned-corrections.md", "memory.md", "queries.md")
_SETTINGS = {
    "country": ("US", "Whose public holidays count. With none, only earlier years can show that a dip is a holiday's."),
    "timezone": ("America/New_York", "The business's time zone. The default is UTC."),
    "week_start": ("sunday", "The day on which a week begins. The default is monday."),
    "language": ("ja", "The language of answers when there is no question to follow. The default is en."),
}
_SERVER = {"host": "localhost", "port": 1, "user": "ci", "password": "unused", "database": "ci"}
# The least that each adapter needs in order to parse. Nothing connects.
_STAND_INS: dict[str, dict[str, object]] = {
    "duckdb": {},
    "bigquery": {"method": "oauth-secrets", "token": "unused", "project": "ci"},
    "snowflake": {"account": "ci", "user": "ci", "password": "unused", "database": "ci"},
    "databricks": {"host": "localhost", "http_path": "unused", "token": "unused"},
    "athena": {"s3_staging_dir": "s3://unused", "region_name": "unused", "database": "ci"},
}


def starter_files(project: Project, profile: Profile | None, settings: dict[str, str]) -> list[Change]:
    """`settings` go into a new kpi.yml. The workflow needs the profile, for its adapter."""
    changes = [Change("kpi.yml", _settings_text(settings))]
    for name in _KNOWLEDGE:
        changes.append(Change(page(project, name).shown, _template(name)))
    repository = next(
        (each for each in (project.root, *project.root.parents) if (each / ".git").exists()), project.root
    )
    workflows = repository / ".github" / "workflows"
    if profile and not any(b"kpi check" in each.read_bytes() for each in workflows.glob("*.y*ml")):
        path = Path(os.path.relpath(workflows / "kpi.yml", project.root)).as_posix()
        changes.append(Change(path, _workflow(project.root.relative_to(repository).as_posix(), project, profile)))
    return [change for change in changes if not (project.root / change.path).exists()]


def _template(name: str) -> str:
    return (files("kpi.adoption") / "starter" / name).read_text(encoding="utf-8")


def _settings_text(given: dict[str, str]) -> str:
    try:
        settings = Settings.model_validate(given)
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(f"--{fault['loc'][0]}: {fault['msg'].removeprefix('Value error, ')}") from None
    holidays_of(settings.country, 2020, 2020)  # Refuses a country that has no calendar.
    blocks = [f"version: {FORMAT_VERSION}\n"]
    for name, (example, meaning) in _SETTINGS.items():
        line = dump({name: getattr(settings, name)}, flow=False) if name in given else f"# {name}: {example}\n"
        blocks.append(f"# {meaning}\n{line}")
    return "\n".join(blocks)


def _workflow(folder: str, project: Project, profile: Profile) -> str:
    output = {"type": profile.adapter, "schema": "ci", **_STAND_INS.get(profile.adapter, _SERVER)}
    profiles = dump({profile.name: {"target": profile.target, "outputs": {profile.target: output}}})
    values = {
        "FOLDER": json.dumps(folder, ensure_ascii=False),
        "REQUIREMENTS": f"{_requirement()} {shlex.join(_dbt_requirements(project.dbt_version, profile.adapter))}",
        "PROFILES": indent(profiles, " " * 10).strip(),
    }
    return re.sub(r"@([A-Z]+)@", lambda slot: values[slot[1]], _template("workflow.yml"))


def _dbt_requirements(version: Version | None, adapter: str) -> list[str]:
    """CI must parse with the user's own version of dbt. From 2.0 on, the adapters are built in."""
    if not version:
        return ["dbt-core", f"dbt-{adapter}"]
    release = "{}.{}".format(*version)
    return [f"dbt-core~={release}.0", f"dbt-{adapter}"] if version < (2, 0) else [f"dbt-core~={release}.0a0"]


def _requirement() -> str:
    """How CI gets this same kpi, as a word of a shell command. A path on this machine is of no use there."""
    installed = distribution("kpi-agent")
    origin = json.loads(installed.read_text("direct_url.json") or "{}")
    if not origin:
        return f"kpi-agent=={installed.version}"
    if "vcs_info" in origin and not origin["url"].startswith("file:"):
        return shlex.quote(f"git+{origin['url']}@{origin['vcs_info']['commit_id']}")
    return '"${KPI_SOURCE:?Set the repository variable KPI_SOURCE to git+ and the URL of kpi}"'
