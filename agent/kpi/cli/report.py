from pathlib import Path
from typing import Annotated

import typer

from kpi.cli.analysis import Sql
from kpi.cli.options import Json, ProfilesDir, ProjectDir, Target, note, print_json
from kpi.project import Project


def run(
    result_id: Annotated[
        str, typer.Argument(metavar="[ID]", help="The id at the foot of a result. By default, the last one.")
    ] = "last",
    out: Annotated[
        list[Path] | None,
        typer.Option(
            "--out",
            metavar="FILE",
            help="A file to write: .html, .md, .pdf, .docx, .pptx, .xlsx or .json. Repeat it for several.",
        ),
    ] = None,
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="Show every section in full.")] = False,
    sql: Sql = False,
    as_json: Json = False,
    project_dir: ProjectDir = None,
    profiles_dir: ProfilesDir = None,
    target: Target = None,
) -> None:
    """Show a saved result again, or write it as a report. No query is run."""
    from kpi.analyses.reports import print_report, write_report
    from kpi.analyses.saved import load_result
    from kpi.report import check_report_path
    from kpi.result import Result

    for path in out or ():
        check_report_path(path)
    result = load_result(Project.find(project_dir, profiles_dir, target), result_id, Result)
    for path in out or ():
        write_report(result, path, sql=sql)
        note(f"Wrote {path}")
    if as_json:
        print_json(result.model_dump(mode="json"))
    elif not out:
        print_report(result, full=verbose)
