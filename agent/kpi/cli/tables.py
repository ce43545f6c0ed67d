"""Plain tables for the terminal. A cell is always text: never markup, and never an escape code."""

import unicodedata
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from kpi.cli.options import note, print_json

if TYPE_CHECKING:
    from kpi.analyses.values.result import Values
    from kpi.warehouse import Table

_WIDEST_CELL = 80


def print_table(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Numbers stand to the right. Lines are never wrapped, so a wide table can go through `less -S` or `grep`."""
    from rich.cells import cell_len

    listed = list(rows)
    aligned = []
    for position, name in enumerate(columns):
        values = [row[position] for row in listed]
        is_numeric = any(isinstance(each, int | float) and not isinstance(each, bool) for each in values)
        places = _places([each for each in values if isinstance(each, float)])
        is_label = "__" in name or name.lower().endswith(("id", "year", "code"))
        cells = [_inert(name), *(_cell(each, places, "" if is_label else ",") for each in values)]
        width = max(map(cell_len, cells))
        cells.insert(1, "─" * width)
        gaps = (" " * (width - cell_len(cell)) for cell in cells)
        aligned.append([gap + cell if is_numeric else cell + gap for cell, gap in zip(cells, gaps, strict=True)])
    print("\n".join("  ".join(line).rstrip() for line in zip(*aligned, strict=True)))


def print_result(table: "Table | Values", as_json: bool) -> None:
    """A query's rows, and on standard error what was left out and what it cost."""
    from kpi.warehouse import readable_size

    if as_json:
        print_json(table.records())
    else:
        print_table(table.columns, table.rows)
        if all(value is None for row in table.rows for value in row):
            note("No rows match. Check the period, and the spelling and letter case of the values in the filter.")
    if table.truncated:
        note(f"Only the first {len(table.rows):,} rows are shown. Narrow the query, or raise limits.rows in kpi.yml.")
    if table.bytes_billed is not None:
        note(f"Billed: {readable_size(table.bytes_billed)}.")


def print_plan(sql: str, estimate: int | None, as_json: bool) -> None:
    """What `--explain` shows."""
    from kpi.warehouse import readable_size

    if as_json:
        print_json({"sql": sql, "estimated_bytes": estimate})
        return
    print("\n".join(map(_without_controls, sql.split("\n"))))
    if estimate is not None:
        note(f"It would scan {readable_size(estimate)}.")


def _places(numbers: list[float]) -> int:
    """Decimal places for a column: four significant digits of its typical value, and none if all are whole."""
    fractions = sorted(abs(each) for each in numbers if each != round(each))
    if not fractions:
        return 0
    exponent = int(f"{fractions[len(fractions) // 2]:e}".partition("e")[2])
    return min(max(3 - exponent, 2), 12)


def _cell(value: Any, places: int, separator: str) -> str:
    if value is None or isinstance(value, bool):
        return str(value).lower() if value is not None else "null"
    if isinstance(value, float):
        fixed = f"{value:{separator}.{places}f}"
        return f"{value:.2e}" if value and not fixed.strip("-0.") else fixed
    return f"{value:{separator}}" if isinstance(value, int) else _inert(str(value))


def _inert(text: str) -> str:
    return _without_controls(text if len(text) <= _WIDEST_CELL else text[: _WIDEST_CELL - 1] + "…")


def _without_controls(text: str) -> str:
    if text.isprintable():
        return text
    return "".join(
        ascii(each)[1:-1] if unicodedata.category(each) in ("Cc", "Cf", "Zl", "Zp") else each for each in text
    )
