"""dbt projects for tests, each built once, and a way to run the command on them."""

import hashlib
import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest
from filelock import FileLock

from kpi.project import Project

ROOT = Path(__file__).resolve().parents[1]
BUILDS = (ROOT / ".pytest_cache" / "projects").resolve()
COMPILED = BUILDS / "compiled"
DEMO_PARTS = ("dbt_project.yml", "profiles.yml", "kpi.yml", "macros", "dbt_project", "semantic", "knowledge", "evals")
LATER_START = b"""
{% macro simulated_days() %}
    select * from ({{ every_day() }}) as every_day where day_number >= {{ day_number('2025-05-05') }}
{% endmacro %}
"""


def files_under(root, parts=(".",)):
    paths = (path for part in parts for path in (root / part, *(root / part).rglob("*")))
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in paths if path.is_file()}


def short_demo_files():
    """The demo from May 2025 on, which is quicker to build and keeps all of its stories."""
    files, calendar = files_under(ROOT, DEMO_PARTS), "dbt_project/macros/simulation/calendar.sql"
    return files | {calendar: files[calendar].replace(b"macro simulated_days(", b"macro every_day(") + LATER_START}


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def built(files, *command):
    """The folder of a project made of `files` (path to content) after `dbt build`, or after `dbt *command`.

    Workers and later runs share it for as long as the files stay the same, so a test that writes must copy it first.
    """
    contents = {name: text.encode() if isinstance(text, str) else text for name, text in sorted(files.items())}
    key = hashlib.sha256(repr((contents, command, version("dbt-core"), version("duckdb"))).encode()).hexdigest()[:16]
    folder, finished = BUILDS / key, BUILDS / f"{key}.built"
    BUILDS.mkdir(parents=True, exist_ok=True)
    with FileLock(BUILDS / f"{key}.lock"):
        if not finished.exists():
            shutil.rmtree(folder, ignore_errors=True)
            Project(write_files(folder, contents)).run_dbt(*(command or ("build",)))
            _share_compiled_sql(folder)
            finished.touch()
    return folder


def copy_of(folder, into, *, warm=True):
    copy = Path(shutil.copytree(folder, into, ignore=shutil.ignore_patterns(".kpi", "logs", "compiled", "run")))
    return _share_compiled_sql(copy) if warm else copy


def _share_compiled_sql(folder):
    """MetricFlow takes most of a first diagnosis. What it compiles is keyed by content, so projects can share it."""
    COMPILED.mkdir(parents=True, exist_ok=True)
    (Project(folder).shared_dir() / "metrics").symlink_to(COMPILED)
    return folder


def kpi(*arguments, **options):
    """Run the command as a user would."""
    command = [sys.executable, "-m", "kpi", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300, **options)


@pytest.fixture(scope="session")
def demo():
    """The built demo's folder, for tests that only read it."""
    return built(files_under(ROOT, DEMO_PARTS))


@pytest.fixture
def demo_copy(demo, tmp_path):
    return copy_of(demo, tmp_path / "demo")
