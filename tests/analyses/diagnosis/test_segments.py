"""Which segments a diagnosis names, on a table of sales whose dimension `extra` each test fills as it likes."""

import duckdb
import numpy as np
import pytest
import yaml

from kpi.analyses.diagnosis.investigator import diagnose
from kpi.observation import cube
from kpi.period import Period
from kpi.policy import drivers
from kpi.project import Project
from kpi.request import Request
from kpi.segment import bounds
from kpi.workspace import Workspace
from tests.projects import built, copy_of

IN_WEEK = "day >= '2024-06-03'"
AGE = "18 + floor(62 * chance(id, 7))::int"
MEASURES = {
    "orders": {"agg": "sum", "expr": "1"},
    "revenue": {"agg": "sum", "expr": "amount"},
    "cancellations": {"agg": "sum", "expr": "cancelled"},
    "refunds": {"agg": "sum", "expr": "case when extra = 'refunded' then amount * 0.5 else 0 end"},
    "buyers": {"agg": "count_distinct", "expr": "buyer"},
}
RATIOS = {
    "cancellation_rate": ("cancellations", "orders"),
    "order_value": ("revenue", "orders"),
    "refund_share": ("refunds", "revenue"),
}


def _files():
    def metric(name, kind, **parameters):
        return {"name": name, "label": name, "description": name, "type": kind, "type_params": parameters}

    dimensions = {"channel": "channel", "device": "device", "extra": "extra", "size": "amount > 150"}
    sales = {
        "name": "sales",
        "model": "ref('sales')",
        "defaults": {"agg_time_dimension": "sold"},
        "entities": [{"name": "sale", "type": "primary", "expr": "id"}],
        "dimensions": [
            {"name": "sold", "expr": "day", "type": "time", "type_params": {"time_granularity": "day"}},
            *({"name": name, "expr": expr, "type": "categorical"} for name, expr in dimensions.items()),
        ],
        "measures": [{"name": name, **measure} for name, measure in MEASURES.items()],
    }
    spine = {"time_spine": {"standard_granularity_column": "day"}, "columns": [{"name": "day", "granularity": "day"}]}
    metrics = [metric(name, "simple", measure=name) for name in MEASURES]
    metrics += [metric(name, "ratio", numerator=top, denominator=bottom) for name, (top, bottom) in RATIOS.items()]
    output = {"type": "duckdb", "path": "shop.duckdb", "config_options": {"autoinstall_known_extensions": False}}
    return {
        "dbt_project.yml": yaml.safe_dump({"name": "shop", "profile": "shop"}),
        "profiles.yml": yaml.safe_dump({"shop": {"target": "dev", "outputs": {"dev": output}}}),
        "models/schema.yml": yaml.safe_dump(
            {"models": [{"name": "days", **spine}], "semantic_models": [sales], "metrics": metrics}
        ),
        "models/days.sql": "select 1",
        "models/sales.sql": "select 1",
    }


@pytest.fixture(scope="module")
def why(tmp_path_factory):
    folder = copy_of(built(_files(), "parse"), tmp_path_factory.mktemp("segments") / "shop")

    def run(metric, *changes, extra="'none'"):
        with duckdb.connect(folder / "shop.duckdb", config={"threads": 1}) as database:
            database.execute(f"""
                create or replace macro chance(id, salt) as hash(hash(id) + salt::ubigint) % 1000003 / 1000003;
                create or replace table days as
                select range::date as day from range(date '2019-01-01', date '2030-01-01', interval 1 day);
                create or replace table sales as
                select id, date '2024-02-19' + (id // 1600)::int as day, floor(9000 * chance(id, 1))::int as buyer,
                    ['ads', 'search', 'mail', 'direct'][1 + floor(4 * chance(id, 2))::int] as channel,
                    ['ios', 'android', 'web'][1 + floor(3 * chance(id, 3))::int] as device,
                    round(20 + 140 * chance(id, 4), 2) as amount, (chance(id, 5) < 0.08)::int as cancelled,
                    {extra} as extra
                from (select range as id from range(1600 * 112)) where chance(id, 6) < 0.5;
                {";".join(changes)}
            """)
        with Workspace(Project(folder)) as workspace:
            return diagnose(workspace, Request(metric=metric, period=Period.parse("2024-06-03..2024-06-09")))

    return run


def lose(where, share):
    return f"delete from sales where {IN_WEEK} and {where} and chance(id, 8) < {share}"


def named(diagnosis):
    return [{name.removeprefix("sale__"): value for name, value in each.segment.items()} for each in diagnosis.drivers]


def left_out(diagnosis):
    return [
        each.rpartition(": ")[2].partition(".")[0] for each in diagnosis.assumptions if "restate the metric" in each
    ]


def test_a_cause_that_hits_its_parts_unevenly_is_one_driver(why):
    share = "case channel when 'ads' then 0.9 when 'search' then 0.5 when 'mail' then 0.15 else 0 end"
    assert named(why("orders", lose("device = 'ios'", share))) == [{"device": "ios"}]


def test_a_part_that_moved_alone_is_not_widened(why):
    segment = {"channel": "ads", "device": "ios"}
    assert named(why("orders", lose("device = 'ios' and channel = 'ads'", 0.8))) == [segment]


def test_a_wild_neighbour_does_not_hide_a_steady_segment(why):
    wild = "delete from sales where channel = 'ads' and chance(id, 9) < chance(week(day), 1)"
    assert named(why("orders", wild, lose("channel = 'mail'", 0.5)))[:1] == [{"channel": "mail"}]


@pytest.mark.parametrize("extra", [AGE, f"({AGE})::text"], ids=["numbers", "text"])
def test_ages_give_a_range_whose_figures_a_query_confirms(why, extra):
    diagnosis = why("orders", lose("extra::int >= 60", 0.7), extra=extra)
    assert (diagnosis.verdict, named(diagnosis)) == ("localized", [{"extra": "60..79"}])
    assert not [each for each in diagnosis.steps if each.status == "failed"]


def test_a_range_of_a_distinct_count_is_confirmed(why):
    by_buyer = "update sales set extra = 18 + buyer % 62"
    assert named(why("buyers", by_buyer, lose("extra < 35", 0.8), extra=AGE)) == [{"extra": "18..34"}]


def test_too_many_prices_to_list_still_give_a_range(why, monkeypatch):
    monkeypatch.setattr(cube, "MAX_LEAVES", 3000)
    [segment] = named(why("orders", lose("extra > 700", 0.7), extra="round(1000 * chance(id, 7), 3)"))
    assert bounds(segment["extra"]) == pytest.approx((700, 1000), abs=32)


@pytest.mark.parametrize("prefix", ["'sku' || ", ""], ids=["text", "numbers"])
def test_a_hundred_thousand_products_give_no_driver(why, prefix):
    diagnosis = why("revenue", extra=f"{prefix}floor(pow(chance(id, 7), 3) * 100000)::int")
    assert (diagnosis.verdict, named(diagnosis)) == ("no_change", [])


def test_a_dimension_beyond_the_limit_is_screened_and_found(why, monkeypatch):
    monkeypatch.setattr(drivers, "MOST_DIMENSIONS", 2)
    diagnosis = why("orders", lose("extra = 'c'", 0.6), extra="['a', 'b', 'c', 'd'][1 + floor(4 * chance(id, 7))::int]")
    assert named(diagnosis) == [{"extra": "c"}]


@pytest.mark.parametrize("metric", ["cancellations", "cancellation_rate"])
@pytest.mark.parametrize(
    "extra",
    [
        "if(cancelled = 1, 'cancelled', if(chance(id, 9) < 0.5, 'shipped', 'delivered'))",
        "if(cancelled = 1, 'reason ' || floor(900 * chance(id, 9)), null)",
        "if(cancelled = 1 and chance(id, 9) < 0.96, 'closed', 'open')",
    ],
    ids=["a status", "many reasons", "a status that lags"],
)
def test_a_dimension_that_holds_the_outcome_is_left_out_with_a_note(why, metric, extra):
    more = f"update sales set cancelled = 1 where {IN_WEEK} and device = 'web' and chance(id, 8) < 0.2"
    diagnosis = why(metric, more, f"update sales set extra = {extra}")
    assert (named(diagnosis), left_out(diagnosis)) == ([{"device": "web"}], ["extra"])


@pytest.mark.parametrize("metric", ["refunds", "refund_share"])
def test_so_is_one_that_decides_which_amounts_count(why, metric):
    more = f"update sales set extra = 'refunded' where {IN_WEEK} and device = 'web' and chance(id, 8) < 0.2"
    diagnosis = why(metric, more, extra="if(chance(id, 7) < 0.1, 'refunded', 'kept')")
    assert named(diagnosis) == [{"device": "web"}]
    assert "extra" in left_out(diagnosis)[0]


def test_a_band_of_the_amount_restates_its_average_but_not_its_sum(why):
    dearer = why("order_value", f"update sales set amount = amount + 60 where {IN_WEEK} and channel = 'ads'")
    assert (named(dearer), left_out(dearer)) == ([{"channel": "ads"}], ["size"])
    fewer = why("revenue", lose("amount > 150", 0.9))
    assert (named(fewer), left_out(fewer)) == ([{"size": True}], [])


def test_joined_values_add_up_and_pooled_ones_lose_their_names():
    table = {"orders": np.array([[1.0, 2], [10, 20], [100, 200], [1000, 2000]])}
    values, codes = (("iOS", "ios", "v1", "v2"),), np.arange(4)[:, None]
    whole = cube.Cube(("device",), values, codes, codes < 0, (), table, table, (), table, ())
    joined = whole.joined(0, np.array([1, 1, 2, 3]), np.array([False, False, True, True]))
    assert joined.amounts["orders"].tolist() == [[11, 22], [1100, 2200]]
    assert joined.leaves({"device": "ios"}).tolist() == [True, False]
    assert joined.pooled[:, 0].tolist() == [False, True]
    assert not joined.leaves({"device": None}).any()
