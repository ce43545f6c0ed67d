"""Delimited text, with its header wherever the measures' names are."""

from itertools import chain
from pathlib import Path

import numpy as np

from kpi.errors import InputError
from kpi.files import read_text
from kpi.leaf_files.columns import Layout, Rows, check_size
from kpi.leaf_files.numbers import NumberError, read_numbers
from kpi.numerics.lattice import Integers
from kpi.segment import Value
from kpi.text.tables import Header, find_header, rows_below

MAX_BYTES = 200_000_000
# "NA" is left alone: it is North America, or Namibia.
_NO_VALUE = frozenset({"", "NULL", "null", "\\N"})


def read_csv(path: Path, layout: Layout) -> Rows:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"A text file may be {MAX_BYTES // 10**6} MB at most. Add the rows up first, or use Parquet.")
    text = read_text(path, layout.encoding, "--encoding")
    if not (found := find_header(text, layout.mentions)):
        raise InputError("There is no header. The first row should name the columns.")
    header = found.cells
    measures, dimensions = layout.resolve(header)
    lines, columns = _columns(text, found, measures + dimensions, len(dimensions))
    try:
        numbers = read_numbers(chain(*columns[: len(measures)]), found.separator, layout.decimal)
    except NumberError as error:
        at = next(at for at in range(len(measures)) if error.cell in columns[at])
        line = lines[columns[at].index(error.cell)]
        raise InputError(f"On line {line}, in column {header[measures[at]].strip()!r}: {error}") from None
    return Rows(
        {header[at].strip(): _encode(cells) for at, cells in zip(dimensions, columns[len(measures) :], strict=True)},
        np.array([[numbers[cell] for cell in cells] for cells in columns[: len(measures)]]),
    )


def _columns(text: str, header: Header, wanted: list[int], dimensions: int) -> tuple[list[int], list[list[str]]]:
    """The line of each row of data, and the cells of the wanted columns."""
    width = max(at for at, name in enumerate(header.cells) if name.strip()) + 1
    lines: list[int] = []
    columns: list[list[str]] = [[] for _ in wanted]
    # Equal cells share one string, which saves most of the memory.
    shared: dict[str, str] = {}
    for line, row in rows_below(text, header):
        if len(row) < width or "".join(row[len(header.cells) :]).strip():
            raise InputError(
                f"Line {line} has {len(row)} field{'s' * (len(row) > 1)} and the header has {width}. "
                "Remove it if it is a note, quote values that hold the separator, and check that the file is whole."
            )
        lines.append(line)
        check_size(len(lines), dimensions)
        for column, at in zip(columns, wanted, strict=True):
            column.append(shared.setdefault(row[at], row[at]))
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
