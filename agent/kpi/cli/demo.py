import shlex
from pathlib import Path
from typing import Annotated

import typer

from kpi.cli.options import Json, note, print_json
from kpi.language import Language
from kpi.workspace import Workspace


def run(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder, or an earlier demo.")] = Path(
        "kpi-demo"
    ),
    language: Annotated[Language, typer.Option("--lang", case_sensitive=False, help="The answer's language.")] = "en",
    as_json: Json = False,
) -> None:
    """Create the demo project, build it on DuckDB and ask why its conversion rate is down. It needs no key."""
    from kpi.adoption.demo import QUESTIONS, build_demo
    from kpi.analyses.diagnosis.investigator import diagnose
    from kpi.analyses.diagnosis.saved import save_diagnosis
    from kpi.analyses.reports import print_report
    from kpi.request import Request

    project = build_demo(folder, note)
    note(f'kpi diagnose "{QUESTIONS[language]}"')
    with Workspace(project, note) as workspace:
        diagnosis = diagnose(workspace, Request(question=QUESTIONS[language]))
        save_diagnosis(workspace, diagnosis, remember=False)
    if as_json:
        print_json(diagnosis.model_dump(mode="json"))
        return
    print_report(diagnosis)
    note(
        f"\nThe data holds more stories. Try:\n  cd {shlex.quote(str(folder))}\n"
        "  kpi diagnose --metric cvr --period 2025-09-01..2025-09-07\n"
        "  kpi diagnose --metric visits --period 2026-01-26..2026-02-01 --out flu.html"
    )
