"""Creates and builds a copy of the demo project."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from kpi.dbt.program import dbt_for_demo
from kpi.errors import InputError, KpiError
from kpi.files import write_atomically
from kpi.project import Project

QUESTIONS = {"en": "why is project A's CVR down?", "ja": "プロジェクトAのCVRが下がっているんだけど、なぜ？"}

# dbt_project.yml goes first: it marks the folder as the demo's, so that an interrupted copy can be finished.
_PARTS = ("dbt_project.yml", "profiles.yml", "kpi.yml", "macros", "dbt_project", "semantic", "knowledge", "evals")
_IGNORED = "target/\nlogs/\n*.duckdb\n*.duckdb.wal\n.user.yml\n"
_PROFILE = "kpi_demo"


def create_demo(folder: Path) -> Project:
    """Put the demo in a new or empty folder. In an earlier demo, only the files that are missing are written."""
    folder = folder.expanduser().resolve()
    project = Project(folder, profiles_flag=folder, target="duckdb")
    is_demo = (folder / "dbt_project.yml").is_file() and project.definition.get("profile") == _PROFILE
    if folder.exists() and not is_demo and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} exists and holds something other than the demo. Name a new or empty folder.")
    for name, content in _files():
        if not (folder / name).exists():
            write_atomically(folder / name, content)
    return project


def build_demo(folder: Path, progress: Callable[[str], None]) -> Project:
    project = replace(create_demo(folder), dbt=dbt_for_demo(progress))
    progress(f"Building the demo in {project.root} with dbt. It simulates about a million visits.")
    project.run_dbt("build")
    return project


def _files() -> Iterator[tuple[Path, bytes]]:
    home = _home()
    for part in _PARTS:
        for path in sorted([home / part, *(home / part).rglob("*")]):
            if path.is_file() and not path.name.startswith("."):
                yield path.relative_to(home), path.read_bytes()
    yield Path(".gitignore"), _IGNORED.encode()


def _home() -> Path:
    """A wheel carries the demo inside the package. In a checkout, it is the repository itself."""
    package = Path(__file__).resolve().parents[1]
    for home in (package / "bundled", package.parent.parent):
        if all((home / part).exists() for part in _PARTS):
            return home
    raise KpiError(f"The demo's files are missing from {package}. Reinstall kpi-agent.")
