"""The dbt project over a world. Its models are views, so one build serves every world that is loaded into it."""

import duckdb
import numpy as np
import yaml

from benchmarks.worlds.world import DIMENSIONS
from tests.projects import built, copy_of

_RAW = {
    "segments": "segment_id int, " + ", ".join(f"{name} text" for name in DIMENSIONS),
    "traffic": "day date, segment_id int, visits int",
    "orders": "day date, segment_id int, orders int, revenue double",
    "crm": "day date, segment_id int, signups int",
}
_MEASURES = {"traffic": ("visits",), "orders": ("orders", "revenue"), "crm": ("signups",)}
_RATIOS = {"cvr": ("orders", "visits"), "order_value": ("revenue", "orders")}


def _semantic_model(table, measures):
    return {
        "name": table,
        "model": f"ref('fct_{table}')",
        "defaults": {"agg_time_dimension": "happened"},
        "primary_entity": f"{table}_row",
        "entities": [{"name": "segment", "type": "foreign", "expr": "segment_id"}],
        "dimensions": [{"name": "happened", "expr": "day", "type": "time", "type_params": {"time_granularity": "day"}}],
        "measures": [{"name": name, "agg": "sum"} for name in measures],
    }


def _metric(name, kind, **parameters):
    return {"name": name, "label": name, "description": name, "type": kind, "type_params": parameters}


def _files():
    grain = {"config": {"meta": {"grain": ["day", "segment_id"]}}}
    risk = {"kind": "zero_rows", "note": "The tag can stop firing.", "check_with": "signups"}
    schema = {
        "models": [
            *({"name": f"fct_{table}", **grain} for table in _MEASURES),
            {"name": "stg_orders", "config": {"meta": {"pipeline_risk": [risk]}}},
            {
                "name": "days",
                "time_spine": {"standard_granularity_column": "day"},
                "columns": [{"name": "day", "granularity": "day"}],
            },
        ],
        "semantic_models": [
            *(_semantic_model(*each) for each in _MEASURES.items()),
            {
                "name": "segments",
                "model": "ref('dim_segments')",
                "entities": [{"name": "segment", "type": "primary", "expr": "segment_id"}],
                "dimensions": [{"name": name, "type": "categorical"} for name in DIMENSIONS],
            },
        ],
        "metrics": [
            *(_metric(name, "simple", measure=name) for names in _MEASURES.values() for name in names),
            *(_metric(name, "ratio", numerator=top, denominator=bottom) for name, (top, bottom) in _RATIOS.items()),
        ],
    }
    create = [f"create table if not exists raw_{table} ({columns})" for table, columns in _RAW.items()]
    output = {"type": "duckdb", "path": "world.duckdb", "config_options": {"autoinstall_known_extensions": False}}
    return {
        "dbt_project.yml": yaml.safe_dump({"name": "world", "profile": "world", "on-run-start": create}),
        "profiles.yml": yaml.safe_dump({"world": {"target": "dev", "outputs": {"dev": output}}}),
        "kpi.yml": "country: US\n",
        "models/schema.yml": yaml.safe_dump(schema),
        "models/days.sql": "select range::date as day from range(date '2015-01-01', date '2027-01-01', interval 1 day)",
        "models/dim_segments.sql": "select * from raw_segments",
        "models/stg_orders.sql": "select * from raw_orders",
        "models/fct_orders.sql": "select * from {{ ref('stg_orders') }}",
        "models/fct_traffic.sql": "select * from raw_traffic",
        "models/fct_crm.sql": "select * from raw_crm",
    }


def make_project(folder):
    return copy_of(built(_files()), folder)


def load(folder, world, shuffle=None):
    """Replace the project's data by the world's. With a random generator, the rows are stored in a random order."""
    with duckdb.connect(folder / "world.duckdb", config={"threads": 1}) as database:
        names = {name: np.array([each or "" for each in values]) for name, values in world.leaves.items()}
        database.register("fresh", {"id": np.arange(len(names["channel"])), **names})
        values = ", ".join(f"nullif({name}::text, '') as {name}" for name in DIMENSIONS)
        database.execute(f"create or replace table raw_segments as select id::int as segment_id, {values} from fresh")
        for table, measures in _MEASURES.items():
            days, leaves = np.nonzero(world.copies[table] * (world.amounts[measures[0]] > 0))
            rows = np.repeat(np.arange(len(days)), world.copies[table][days, leaves])
            rows = shuffle.permutation(rows) if shuffle else rows
            amounts = {name: world.amounts[name][days, leaves][rows] for name in measures}
            database.register("fresh", {"step": days[rows], "leaf": leaves[rows], **amounts})
            database.execute(
                f"create or replace table raw_{table} as select date '{world.first}' + step::int as day, "
                f"leaf::int as segment_id, {', '.join(measures)} from fresh"
            )
