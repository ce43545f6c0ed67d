from datetime import date

import pytest

from kpi.adoption.marts.mart import Field, Mart
from kpi.catalog import Node


@pytest.mark.parametrize(
    ("name", "kind", "facts", "role"),
    [
        ("OrderTotal", "number", {}, "sum"),
        ("unit_price", "number", {}, "average"),
        ("account_balance", "number", {}, "average"),
        ("継続率", "number", {}, "average"),
        ("latitude", "number", {}, "none"),
        ("year", "integer", {"low": 2020, "high": 2024}, "none"),
        ("store_id", "integer", {}, "key"),
        ("status_code", "integer", {"distinct": 4}, "category"),
        ("converted", "integer", {"low": 0, "high": 1}, "flag"),
        ("clicks", "integer", {"low": 0, "high": 1}, "sum"),
        ("is_new_user", "boolean", {}, "category"),
        ("is_weekend", "boolean", {}, "none"),
        ("event_date", "text", {"low": "20240101", "high": "20241231"}, "time"),
        ("country", "text", {"filled": 0}, "none"),
    ],
)
def test_a_column_plays_the_part_that_its_name_and_data_suggest(name, kind, facts, role):
    assert Field(name, kind, name, **facts).role == role


def mart(name, *fields):
    return Mart(Node(f"model.x.{name}", name, "model"), fields, rows=100)


def test_a_row_is_dated_by_its_event():
    filled = {"_loaded_at": 100, "shipped_at": 60, "updated_at": 100, "ordered_at": 100}
    fields = [Field(name, "time", name, filled=count) for name, count in filled.items()]
    assert mart("fct_orders", *fields).time.name == "ordered_at"
    assert mart("dim_orders", *fields).time is None


@pytest.mark.parametrize(
    ("last", "dates", "grain"),
    [(date(2024, 6, 1), 6, "month"), (date(2024, 1, 29), 5, "week"), (date(2024, 6, 1), 99, "day")],
)
def test_the_time_grain_follows_the_dates(last, dates, grain):
    assert mart("budgets", Field("d", "time", "d", distinct=dates, low=date(2024, 1, 1), high=last)).time_grain == grain
