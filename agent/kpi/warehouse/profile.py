"""The project's target in `profiles.yml`, read as dbt reads it, without the seconds that importing dbt takes."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kpi.errors import InputError, suggest
from kpi.files import read_text
from kpi.project import Project


@dataclass(frozen=True)
class Profile:
    path: Path
    name: str
    target: str
    output: dict[str, Any]

    @property
    def adapter(self) -> str:
        return str(self.output["type"]).strip().lower()

    def __repr__(self) -> str:
        return f"Profile({self.name}.{self.target})"


def read_profile(project: Project) -> Profile:
    import yaml

    path, variables = project.profiles_dir / "profiles.yml", project.environment
    try:
        profiles = yaml.safe_load(read_text(path))
    except (yaml.YAMLError, RecursionError) as error:
        # PyYAML's own message quotes the line, which may hold a password.
        mark = getattr(error, "problem_mark", None)
        raise InputError(f"{path} is not valid YAML{f' at line {mark.line + 1}' if mark else ''}.") from None
    name = variables.get("DBT_PROFILE") or _rendered(project.definition.get("profile"), path, variables)
    if not name:
        raise InputError(f"{project.root / 'dbt_project.yml'} names no profile. Add `profile: NAME` to it.")
    profile = _entry(profiles, str(name), f"{path} has no profile")
    target = str(project.chosen_target or _rendered(profile.get("target", "default"), path, variables))
    output = _rendered(
        _entry(profile.get("outputs"), target, f"The profile {name} in {path} has no target"), path, variables
    )
    if not output.get("type"):
        raise InputError(f"The target {target} in {path} has no `type`. Give it one, such as duckdb or bigquery.")
    return Profile(path, str(name), target, output)


def _entry(block: object, key: str, complaint: str) -> dict[str, Any]:
    entries = {str(name): value for name, value in block.items()} if isinstance(block, dict) else {}
    found = entries.get(key)
    if not isinstance(found, dict):
        known = [name for name, value in entries.items() if isinstance(value, dict)]
        raise InputError(f"{complaint} named {key!r}.{suggest(key, known) or f' It has: {_listed(known)}.'}")
    return found


def _listed(names: list[str]) -> str:
    return ", ".join(names) or "none"


def _rendered(value: Any, path: Path, variables: Mapping[str, str]) -> Any:
    if isinstance(value, dict):
        return {key: _rendered(each, path, variables) for key, each in value.items()}
    if isinstance(value, list):
        return [_rendered(each, path, variables) for each in value]
    if isinstance(value, str) and ("{{" in value or "{%" in value):
        return _render(value, path, variables)
    return value


def _render(template: str, path: Path, variables: Mapping[str, str]) -> Any:
    import json

    import jinja2.sandbox
    import yaml

    def env_var(name: str, default: object = None) -> object:
        if name not in variables and default is None:
            raise InputError(f"{path} needs the environment variable {name}. Set it, as you do for dbt.")
        return variables.get(name, default)

    environment = jinja2.sandbox.SandboxedEnvironment(undefined=jinja2.StrictUndefined)
    environment.filters |= dict.fromkeys(("as_bool", "as_number", "as_native", "as_text"), lambda value: value)
    environment.globals |= {
        "env_var": env_var,
        "var": lambda name, default=None: default,
        "fromjson": json.loads,
        "tojson": json.dumps,
        "fromyaml": yaml.safe_load,
    }
    try:
        text = environment.from_string(template).render()
        is_typed = any(name in template for name in ("as_bool", "as_number", "as_native"))
        return yaml.safe_load(text) if is_typed else text
    except (jinja2.TemplateError, yaml.YAMLError, TypeError, ValueError) as error:
        raise InputError(
            f"Can't render the Jinja in {path}: {getattr(error, 'message', None) or 'bad value'}."
        ) from None
