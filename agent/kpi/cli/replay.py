"""`kpi replay`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from kpi.cli.options import Json, ProfilesDir, ProjectDir, Target, open_workspace, print_json
from kpi.language import Phrases

if TYPE_CHECKING:
    from kpi.assistant.conversations.replay import Difference, Replay

_DIFFERENCES_SHOWN = 30


def run(
    name: Annotated[str, typer.Argument(metavar="ID", help="A diagnosis, an answer, a conversation, or `last`.")],
    as_json: Json = False,
    project_dir: ProjectDir = None,
    profiles_dir: ProfilesDir = None,
    target: Target = None,
) -> None:
    """Rerun a saved diagnosis or answer with no model. Exits 1 if its numbers or definitions have changed."""
    from kpi.assistant.conversations.replay import replay

    with open_workspace(project_dir, profiles_dir, target) as workspace:
        outcome = replay(workspace, name)
    if as_json:
        print_json({"reproduces": outcome.reproduces} | asdict(outcome))
    else:
        _print(outcome)
    if not outcome.reproduces:
        raise typer.Exit(1)


def _print(outcome: "Replay") -> None:
    from kpi.report.typography import printable

    say = Phrases("kpi.assistant", outcome.language)
    verdict = say("replay.same" if outcome.reproduces else "replay.changed", id=outcome.id)
    lines = [verdict, say("replay.checked", results=outcome.results)]
    lines = lines if outcome.results else [say("replay.nothing", id=outcome.id)]
    lines += [say("replay.definition", metric=metric) for metric in outcome.changed_definitions]
    lines += [say("replay.failed", id=name, reason=reason) for name, reason in outcome.failures.items()]
    lines += [say("replay.stale", figures=", ".join(outcome.stale_figures))] * bool(outcome.stale_figures)
    lines += [say("replay.skipped", tools=", ".join(outcome.skipped))] * bool(outcome.skipped)
    print(printable("\n".join(lines)))
    _print_differences(say, outcome.differences)
    if outcome.revisions:
        print(say("replay.revised"))
        _print_differences(say, outcome.revisions)


def _print_differences(say: Phrases, differences: "list[Difference]") -> None:
    from kpi.cli.tables import print_table

    if differences:
        rows = [(each.what, each.then, each.now) for each in differences[:_DIFFERENCES_SHOWN]]
        print_table(say.entry("replay.columns"), rows)
    if len(differences) > _DIFFERENCES_SHOWN:
        print(say("replay.more", count=len(differences) - _DIFFERENCES_SHOWN))
