"""A slice of the data, named by one value for each of a few dimensions."""

import re
from collections.abc import Mapping
from typing import TypeAlias

Value: TypeAlias = str | bool | int | float | None
"""A dimension's value. None is a missing value, which is a segment of its own. A range of numbers is `LOW..HIGH`."""

Segment: TypeAlias = Mapping[str, Value]
"""MetricFlow dimension names with their values. The empty segment is everything."""

_NUMBER = r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?"
_ONE, _RANGE = re.compile(_NUMBER, re.ASCII), re.compile(rf"({_NUMBER})\.\.({_NUMBER})", re.ASCII)
_BLANKS = ("", "unknown", "not set", "undefined", "null", "n/a", "不明", "未設定")


def as_number(value: Value) -> float | None:
    """The value as a number, also when it is stored as text.

    >>> as_number(7), as_number("19.99"), as_number("v2"), as_number(True)
    (7.0, 19.99, None, None)
    """
    return float(str(value)) if _ONE.fullmatch(str(value)) else None


def bounds(value: Value) -> tuple[float, float] | None:
    """The two ends of a range, which both belong to it.

    >>> bounds("60..79"), bounds("60")
    ((60.0, 79.0), None)
    """
    ends = _RANGE.fullmatch(str(value))
    return (float(ends[1]), float(ends[2])) if ends else None


def is_blank(value: Value) -> bool:
    """Whether a value only says that there is none.

    >>> [is_blank(each) for each in (None, " ", "(Not set)", "不明", "north", 0)]
    [True, True, True, True, False, False]
    """
    return value is None or (isinstance(value, str) and value.strip(" ()<>_").casefold() in _BLANKS)


def as_value(cell: object) -> Value:
    """A warehouse's cell as a segment holds it: a date or a decimal becomes its text."""
    return cell if cell is None or isinstance(cell, str | bool | int | float) else str(cell)
