"""The demo on each warehouse."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from kpi.project import Project
from tests.engines import servers
from tests.projects import built, copy_of, short_demo_files, write_files

RESULTS = "target/run_results.json"
# The demo simulates its data in SQL that fakesnow can't run. dbt only parses these, and DuckDB's tables are copied.
SNOWFLAKE_MACROS = """
{% macro snowflake__quotient(dividend, divisor) %}{% endmacro %}
{% macro snowflake__counting(name, last) %}{% endmacro %}
"""


@pytest.fixture(scope="session")
def builds(tmp_path_factory):
    """Both servers start before any build, since a change to the profile's variables means a new `dbt parse`."""
    files = short_demo_files()
    with servers.postgres() as postgres, servers.bigquery() as bigquery, pytest.MonkeyPatch.context() as patch:
        for name, value in (postgres | bigquery).items():
            patch.setenv(name, value)
        # The emulator takes longest, so it builds while the tests of the others run.
        with ThreadPoolExecutor(2) as pool:
            yield {
                target: pool.submit(_built_on, target, files, tmp_path_factory.mktemp(target))
                for target in ("bigquery", "postgres")
            }


@pytest.fixture(scope="session")
def duckdb(tmp_path_factory):
    return Project(copy_of(built(short_demo_files()), tmp_path_factory.mktemp("duckdb") / "demo"), target="duckdb")


@pytest.fixture(scope="session")
def postgres(builds):
    return builds["postgres"].result()


@pytest.fixture(scope="session")
def bigquery(builds):
    return builds["bigquery"].result()


@pytest.fixture(scope="session")
def snowflake(duckdb, tmp_path_factory):
    with servers.snowflake(duckdb.root / "demo.duckdb") as server:
        profiles = {"kpi_demo": {"target": "snowflake", "outputs": {"snowflake": server.output}}}
        ours = {"profiles.yml": json.dumps(profiles), "dbt_project/macros/snowflake.sql": SNOWFLAKE_MACROS}
        ours[RESULTS] = (duckdb.root / RESULTS).read_bytes()
        yield Project(write_files(tmp_path_factory.mktemp("snowflake"), short_demo_files() | ours), target="snowflake")


def _built_on(target, files, folder):
    project = Project(write_files(folder, files), target=target)
    project.run_dbt("build")
    if target == "postgres":
        servers.analyse_postgres()
    return project
