"""The demo on each warehouse. To be quick it starts in May 2025, which keeps all of its stories."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from kpi.project import Project
from tests.engines import servers
from tests.projects import DEMO_PARTS, ROOT, files_under

CALENDAR = "dbt_project/macros/simulation/calendar.sql"
LATER_START = b"""
{% macro simulated_days() %}
    select * from ({{ every_day() }}) as every_day where day_number >= {{ day_number('2025-05-05') }}
{% endmacro %}
"""


@pytest.fixture(scope="session")
def builds(tmp_path_factory):
    """Both servers start before any build, since a change to the profile's variables means a new `dbt parse`."""
    files = files_under(ROOT, DEMO_PARTS)
    files[CALENDAR] = files[CALENDAR].replace(b"macro simulated_days(", b"macro every_day(") + LATER_START
    with servers.postgres() as postgres, servers.bigquery() as bigquery, pytest.MonkeyPatch.context() as patch:
        for name, value in (postgres | bigquery).items():
            patch.setenv(name, value)
        # The emulator takes longest, so it builds while the tests of the others run.
        with ThreadPoolExecutor(2) as pool:
            yield {
                target: pool.submit(_built_on, target, files, tmp_path_factory.mktemp(target))
                for target in ("bigquery", "duckdb", "postgres")
            }


@pytest.fixture(scope="session")
def duckdb(builds):
    return builds["duckdb"].result()


@pytest.fixture(scope="session")
def postgres(builds):
    return builds["postgres"].result()


@pytest.fixture(scope="session")
def bigquery(builds):
    return builds["bigquery"].result()


def _built_on(target, files, folder):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    project = Project(folder, target=target)
    project.run_dbt("build")
    if target == "postgres":
        servers.analyse_postgres()
    return project
