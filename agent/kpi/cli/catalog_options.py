"""What `search`, `describe` and `lineage` share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kpi.cli.options import note
from kpi.project import Project

if TYPE_CHECKING:
    from kpi.catalog import Catalog

Manifest = Annotated[
    Path | None,
    typer.Option("--manifest", help="Read this manifest.json or .json.gz, with no project.", rich_help_panel="Project"),
]
Name = Annotated[str, typer.Argument(help="A model, source, metric or exposure. `metric:NAME` says which kind.")]
Offset = Annotated[int, typer.Option("--offset", min=0, help="How many to skip, for the next page.")]


def chosen_catalog(
    manifest: Path | None, project_dir: Path | None, profiles_dir: Path | None, target: str | None
) -> "Catalog":
    from kpi.catalog import open_catalog, open_manifest

    if manifest:
        return open_manifest(manifest, note)
    return open_catalog(Project.find(project_dir, profiles_dir, target), note)
