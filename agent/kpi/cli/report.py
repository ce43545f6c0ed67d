from pathlib import Path
from typing import Annotated

import typer

from kpi.cli.options import Json, ProfilesDir, ProjectDir, Target, note, print_json
from kpi.project import Project


def run(
    diagnosis_id: Annotated[
        str, typer.Argument(metavar="[ID]", help="The id at the foot of a diagnosis. By default, the last one.")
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
    as_json: Json = False,
    project_dir: ProjectDir = None,
    profiles_dir: ProfilesDir = None,
    target: Target = None,
) -> None:
    """Show a saved diagnosis again, or write it as a report. No query is run."""
    from kpi.diagnosis.saved import load_diagnosis
    from kpi.report import check_report_path, print_diagnosis, write_report

    for path in out or ():
        check_report_path(path)
    diagnosis = load_diagnosis(Project.find(project_dir, profiles_dir, target), diagnosis_id)
    for path in out or ():
        write_report(diagnosis, path)
        note(f"Wrote {path}")
    if as_json:
        print_json(diagnosis.model_dump(mode="json"))
    elif not out:
        print_diagnosis(diagnosis, full=verbose)
