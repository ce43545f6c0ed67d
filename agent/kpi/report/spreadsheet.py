"""Cells of a workbook, for a report's own and for those behind a slide's charts."""

import math
import re
from datetime import date
from io import BytesIO
from typing import Any

from xlsxwriter import Workbook

from kpi.units import Unit

_LONGEST_TEXT = 32_767


def new_workbook(target: BytesIO) -> Any:
    return Workbook(target, {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False})


def put(sheet: Any, row: int, column: int, value: str | float | date | None, look: Any = None) -> None:
    """Text is stored as text, whatever it starts with."""
    if isinstance(value, str) and value:
        # XlsxWriter takes text between <r> and </r> for its own XML, and would write it unescaped.
        sheet.write_string(row, column, value[: _LONGEST_TEXT - 1] + " " * value.startswith("<r>"), look)
    elif isinstance(value, date):
        sheet.write_datetime(row, column, value, look)
    elif isinstance(value, int | float) and math.isfinite(value):
        sheet.write_number(row, column, value, look)
    else:
        sheet.write_blank(row, column, None, look)


def number_format(unit: Unit, places: int, *, signed: bool = False) -> str:
    digits = "#,##0" + ("." + "0" * places if places else "")
    if unit.kind == "percent":
        pattern = f"{digits}%"
    elif unit.symbol:
        pattern = f'"{unit.symbol}"{digits}'
    else:
        word = re.sub(r"[^\w /]", "", unit.name)[:30]
        pattern = f'{digits}" {word}"' if word else digits
    return f"+{pattern};-{pattern};{pattern}" if signed else pattern
