"""Numbers as spreadsheets write them: `1,234.5`, `1.234,5`, `¥1,200`, `(300)`."""

import math
import re
import unicodedata
from collections.abc import Iterable
from typing import Literal

from kpi.errors import InputError

_MISSING = frozenset({"", "-", "–", "—", "null", "none", "nan", "na", "n/a", "#n/a", "\\n"})
_GAP = math.nan
_DECORATION = re.compile(r"[$€£¥円\s'’]")
_NEGATIVE = re.compile(r"\((.+)\)|[−–▲△](.+)|(.+)-")
_WITH_POINT = re.compile(r"[+-]?([1-9]\d{0,2}(,\d{2,3})*,\d{3}|\d*)(\.\d*)?(e[+-]?\d+)?")
_SWAP_MARKS = str.maketrans(".,", ",.")


class NumberError(InputError):
    """A cell that can't be read as a number."""

    def __init__(self, cell: str, fault: str) -> None:
        super().__init__(f"{cell[:40]!r} {fault}")
        self.cell = cell


def read_numbers(cells: Iterable[str], separator: str, decimal: Literal[".", ","] | None) -> dict[str, float]:
    """The value of each distinct cell, all read with one decimal mark. An empty cell is NaN."""
    distinct = dict.fromkeys(cells)
    by_point = {cell: _number(cell, ".") for cell in distinct} if decimal != "," else {}
    # Spreadsheets separate with semicolons where the comma is the decimal mark.
    if decimal is None and separator != ";" and None not in by_point.values():
        return _complete(by_point)
    by_comma = {cell: _number(cell, ",") for cell in distinct} if decimal != "." else {}
    best = min(filter(None, (by_point, by_comma)), key=lambda reading: list(reading.values()).count(None))
    if by_point and by_comma and None not in by_point.values() and None not in by_comma.values():
        for cell in distinct:
            if by_point[cell] is not _GAP and by_point[cell] != by_comma[cell]:
                raise NumberError(cell, "has two readings. Give the decimal mark with --decimal . or --decimal ,")
    return _complete(best)


def _complete(reading: dict[str, float | None]) -> dict[str, float]:
    for cell, number in reading.items():
        if number is None and "%" in cell:
            raise NumberError(cell, "is a rate, and rates don't add up. Give its parts, as in --actual orders/visits.")
        if number is None:
            raise NumberError(cell, "is not a number, or not written like the others. Correct it or empty the cell.")
    return {cell: number for cell, number in reading.items() if number is not None}


def _number(cell: str, decimal: str) -> float | None:
    if decimal == "." and cell.replace(".", "", 1).isdecimal() and len(cell) < 30:
        return float(cell)
    text = _DECORATION.sub("", unicodedata.normalize("NFKC", cell)).lower()
    if text in _MISSING:
        return _GAP
    if negative := _NEGATIVE.fullmatch(text):
        text = "-" + "".join(negative.groups(""))
    if decimal == ",":
        text = text.translate(_SWAP_MARKS)
    try:
        number = float(text.replace(",", "")) if _WITH_POINT.fullmatch(text) else math.nan
    except ValueError:
        return None
    return number if math.isfinite(number) else None
