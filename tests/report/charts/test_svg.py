from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from kpi.report import Chart, ChartKind, Series, chart_svg
from kpi.report.charts.axis import Axis
from kpi.report.charts.canvas import PHONE_WIDTH, WIDTH
from kpi.units import Unit
from tests.report.samples import PERCENT, YEN

readings = st.none() | st.floats(-1e15, 1e15) | st.just(float("nan"))


def drawn(kind, *columns, width=WIDTH):
    series = tuple(Series(name=f"s{number}", values=values) for number, values in enumerate(columns))
    return etree.fromstring(
        chart_svg(Chart(kind=kind, x=tuple(map(str, range(len(columns[0])))), series=series), width=width)
    )


def shapes(picture, tag, colour):
    return picture.xpath(f"//*[local-name() = '{tag}'][contains(@class, '{colour}')][not(@rx = 2)]")


@pytest.mark.parametrize("kind", get_args(ChartKind))
@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(readings, readings), min_size=1, max_size=6), st.sampled_from([WIDTH, PHONE_WIDTH]))
def test_any_values_are_drawn_inside_the_picture(kind, rows, width):
    columns = [
        [value and abs(value) for value in column] if kind == "pie" else column for column in zip(*rows, strict=True)
    ]
    picture = drawn(kind, *columns, width=width)
    assert all(-16 <= float(y) <= float(picture.get("height")) for y in picture.xpath("//@y | //@cy"))
    assert all(-16 <= float(x) <= float(picture.get("width")) for x in picture.xpath("//@x | //@cx"))


def test_bars_start_from_zero():
    short, tall = (float(bar.get("height")) for bar in shapes(drawn("bar", (100, 110)), "rect", "series0"))
    assert tall / short == pytest.approx(1.1, rel=0.001)


def test_stacked_bars_stand_on_one_another():
    picture = drawn("stacked_bar", (1,), (2,))
    (lower,), (upper,) = (shapes(picture, "rect", colour) for colour in ("series0", "series1"))
    assert float(upper.get("y")) + float(upper.get("height")) == pytest.approx(float(lower.get("y")))


@pytest.mark.parametrize(("count", "width"), [(20, WIDTH), (8, PHONE_WIDTH)])
def test_every_bar_has_its_name(count, width):
    names = tuple(f"region {number}" for number in range(count))
    chart = Chart(kind="bar", x=names, series=(Series(name="visits", values=(1,) * count),))
    assert set(names) <= {text.text for text in etree.fromstring(chart_svg(chart, width=width)).iter("{*}text")}


def test_a_missing_value_breaks_the_line():
    _key, *lines = shapes(drawn("line", (1, 2, None, 3, 4)), "polyline", "series0")
    assert [len(line.get("points").split()) for line in lines] == [2, 2]


@pytest.mark.parametrize(
    ("values", "unit", "language", "labels"),
    [
        ((0.031, 0.039), PERCENT, "en", "3.0% 3.2% 3.4% 3.6% 3.8% 4.0%"),
        ((0, 2.4e6), YEN, "en", "0 ¥0.5M ¥1.0M ¥1.5M ¥2.0M ¥2.5M"),
        ((0, 2.4e6), YEN, "ja", "0 ¥50万 ¥100万 ¥150万 ¥200万 ¥250万"),
        ((-12, 9), Unit(), "en", "-15 -10 -5 0 5 10"),
        ((1_000_001, 1_000_003), Unit(), "en", "1,000,001.0 1,000,001.5 1,000,002.0 1,000,002.5 1,000,003.0"),
    ],
)
def test_ticks(values, unit, language, labels):
    assert Axis.around(values).labels(unit, language) == labels.split()
