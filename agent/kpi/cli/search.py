from dataclasses import asdict
from typing import Annotated

import typer

from kpi.cli.catalog_options import Manifest, Offset, chosen_catalog
from kpi.cli.options import Json, ProfilesDir, ProjectDir, Target, print_json


def run(
    text: Annotated[list[str], typer.Argument(help="A question or a few words, in English or Japanese.")],
    types: Annotated[
        list[str] | None, typer.Option("--type", help="Only this kind: model, metric, column, source and so on.")
    ] = None,
    limit: Annotated[int, typer.Option("--limit", min=1, help="How many results to show.")] = 10,
    offset: Offset = 0,
    as_json: Json = False,
    manifest: Manifest = None,
    project_dir: ProjectDir = None,
    profiles_dir: ProfilesDir = None,
    target: Target = None,
) -> None:
    """Find the models, metrics and columns that can answer a question."""
    from kpi.catalog.display import hits_text

    catalog = chosen_catalog(manifest, project_dir, profiles_dir, target)
    # Under an ASCII locale, Python hands over Japanese as escaped bytes.
    question = " ".join(text).encode(errors="surrogateescape").decode(errors="replace")
    hits = catalog.search(question, limit, resource_types=types or (), offset=offset)
    if as_json:
        print_json([asdict(hit) for hit in hits])
    else:
        typer.echo(hits_text(hits))
