from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

import typer

from kpi.cli.options import Json, note, print_json
from kpi.errors import InputError


def run(
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="CSV or Parquet. Each is explained by itself.")],
    actual: Annotated[str, typer.Option(metavar="NUM[/DEN]", help="The column of what happened, or two for a ratio.")],
    expected: Annotated[str, typer.Option(metavar="NUM[/DEN]", help="The same for an earlier period or a forecast.")],
    ignore: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="A column that is not a dimension. Repeatable.")
    ] = None,
    depth: Annotated[int, typer.Option(min=1, max=8, help="The most dimensions in one segment.")] = 5,
    limit: Annotated[int, typer.Option(min=1, max=50, help="The most drivers to list.")] = 10,
    decimal: Annotated[
        Literal[".", ","] | None, typer.Option(help="The decimal mark, when a CSV file leaves it in doubt.")
    ] = None,
    encoding: Annotated[
        str | None, typer.Option(help="Of a CSV file that is not UTF-8, such as shift_jis, utf-16 or cp1252.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Find the segments behind a change in a CSV or Parquet file. Needs no dbt project.

    Every column that is not a measure is a dimension.

    `kpi drivers weeks.csv --actual orders/visits --expected orders_before/visits_before`
    """
    from kpi.leaf_files.columns import Layout
    from kpi.leaf_files.snapshots import read_snapshots
    from kpi.leaf_files.table import print_explanation, printable
    from kpi.numerics.snapshot import explain

    layout = Layout(actual, expected, tuple(ignore or ()), decimal, encoding)
    for name in files:
        notes: list[str] = []
        try:
            snapshots = read_snapshots(Path(name), layout, notes.append)
            explanation = explain(snapshots, depth, limit)
        except InputError as error:
            raise InputError(printable(f"{name}: {error}")) from None
        for each in notes:
            note(printable(f"{name}: {each}"))
        if as_json:
            print_json({"file": name, **asdict(explanation)}, indent=None)
        else:
            print_explanation(name, explanation, is_ratio=snapshots.is_ratio)
