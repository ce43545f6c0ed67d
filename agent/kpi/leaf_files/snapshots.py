"""Turn a file's rows into leaves."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from kpi.errors import InputError
from kpi.leaf_files.columns import Layout, Rows, group_rows
from kpi.leaf_files.csv_file import read_csv
from kpi.leaf_files.totals import total_rows
from kpi.numerics.lattice import Integers
from kpi.numerics.snapshot import Snapshots
from kpi.segment import Value
from kpi.text.words import fold

LARGEST = 1e18
_FRACTION = re.compile(r"-?\d+[.,]\d+%?")


def read_snapshots(path: Path, layout: Layout, note: Callable[[str], None]) -> Snapshots:
    """Rows with the same values are added up. Neither the order of rows nor that of columns affects the result."""
    rows = _read(path, layout)
    if gaps := int(np.isnan(rows.measures).sum()):
        note(f"Counted {gaps:,} empty or missing number{'s' * (gaps > 1)} as zero.")
        rows = Rows(rows.dimensions, np.nan_to_num(rows.measures))
    if np.abs(rows.measures).max() > LARGEST:
        raise InputError(f"A measure is above the limit of {LARGEST:.0e}. Check that it is not an identifier.")
    kept = ~total_rows(rows)
    if not kept.any():
        raise InputError("Every row is a total. Export the rows that they add up.")
    if totals := int((~kept).sum()):
        note(f"Left out {totals:,} total or subtotal row{'s' * (totals > 1)}, so as not to count the others twice.")
    dimensions, columns = {}, []
    for name, (values, codes) in sorted(rows.dimensions.items()):
        if _looks_measured(values):
            note(f"Column {name!r} looks like a measure but is used as a dimension. Leave it out with --ignore.")
        if len(rows.dimensions) > 1 and _looks_merged(values, codes[kept]):
            note(f"Column {name!r} looks like merged cells. Its blanks count as missing values: fill them in.")
        if twins := _case_twins(values):
            note(
                f"Column {name!r} has both {twins[0]!r} and {twins[1]!r}, kept apart. Spell them alike if they are one."
            )
        order = sorted(range(len(values)), key=lambda code: (values[code] is None, str(values[code])))
        dimensions[name] = [values[code] for code in order]
        columns.append(np.argsort(order).astype(np.int32)[codes[kept]])
    leaf, first = group_rows(columns)
    measures = np.stack([np.bincount(leaf, measure[kept]) for measure in rows.measures], dtype=np.float64)
    return Snapshots(dimensions, np.stack([column[first] for column in columns], axis=1), measures)


def _read(path: Path, layout: Layout) -> Rows:
    try:
        if not path.is_file():
            raise InputError("It is not a file." if path.exists() else "There is no such file.")
        with path.open("rb") as file:
            start = file.read(4)
    except OSError as error:
        raise InputError(f"Can't read it: {error.strerror}.") from None
    if start == b"PAR1":
        from kpi.leaf_files.parquet_file import read_parquet

        return read_parquet(path, layout)
    if start.startswith((b"PK\x03\x04", b"\x1f\x8b", b"\xd0\xcf")):
        raise InputError("It is a workbook or an archive. Save or unpack it as CSV or Parquet.")
    return read_csv(path, layout)


def _case_twins(values: Sequence[Value]) -> tuple[str, str] | None:
    """Two values that differ only in case or width, as `iOS` and `ios` do."""
    seen: dict[str, str] = {}
    for value in values:
        if isinstance(value, str) and (first := seen.setdefault(fold(value), value)) != value:
            return first, value
    return None


def _looks_merged(values: Sequence[Value], codes: Integers) -> bool:
    if None not in values:
        return False
    named = codes[codes != values.index(None)]
    return values[codes[0]] is not None and 2 <= len(named) == len(np.unique(named)) <= len(codes) * 2 / 3


def _looks_measured(values: Sequence[Value]) -> bool:
    return len(values) > 20 and sum(bool(_FRACTION.fullmatch(str(value))) for value in values[:20]) > 15
