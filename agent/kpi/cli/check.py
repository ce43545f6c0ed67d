from dataclasses import asdict
from typing import Annotated

import typer

from kpi.cli.options import Json, ProfilesDir, ProjectDir, Target, open_workspace, print_json


def run(
    strict: Annotated[bool, typer.Option("--strict", help="Count warnings as errors.")] = False,
    fix: Annotated[bool, typer.Option("--fix", help="Rewrite generated knowledge that is stale or missing.")] = False,
    as_json: Json = False,
    project_dir: ProjectDir = None,
    profiles_dir: ProfilesDir = None,
    target: Target = None,
) -> None:
    """Check metric docs, annotations and knowledge. Made for CI: it needs no warehouse, and exits 1 on an error."""
    from kpi.adoption.check import check_project, summarise

    with open_workspace(project_dir, profiles_dir, target) as workspace:
        problems = check_project(workspace, strict=strict, fix=fix)
    passed = all(problem.severity != "error" for problem in problems)
    if as_json:
        print_json({"passed": passed, "problems": [asdict(problem) for problem in problems]})
    else:
        print(*summarise(problems), sep="\n")
    raise typer.Exit(0 if passed else 1)
