"""Small businesses' dbt projects with no semantic layer, and the questions that each one's owner would ask first."""

from dataclasses import dataclass, field

import duckdb
import pytest
import yaml

from kpi.metrics import MetricQuery
from kpi.period import Period
from kpi.project import Project

# `r(i, salt)` is a repeatable draw from 0 up to 1, and `pick` a draw from a list.
_MACROS = """
    create temp macro r(i, salt) as (hash(i::bigint * 7919 + salt * 104729, salt) % 100000) / 100000.0;
    create temp macro pick(choices, i, salt) as choices[1 + floor(r(i, salt) * len(choices))::int];
    create temp macro upto(n, i, salt) as floor(r(i, salt) * n)::int;
"""


@dataclass(frozen=True)
class Question:
    """`metric` is what the owner would call it. `sql` gives the right figures, after any `by` column."""

    metric: str
    sql: str
    period: str | None = None
    by: str | None = None
    where: str | None = None


@dataclass(frozen=True)
class Business:
    tables: dict[str, str]
    questions: list[Question]
    metrics: str = ""
    """The names of all that should be drafted, and of nothing else."""
    schema: str = ""
    dimensions: dict[str, str] = field(default_factory=dict)
    """For some metrics, all the categories that they should be split by."""
    plans: dict[str, str] = field(default_factory=dict)


def write_project(business, folder, name="business"):
    """The tables are made as `dbt run` would make them, which saves starting dbt."""
    (folder / "models").mkdir(parents=True)
    profile = {"target": "dev", "outputs": {"dev": {"type": "duckdb", "path": "warehouse.duckdb"}}}
    settings = {"name": name, "profile": name, "flags": {"send_anonymous_usage_stats": False}}
    (folder / "dbt_project.yml").write_text(yaml.safe_dump(settings))
    (folder / "profiles.yml").write_text(yaml.safe_dump({name: profile}))
    if business.schema:
        (folder / "models" / "schema.yml").write_text(business.schema, encoding="utf-8")
    with duckdb.connect(folder / "warehouse.duckdb") as database:
        database.execute(f"{_MACROS} create schema raw")
        for table, sql in business.tables.items():
            database.execute(f'create table raw."{table}" as {sql}')
            database.execute(f'create table "{table}" as from raw."{table}"')
            model = f"{{{{ config(materialized='table') }}}}\nselect * from raw.\"{table}\"\n"
            (folder / "models" / f"{table}.sql").write_text(model, encoding="utf-8")
    return Project(folder)


def assert_answered(workspace, question):
    period = question.period and Period.parse(question.period)
    query = MetricQuery((question.metric,), (question.by,) if question.by else (), period, question.where)
    found, expected = (
        {row[:-1]: float(row[-1]) for row in table.rows}
        for table in (workspace.metrics.query(query), workspace.warehouse.run(question.sql))
    )
    assert found == pytest.approx(expected), question
