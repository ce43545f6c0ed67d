"""`kpi review`."""

from typing import Annotated

import typer

from kpi.analyses.arguments import Arguments
from kpi.analyses.review import ANALYSIS
from kpi.cli.analysis import Lang, Out, Sql, check_paths, show, taking
from kpi.cli.options import Json, ProfilesDir, ProjectDir, Target, note, open_workspace


@taking(ANALYSIS)
def run(
    arguments: Arguments,
    slack: Annotated[bool, typer.Option("--slack", help="Post it to the webhook in SLACK_WEBHOOK_URL.")] = False,
    lang: Lang = None,
    out: Out = None,
    sql: Sql = False,
    no_save: Annotated[bool, typer.Option("--no-save", help="Don't keep the result for `kpi report`.")] = False,
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="Show every section in full.")] = False,
    as_json: Json = False,
    project_dir: ProjectDir = None,
    profiles_dir: ProfilesDir = None,
    target: Target = None,
) -> None:
    from kpi.analyses.review.reviewer import review
    from kpi.analyses.saved import save_result
    from kpi.watch.review_post import review_paragraphs
    from kpi.watch.slack import find_webhook, post

    check_paths(out)
    webhook = find_webhook() if slack else None
    with open_workspace(project_dir, profiles_dir, target) as workspace:
        result = review(workspace, arguments.request(ANALYSIS.name, workspace).changed(language=lang))
        show(result, out, as_json=as_json, full=verbose, sql=sql)
        if not no_save:
            save_result(workspace.project, result)
    if webhook:
        post(webhook, review_paragraphs(result))
        note("Posted to Slack.")
