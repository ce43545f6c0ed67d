from dataclasses import asdict
from typing import Annotated, Literal

import typer

from kpi.cli.catalog_options import Manifest, Name, Offset, chosen_catalog
from kpi.cli.options import Json, ProfilesDir, ProjectDir, Target, print_json
from kpi.errors import InputError


def run(
    name: Name,
    direction: Annotated[
        Literal["both", "upstream", "downstream"], typer.Option("--direction", help="Which way to look.")
    ] = "both",
    depth: Annotated[int | None, typer.Option("--depth", min=1, help="How many steps to go.")] = None,
    column: Annotated[str | None, typer.Option("--column", help="Follow this column back to its sources.")] = None,
    join: Annotated[str | None, typer.Option("--join", help="Show how to join it to this model.")] = None,
    limit: Annotated[int, typer.Option("--limit", min=1, help="How many nodes to show each way.")] = 100,
    offset: Offset = 0,
    as_json: Json = False,
    manifest: Manifest = None,
    project_dir: ProjectDir = None,
    profiles_dir: ProfilesDir = None,
    target: Target = None,
) -> None:
    """Show what a model or metric is made from and what is built on it, or follow a column or a join."""
    from kpi.catalog.display import column_lineage_text, join_path_text, lineage_text

    if column and join:
        raise InputError("--column and --join ask different questions. Pass one of them.")
    catalog = chosen_catalog(manifest, project_dir, profiles_dir, target)
    if column:
        trail = catalog.column_lineage(name, column)
        page, text = asdict(trail), column_lineage_text(trail)
    elif join:
        path = catalog.join_path(name, join)
        page, text = asdict(path), join_path_text(path)
    else:
        page = catalog.lineage(name, direction=direction, depth=depth, limit=limit, offset=offset)
        text = lineage_text(page)
    if as_json:
        print_json(page)
    else:
        typer.echo(text)
