"""`kpi ask`, `kpi chat`, `kpi conversations` and `kpi diagnose --engine claude`."""

import json

import pytest
from typer.testing import CliRunner

from benchmarks.large_project import METRIC, PERIOD, write_project
from kpi.cli import build_app
from tests.claude_server import calls, claude, fails, says  # noqa: F401

ATTEMPTS = "What were checkout attempts last week?"


@pytest.fixture
def run(tmp_path):
    write_project(tmp_path, 0)

    def command(*arguments, typed=""):
        app = build_app(arguments[:1])
        return CliRunner().invoke(app, [*arguments, "--project-dir", str(tmp_path)], typed, catch_exceptions=False)

    return command


def test_diagnose_shows_claude_s_work_and_lists_unverified_figures(claude, run):  # noqa: F811
    claude.script(calls(("describe", {"name": METRIC})))
    claude.otherwise = says("It fell because of iOS [e1], costing $48,211.")
    result = run("diagnose", "--metric", METRIC, "--period", PERIOD, "--engine", "claude", "--json", "--verbose")
    diagnosis = json.loads(result.stdout)
    assert (diagnosis["verdict"], diagnosis["unverified"]) == ("localized", ["$48,211"])
    assert "$48,211 (unverified)." in run("ask", "Say it again", "--resume", "last").stdout
    for shown in ("Using Claude", f'describe {{"name": "{METRIC}"}}', "type: ratio", "4 requests"):
        assert shown in result.stderr
    assert json.loads(run("replay", diagnosis["id"], "--json").stdout)["reproduces"]


def test_diagnose_falls_back_when_the_service_fails(claude, run):  # noqa: F811
    claude.otherwise = fails(529)
    result = run("diagnose", "--metric", METRIC, "--period", PERIOD, "--json")
    diagnosis = json.loads(result.stdout)
    assert (result.exit_code, diagnosis["engine"], diagnosis["verdict"]) == (0, "builtin", "localized")
    assert "Claude failed" in diagnosis["warnings"][-1]


def test_a_chat_survives_a_refusal_and_is_resumed_by_ask(run):
    chat = run("chat", typed=f"{ATTEMPTS}\n/nothing\nNow split that by device\n")
    assert "There is no command /nothing" in chat.stderr
    assert "android" in chat.stdout
    answer = json.loads(run("ask", "Only for email", "--resume", "last", "--json").stdout)
    assert all(part in answer["text"] for part in ("email", "android"))
    (listed,) = json.loads(run("conversations", "--json").stdout)
    assert (listed["title"], listed["turns"]) == (ATTEMPTS, 3)
    run("conversations", listed["id"], "--delete")
    assert "no conversations yet" in run("conversations").stderr


@pytest.mark.parametrize(("typed", "answered"), [("y\n", True), ("n\n", False), ("", False)])
def test_a_plan_waits_for_a_yes(run, typed, answered):
    result = run("ask", ATTEMPTS, "--plan", typed=typed)
    assert "fct_checkout" in result.stderr
    assert ("7,000" in result.stdout) is answered
