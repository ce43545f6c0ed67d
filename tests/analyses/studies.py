"""A shop whose visits a test fills with SQL, for impacts, forecasts and comparisons. It is built only once."""

import duckdb
import pytest
import yaml

from kpi.analyses.reports import write_report
from kpi.project import Project
from kpi.workspace import Workspace
from tests.projects import built, copy_of

_TABLES = (
    "raw_visits (id bigint, day date, region text, device text, arm text, user_id int, paid int, amount double)",
    "raw_budget (month date, region text, amount double)",
)


def _model(name, entities, time, dimensions, **measures):
    happened = {"name": "happened", "expr": time, "type": "time", "type_params": {"time_granularity": "day"}}
    return {
        "name": name,
        "model": f"ref('{name}')",
        "defaults": {"agg_time_dimension": "happened"},
        "entities": [{"name": each, "type": kind, "expr": expr} for each, kind, expr in entities],
        "dimensions": [happened, *({"name": each, "type": "categorical"} for each in dimensions)],
        "measures": [{"name": each, "agg": agg, "expr": expr} for each, (agg, expr) in measures.items()],
    }


def _metric(name, kind="simple", meta=None, **parameters):
    about = {"name": name, "label": name, "description": name, "config": {"meta": meta or {}}}
    return about | {"type": kind, "type_params": parameters or {"measure": name}}


def _files():
    user = ("user", "foreign", "user_id")
    spine = {"time_spine": {"standard_granularity_column": "day"}, "columns": [{"name": "day", "granularity": "day"}]}
    counts = {"visits": ("count", "id"), "payments": ("sum", "paid"), "users": ("count_distinct", "user_id")}
    schema = {
        "models": [{"name": "days", **spine}],
        "semantic_models": [
            _model("visits", [("visit", "primary", "id"), user], "day", ["region", "device", "arm"], **counts),
            _model(
                "orders",
                [("purchase", "primary", "id"), ("visit", "foreign", "id"), user],
                "day",
                [],
                revenue=("sum", "amount"),
            ),
            _model("budget", [("line", "primary", "month || region")], "month", ["region"], budget=("sum", "amount")),
        ],
        "metrics": [
            *map(_metric, ("visits", "payments", "users", "budget")),
            _metric("revenue", meta={"unit": "USD", "plan": "budget"}),
            _metric("cost", meta={"good_direction": "down"}, measure="visits"),
            _metric("cvr", "ratio", {"companions": ["revenue"]}, numerator="payments", denominator="visits"),
            _metric("payments_ever", "cumulative", measure="payments"),
        ],
    }
    output = {"type": "duckdb", "path": "shop.duckdb", "config_options": {"autoinstall_known_extensions": False}}
    create = [f"create table if not exists {each}" for each in _TABLES]
    return {
        "dbt_project.yml": yaml.safe_dump({"name": "shop", "profile": "shop", "on-run-start": create}),
        "profiles.yml": yaml.safe_dump({"shop": {"target": "dev", "outputs": {"dev": output}}}),
        "models/schema.yml": yaml.safe_dump(schema),
        "models/days.sql": "select range::date as day from range(date '2023-01-01', date '2025-01-01', interval 1 day)",
        "models/visits.sql": "select * from raw_visits",
        "models/orders.sql": "select id, day, user_id, amount from raw_visits where paid = 1",
        "models/budget.sql": "select * from raw_budget",
    }


class Shop:
    def __init__(self, folder):
        self.folder = copy_of(built(_files()), folder)
        self.run(
            "create macro chance(id, salt) as md5_number_lower(id || '/' || salt) % 1000003 / 1000003",
            """create table ordinary as
            select id, day, ['north', 'south', 'east', 'west'][1 + floor(4 * chance(id, 1))::int] as region,
                if(chance(id, 2) < 0.5, 'ios', 'android') as device,
                if(chance(user_id, 6) < 0.5, 'control', 'new_page') as arm, user_id,
                (chance(id, 4) < 0.6 * chance(user_id, 7))::int as paid, round(50 + 100 * chance(id, 5), 2) as amount
            from (
                select range as id, date '2024-01-01' + (range // 600)::int as day,
                    floor(3000 * chance(range, 3))::int as user_id
                from range(600 * 182)
            )
            where chance(id, 0) < if(isodow(day) > 5, 0.4, 0.8)""",
        )

    def fill(self, *changes):
        """Ordinary days from January to June 2024, then each change. `chance(id, salt)` is uniform."""
        (self.folder / "knowledge" / "memory.md").unlink(missing_ok=True)
        self.run("create or replace table raw_visits as from ordinary", "delete from raw_budget", *changes)
        return self

    def run(self, *statements):
        with duckdb.connect(self.folder / "shop.duckdb") as database:
            return [database.execute(each).fetchall() for each in statements][-1]

    def number(self, sql):
        return self.run(sql)[0][0]

    def remember(self, text, day):
        with Workspace(Project(self.folder)) as workspace:
            workspace.memory.add(text, date=day)

    def ask(self, analysis, language=None, **arguments):
        with Workspace(Project(self.folder)) as workspace:
            request = analysis.arguments(**arguments).request(analysis.name, workspace)
            return analysis.run(workspace, request.changed(language=language))

    def page(self, result):
        write_report(result, self.folder / "report.html")
        return (self.folder / "report.html").read_text(encoding="utf-8")


@pytest.fixture(scope="session")
def shop(tmp_path_factory):
    return Shop(tmp_path_factory.mktemp("studies") / "shop")
