"""A shop with a monthly plan and subscriptions. Its models are views, so it is built once and filled with SQL."""

import duckdb
import yaml

from kpi.analyses.diagnosis import ANALYSIS
from kpi.project import Project
from kpi.workspace import Workspace
from tests.projects import built, copy_of

TABLES = {
    "sales": "id bigint, day date, item text, region text, channel text, customer_id int, buyer_email text, "
    "units int, amount double, cost double, returned int",
    "budget": "month date, region text, amount double, orders double, returns double, target double",
    "subscriptions": "month date, customer_id int, mrr double",
}
_SALES = {
    "revenue": {"agg": "sum", "expr": "amount"},
    "units": {"agg": "sum", "expr": "units"},
    "cost": {"agg": "sum", "expr": "cost"},
    "orders": {"agg": "count", "expr": "id"},
    "returns": {"agg": "sum", "expr": "returned"},
    "buyers": {"agg": "count_distinct", "expr": "customer_id"},
    "mean_order": {"agg": "average", "expr": "amount"},
    "median_order": {"agg": "median", "expr": "amount"},
}
_BUDGET = {
    "revenue_plan": {"agg": "sum", "expr": "amount"},
    "orders_plan": {"agg": "sum", "expr": "orders"},
    "returns_plan": {"agg": "sum", "expr": "returns"},
    "return_target": {"agg": "average", "expr": "target"},
    "summed_target": {"agg": "sum", "expr": "target"},
}
_BALANCE = {"name": "month", "window_choice": "max"}
_PLANS = {"revenue": "revenue_plan", "return_rate": "return_rate_plan", "buyers": "orders_plan"}


def _metric(name, kind, **parameters):
    config = {"config": {"meta": {"plan": _PLANS[name]}}} if name in _PLANS else {}
    return {"name": name, "label": name, "description": name, "type": kind, "type_params": parameters, **config}


def _derived(name, expr, *inputs):
    return _metric(name, "derived", expr=expr, metrics=[{"name": each} for each in inputs])


def _semantic(name, time, grain, dimensions, measures, entities=()):
    dated = {"name": time, "type": "time", "type_params": {"time_granularity": grain}}
    return {
        "name": name,
        "model": f"ref('{name}')",
        "primary_entity": f"{name}_row",
        "defaults": {"agg_time_dimension": time},
        "entities": [{"name": each, "type": "foreign", "expr": column} for each, column in entities],
        "dimensions": [dated, *({"name": each, "type": "categorical"} for each in dimensions)],
        "measures": [{"name": each, **measure} for each, measure in measures.items()],
    }


def _files():
    customer = ("customer", "customer_id")
    mrr = {"mrr": {"agg": "sum", "non_additive_dimension": _BALANCE | {"name": "billed"}}}
    models = [
        _semantic("sales", "sold", "day", ["item", "region", "channel"], _SALES, [customer, ("buyer", "buyer_email")]),
        # Declared daily, as a seed's date column usually is.
        _semantic("budget", "planned", "day", ["region"], _BUDGET),
        _semantic("subscriptions", "billed", "month", [], mrr, [customer]),
        {
            "name": "customers",
            "model": "ref('customers')",
            "entities": [{"name": "customer", "type": "primary", "expr": "customer_id"}],
            "dimensions": [{"name": "customer_name", "type": "categorical"}],
        },
    ]
    spine = {"time_spine": {"standard_granularity_column": "day"}, "columns": [{"name": "day", "granularity": "day"}]}
    personal = {"name": "sales", "columns": [{"name": "buyer_email", "config": {"meta": {"pii": True}}}]}
    schema = {
        "models": [{"name": "days", **spine}, personal],
        "semantic_models": models,
        "metrics": [
            *(_metric(name, "simple", measure=name) for name in (*_SALES, *_BUDGET, "mrr")),
            _metric("return_rate", "ratio", numerator="returns", denominator="orders"),
            _metric("return_rate_plan", "ratio", numerator="returns_plan", denominator="orders_plan"),
            _metric("revenue_7d", "cumulative", measure="revenue", cumulative_type_params={"window": "7 days"}),
            _derived("profit", "revenue - cost", "revenue", "cost"),
            _derived("margin", "(revenue - cost) / revenue", "revenue", "cost"),
            _derived("returned_value", "revenue * return_rate", "revenue", "return_rate"),
        ],
    }
    create = [f"create table if not exists raw_{name} ({columns})" for name, columns in TABLES.items()]
    output = {"type": "duckdb", "path": "shop.duckdb", "config_options": {"autoinstall_known_extensions": False}}
    return {
        "dbt_project.yml": yaml.safe_dump({"name": "shop", "profile": "shop", "on-run-start": create}),
        "profiles.yml": yaml.safe_dump({"shop": {"target": "dev", "outputs": {"dev": output}}}),
        "kpi.yml": "diagnosis: {skip_dimensions: [customer_name]}",
        "models/schema.yml": yaml.safe_dump(schema),
        "models/days.sql": "select range::date as day from range(date '2023-01-01', date '2026-01-01', interval 1 day)",
        "models/customers.sql": "select range::int as customer_id, 'Firm ' || range as customer_name from range(500)",
        "models/sales.sql": "select *, day as sold from raw_sales",
        "models/budget.sql": "select *, month as planned from raw_budget",
        "models/subscriptions.sql": "select *, month as billed from raw_subscriptions",
    }


class Shop:
    def __init__(self, folder):
        self.folder = copy_of(built(_files()), folder)

    def fill(self, *changes, last="2024-06-30"):
        """Sales from January 2024, halved at weekends, and a plan that was met. Then each statement of `changes`."""
        self.run(
            "create or replace macro chance(id, salt) as md5_number_lower(id || '/' || salt) % 1000003 / 1000003",
            "create or replace macro pick(list, id, salt) as list[1 + floor(len(list) * chance(id, salt))::int]",
            """create or replace table raw_sales as
            select id, day, item, region, channel, customer_id, customer_id || '@example.com' as buyer_email, units,
                units * case item when 'tea' then 4.0 when 'cup' then 9.0 else 30.0 end::double as amount,
                units * 3.0::double as cost, (chance(id, 6) < 0.1)::int as returned
            from (
                select range as id, date '2024-01-01' + (range // 200)::int as day,
                    pick(['tea', 'tea', 'cup', 'pot'], range, 1) as item,
                    pick(['east', 'west', null], range, 2) as region,
                    pick(['web', 'store'], range, 3) as channel, floor(400 * chance(range, 4) ** 3)::int as customer_id,
                    pick([1, 2, 3], range, 5) as units
                from range(200 * 182)
            )
            where chance(id, 0) < if(isodow(day) > 5, 0.35, 0.7)""",
            """create or replace table raw_budget as
            select date_trunc('month', day)::date as month, region, sum(amount) as amount, count(*)::double as orders,
                sum(returned)::double as returns, 0.08::double as target
            from raw_sales group by all""",
            f"delete from raw_sales where day > '{last}'",
            *changes,
        )
        return self

    def run(self, *statements):
        with duckdb.connect(self.folder / "shop.duckdb") as database:
            return [database.execute(each).fetchall() for each in statements][-1]

    def value(self, aggregate, month, where="true"):
        """An aggregate of the sales in one month of 2024."""
        return self.run(f"select {aggregate} from raw_sales where month(day) = {month} and {where}")[0][0]

    def diagnose(self, metric=None, period="2024-06", language=None, **arguments):
        with Workspace(Project(self.folder)) as workspace:
            request = ANALYSIS.arguments(metric=metric, period=period, **arguments).request("diagnosis", workspace)
            return ANALYSIS.run(workspace, request.changed(language=language))


def total(diagnosis, *effects, **segment):
    """The sum of the bridge's rows that have one of these effects, if any are named, and this segment."""
    wanted = {f"sales_row__{name}": value for name, value in segment.items()}
    rows = (row for row in diagnosis.bridge if row.effect in (effects or [row.effect]))
    return sum(row.amount for row in rows if not wanted or row.segment == wanted)
