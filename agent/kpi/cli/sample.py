from typing import Annotated

import typer

from kpi.cli.options import Json, ProfilesDir, ProjectDir, Target, open_workspace
from kpi.cli.tables import print_result
from kpi.period import Period


def run(
    model: Annotated[str, typer.Argument(help="A model, seed, snapshot or source.")],
    rows: Annotated[int, typer.Option("--rows", "--limit", "-n", help="How many rows, from 10 to 100.")] = 10,
    period: Annotated[str | None, typer.Option(metavar="A..B", help="Take the rows from these days.")] = None,
    as_json: Json = False,
    project_dir: ProjectDir = None,
    profiles_dir: ProfilesDir = None,
    target: Target = None,
) -> None:
    """Show a few rows of a model, with personal data masked."""
    days = Period.parse(period) if period is not None else None
    with open_workspace(project_dir, profiles_dir, target) as workspace:
        print_result(workspace.metrics.sample(model, rows, period=days), as_json)
