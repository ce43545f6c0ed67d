"""The demo on each warehouse. To be quick it starts in May 2025, which keeps all of its stories."""

import pytest

from kpi.project import Project
from tests.engines import servers
from tests.projects import DEMO_PARTS, ROOT, built, copy_of, files_under

CALENDAR = "dbt_project/macros/simulation/calendar.sql"
LATER_START = b"""
{% macro simulated_days() %}
    select * from ({{ every_day() }}) as every_day where day_number >= {{ day_number('2025-05-05') }}
{% endmacro %}
"""


@pytest.fixture(scope="session")
def files():
    files = files_under(ROOT, DEMO_PARTS)
    return files | {CALENDAR: files[CALENDAR].replace(b"macro simulated_days(", b"macro every_day(") + LATER_START}


@pytest.fixture(scope="session")
def running():
    """Both start before any project is opened, since a change to the profile's variables means a new `dbt parse`."""
    with servers.postgres() as postgres, servers.bigquery() as bigquery, pytest.MonkeyPatch.context() as patch:
        for name, value in (postgres | bigquery).items():
            patch.setenv(name, value)
        yield


@pytest.fixture(scope="session")
def duckdb(running, files, tmp_path_factory):
    return Project(copy_of(built(files), tmp_path_factory.mktemp("duckdb") / "demo"))


@pytest.fixture(scope="session")
def postgres(running, files, tmp_path_factory):
    return _built_on("postgres", files, tmp_path_factory.mktemp("postgres"))


@pytest.fixture(scope="session")
def bigquery(running, files, tmp_path_factory):
    return _built_on("bigquery", files, tmp_path_factory.mktemp("bigquery"))


def _built_on(target, files, folder):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    project = Project(folder, target=target)
    project.run_dbt("build")
    return project
