from datetime import date, datetime
from decimal import Decimal

import pytest

from kpi.errors import InputError
from kpi.report import Chart, chart_from_rows
from tests.report.samples import PERCENT

COLUMNS = ["visit__channel", "metric_time__day", "visits"]
ROWS = [
    ("ads", date(2026, 3, 3), 30),
    ("ads", date(2026, 3, 1), 10),
    (None, date(2026, 3, 2), Decimal("2.5")),
    ("ads", date(2026, 3, 2), 20),
]


def values(chart):
    return {series.name: series.values for series in chart.series}


def test_days_run_along_a_line_with_a_series_for_each_value():
    chart = chart_from_rows(COLUMNS, ROWS)
    assert (chart.kind, chart.x) == ("line", ("2026-03-01", "2026-03-02", "2026-03-03"))
    assert values(chart) == {"ads": (10, 20, 30), "(none)": (None, 2.5, None)}


def test_asking_for_another_kind_keeps_the_data():
    stacked = chart_from_rows(COLUMNS, ROWS, kind="stacked_bar")
    assert (stacked.kind, values(stacked)) == ("stacked_bar", values(chart_from_rows(COLUMNS, ROWS)))
    assert Chart.model_validate_json(stacked.model_dump_json()) == stacked


@pytest.mark.parametrize(
    ("days", "missing"),
    [
        (["2026-03-01", "2026-03-02", "2026-03-04"], "2026-03-03"),
        (["2026-03-02", "2026-03-09", "2026-03-23"], "2026-03-16"),
        ([datetime(2026, 1, 1), datetime(2026, 2, 1), datetime(2026, 4, 1)], "2026-03-01"),
    ],
)
def test_a_day_week_or_month_with_no_row_is_a_gap(days, missing):
    chart = chart_from_rows(["when", "visits"], [(day, 1) for day in days])
    assert (chart.x[2], chart.series[0].values) == (missing, (1, 1, None, 1))


def test_a_numeric_dimension_is_not_taken_for_a_metric():
    chart = chart_from_rows(["flights", "flight__hour"], [(5, 9), (7, 10)])
    assert (chart.x, values(chart)) == (("9", "10"), {"flights": (5, 7)})


def test_a_single_row_of_metrics_is_drawn_side_by_side():
    assert values(chart_from_rows(["visits", "orders"], [(5, 2)])) == {"visits": (5,), "orders": (2,)}


def test_long_labels_lie_sideways():
    assert (
        chart_from_rows(["store", "sales"], [(f"A store with a long name {n}", n) for n in range(4)]).kind
        == "horizontal_bar"
    )


def test_a_rate_and_a_count_never_share_an_axis():
    chart = chart_from_rows(["device", "visits", "cvr"], [("ios", 900, 0.1)], units={"cvr": PERCENT})
    assert [panel.title for panel in chart.panels()] == ["visits", "cvr"]


@pytest.mark.parametrize(
    ("columns", "rows", "options", "message"),
    [
        (COLUMNS, [], {}, "no rows"),
        (COLUMNS, ROWS, {"y": ["visit"]}, "Did you mean visits"),
        (COLUMNS, ROWS, {"y": ["visit__channel"]}, "doesn't hold numbers"),
        (COLUMNS, ROWS * 2, {}, "Several rows share"),
        (["a"], [("x",)], {}, "no column of numbers"),
        (["a", "n"], [("x", -1)], {"kind": "pie"}, "negative"),
        (["a", "n"], [("x", 1), ("y", 2)], {"kind": "scatter"}, "two columns of numbers"),
        (["a", "n"], [(str(n), n) for n in range(9000)], {}, "at most"),
        (["a", "b", "n"], [("x", str(n), n) for n in range(30)], {"x": "a"}, "10 series at most"),
    ],
)
def test_what_cannot_be_drawn_honestly_is_refused(columns, rows, options, message):
    with pytest.raises(InputError, match=message):
        chart_from_rows(columns, rows, **options)
