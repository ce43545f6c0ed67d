"""Turn a file's rows into leaves."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from kpi.errors import InputError
from kpi.leaf_files.columns import Layout, Rows
from kpi.leaf_files.csv_file import read_csv
from kpi.numerics.lattice import Integers, Mask
from kpi.numerics.snapshot import Snapshots
from kpi.segment import Value

LARGEST = 1e18
_TOTAL = re.compile(r"(grand )?totals?:?|sum|all|合計|総計|計", re.IGNORECASE)
_FRACTION = re.compile(r"-?\d+[.,]\d+%?")


def read_snapshots(path: Path, layout: Layout, note: Callable[[str], None]) -> Snapshots:
    """Rows with the same values are added up. Neither the order of rows nor that of columns affects the result."""
    rows = _read(path, layout)
    if gaps := int(np.isnan(rows.measures).sum()):
        note(f"Counted {gaps:,} empty or missing number{'s' * (gaps > 1)} as zero.")
        rows = Rows(rows.dimensions, np.nan_to_num(rows.measures))
    if np.abs(rows.measures).max() > LARGEST:
        raise InputError(f"A measure is above the limit of {LARGEST:.0e}. Check that it is not an identifier.")
    kept = ~_total_rows(rows)
    if not kept.all():
        note("Left out a row that is the total of the others.")
    dimensions, columns = {}, []
    for name, (values, codes) in sorted(rows.dimensions.items()):
        if _looks_measured(values):
            note(f"Column {name!r} looks like a measure but is used as a dimension. Leave it out with --ignore.")
        order = sorted(range(len(values)), key=lambda code: (values[code] is None, str(values[code])))
        dimensions[name] = [values[code] for code in order]
        columns.append(np.argsort(order).astype(np.int32)[codes[kept]])
    leaf, first = _leaves(columns)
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


def _total_rows(rows: Rows) -> Mask:
    """A row that is blank or says Total, and equals the sum of at least two others."""
    labelled = np.ones(rows.measures.shape[1], bool)
    for values, codes in rows.dimensions.values():
        labelled &= np.array([value is None or bool(_TOTAL.fullmatch(str(value))) for value in values])[codes]
    halves = rows.measures.sum(axis=1, keepdims=True) / 2
    totals: Mask = labelled & np.isclose(rows.measures, halves, rtol=1e-3).all(axis=0)
    return totals if totals.sum() == 1 and len(totals) > 2 else np.zeros_like(totals)


def _looks_measured(values: Sequence[Value]) -> bool:
    return len(values) > 20 and sum(bool(_FRACTION.fullmatch(str(value))) for value in values[:20]) > 15


def _leaves(columns: Sequence[Integers]) -> tuple[Integers, Integers]:
    """Each row's leaf, and each leaf's first row."""
    key = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        if key.max() > 2**40:
            key = np.unique(key, return_inverse=True)[1]
        key = key * (int(column.max()) + 1) + column
    _, first, leaf = np.unique(key, return_index=True, return_inverse=True)
    return leaf, first
