"""`kpi collect`."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from kpi.cli.options import Json, ProfilesDir, ProjectDir, Target, note, open_workspace, print_json

if TYPE_CHECKING:
    from kpi.context.collectors.pipeline import Outcome


def run(
    sources: Annotated[
        list[str] | None, typer.Argument(help="Sources in kpi.yml, by name or type. By default, all.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would be added, and change nothing.")] = False,
    since: Annotated[str | None, typer.Option(help="Read again from this day, whatever was read before.")] = None,
    engine: Annotated[
        Literal["auto", "builtin", "claude"],
        typer.Option(case_sensitive=False, help="With `auto`, Claude summarises and drops noise if there is a key."),
    ] = "auto",
    json: Json = False,
    project_dir: ProjectDir = None,
    profiles_dir: ProfilesDir = None,
    target: Target = None,
) -> None:
    """Gather dated events from Slack, Jira, Notion, GitHub, git, feeds and calendars into memory."""
    from kpi.assistant.claude.summaries import summariser
    from kpi.context.collectors.pipeline import collect
    from kpi.text.dates import read_day

    outcomes = []
    with open_workspace(project_dir, profiles_dir, target) as workspace, summariser(workspace, engine) as summarise:
        start = read_day(since, workspace.memory.today()).start if since else None
        for outcome in collect(workspace.project, sources or (), dry_run=dry_run, since=start, summarise=summarise):
            outcomes.append(outcome)
            if not json:
                _show(outcome, dry_run)
            for line in outcome.notes:
                note(f"Warning: {outcome.name}: {line}")
            if outcome.error:
                note(f"Error: {outcome.name}: {outcome.error}")
    if json:
        print_json([outcome.as_json() for outcome in outcomes])
    if any(outcome.error for outcome in outcomes):
        raise typer.Exit(1)


def _show(outcome: "Outcome", dry_run: bool) -> None:
    changes = {"added": outcome.added, "updated": outcome.updated, "withdrawn": outcome.withdrawn}
    counts = [f"{len(entries)} {'would be ' * dry_run}{done}" for done, entries in changes.items() if entries]
    counts += [f"{outcome.dropped} dropped as noise"] * bool(outcome.dropped) + ["failed"] * bool(outcome.error)
    print(f"{outcome.name}: {', '.join(counts) or 'nothing new'}", flush=True)
    if dry_run:
        for sign, entries in zip("+~-", changes.values(), strict=True):
            for entry in entries:
                print(f"  {sign} {entry.days}  {entry.text}{f'  {entry.url}' if entry.url else ''}")
