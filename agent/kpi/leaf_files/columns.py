"""Which columns of a file are the measures and which are dimensions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from kpi.errors import InputError, suggest
from kpi.numerics.lattice import Floats, Integers
from kpi.segment import Value
from kpi.text.words import fold

MAX_ROWS = 1_000_000
MAX_DIMENSIONS = 100
MAX_CELLS = 10_000_000
"""Rows times dimensions."""


@dataclass(frozen=True)
class Layout:
    """What the user said about a file. `actual` and `expected` are each a column, or NUMERATOR/DENOMINATOR."""

    actual: str
    expected: str
    ignore: tuple[str, ...] = ()
    decimal: Literal[".", ","] | None = None
    encoding: str | None = None

    def mentions(self, header: Sequence[str]) -> int:
        """How many of the measures' names a row holds, which tells a header from a title."""
        names = {part for spec in (self.actual, self.expected) for part in (spec, *spec.split("/"))}
        return len(set(map(_folded, names)) & set(map(_folded, header)) - {""})

    def resolve(self, header: Sequence[str]) -> tuple[list[int], list[int]]:
        """The positions of the measures, in the order of `Snapshots.measures`, and of the dimensions."""
        names = [name.strip() for name in header]
        if repeated := [name for name in names if name and names.count(name) > 1]:
            raise InputError(f"Two columns are named {repeated[0]!r}. Rename one.")
        actual, expected = _measure(self.actual, names), _measure(self.expected, names)
        if len(actual) != len(expected):
            raise InputError("Give --actual and --expected alike: both as a column, or both as NUMERATOR/DENOMINATOR.")
        if actual == expected:
            raise InputError("--actual and --expected name the same columns. Name the two that you want to compare.")
        taken = {*actual, *expected, *(_position(name, names) for name in self.ignore)}
        # A column with no name is a row number that an export added, or a separator at the end of each line.
        dimensions = [position for position, name in enumerate(names) if name and position not in taken]
        if not dimensions:
            raise InputError("No column is left to segment by. Add a dimension, such as a channel or a country.")
        if len(dimensions) > MAX_DIMENSIONS:
            raise InputError(
                f"There are {len(dimensions)} dimensions, and the limit is {MAX_DIMENSIONS}. "
                "Leave some out with --ignore."
            )
        return actual + expected, dimensions


@dataclass(frozen=True, eq=False)
class Rows:
    """A file's rows: for each dimension its distinct values and each row's index into them, and the measures.

    An empty measure is NaN.
    """

    dimensions: dict[str, tuple[list[Value], Integers]]
    measures: Floats


def check_size(rows: int, dimensions: int) -> None:
    if rows > (most := min(MAX_ROWS, MAX_CELLS // dimensions)):
        raise InputError(
            f"With {dimensions} dimension{'s' * (dimensions > 1)} the limit is {most:,} rows. "
            "Add the rows up by fewer dimensions first."
        )


def _measure(spec: str, names: list[str]) -> list[int]:
    # A column's own name may hold a slash, so try the whole text first and then each place to cut it.
    cuts = [(spec[:at], spec[at + 1 :]) for at, character in enumerate(spec) if character == "/"]
    known = {_folded(name) for name in names if name}
    parts = next((parts for parts in [(spec,), *cuts] if known.issuperset(map(_folded, parts))), None)
    return [_position(part, names) for part in parts or (cuts[0] if cuts else (spec,))]


def _position(name: str, names: list[str]) -> int:
    name = name.strip()
    matches = [each for each in names if each == name] or [each for each in names if _folded(each) == _folded(name)]
    if name and len(matches) == 1:
        return names.index(matches[0])
    listed = ", ".join(repr(each[:40]) for each in names[:12] if each) + (", ..." if len(names) > 12 else "")
    near = suggest(name, (each for each in names if each and each.isprintable()))
    raise InputError(f"There is no column {name!r}.{near} The columns are {listed}.")


def _folded(name: str) -> str:
    return " ".join(fold(name).replace("_", " ").split())


def group_rows(columns: Sequence[Integers]) -> tuple[Integers, Integers]:
    """Each row's group of rows that are equal in these columns, and each group's first row."""
    key = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        if key.max() > 2**40:
            key = np.unique(key, return_inverse=True)[1]
        key = key * (int(column.max()) + 1) + column
    _, first, group = np.unique(key, return_index=True, return_inverse=True)
    return group, first
