"""A slice of the data, named by one value for each of a few dimensions."""

from collections.abc import Mapping
from typing import TypeAlias

Value: TypeAlias = str | bool | int | float | None
"""A dimension's value. None is a missing value, which is a segment of its own."""

Segment: TypeAlias = Mapping[str, Value]
"""MetricFlow dimension names with their values. The empty segment is everything."""
