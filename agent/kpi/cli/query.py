from typing import Annotated

import typer

from kpi.cli.options import Json, ProfilesDir, ProjectDir, Target, note, open_workspace
from kpi.cli.tables import print_plan, print_result
from kpi.period import Period


def run(
    metrics: Annotated[list[str], typer.Argument(metavar="METRIC...", help="Names, labels or aliases of metrics.")],
    by: Annotated[list[str] | None, typer.Option(metavar="DIM", help="A dimension to group by. Repeat it.")] = None,
    period: Annotated[str | None, typer.Option(metavar="A..B", help="Days, with both ends included.")] = None,
    where: Annotated[str | None, typer.Option(metavar="SQL", help="A condition on dimensions.")] = None,
    order: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A column to sort by; `-NAME` puts the largest first.")
    ] = None,
    limit: Annotated[int | None, typer.Option(min=0, help="The most rows to return.")] = None,
    explain: Annotated[bool, typer.Option("--explain", help="Show the compiled SQL, and run nothing.")] = False,
    as_json: Json = False,
    project_dir: ProjectDir = None,
    profiles_dir: ProfilesDir = None,
    target: Target = None,
) -> None:
    """Show the values of metrics, as the semantic layer defines them."""
    from kpi.metrics import MetricQuery

    days, grouping = Period.parse(period) if period is not None else None, _listed(by)
    query = MetricQuery(_listed(metrics), grouping, days, where, order=_listed(order) + grouping, limit=limit)
    with open_workspace(project_dir, profiles_dir, target) as workspace:
        if explain:
            sql = workspace.metrics.compile(query)
            print_plan(sql, workspace.warehouse.estimate(sql), as_json)
        else:
            print_result(workspace.metrics.query(query), as_json)
            for caveat in workspace.metrics.caveats(query):
                note(caveat)


def _listed(arguments: list[str] | None) -> tuple[str, ...]:
    """Names may also be separated by commas, as for `mf query`."""
    return tuple(name.strip() for argument in arguments or () for name in argument.split(",") if name.strip())
