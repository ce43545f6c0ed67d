"""A project over one table of visits, which a test fills with SQL. Its models are views, so it is built only once."""

import duckdb
import yaml

from kpi.analyses.diagnosis.investigator import diagnose
from kpi.period import Period
from kpi.project import Project
from kpi.reference import Reference
from kpi.request import Request
from kpi.workspace import Workspace
from tests.projects import built, copy_of

WEEK = "2024-06-03..2024-06-09"
IN_WEEK = "day >= '2024-06-03'"
_COLUMNS = "id bigint, day date, channel text, page_id int, user_id int, paid int, amount double"
_MEASURES = {
    "visits": {"agg": "count", "expr": "id"},
    "payments": {"agg": "sum", "expr": "paid"},
    "profit": {"agg": "sum", "expr": "amount"},
    "balance": {"agg": "sum", "expr": "amount", "non_additive_dimension": {"name": "happened", "window_choice": "max"}},
    "users": {"agg": "count_distinct", "expr": "user_id"},
    "mean_amount": {"agg": "average", "expr": "amount"},
    "median_amount": {"agg": "median", "expr": "amount"},
}


def _metric(name, kind, **parameters):
    return {"name": name, "label": name, "description": name, "type": kind, "type_params": parameters}


def _files():
    visits = {
        "name": "visits",
        "model": "ref('fct_visits')",
        "defaults": {"agg_time_dimension": "happened"},
        "entities": [
            {"name": "visit", "type": "primary", "expr": "id"},
            {"name": "page", "type": "foreign", "expr": "page_id"},
            {"name": "person", "type": "foreign", "expr": "email"},
        ],
        "dimensions": [
            {"name": "happened", "expr": "day", "type": "time", "type_params": {"time_granularity": "day"}},
            {"name": "channel", "type": "categorical"},
        ],
        "measures": [{"name": name, **measure} for name, measure in _MEASURES.items()],
    }
    pages = {
        "name": "pages",
        "model": "ref('dim_pages')",
        "entities": [{"name": "page", "type": "primary", "expr": "page_id"}],
        "dimensions": [{"name": "path", "type": "categorical"}],
    }
    to_date = {"measure": "profit", "cumulative_type_params": {"grain_to_date": "month", "period_agg": "last"}}
    spine = {"time_spine": {"standard_granularity_column": "day"}, "columns": [{"name": "day", "granularity": "day"}]}
    email = {"name": "email", "config": {"meta": {"pii": True}}}
    schema = {
        "models": [{"name": "days", **spine}, {"name": "fct_visits", "columns": [email]}],
        "semantic_models": [visits, pages],
        "metrics": [
            *(_metric(name, "simple", measure=name) for name in _MEASURES),
            _metric("checked_visits", "simple", measure="visits") | {"config": {"meta": {"cross_check": "users"}}},
            _metric("cvr", "ratio", numerator="payments", denominator="visits"),
            _metric("profit_to_date", "cumulative", **to_date),
            _metric("net_profit", "derived", expr="0.7 * profit", metrics=[{"name": "profit"}]),
        ],
    }
    create = f"create table if not exists raw_visits ({_COLUMNS})"
    output = {"type": "duckdb", "path": "site.duckdb", "config_options": {"autoinstall_known_extensions": False}}
    return {
        "dbt_project.yml": yaml.safe_dump({"name": "site", "profile": "site", "on-run-start": [create]}),
        "profiles.yml": yaml.safe_dump({"site": {"target": "dev", "outputs": {"dev": output}}}),
        "models/schema.yml": yaml.safe_dump(schema),
        "models/days.sql": "select range::date as day from range(date '2019-01-01', date '2030-01-01', interval 1 day)",
        "models/dim_pages.sql": "select range::int as page_id, '/p' || range as path from range(150000)",
        "models/fct_visits.sql": "select *, 'user' || user_id || '@example.com' as email from raw_visits",
    }


class Site:
    def __init__(self, folder):
        self.folder = copy_of(built(_files()), folder)

    def fill(self, *changes, first="2024-02-05", last="2024-06-09", daily=400, pages=8, settings="", seed=0):
        """Ordinary days, then each statement of `changes` on the table `raw_visits`. `chance(id, salt)` is uniform."""
        (self.folder / "kpi.yml").write_text(settings)
        ordinary = f'"ordinary {first} {last} {daily} {pages} {seed}"'
        self.run(
            f"""create or replace macro chance(id, salt) as
            md5_number_lower(id || '/' || (salt + {100 * seed})) % 1000003 / 1000003""",
            f"""create table if not exists {ordinary} as
            select id, day, ['ads', 'search', 'mail', 'direct'][1 + floor(4 * chance(id, 1))::int] as channel,
                floor({pages} * chance(id, 2))::int as page_id, floor(5000 * chance(id, 3))::int as user_id,
                (chance(id, 4) < 0.2)::int as paid, round(50 + 100 * chance(id, 5), 2) as amount
            from (
                select range as id, date '{first}' + (range // {2 * daily})::int as day
                from range({2 * daily} * (date '{last}' - date '{first}' + 1)) where chance(range, 0) < 0.5
            )""",
            f"create or replace table raw_visits as from {ordinary}",
            *changes,
        )
        return self

    def run(self, *statements):
        with duckdb.connect(self.folder / "site.duckdb") as database:
            return [database.execute(each).fetchall() for each in statements][-1]

    def diagnose(self, metric, period=WEEK, baseline=None, ask=None, **request):
        period, baseline = (each and Period.parse(each) for each in (period, baseline))
        asked = Request(metric=metric, period=period, reference=Reference.baseline(baseline), **request)
        with Workspace(Project(self.folder)) as workspace:
            return diagnose(workspace, asked, ask)


def segments(diagnosis):
    return [driver.segment for driver in diagnosis.drivers]


def hypothesis(diagnosis, kind):
    return next(each for each in diagnosis.hypotheses if each.kind == kind)


def step(diagnosis, name):
    return next(each for each in diagnosis.steps if each.name == name)
