"""`kpi watch`."""

from typing import Annotated, Literal

import typer

from kpi.cli.options import Json, ProfilesDir, ProjectDir, Target, note, open_workspace, print_json


def run(
    metrics: Annotated[
        list[str] | None, typer.Argument(help="The metrics to check. By default, all, or the area's.")
    ] = None,
    area: Annotated[str | None, typer.Option(help="Check this area's metrics, under its filter.")] = None,
    period: Annotated[str, typer.Option(help="The latest complete `day`, `week` or `month`, or `A..B`.")] = "week",
    slack: Annotated[
        bool, typer.Option("--slack", help="Post what is new to the webhook in SLACK_WEBHOOK_URL.")
    ] = False,
    false_alarms: Annotated[
        float | None,
        typer.Option(min=0, max=0.5, help="The share of ordinary periods that may raise an alarm. By default, 0.01."),
    ] = None,
    lang: Annotated[
        Literal["en", "ja"] | None, typer.Option(case_sensitive=False, help="By default, `language` in kpi.yml.")
    ] = None,
    no_save: Annotated[bool, typer.Option("--no-save", help="Keep nothing, so the next run reports it again.")] = False,
    json: Json = False,
    project_dir: ProjectDir = None,
    profiles_dir: ProfilesDir = None,
    target: Target = None,
) -> None:
    """Check every metric's latest period, explain those that moved, and print a digest or post it to Slack."""
    from kpi.watch.digest import Digest
    from kpi.watch.slack import find_webhook, post
    from kpi.watch.survey import watch
    from kpi.watch.terminal import print_digest

    webhook = find_webhook() if slack else None

    def deliver(digest: Digest) -> None:
        paragraphs = digest.paragraphs(saved=not no_save)
        if json:
            print_json(digest.as_json())
        else:
            print_digest(paragraphs)
        if webhook and digest.is_news:
            post(webhook, paragraphs)
        if webhook:
            note("Posted to Slack." if digest.is_news else "Nothing is new, so nothing was posted.")

    with open_workspace(project_dir, profiles_dir, target) as workspace:
        digest = watch(
            workspace,
            deliver,
            metrics or (),
            area=area,
            period=period,
            language=lang,
            false_alarms=false_alarms,
            save=not no_save,
        )
    if digest.failures:
        raise typer.Exit(1)
