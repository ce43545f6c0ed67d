"""`kpi drafts`."""

from typing import TYPE_CHECKING, Annotated

import typer

from kpi.cli.diffs import print_diff
from kpi.cli.options import Json, ProfilesDir, ProjectDir, Target, note, open_workspace, print_json
from kpi.errors import InputError

if TYPE_CHECKING:
    from kpi.adoption.drafts.store import Draft
    from kpi.workspace import Workspace


def run(
    draft_id: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="Show this one's diff. Its start will do.")
    ] = None,
    accept: Annotated[bool, typer.Option("--accept", help="Check it again, and write it into the project.")] = False,
    delete: Annotated[bool, typer.Option("--delete", help="Discard it. The project stays as it is.")] = False,
    as_json: Json = False,
    project_dir: ProjectDir = None,
    profiles_dir: ProfilesDir = None,
    target: Target = None,
) -> None:
    """List the metrics and saved queries that Claude has drafted, show one as a diff, or accept it."""
    from kpi.adoption.drafts import store

    if accept and delete:
        raise InputError("Give either --accept or --delete.")
    if (accept or delete) and not draft_id:
        raise InputError(f"Say which draft: kpi drafts ID --{'accept' if accept else 'delete'}.")
    with open_workspace(project_dir, profiles_dir, target) as workspace:
        if not draft_id:
            _print_list(store.list_drafts(workspace.project), as_json)
            return
        draft = store.find_draft(workspace.project, draft_id)
        if delete:
            store.delete(workspace.project, draft)
            note(f"Deleted {draft.id}.")
        else:
            _show(workspace, draft, accept, as_json)


def _show(workspace: "Workspace", draft: "Draft", accept: bool, as_json: bool) -> None:
    from kpi.adoption import drafts
    from kpi.adoption.changes import diff
    from kpi.adoption.drafts.files import changes_for

    if accept:
        changes = drafts.accept(workspace, draft)
        closing = f"Wrote {', '.join(change.path for change in changes)}."
        if (workspace.project.knowledge_dir / "metrics.md").exists():
            closing += " Run `kpi check --fix` to bring the generated knowledge up to date."
    elif draft.accepted:
        changes, closing = [], f"{draft.id} is in the project already."
    else:
        changes, closing = changes_for(workspace, draft), f"To write this: kpi drafts {draft.id} --accept"
    if as_json:
        print_json(_summary(draft) | {"accepted": accept or draft.accepted, "diff": diff(changes)})
    else:
        print_diff(diff(changes))
        note(closing)


def _print_list(found: "list[Draft]", as_json: bool) -> None:
    from kpi.cli.tables import print_table

    if as_json:
        print_json([_summary(each) for each in found])
    elif found:
        rows = [
            (
                each.id,
                f"{each.created_at.astimezone():%Y-%m-%d %H:%M}",
                "accepted" if each.accepted else "open",
                ", ".join((*each.metrics, *each.saved_queries)) or f"to {each.name}",
            )
            for each in found
        ]
        print_table(("id", "drafted", "status", "adds"), rows)
    else:
        note("There are no drafts. Ask Claude for a new metric or a segment, in `kpi chat` or through `kpi mcp`.")


def _summary(draft: "Draft") -> dict[str, object]:
    return draft.model_dump(include={"id", "created_at", "metrics", "accepted"}) | {
        "saved_queries": draft.saved_queries
    }
