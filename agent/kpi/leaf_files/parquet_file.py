"""Parquet, read by DuckDB."""

import glob
import math
from functools import cache
from pathlib import Path

import duckdb
import numpy as np

from kpi.errors import InputError
from kpi.leaf_files.columns import Layout, Rows, check_size
from kpi.numerics.lattice import Floats, Integers
from kpi.segment import Value

_PLAIN_TYPES = ("BOOLEAN", "INT", "INTEGER", "FLOAT", "DOUBLE")


def read_parquet(path: Path, layout: Layout) -> Rows:
    try:
        with _database().cursor() as connection:
            # DuckDB reads a name as a pattern or an address, and a folder named a=b as a column.
            source = connection.read_parquet(glob.escape(str(path.absolute())), hive_partitioning=False)
            measures, dimensions = layout.resolve(source.columns)
            [(rows,)] = source.count("*").fetchall()
            if not rows:
                raise InputError("There are no rows.")
            check_size(rows, len(dimensions))
            return Rows(
                {source.columns[at].strip(): _dimension(source, at) for at in dimensions},
                np.stack([_measure(source, at) for at in measures]),
            )
    except duckdb.Error as error:
        raise InputError(f"Can't read it as Parquet ({str(error).splitlines()[0]}). Export it again.") from None


@cache
def _database() -> duckdb.DuckDBPyConnection:
    return duckdb.connect(config={"autoinstall_known_extensions": False, "autoload_known_extensions": False})


def _measure(source: duckdb.DuckDBPyRelation, at: int) -> Floats:
    try:
        numbers = source.project(f"coalesce(#{at + 1}::double, 'nan') as number").fetchnumpy()["number"]
    except duckdb.ConversionException:
        raise InputError(f"Column {source.columns[at]!r} holds values that are not numbers.") from None
    if np.isinf(numbers).any():
        raise InputError(f"Column {source.columns[at]!r} holds an infinite value. Correct it or leave it empty.")
    return np.asarray(numbers, np.float64)


def _dimension(source: duckdb.DuckDBPyRelation, at: int) -> tuple[list[Value], Integers]:
    cast = "" if str(source.types[at]).endswith(_PLAIN_TYPES) else "::varchar"
    cells = source.project(f"#{at + 1}{cast} as cell").fetchnumpy()["cell"].tolist()
    if str(source.types[at]) in ("FLOAT", "DOUBLE"):
        cells = [cell if cell is not None and math.isfinite(cell) else None for cell in cells]
    code_of = {value: code for code, value in enumerate(dict.fromkeys(cells))}
    return list(code_of), np.fromiter(map(code_of.__getitem__, cells), np.int32, len(cells))
