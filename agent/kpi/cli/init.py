from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from kpi.cli.diffs import can_ask, print_diff
from kpi.cli.options import Json, ProfilesDir, ProjectDir, Target, note, open_workspace, print_json
from kpi.errors import KpiError

if TYPE_CHECKING:
    from kpi import Diagnosis
    from kpi.adoption.init import Proposal
    from kpi.project import Project


def run(
    models: Annotated[
        list[str] | None,
        typer.Argument(metavar="[MODEL]...", help="The marts to draft for. By default, the likeliest."),
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Write the changes without asking.")] = False,
    country: Annotated[str | None, typer.Option("--country", help="Whose holidays count, as in JP or US-IL.")] = None,
    timezone: Annotated[str | None, typer.Option("--timezone", help="The business's, as in Asia/Tokyo.")] = None,
    no_diagnosis: Annotated[bool, typer.Option("--no-diagnosis", help="Don't end with a first diagnosis.")] = False,
    as_json: Json = False,
    project_dir: ProjectDir = None,
    profiles_dir: ProfilesDir = None,
    target: Target = None,
) -> None:
    """Set up your dbt project: draft metrics, settings and a CI check, show the diff, and run a first diagnosis."""
    from kpi.adoption.changes import apply, diff
    from kpi.adoption.init import propose

    asks = can_ask() and not (yes or as_json)
    settings = {name: value for name, value in (("country", country), ("timezone", timezone)) if value}
    with open_workspace(project_dir, profiles_dir, target) as workspace:
        proposal = propose(workspace, models or [], settings, _revise if asks else list)
    if not as_json:
        print_diff(diff(proposal.changes))
        _print_summary(proposal)
    accepted = bool(proposal.changes) and (yes or (asks and typer.confirm("Write these changes?", err=True)))
    if accepted:
        apply(workspace.project, proposal.changes)
    if not as_json:
        print(_closing(proposal, accepted), flush=True)
    diagnosis = _first_diagnosis(workspace.project, proposal) if accepted and not no_diagnosis else None
    readiness = proposal.after if accepted else proposal.before
    if as_json:
        print_json(
            {
                "written": accepted,
                "ready": all(each.met for each in readiness),
                "readiness": [asdict(each) for each in readiness],
                "files": [change.path for change in proposal.changes],
                "metrics": proposal.metrics,
                "notes": proposal.notes,
                "diff": diff(proposal.changes),
                "diagnosis": diagnosis and diagnosis.model_dump(mode="json"),
            }
        )
    elif diagnosis:
        from kpi.analyses.reports import print_report

        print(f"\nA first diagnosis, as by `kpi diagnose --metric {proposal.headline}`:\n")
        print_report(diagnosis)
    raise typer.Exit(0 if all(each.met for each in proposal.after) else 1)


def _first_diagnosis(project: "Project", proposal: "Proposal") -> "Diagnosis | None":
    """The files are written by now, so a diagnosis that can't be made is a note and not a failure."""
    from kpi.api import diagnose

    if not proposal.headline:
        return None
    note(f"Diagnosing {proposal.headline}.")
    try:
        return diagnose(
            metric=proposal.headline, project_dir=project.root, profiles_dir=project.profiles_dir, target=project.target
        )
    except KpiError as error:
        proposal.notes.append(f"There is no first diagnosis of {proposal.headline}. {error}")
        note(proposal.notes[-1])
        return None


def _revise(suggested: list[str]) -> list[str]:
    reply: str = typer.prompt("Models to draft metrics for", " ".join(suggested), err=True)
    return reply.replace(",", " ").split()


def _print_summary(proposal: "Proposal") -> None:
    print("\nReady for a diagnosis?" if proposal.changes else "Ready for a diagnosis?")
    for before, after in zip(proposal.before, proposal.after, strict=True):
        mark = typer.style("ok     ", fg="green") if after.met else typer.style("missing", fg="red")
        detail = after.detail.replace("\n", "\n" + " " * 23) + (" by these changes" if after != before else "")
        typer.echo(f"  {mark}  {after.name:<10}  {detail}")
    if proposal.metrics:
        print(f"\nNew metrics: {', '.join(proposal.metrics)}")
    if proposal.notes:
        print("\nNotes:", *proposal.notes, sep="\n  - ")
    print()


def _closing(proposal: "Proposal", accepted: bool) -> str:
    if proposal.changes and not accepted:
        return "Nothing was written. Add --yes to write these changes."
    count = len(proposal.changes)
    done = f"Wrote {count} file{'s' * (count != 1)}." if accepted else "There is nothing to add."
    if not all(each.met for each in proposal.after):
        return f"{done} Mend what is missing, and run `kpi init` again."
    return f"{done} Review the metrics, and edit them freely." if proposal.metrics else done
