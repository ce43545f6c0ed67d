from contextlib import suppress
from typing import Annotated

import typer

from kpi.cli.catalog_options import Manifest, Name, Offset, chosen_catalog
from kpi.cli.options import Json, ProfilesDir, ProjectDir, Target, open_workspace, print_json
from kpi.errors import KpiError


def run(
    name: Name,
    limit: Annotated[int, typer.Option("--limit", min=1, help="How many columns to show.")] = 100,
    offset: Offset = 0,
    as_json: Json = False,
    manifest: Manifest = None,
    project_dir: ProjectDir = None,
    profiles_dir: ProfilesDir = None,
    target: Target = None,
) -> None:
    """Show a model's grain, join keys, risks and columns, or a metric's definition and grains of time."""
    from kpi.catalog.display import description_text

    page = chosen_catalog(manifest, project_dir, profiles_dir, target).describe(name, limit=limit, offset=offset)
    if page["resource_type"] == "metric" and not manifest:
        # The rest of the page is worth having even where no profile or semantic layer can say this.
        with suppress(KpiError), open_workspace(project_dir, profiles_dir, target) as workspace:
            page["grains"] = workspace.metrics.grains(page["name"])
    if as_json:
        print_json(page)
    else:
        typer.echo(description_text(page))
