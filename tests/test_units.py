import pytest

from kpi.units import Unit, percent


@pytest.mark.parametrize(
    ("unit", "number", "value", "gap"),
    [
        ("percent", -0.0079, "-0.79%", "-0.79 pp"),
        ("円", -1240.4, "-¥1,240", "-¥1,240"),
        ("min", 83.54, "83.5 min", "+83.5 min"),
        ("count", 1234567, "1,234,567", "+1,234,567"),
    ],
)
def test_values_and_gaps(unit, number, value, gap):
    assert (Unit.named(unit).value(number), Unit.named(unit).gap(number)) == (value, gap)


def test_a_change_that_rounds_to_nothing_has_no_minus():
    assert [percent(each, signed=True) for each in (-0.0001, -0.042, 0.9)] == ["+0.0%", "-4.2%", "+90%"]


def test_a_value_that_rounds_up_to_a_power_of_ten_keeps_three_digits():
    assert [Unit("percent").value(each) for each in (0.09996, 0.9996)] == ["10.0%", "100%"]
