"""Links to a conversation or a result. They need sign-in, and every limited area that their owner could see."""

import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from typing import Literal

from kpi.analyses.saved import load_result
from kpi.assistant.conversations.conversation import Conversation
from kpi.assistant.conversations.events import Answer, Artifact
from kpi.assistant.conversations.store import Store
from kpi.errors import ForbiddenError, InputError
from kpi.project import Project
from kpi.result import Result
from kpi.team.records import Share
from kpi.team.server import Team

_TABLES = {"conversations": "*", "events": "*", "evidence": "*", "messages": "null, conversation, current, body"}


def link_to(team: Team, owner: Project, kind: Literal["conversation", "result"], name: str) -> str:
    person = owner.who
    secret = team.records.share(Share(person.email, person.folder, kind, name, person.limited))
    team.records.log(person.email, "shared", f"{kind} {name}")
    return f"{team.settings.public_url}/shared/{secret}"


def open_link(team: Team, reader: Project, secret: str) -> Result | str:
    """A result, or the id of a conversation, which is now among the reader's own."""
    if not (share := team.records.shared(secret)):
        raise InputError("This link is unknown, or was withdrawn. Ask for a new one.")
    if share.areas & {area.name for area in reader.who.hidden}:
        raise ForbiddenError("This may hold figures of an area that you can't see. Ask the question yourself.")
    team.records.log(reader.who.email, "opened", f"{share.kind} {share.name} of {share.email}")
    owner = replace(reader, person=replace(reader.who, folder=share.folder))
    if share.kind == "result":
        return load_result(owner, share.name, Result)
    if share.folder != reader.who.folder:
        _copy(Conversation.resume(owner, share.name), reader)
    return share.name


def _copy(conversation: Conversation, reader: Project) -> None:
    """As it stands when it is first opened. The reader can go on with it, under their own rights."""
    store, source = Store(reader), conversation.project.state_dir()
    if store.title(conversation.id) is not None:
        return
    with closing(sqlite3.connect(store.path, timeout=30)) as database:
        database.execute("attach ? as theirs", [str(source / store.path.name)])
        with database:
            for table, columns in _TABLES.items():
                key = "id" if table == "conversations" else "conversation"
                database.execute(
                    f"insert into {table} select {columns} from theirs.{table} where {key} = ?", [conversation.id]
                )
    events = conversation.events()
    files = [f"reports/{each.name}" for each in events if isinstance(each, Artifact)]
    files += [f"diagnoses/{each.diagnosis}.json" for each in events if isinstance(each, Answer) and each.diagnosis]
    for name in (each for each in files if (source / each).is_file()):
        (reader.state_dir() / name).parent.mkdir(exist_ok=True)
        shutil.copyfile(source / name, reader.state_dir() / name)
