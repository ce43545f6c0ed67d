"""Deleting conversations, results and log entries once they are older than `kpi.yml` allows."""

import time
from contextlib import suppress
from dataclasses import replace

from kpi.assistant.conversations.conversation import BusyError, Conversation
from kpi.assistant.conversations.store import Store
from kpi.person import Person
from kpi.team.records import DAY
from kpi.team.server import Team

_KEPT_BY_AGE = ("diagnoses", "reports", "overviews")


def delete_what_is_old(team: Team, now: float | None = None) -> None:
    """The local user's own conversations, outside `.kpi/people/`, are never touched."""
    now, settings = now or time.time(), team.settings
    team.records.forget_before(now - settings.audit_days * DAY)
    if not settings.keep_days:
        return
    oldest = now - settings.keep_days * DAY
    for folder in (team.project.state_dir() / "people").glob("*"):
        project = replace(team.project, person=Person("", "", "viewer", folder.name))
        store = Store(project)
        for each in store.summaries(-1):
            if each.updated_at.timestamp() < oldest:
                with suppress(BusyError):
                    Conversation(project, store, each.id).delete()
                    team.records.unshare(folder.name, each.id)
        for path in (path for name in _KEPT_BY_AGE for path in (folder / name).glob("*")):
            if path.is_file() and path.stat().st_mtime < oldest:
                path.unlink()
