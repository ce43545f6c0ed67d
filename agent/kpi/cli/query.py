"""`kpi query`, which prints bare rows, for scripts."""

from typing import Annotated

import typer

from kpi.analyses.arguments import Arguments
from kpi.analyses.values import ANALYSIS
from kpi.cli.analysis import Out, check_paths, taking
from kpi.cli.options import Json, ProfilesDir, ProjectDir, Target, note, open_workspace
from kpi.cli.tables import print_plan, print_result


@taking(ANALYSIS)
def run(
    arguments: Arguments,
    explain: Annotated[bool, typer.Option("--explain", help="Show the compiled SQL, and run nothing.")] = False,
    out: Out = None,
    as_json: Json = False,
    project_dir: ProjectDir = None,
    profiles_dir: ProfilesDir = None,
    target: Target = None,
) -> None:
    from kpi.analyses.reports import write_report
    from kpi.analyses.values.look_up import look_up
    from kpi.analyses.values.measuring import metric_query

    check_paths(out)
    with open_workspace(project_dir, profiles_dir, target) as workspace:
        request = arguments.request(ANALYSIS.name, workspace)
        if explain:
            sql = workspace.metrics.compile(metric_query(workspace, request))
            print_plan(sql, workspace.warehouse.estimate(sql), as_json)
            return
        values = look_up(workspace, request)
    print_result(values, as_json)
    for caveat in values.warnings:
        note(caveat)
    for path in out or ():
        write_report(values, path)
        note(f"Wrote {path}")
