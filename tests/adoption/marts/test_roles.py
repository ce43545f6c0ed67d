from datetime import date

import pytest

from kpi.adoption.marts import words
from kpi.adoption.marts.dates import grain_of
from kpi.adoption.marts.mart import Field, Mart
from kpi.adoption.marts.roles import event_time, is_long_lived, role_of
from kpi.catalog import Node


@pytest.mark.parametrize(
    ("name", "kind", "facts", "role"),
    [
        ("OrderTotal", "number", {}, "sum"),
        ("unit_price", "number", {}, "average"),
        ("total_price", "number", {}, "sum"),
        ("handle_time_seconds", "integer", {}, "average"),
        ("billable_hours", "number", {}, "sum"),
        ("継続率", "number", {}, "average"),
        ("effort", "integer", {"low": 1, "high": 5}, "average"),
        ("quantity", "integer", {"low": 1, "high": 5}, "sum"),
        ("latitude", "number", {}, "none"),
        ("year", "integer", {"low": 2020, "high": 2024}, "none"),
        ("week_number", "integer", {"distinct": 40}, "none"),
        ("store_id", "integer", {}, "key"),
        ("depot", "integer", {"low": 1, "high": 20, "distinct": 20, "filled": 100, "total": 1050}, "key"),
        ("damage", "integer", {"low": 1, "high": 20, "distinct": 20, "filled": 100, "total": 400}, "sum"),
        ("status_code", "integer", {"distinct": 4}, "category"),
        ("converted", "integer", {"low": 0, "high": 1}, "flag"),
        ("late_ind", "text", {"filled": 9, "answers": 9}, "flag"),
        ("clicks", "integer", {"low": 0, "high": 1}, "sum"),
        ("is_new_user", "boolean", {}, "category"),
        ("is_weekend", "boolean", {}, "none"),
        ("event_date", "text", {"low": "20240101", "high": "20241231"}, "time"),
        ("年月", "integer", {"low": 202401, "high": 202412}, "time"),
        ("country", "text", {"filled": 0}, "none"),
    ],
)
def test_a_column_plays_the_part_that_its_name_and_data_suggest(name, kind, facts, role):
    assert role_of(Field(name, kind, name, **facts)) == role


@pytest.mark.parametrize(
    ("name", "description", "english"),
    [
        ("CustBalAmt", "", "customer_balance_amount"),
        ("売上金額", "", "sales_amount"),
        ("genka", "原価（税抜）", "cost"),
        ("net_amount", "金額（税抜）", "net_amount"),
        ("genka", "商品を仕入れたときに、払った額", "genka"),
    ],
)
def test_a_name_is_read_as_english(name, description, english):
    assert words.english(name, description) == english


def test_a_row_is_dated_by_its_event():
    filled = {"_loaded_at": 100, "shipped_at": 60, "updated_at": 100, "ordered_at": 100}
    fields = tuple(Field(name, "time", name, role="time", filled=count) for name, count in filled.items())
    facts, lookup = (Mart(Node(name, name, "model"), fields, rows=100) for name in ("fct_orders", "dim_orders"))
    assert event_time(facts).name == "ordered_at"
    assert event_time(lookup) is None


@pytest.mark.parametrize(
    ("table", "times", "lasts"),
    [
        ("clinics", "onboarded_on updated_at", True),
        ("course_enrollments", "enrolled_at", False),
        ("appointments", "patient_since booked_at", False),
    ],
)
def test_a_table_whose_rows_only_joined_lists_things_that_last(table, times, lasts):
    fields = (
        Field("id", "integer", "id", role="key"),
        *(Field(each, "time", each, role="time") for each in times.split()),
    )
    assert is_long_lived(Mart(Node(table, table, "model"), fields, rows=100, grain=("id",))) == lasts


@pytest.mark.parametrize(
    ("days", "grain"),
    [
        ("2024-01-01 2024-02-01 2024-06-01", "month"),
        ("2024-01-31 2024-02-29 2024-03-31", "month"),
        ("2024-01-01 2024-04-01 2024-10-01", "quarter"),
        ("2024-01-01 2024-01-08 2024-01-15 2024-01-29", "week"),
        ("2024-01-01 2024-01-02 2024-01-09", "day"),
    ],
)
def test_the_time_grain_follows_the_dates(days, grain):
    assert grain_of([date.fromisoformat(day) for day in days.split()]) == grain
