import os
import subprocess
from datetime import timedelta

import pytest

from kpi.context import Change, rank_events
from kpi.period import Period
from tests.context.collectors.services import ago

METRICS = """metrics:
  - {name: cvr, description: %s, type: ratio, type_params: {numerator: %s, denominator: visits}}
  - {name: visits, type: simple, type_params: {measure: {name: %s}}}
"""


@pytest.fixture
def git(project):
    """Commits in a repository whose root is above the dbt project."""

    def run(*arguments, days=1):
        who = {f"GIT_{role}_{key}": "test@example.com" for role in ("AUTHOR", "COMMITTER") for key in ("NAME", "EMAIL")}
        environment = (
            os.environ | who | {"GIT_COMMITTER_DATE": ago(days=days).isoformat(), "GIT_CONFIG_GLOBAL": os.devnull}
        )
        subprocess.run(["git", *arguments], cwd=project.root, env=environment, check=True, capture_output=True)

    def commit(subject, files, days=1):
        for name, text in files.items():
            (project.root / name).parent.mkdir(parents=True, exist_ok=True)
            (project.root / name).unlink() if text is None else (project.root / name).write_text(text, "utf-8")
        run("add", "--", *files)
        run("commit", "-m", subject, days=days)

    run("init", "-b", "main", "..")
    run.commit = commit
    return run


@pytest.fixture
def project(tmp_path):
    from kpi.project import Project

    (tmp_path / "analytics").mkdir()
    (tmp_path / "analytics" / "dbt_project.yml").write_text("name: shop\nprofile: shop\n")
    return Project(tmp_path / "analytics")


def test_a_merge_counts_once_and_a_late_arrival_is_not_missed(git, gather):
    assert gather("git").error is None
    git("remote", "add", "origin", "https://bot:hunter22@git.example.com/acme/shop.git")
    git.commit("最初のコミット", {"a": "1"}, days=9)
    assert gather("git").added[0].url.startswith("https://git.example.com/acme/shop/commit/")
    git("switch", "-c", "topic")
    git.commit("wip", {"a": "2"}, days=8)
    git("switch", "main")
    git("merge", "--no-ff", "topic", "-m", "Merge pull request #7 from acme/topic\n\nNew checkout", days=5)
    [entry] = gather("git").added
    assert (entry.text, entry.date) == ("New checkout", (ago(days=5) + timedelta(hours=9)).date())


def test_a_missing_repository_or_branch_is_named(git, gather):
    git.commit("First", {"a": "1"})
    assert "Check the path" in gather({"type": "git", "path": "nowhere"}).error
    assert "no branch '--all'" in gather({"type": "git", "branch": "--all"}).error


def test_only_changes_to_what_is_computed_are_events(git, gather):
    model = "select {{ to_yen('price') }} from raw"
    macro = "{%% macro to_yen(x) %%}{{ x }} * %s{%% endmacro %%}"
    first = {"models/orders.sql": model, "models/users.sql": "select 1", "macros/money.sql": macro % 100}
    git.commit("First", first | {"models/m.yml": METRICS % ("a", "orders", "visits")}, days=9)
    git.commit("Reword", {"models/m.yml": METRICS % ("b", "orders", "visits"), "README.md": "x"})
    git.commit("Reformat", {"models/users.sql": "-- Everyone.\nselect\n  1\n"})
    git.commit("Move", {"models/m.yml": None, "models/n.yml": METRICS % ("b", "orders", "visits")})
    git.commit("Document", {"models/s.yml": "models: [{name: users, columns: [{name: id, data_tests: [unique]}]}]"})
    git.commit("Test", {"tests/no_orphans.sql": "select 2", "../web/query.sql": "select 3"})
    git.commit("Count paid orders", {"models/n.yml": METRICS % ("b", "paid", "visits")})
    git.commit("Other measure", {"models/n.yml": METRICS % ("b", "paid", "sessions")})
    git.commit("Drop bots", {"models/users.sql": "select 1 where not is_bot"})
    git.commit("New rate", {"macros/money.sql": macro % 150})
    outcome = gather("dbt")
    assert outcome.error is None
    assert outcome.texts == [
        "Count paid orders (changed cvr)",
        "Other measure (changed visits)",
        "Drop bots (changed users)",
        "New rate (changed orders)",
    ]


def test_a_changed_model_is_an_event_only_for_metrics_downstream(git, gather, memory):
    git.commit("First", {"models/stg_orders.sql": "select 1", "models/stg_users.sql": "select 1"}, days=9)
    git.commit("Tidy", {"models/stg_orders.sql": "select 2"}, days=4)
    git.commit("Tidy more", {"models/stg_users.sql": "select 2"}, days=2)
    gather("dbt")
    onset = ago(days=1).date()

    def ranked(*upstream):
        return rank_events(memory, Change(onset, Period(onset, onset), -1, upstream=upstream)).ranked

    assert [event.text for event in ranked("stg_orders", "revenue")] == ["Tidy (changed stg_orders)"]
    assert ranked("stg_ads") == ()
