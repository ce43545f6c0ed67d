"""Delimited text, with its header wherever the measures' names are."""

import csv
import io
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

import numpy as np

from kpi.errors import InputError
from kpi.files import read_text
from kpi.leaf_files.columns import Layout, Rows, check_size
from kpi.leaf_files.numbers import NumberError, read_numbers
from kpi.numerics.lattice import Integers
from kpi.segment import Value

MAX_BYTES = 200_000_000
SEPARATORS = ",\t;|"
HEADER_WITHIN = 50
# "NA" is left alone: it is North America, or Namibia.
_NO_VALUE = frozenset({"", "NULL", "null", "\\N"})


def read_csv(path: Path, layout: Layout) -> Rows:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"A text file may be {MAX_BYTES // 10**6} MB at most. Add the rows up first, or use Parquet.")
    text = read_text(path)
    separator, above, header = _find_header(text[:500_000], layout)
    measures, dimensions = layout.resolve(header)
    lines, columns = _columns(text, separator, above, header, measures + dimensions, len(dimensions))
    try:
        numbers = read_numbers(chain(*columns[: len(measures)]), separator, layout.decimal)
    except NumberError as error:
        at = next(at for at in range(len(measures)) if error.cell in columns[at])
        line = lines[columns[at].index(error.cell)]
        raise InputError(f"On line {line}, in column {header[measures[at]].strip()!r}: {error}") from None
    return Rows(
        {header[at].strip(): _encode(cells) for at, cells in zip(dimensions, columns[len(measures) :], strict=True)},
        np.array([[numbers[cell] for cell in cells] for cells in columns[: len(measures)]]),
    )


def _find_header(text: str, layout: Layout) -> tuple[str, int, list[str]]:
    """The separator, the number of rows above the header, and the header."""
    options = []
    for separator in SEPARATORS:
        with suppress(csv.Error):
            reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
            for above, row in enumerate(islice(reader, HEADER_WITHIN)):
                if named := sum(bool(cell.strip()) for cell in row):
                    options.append(((layout.mentions(row), named, -above), (separator, above, row)))
    if not options:
        raise InputError("There is no header. The first row should name the columns.")
    return max(options)[1]


def _columns(
    text: str, separator: str, above: int, header: list[str], wanted: list[int], dimensions: int
) -> tuple[list[int], list[list[str]]]:
    """The line of each row of data, and the cells of the wanted columns."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    width = max(at for at, name in enumerate(header) if name.strip()) + 1
    lines: list[int] = []
    columns: list[list[str]] = [[] for _ in wanted]
    shared: dict[str, str] = {}
    try:
        for row in islice(reader, above + 1, None):
            if row == header or not "".join(row).strip():
                continue
            if len(row) < width or "".join(row[len(header) :]).strip():
                raise InputError(
                    f"Line {reader.line_num} has {len(row)} field{'s' * (len(row) > 1)} and the header has {width}. "
                    "Remove it if it is a note, quote values that hold the separator, and check that the file is whole."
                )
            lines.append(reader.line_num)
            check_size(len(lines), dimensions)
            for column, at in zip(columns, wanted, strict=True):
                column.append(shared.setdefault(row[at], row[at]))
    except csv.Error as error:
        raise InputError(f"Line {reader.line_num} is not valid CSV: {error}. Look for an unclosed quote.") from None
    if not lines:
        raise InputError("There are no rows below the header.")
    return lines, columns


def _encode(cells: list[str]) -> tuple[list[Value], Integers]:
    values: dict[Value, int] = {}
    code_of = {
        cell: values.setdefault(None if cell.strip() in _NO_VALUE else cell.strip(), len(values))
        for cell in dict.fromkeys(cells)
    }
    return list(values), np.array([code_of[cell] for cell in cells], np.int32)
