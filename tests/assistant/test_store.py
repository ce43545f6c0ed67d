import sqlite3
from contextlib import closing

import pytest

from kpi.assistant.conversations import store
from kpi.assistant.conversations.conversation import Conversation
from kpi.assistant.conversations.events import Notice
from kpi.assistant.conversations.store import Store
from kpi.errors import InputError, KpiError
from kpi.project import Project


@pytest.fixture
def project(tmp_path):
    (tmp_path / "dbt_project.yml").write_text("name: shop\nprofile: shop\n")
    first = Store(Project(tmp_path))
    first.create("c1")
    first.append("c1", Notice(text="Kept"))
    return Project(tmp_path)


def ask(project, sql):
    with closing(sqlite3.connect(project.state_dir() / "conversations.db")) as database:
        return database.execute(sql).fetchall()


def test_a_new_migration_runs_once_and_keeps_what_was_stored(project, monkeypatch):
    monkeypatch.setattr(store, "MIGRATIONS", [*store.MIGRATIONS, "alter table conversations add column pinned;"])
    Store(project)
    assert Store(project).events("c1") == [Notice(text="Kept", number=1)]
    assert ask(project, "select id, pinned from conversations") == [("c1", None)]
    assert ask(project, "pragma user_version") == [(len(store.MIGRATIONS),)]


def test_a_migration_that_fails_changes_nothing(project, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(store, "MIGRATIONS", [*store.MIGRATIONS, "delete from events; select nothing;"])
        with pytest.raises(KpiError):
            Store(project)
    later = Store(project)
    later.append("c1", Notice(text="More"))
    assert [event.text for event in later.events("c1")] == ["Kept", "More"]


def test_a_newer_store_is_left_alone(project):
    ask(project, "pragma user_version = 99")
    with pytest.raises(InputError, match="Upgrade kpi"):
        Store(project)


def test_a_damaged_store_names_the_way_out(tmp_path):
    (tmp_path / "dbt_project.yml").write_text("name: shop\nprofile: shop\n")
    (Project(tmp_path).state_dir() / "conversations.db").write_text("Not a database. " * 100)
    with pytest.raises(KpiError, match="Move it aside"):
        Store(Project(tmp_path))


def test_deleting_a_conversation_deletes_what_it_held(project):
    Store(project).delete("c1")
    assert ask(project, "select * from events") == []


def test_where_nothing_can_be_written_a_conversation_can_still_be_had(tmp_path):
    (tmp_path / "dbt_project.yml").write_text("name: shop\n")
    (tmp_path / ".kpi").write_text("")
    with pytest.raises(KpiError, match="writable"):
        Conversation.start(Project(tmp_path))
    conversation = Conversation.start(Project(tmp_path), must_keep=False)
    assert (conversation.is_kept, conversation.title) == (False, "")
