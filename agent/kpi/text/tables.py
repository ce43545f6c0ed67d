"""Delimited text as spreadsheets save it: any separator, and perhaps a title above the header.

The header is found by the column names that the caller expects, and is never guessed from the data. Each row keeps
its line number, so that a refusal can name it.
"""

import csv
import io
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice

from kpi.errors import InputError

_SEPARATORS = ",\t;|"
_HEADER_WITHIN_ROWS, _HEADER_WITHIN_CHARACTERS = 50, 500_000
_END = "\uffff"


@dataclass(frozen=True)
class Header:
    cells: list[str]
    separator: str
    line: int


def find_header(text: str, known_columns: Callable[[list[str]], int]) -> Header | None:
    """The row with the most `known_columns`, under any separator. Of equals, the fullest and then the first."""
    options = []
    for separator in _SEPARATORS:
        with suppress(csv.Error):
            start = io.StringIO(text[:_HEADER_WITHIN_CHARACTERS], newline="")
            reader = csv.reader(start, delimiter=separator, skipinitialspace=True)
            for row in islice(reader, _HEADER_WITHIN_ROWS):
                if filled := sum(bool(cell.strip()) for cell in row):
                    header = Header(row, separator, reader.line_num)
                    options.append(((known_columns(row), filled, -header.line), header))
    return max(options, key=lambda option: option[0])[1] if options else None


def rows_below(text: str, header: Header) -> Iterator[tuple[int, list[str]]]:
    """Each row with its first line. Empty rows and repeats of the header are left out."""
    # A quotation mark that is never closed takes the added last line into its cell.
    lines = chain(islice(io.StringIO(text, newline=""), header.line, None), [_END])
    reader = csv.reader(lines, delimiter=header.separator, skipinitialspace=True)
    line = header.line + 1
    try:
        for row in reader:
            last = header.line + reader.line_num
            if last > line and any(_swallowed_rows(cell, header.separator) for cell in row):
                raise csv.Error("a quotation mark is not closed")
            if row != header.cells and "".join(row).strip() not in ("", _END):
                yield line, row
            line = last + 1
    except csv.Error as error:
        raise InputError(f"Can't read the CSV near line {line}: {error}. Look for an unclosed quote.") from None


def _swallowed_rows(cell: str, separator: str) -> bool:
    return _END in cell or 1 < cell.count("\n") < cell.count(separator) / 2
