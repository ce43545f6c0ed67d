"""`kpi diagnose`, which unlike the other analyses can be handed to Claude."""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from kpi.analyses.arguments import Arguments
from kpi.analyses.diagnosis import ANALYSIS
from kpi.cli.analysis import Lang, Out, Sql, check_paths, show, taking
from kpi.cli.options import Json, ProfilesDir, ProjectDir, Target, note, open_workspace, print_json
from kpi.cli.transcript import (
    EngineFlag,
    NoSaveFlag,
    PlanFlag,
    SecondOpinionFlag,
    VerboseFlag,
    terminal_watcher,
)

if TYPE_CHECKING:
    from kpi.analyses.diagnosis.plan import Estimate


@taking(ANALYSIS)
def run(
    arguments: Arguments,
    engine: EngineFlag = "auto",
    lang: Lang = None,
    out: Out = None,
    sql: Sql = False,
    no_save: NoSaveFlag = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the plan and its cost, and run nothing.")] = False,
    plan: PlanFlag = False,
    second_opinion: SecondOpinionFlag = None,
    verbose: VerboseFlag = False,
    as_json: Json = False,
    project_dir: ProjectDir = None,
    profiles_dir: ProfilesDir = None,
    target: Target = None,
) -> None:
    from kpi.analyses.diagnosis.plan import estimate_cost
    from kpi.analyses.diagnosis.saved import save_diagnosis
    from kpi.assistant.investigation import investigate

    check_paths(out)
    with open_workspace(project_dir, profiles_dir, target) as workspace:
        request = arguments.request(ANALYSIS.name, workspace).changed(language=lang)
        if dry_run:
            _show_estimate(estimate_cost(workspace, request), as_json)
            return
        diagnosis = investigate(
            workspace,
            request,
            engine=engine,
            plan=plan,
            second_opinion=second_opinion,
            ask=_ask if sys.stdin.isatty() and sys.stderr.isatty() and not as_json else None,
            watcher=lambda: terminal_watcher(verbose),
        )
        # The answer comes first, so that a failure to store it doesn't lose it.
        show(diagnosis, out, as_json=as_json, full=verbose or request.deep, sql=sql)
        if not no_save:
            save_diagnosis(workspace, diagnosis)


def _ask(question: str, choices: Sequence[str]) -> int:
    from rich.console import Console
    from rich.prompt import IntPrompt

    note("\n".join([f"\n{question}", *(f"  {number}. {choice}" for number, choice in enumerate(choices, 1))]))
    numbers = [str(number + 1) for number in range(len(choices))]
    return IntPrompt.ask(">", console=Console(stderr=True), choices=numbers, default=1) - 1


def _show_estimate(estimate: "Estimate", as_json: bool) -> None:
    if as_json:
        main = {"plan": estimate.plan, "scans": estimate.scans, "bytes": estimate.total}
        print_json(main | {"further_scans": estimate.further, "most_bytes": estimate.most})
    else:
        print("\n".join(estimate.lines))
