"""Knowledge through review, budgets, workers, and deleting what is old."""

import subprocess
import threading
import time

import pytest

from kpi.assistant.conversations.conversation import Conversation, list_conversations
from kpi.context import Memory
from kpi.errors import ForbiddenError, InputError
from kpi.metrics import MetricQuery
from kpi.project import Project
from kpi.team.records import DAY, Account
from kpi.team.retention import delete_what_is_old
from kpi.team.serve import serve_team
from kpi.team.server import Team
from kpi.team.workers import Workers
from kpi.workspace import Workspace
from tests.team.serving import configure, team_block

EDITOR = Account("editor@example.com", "Editor", frozenset({"staff", "analysts", "growth"}))
OUTSIDER = Account("outsider@example.com", "Outsider", frozenset({"staff"}))


def git(folder, *arguments):
    command = ["git", "-c", "user.name=Engineer", "-c", "user.email=engineer@example.com", *arguments]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, encoding="utf-8").stdout.strip()


@pytest.fixture
def clones(tmp_path):
    """An engineer's clone, and the team whose server has another."""
    git(tmp_path, "init", "--bare", "--initial-branch=main", "origin")
    git(tmp_path, "clone", "origin", "engineer")
    engineer = tmp_path / "engineer"
    (engineer / "knowledge").mkdir()
    for name, text in {
        "dbt_project.yml": "name: shop\n",
        "kpi.yml": "version: 1\n",
        "knowledge/memory.md": "# Memory\n",
    }.items():
        (engineer / name).write_text(text)
    configure(engineer, **team_block() | {"limited_areas": {}, "knowledge": {"push": True}})
    publish(engineer)
    git(tmp_path, "clone", "origin", "server")
    team = Team(Project(tmp_path / "server"))
    team.branch.prepare()
    return engineer, team


def publish(clone):
    git(clone, "add", "--all")
    git(clone, "commit", "--message", "Change")
    git(clone, "push", "origin", "HEAD:main")


def test_a_note_is_used_at_once_committed_under_its_author_and_merged_with_main(clones):
    engineer, team = clones
    Memory(team.project_for(EDITOR)).add("Prices went up")
    assert (
        git(team.project.root, "log", "-1", "--format=%an <%ae> %D")
        == "Editor <editor@example.com> HEAD -> kpi/knowledge"
    )
    Memory(Project(engineer)).add("A new warehouse opened")
    publish(engineer)
    team.branch.follow()
    assert {each.text for each in Memory(team.project).search()} == {"Prices went up", "A new warehouse opened"}
    assert (
        team.branch.problem,
        "Prices" in git(engineer.parent / "origin", "show", "kpi/knowledge:knowledge/memory.md"),
    ) == ("", True)


def test_a_retraction_outlives_a_rewording_on_main(clones):
    engineer, team = clones
    entry = Memory(Project(engineer)).add("Prices went up")
    publish(engineer)
    team.branch.follow()
    memory = Memory(team.project_for(EDITOR))
    memory.retract(entry.id)
    page = engineer / "knowledge" / "memory.md"
    page.write_text(page.read_text().replace("went up", "rose"))
    publish(engineer)
    team.branch.follow()
    assert (team.branch.problem, memory.search()) == ("", [])
    memory.restore(entry.id)
    assert [each.id for each in memory.search()] == [entry.id]


def test_a_server_that_nobody_could_sign_in_to_does_not_start(clones, monkeypatch):
    monkeypatch.delenv("KPI_CLIENT_SECRET", raising=False)
    with pytest.raises(InputError, match="KPI_CLIENT_SECRET is not set"):
        serve_team(clones[1].project, "127.0.0.1", 0, "builtin", print)


def test_a_conflict_loses_nothing_and_is_shown_until_it_is_resolved(clones):
    engineer, team = clones
    Workspace(team.project_for(EDITOR)).knowledge.save_template("ours", "select visits from metrics", "Ours", {}, None)
    (engineer / "knowledge" / "queries.md").write_text("# Theirs\n")
    publish(engineer)
    team.branch.follow()
    assert "knowledge/queries.md" in team.branch.problem
    assert Workspace(team.project).knowledge.template("ours").description == "Ours"
    git(engineer, "fetch")
    git(engineer, "merge", "--strategy-option=theirs", "origin/kpi/knowledge")
    git(engineer, "push", "origin", "HEAD:kpi/knowledge")
    team.branch.follow()
    assert team.branch.problem == ""


def test_a_note_that_a_kill_left_uncommitted_is_committed_at_the_next_start(clones):
    _, team = clones
    Memory(team.project).add("Written just before")
    Team(Project(team.project.root)).branch.prepare()
    assert git(team.project.root, "status", "--porcelain") == ""


def test_spent_budgets_stop_queries_and_the_model(team):
    configure(team.project.root, bytes_per_day="1 GB", tokens_per_day=1000)
    metered = Team(team.project, "auto")
    project, other = metered.project_for(EDITOR), metered.project_for(OUTSIDER)
    metered.queried(project.who, "select 1", 10**9)
    metered.records.log(EDITOR.email, "tokens", "", 1000)
    with Workspace(project) as workspace, pytest.raises(ForbiddenError, match="tomorrow"):
        workspace.metrics.query(MetricQuery(("visits",)))
    with Workspace(other) as workspace:
        assert workspace.metrics.query(MetricQuery(("visits",))).rows[0][0] > 0
    assert [metered.engine_for(each.who) for each in (project, other)] == ["builtin", "auto"]


def test_an_area_with_no_filter_closes_its_metrics_and_those_on_the_same_tables(team):
    folder = team.project.knowledge_dir / "areas" / "advertising"
    folder.mkdir()
    (folder / "area.md").write_text("- Metrics: ad_cost\n")
    configure(team.project.root, limited_areas={"advertising": {"groups": ["growth"]}})
    with Workspace(team.project_for(OUTSIDER)) as workspace:
        assert workspace.metrics.query(MetricQuery(("conversions",))).rows[0][0] > 0
        for statement in (
            "select ad_cost from metrics",
            "select conversions, cpa from metrics",
            "select cpc from metrics",
        ):
            with pytest.raises(ForbiddenError):
                workspace.metrics.sql(statement)


def test_old_conversations_are_deleted_but_never_the_local_user_s(team):
    configure(team.project.root, keep_days=30)
    theirs, local = (Conversation.start(each) for each in (team.project_for(OUTSIDER), team.project))
    for conversation in (theirs, local):
        conversation.ask("help", engine="builtin")
    delete_what_is_old(team, time.time() + 29 * DAY)
    assert len(list_conversations(theirs.project)) == 1
    delete_what_is_old(team, time.time() + 31 * DAY)
    with pytest.raises(InputError):
        Conversation.resume(theirs.project, theirs.id)
    assert Conversation.resume(team.project, local.id).title == "help"


def test_workers_are_bounded_and_one_that_waits_gives_up_its_place():
    workers, replied, done, busy = Workers(2), threading.Event(), threading.Semaphore(0), []

    def wait_for_a_reply():
        with workers.waiting():
            replied.wait(60)
        done.release()

    def work():
        busy.append(workers.load["busy"])
        done.release()

    for each in [wait_for_a_reply] * 3 + [work] * 20:
        workers.submit(each)
    assert all(done.acquire(timeout=60) for _ in range(20))
    replied.set()
    assert all(done.acquire(timeout=60) for _ in range(3))
    assert (len(busy), max(busy) <= 2) == (20, True)
