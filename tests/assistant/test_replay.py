import json

import duckdb
import pytest
from typer.testing import CliRunner

from benchmarks.large_project import METRIC, PERIOD, write_project
from kpi.assistant.conversations.conversation import Conversation
from kpi.assistant.conversations.replay import replay
from kpi.cli import build_app
from kpi.errors import InputError
from kpi.project import Project
from kpi.workspace import Workspace
from tests.claude_server import calls, says
from tests.conversing import last_cell


def run(root, *arguments):
    return CliRunner().invoke(build_app(arguments[:1]), [*arguments, "--project-dir", str(root)])


def replayed(root, name):
    with Workspace(Project(root)) as workspace:
        return replay(workspace, name)


def test_a_replay_shows_which_numbers_and_definitions_changed(claude, tmp_path):
    root = write_project(tmp_path, 0)
    claude.script(
        calls(("query_metrics", {"metrics": ["checkout_successes"], "period": PERIOD})),
        lambda request: says(f"{last_cell(request.results[0])} finished [e1]."),
    )
    answer = Conversation.start(Project(root)).ask("How did we do?")
    diagnosed = run(root, "diagnose", "--metric", METRIC, "--period", PERIOD, "--engine", "builtin", "--json")
    diagnosis = json.loads(diagnosed.stdout)["id"]
    assert all(replayed(root, name).reproduces for name in (answer.id, answer.conversation, diagnosis))

    with duckdb.connect(root / "large.duckdb") as warehouse:
        warehouse.execute("update fct_checkout set succeeded = true where event_date = '2026-03-10'")
    changed = replayed(root, answer.id)
    assert [(each.what, each.now > each.then) for each in changed.differences] == [("e1 checkout_successes", True)]
    assert changed.stale_figures == [answer.figures[0].text]
    shown = run(root, "replay", "last")
    assert (shown.exit_code, f"{diagnosis} does not reproduce" in shown.stdout) == (1, True)

    for path in (root / "target").glob("*manifest.json"):
        path.write_text(path.read_text().replace('"expr": "succeeded"', '"expr": "not succeeded"'))
    assert replayed(root, answer.id).changed_definitions == ["checkout_successes"]
    assert len(claude.requests) == 2


def test_a_deck_is_replayed_through_the_results_that_it_shows(talk, root):
    conversation = talk()
    for message in ("What was revenue last week?", "Show it by day", "Chart it", "Put these in a deck"):
        answer = conversation.ask(message)
    outcome = replayed(root, answer.id)
    assert (outcome.results, outcome.reproduces) == (2, True)


def test_an_unknown_id_is_refused(root):
    with pytest.raises(InputError, match="kpi conversations"):
        replayed(root, "nothing")
