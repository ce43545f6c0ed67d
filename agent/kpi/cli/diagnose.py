"""`kpi diagnose`."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from kpi.cli.options import Json, ProfilesDir, ProjectDir, Target, note, open_workspace, print_json
from kpi.cli.transcript import (
    DeepFlag,
    EngineFlag,
    NoSaveFlag,
    PlanFlag,
    SecondOpinionFlag,
    VerboseFlag,
    terminal_watcher,
)
from kpi.period import Period

if TYPE_CHECKING:
    from kpi.diagnosis.plan import Estimate


def run(
    question: Annotated[
        list[str] | None, typer.Argument(help="In English or Japanese.", metavar="[QUESTION]", show_default=False)
    ] = None,
    metric: Annotated[str | None, typer.Option(help="The metric, by name, label or alias.")] = None,
    period: Annotated[
        str | None, typer.Option(metavar="A..B", help="The days to explain. By default, the recent change.")
    ] = None,
    baseline: Annotated[
        str | None, typer.Option(metavar="A..B", help="The days to compare with. By default, ordinary days.")
    ] = None,
    where: Annotated[str | None, typer.Option(metavar="SQL", help="A filter on dimensions.")] = None,
    area: Annotated[str | None, typer.Option(help="An area of the knowledge folder, whose filter applies.")] = None,
    engine: EngineFlag = "auto",
    deep: DeepFlag = False,
    lang: Annotated[
        Literal["en", "ja"] | None,
        typer.Option(case_sensitive=False, help="The answer's language. By default, the question's."),
    ] = None,
    out: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Write a report: .html, .md, .pdf, .pptx, .docx, .xlsx or .json."),
    ] = None,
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
    """Explain why a metric moved: the cause, the evidence and what was ruled out."""
    from kpi.assistant.investigation import investigate
    from kpi.diagnosis.plan import estimate_cost
    from kpi.diagnosis.result import Request
    from kpi.diagnosis.saved import save_diagnosis
    from kpi.report import check_report_path, print_diagnosis, write_report

    request = Request(
        question=" ".join(question or ()) or None,
        metric=metric,
        period=None if period is None else Period.parse(period),
        baseline=None if baseline is None else Period.parse(baseline),
        where=where,
        area=area,
        deep=deep,
        language=lang,
    )
    for path in out or ():
        check_report_path(path)
    with open_workspace(project_dir, profiles_dir, target) as workspace:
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
        if as_json:
            print_json(diagnosis.model_dump(mode="json"))
        else:
            print_diagnosis(diagnosis, full=verbose or deep)
        for path in out or ():
            write_report(diagnosis, path)
            note(f"Wrote {path}")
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
        print_json({"plan": estimate.plan, "scans": estimate.scans, "bytes": estimate.total})
    else:
        print("\n".join(estimate.lines))
