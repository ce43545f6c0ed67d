"""Whether artifacts still describe the project. Every command asks, so it takes one `stat` a file and no YAML."""

import hashlib
import json
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from kpi.catalog.artifacts import Json, listed, mapping, moment, read_optional
from kpi.dbt.program import Version, read_version
from kpi.dbt.specs import unread_definitions
from kpi.errors import InputError
from kpi.project import Project

_FOLDERS = {
    "model-paths": "models",
    "seed-paths": "seeds",
    "snapshot-paths": "snapshots",
    "macro-paths": "macros",
    "test-paths": "tests",
    "function-paths": "functions",
    "docs-paths": None,
    "osi-paths": ["osi", "OSI"],
}
_SETTINGS_FILES = ("dbt_project.yml", "packages.yml", "package-lock.yml", "dependencies.yml", "vars.yml", ".dbtignore")
_DEFINITIONS = (".sql", ".yml", ".yaml", ".md", ".py", ".jinja", ".json")
_NEVER_READ = ("target", "logs", "dbt_packages", "node_modules", "__pycache__")
_VARIABLE = re.compile(rb"env_var\(\s*\\?['\"](\w+)")
_HEAD_BYTES = 16_384


@dataclass(frozen=True)
class Sources:
    """The files that dbt parses, as they are now."""

    digest: str
    modified: dict[str, int]
    """Nanoseconds, for each file and folder, by its path from the project."""

    @property
    def newest(self) -> float:
        return max(self.modified.values(), default=0) / 1e9


def watched_paths(project: Project) -> list[str]:
    """The files and folders that dbt reads, from the project. Of a downloaded package, only its settings can change."""
    paths = [*_SETTINGS_FILES, *_source_folders(project)]
    packages = str(project.definition.get("packages-install-path") or "dbt_packages")
    for settings in sorted((project.root / packages).glob("*/dbt_project.yml")):
        folders = _source_folders(Project(settings.parent)) if settings.parent.is_symlink() else []
        paths += [f"{packages}/{settings.parent.name}/{each}" for each in (settings.name, *folders)]
    return list(dict.fromkeys(paths))


def scan(project: Project, paths: Iterable[str]) -> Sources:
    modified: dict[str, int] = {}
    lines = []
    for path, status, is_folder in _walk(f"{project.root}/", paths):
        # A seed's rows define nothing, and an editor's swap file changes the time of its folder.
        if is_folder or not path.endswith(".csv"):
            modified[path] = status.st_mtime_ns
        if not is_folder:
            lines.append(path if path.endswith(".csv") else f"{path} {status.st_size} {status.st_mtime_ns}")
    lines.sort()
    return Sources(digest(*lines), modified)


def variables_in(project: Project, sources: Sources) -> list[str]:
    """The environment variables that the project and its profile read, since they can rename its tables."""
    names = set()
    for path in (
        *(f"{project.root}/{path}" for path in sources.modified if path.endswith(_DEFINITIONS)),
        profile(project),
    ):
        try:
            with open(path or "", "rb", buffering=0) as file:  # noqa: PTH123 - a Path for each of thousands is slow
                names.update(_VARIABLE.findall(file.read()))
        except OSError:
            continue
    return sorted(name.decode() for name in names if not name.startswith(b"DBT_ENV_SECRET"))


def surroundings(project: Project, variables: Iterable[str]) -> str:
    """A digest of what decides a parse, besides the project's files."""
    path, environment = profile(project), project.environment
    values = (environment.get(name) for name in (*variables, "DBT_PROFILE", "DBT_TARGET_PATH"))
    return digest(path and path.read_bytes(), *values)


def profile(project: Project) -> Path | None:
    """Fresh artifacts can be searched without one."""
    try:
        return project.profiles_dir / "profiles.yml"
    except InputError:
        return None


def chosen_target(project: Project) -> str | None:
    return project.chosen_target


def signature(*paths: Path) -> str:
    """Changes when any of the files is rewritten, created or removed."""
    found = [path.stat() if path.is_file() else None for path in paths]
    return digest(*(status and (status.st_size, status.st_mtime_ns) for status in found))


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


def describes_project(project: Project, sources: Sources) -> bool:
    """Whether the manifest in the project's own target folder was parsed from these files, for this target."""
    manifest = project.artifacts_dir / "manifest.json"
    if (metadata := _metadata(manifest)) is None:
        return False
    # A build writes its manifest when it ends, so an edit made while it ran is older than the file.
    parsed = moment(metadata.get("generated_at"))
    parsed_at = parsed.timestamp() if parsed else manifest.stat().st_mtime
    profiles = profile(project)
    if parsed_at < max(sources.newest, profiles.stat().st_mtime if profiles else 0):
        return False
    if metadata.get("project_name") not in (None, project.definition.get("name")):
        return False
    # The dbt that is installed now may read what the one that wrote the manifest could not.
    if unread_by_writer(project, sources, project.artifacts_dir) and project.dbt_version != _writer(metadata):
        return False
    results = read_optional(project.artifacts_dir / "run_results.json")
    is_same_run = mapping(results.get("metadata")).get("invocation_id", "") == metadata.get("invocation_id")
    return ran_for_target(project, mapping(results.get("args")) if is_same_run else None)


def unread_by_writer(project: Project, sources: Sources, artifacts: Path) -> str | None:
    """The cause and the fix, if the dbt that wrote the manifest in `artifacts` ignored some metrics."""
    return unread_definitions(project.root, sources.modified, _writer(_metadata(artifacts / "manifest.json") or {}))


def ran_for_target(project: Project, arguments: dict[str, object] | None) -> bool:
    """Whether a dbt command with these arguments used our target. None stands for a command that left no record."""
    import yaml

    path, chosen = profile(project), chosen_target(project)
    if path is None:
        return chosen is None
    name = project.environment.get("DBT_PROFILE") or project.definition.get("profile")
    try:
        settings = mapping(mapping(yaml.safe_load(path.read_bytes())).get(str(name)))
    except yaml.YAMLError:
        return False
    default = settings.get("target", "default")
    # dbt 2 keeps no record of its flags, and nothing records what a Jinja default came to.
    if arguments is None or "__other__" in arguments or ("{" in str(default) and not arguments.get("target")):
        return len(outputs := list(mapping(settings.get("outputs")))) == 1 and chosen in (None, *outputs)
    if (arguments.get("profile") or project.definition.get("profile")) != name:
        return False
    # Paths are compared from the project, which may have moved since.
    used = Path(str(arguments.get("profiles_dir") or path.parent))
    if used == Path(str(arguments.get("project_dir") or project.root)) or not used.is_absolute():
        used = project.root / ("" if used.is_absolute() else used)
    return used.resolve() == path.parent and (arguments.get("target") or default) == (chosen or default)


def _metadata(manifest: Path) -> Json | None:
    """A manifest's `metadata`, from the start of the file alone. None if that can't be read."""
    try:
        with manifest.open("rb") as file:
            head = file.read(_HEAD_BYTES).decode(errors="replace")
        start = re.search(r'"metadata":\s*', head)
        return mapping(json.JSONDecoder().raw_decode(head, start.end())[0]) if start else {}
    except (OSError, ValueError):
        return None


def _writer(metadata: Json) -> Version | None:
    return read_version(str(metadata.get("dbt_version")))


def _source_folders(project: Project) -> list[str]:
    folders = []
    for setting, default in _FOLDERS.items():
        for written in map(str, listed(project.definition.get(setting, default))):
            # Jinja can choose between folders. Any that it mentions is watched.
            folders += re.findall(r"['\"]([^'\"]+)['\"]", written) if "{" in written else [written]
    return [Path(folder).as_posix() for folder in folders]


def _walk(root: str, paths: Iterable[str]) -> Iterator[tuple[str, os.stat_result, bool]]:
    pending = list(paths)
    while pending:
        path = pending.pop()
        try:
            status = os.stat(root + path)  # noqa: PTH116
            with os.scandir(root + path) as entries:
                for entry in entries:
                    name = entry.name
                    if name.startswith((".", "~", "#")):
                        continue
                    if entry.is_dir(follow_symlinks=False):
                        pending += [] if path == "." and name in _NEVER_READ else [f"{path}/{name}"]
                    elif name.endswith((*_DEFINITIONS, ".csv")) and entry.is_file():
                        yield f"{path}/{name}", entry.stat(), False
            if path != ".":
                yield path, status, True
        except NotADirectoryError:
            if os.path.isfile(root + path):  # noqa: PTH113
                yield path, status, False
        except (FileNotFoundError, PermissionError):
            continue
