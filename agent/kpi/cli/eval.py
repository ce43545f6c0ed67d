"""`kpi eval`."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from kpi.cli.options import Json, ProfilesDir, ProjectDir, Target, note, print_json
from kpi.errors import InputError
from kpi.project import Project
from kpi.workspace import Workspace

if TYPE_CHECKING:
    from kpi.evaluation.run import Outcome, Total

_LONGEST_LINE = 300


def run(
    paths: Annotated[
        list[Path] | None, typer.Argument(help="YAML files or folders. By default, the project's `evals` folder.")
    ] = None,
    engine: Annotated[
        Literal["builtin", "claude"], typer.Option(case_sensitive=False, help="Claude needs a key, and costs tokens.")
    ] = "builtin",
    threshold: Annotated[
        str, typer.Option(metavar="SHARE", help="The share of cases that each score must pass: `0.9` or `90%`.")
    ] = "90%",
    only: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Run only the cases whose name or question holds this.")
    ] = None,
    as_json: Json = False,
    project_dir: ProjectDir = None,
    profiles_dir: ProfilesDir = None,
    target: Target = None,
) -> None:
    """Score an engine on your team's past incidents and questions. Exits 1 below the threshold.

    A file lists `cases`. Each has a `question`, or a `metric` and `period`, and what the answer should hold: `verdict`,
    `segment`, `event` or `figures`. Nothing is written to the team's memory.
    """
    from kpi.assistant.turns.engines import choose_engine
    from kpi.evaluation.cases import load_cases
    from kpi.evaluation.run import evaluate, totals

    least, project = _share(threshold), Project.find(project_dir, profiles_dir, target)
    cases = load_cases(paths or [project.root / "evals"])
    cases = [
        (path, case) for path, case in cases if (only or "").lower() in f"{case.title} {case.question or ''}".lower()
    ]
    if not cases:
        raise InputError(f"No case's name or question holds {only!r}. Shorten --only, or leave it out.")
    chosen, outcomes = choose_engine(project, engine), []
    note(f"Cases to run: {len(cases):,}. Engine: {chosen}.")
    with Workspace(project) as workspace, closing(evaluate(workspace, cases, chosen)) as running:
        for outcome in running:
            outcomes.append(outcome)
            if chosen == "claude" or cases[len(outcomes) - 1][1].needs_answer:
                mark = "passed" if outcome.passed else "FAILED"
                note(_line(f"{len(outcomes)}/{len(cases)} {mark} in {outcome.seconds:.1f} s: {outcome.case}"))
    sums = totals(outcomes)
    below = [each.kind for each in sums if each.share < least]
    passed = not below and not any(each.error for each in outcomes)
    if as_json:
        scores = {each.kind: {"passed": each.passed, "scored": each.scored, "share": each.share} for each in sums}
        print_json(
            {"engine": chosen, "passed": passed, "threshold": least, "scores": scores}
            | {"tokens": sum(each.tokens for each in outcomes), "seconds": sum(each.seconds for each in outcomes)}
            | {"cases": [*map(asdict, outcomes)]}
        )
    else:
        _print(outcomes, sums)
        if below:
            print(f"Below the threshold of {least * 100:g}%: {', '.join(below)}.")
        elif passed:
            print(f"Every score reaches {least * 100:g}%.")
    if not passed:
        raise typer.Exit(1)


def _share(written: str) -> float:
    try:
        share = float(written.strip().removesuffix("%")) / (100 if "%" in written else 1)
    except ValueError:
        share = -1
    if not 0 <= share <= 1:
        raise InputError(f"The threshold {written[:20]!r} is not a share. Write it as in 0.9 or 90%.")
    return share


def _print(outcomes: Sequence["Outcome"], sums: Sequence["Total"]) -> None:
    from kpi.cli.tables import print_table

    for outcome in outcomes:
        if not outcome.passed:
            print("\n".join(map(_line, _faults(outcome))), end="\n\n")
    print_table(("score", "passed", "of", "share"), ((t.kind, t.passed, t.scored, f"{t.share:6.1%}") for t in sums))
    print("", *_summary(outcomes), sep="\n")


def _faults(outcome: "Outcome") -> Iterator[str]:
    yield f"✗ {outcome.case} ({Path(outcome.file).name})"
    if outcome.error:
        yield f"    {outcome.error}"
        return
    for score in outcome.scores:
        if not score.passed:
            yield f"    {score.kind:9} expected: {score.expected}"
            yield f"{'got':>22}: {score.got}"
    if outcome.asked and all(score.kind != "reading" for score in outcome.scores):
        yield f"    {outcome.answer}"


def _summary(outcomes: Sequence["Outcome"]) -> Iterator[str]:
    from statistics import median

    yield f"{sum(each.passed for each in outcomes):,} of {len(outcomes):,} cases passed."
    if asked := [each.asked for each in outcomes if each.misread]:
        yield f"Of the readings that failed, {sum(asked)} asked back and {len(asked) - sum(asked)} guessed."
    if errors := sum(bool(each.error) for each in outcomes):
        yield f"{errors} could not be run, which fails the whole."
    seconds, tokens = [each.seconds for each in outcomes], [each.tokens for each in outcomes]
    yield f"Time: {sum(seconds):,.1f} s, median {median(seconds):.2f} s, slowest {max(seconds):.2f} s."
    if any(tokens):
        yield f"Tokens: {sum(tokens):,}, median {median(tokens):,.0f}, most {max(tokens):,}."


def _line(text: str) -> str:
    from kpi.report.typography import printable

    return printable(text if len(text) <= _LONGEST_LINE else text[: _LONGEST_LINE - 1] + "…").replace("\n", " ")
