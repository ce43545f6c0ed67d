"""`kpi conversations`."""

from dataclasses import asdict
from typing import Annotated

import typer

from kpi.cli.options import Json, ProfilesDir, ProjectDir, Target, note, print_json
from kpi.project import Project


def run(
    conversation_id: Annotated[str | None, typer.Argument(metavar="[ID]", help="Show this one, or `last`.")] = None,
    delete: Annotated[bool, typer.Option("--delete", help="Delete it, with its stored results.")] = False,
    limit: Annotated[int, typer.Option(min=1, max=100_000, help="How many to list.")] = 20,
    as_json: Json = False,
    project_dir: ProjectDir = None,
    profiles_dir: ProfilesDir = None,
    target: Target = None,
) -> None:
    """List saved conversations, newest first, or show one. `kpi chat --resume ID` continues it."""
    from kpi.assistant.conversations.conversation import Conversation, list_conversations
    from kpi.assistant.conversations.events import Answer
    from kpi.cli.tables import print_table
    from kpi.cli.watcher import print_answer
    from kpi.errors import InputError
    from kpi.report.typography import printable

    project = Project.find(project_dir, profiles_dir, target)
    if conversation_id:
        conversation = Conversation.resume(project, conversation_id)
        if delete:
            conversation.delete()
            note(f"Deleted {conversation.id}.")
        elif as_json:
            print_json([event.model_dump(mode="json") for event in conversation.events()])
        else:
            for answer in (event for event in conversation.events() if isinstance(event, Answer)):
                print(f"{answer.id} > {printable(answer.question)}\n")
                print_answer(conversation, answer)
                print()
    elif delete:
        raise InputError("Say which conversation to delete: kpi conversations ID --delete.")
    elif (found := list_conversations(project, limit)) and not as_json:
        rows = [(each.id, f"{each.updated_at.astimezone():%Y-%m-%d %H:%M}", each.turns, each.title) for each in found]
        print_table(("id", "updated", "answers", "first question"), rows)
    elif as_json:
        print_json([asdict(each) for each in found])
    else:
        note("There are no conversations yet. Start one with `kpi chat` or `kpi ask`.")
