"""Storing, resuming, stopping and compacting."""

import os
import signal
import subprocess
import sys
import threading

import pytest

from kpi.assistant.conversations.conversation import BusyError, Conversation, list_conversations
from kpi.errors import InputError
from kpi.project import Project
from tests.claude_server import calls, cut, fails, says
from tests.conversing import VISITS, WHAT, events_of, last_cell, until


def test_a_resumed_conversation_keeps_its_results_and_reruns_nothing(claude, talk, root):
    claude.script(calls(VISITS), says("See the table [e1]."))
    talk().ask(WHAT)
    visits = last_cell(claude.requests[1].results[0])
    (root / "knowledge" / "institutional-context.md").write_text("Written later.")

    claude.script(says(f"It was {visits} [e1]."))
    resumed = Conversation.resume(Project(root), "last")
    assert resumed.ask("Say it in words").figures[0].evidence == "e1"
    assert claude.requests[2].body["system"] == claude.requests[0].body["system"]
    assert "Thought number 1." in claude.requests[2].text
    assert len(events_of(resumed, "tool_call")) == 1
    assert [(each.title, each.turns) for each in list_conversations(resumed.project)] == [(WHAT, 2)]


def test_another_model_resumes_without_the_thinking_of_the_first(claude, talk, root):
    claude.script(calls(VISITS), says("Done."), says("Still here."))
    first = talk()
    first.ask(WHAT)
    talk(model="claude-sonnet-5-6")
    Conversation.resume(Project(root), first.id).ask("Thanks")
    assert "Thought number" not in claude.requests[2].text


@pytest.mark.parametrize(("sent", "status"), [(signal.SIGKILL, "interrupted"), (signal.SIGINT, "stopped")])
def test_it_resumes_after_a_crash_or_ctrl_c_in_the_middle_of_its_calls(claude, root, sent, status):
    # The second call waits on a pipe that stays silent, so the first is stored and the second is open.
    program = "import signal; signal.signal(2, signal.default_int_handler); from kpi.cli import main; main()"
    claude.script(calls(("describe", {"name": "visits"}), ("propose_plan", {"steps": ["Wait here"]})))
    command = [sys.executable, "-c", program, "ask", WHAT, "--plan", "--project-dir", root]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        assert any("1. Wait here" in line for line in process.stderr)
        os.kill(process.pid, sent)
        assert "Traceback" not in process.stderr.read()

    claude.script(says("Where were we?"))
    resumed = Conversation.resume(Project(root), "last")
    assert resumed.events()[-1].status == status
    resumed.ask("Go on")
    kept, lost = claude.requests[1].results
    assert kept.startswith("[e1] name: visits")
    assert "interrupted" in lost
    assert len(events_of(resumed, "tool_call")) == 2


def test_a_stop_does_not_wait_for_a_silent_stream(claude, talk):
    claude.script(cut(says("A long answer, slowly."), "hang"), says("Short."))
    conversation = talk()
    conversation.send(WHAT)
    while not claude.requests:
        threading.Event().wait(0.01)
    with pytest.raises(BusyError):
        conversation.send("Another")
    conversation.stop()
    assert until(conversation, "done").status == "stopped"
    assert conversation.ask("Be quick").text == "Short."


def test_a_full_context_is_compacted_and_keeps_findings_and_ids(claude, talk):
    daily = ("query_metrics", {"metrics": ["visits", "revenue"], "by": ["metric_time__day"]})
    claude.script(
        calls(VISITS, ("take_note", {"text": "Weekends are quiet"})),
        calls(daily, daily, daily),
        says("I was counting visits. There were 555,123."),
        calls(("read_result", {"id": "e1"})),
        lambda request: says(f"{last_cell(request.results[0])} visits [e1]."),
    )
    answer = talk(context_tokens=13_000).ask(WHAT)
    summary, after = claude.requests[2:4]
    assert summary.body["tool_choice"] == {"type": "none"}
    assert after.tokens < 0.7 * summary.tokens
    for kept in ("I was counting", "555,123 [unverified]", "Weekends are quiet", "[e1] query_metrics", "[e5]", WHAT):
        assert kept in after.told
    assert [(each.status, each.evidence) for each in answer.figures] == [("measured", "e1")]


def test_a_request_that_is_too_long_is_compacted_without_a_model(claude, talk):
    claude.script(calls(VISITS), fails(400, "prompt is too long"), says("Done [e1]."))
    assert talk().ask(WHAT).evidence == ("e1",)
    assert len(claude.requests[2].body["messages"]) == 1


def test_commands(claude, talk, root):
    claude.script(calls(VISITS), says("Plenty [e1]."), says("A summary."), says("Hello."))
    conversation = talk()
    conversation.ask(WHAT)
    for command in ("/context", "/compact", "/export", "/deep", "／deep off", "/clear"):
        assert conversation.ask(command) is None
    context, compacted, deep, standard, cleared = (each.text for each in events_of(conversation, "notice")[1:])
    assert "of 150,000 tokens" in context
    assert [text.split()[0] for text in (compacted, deep, standard, cleared)] == [
        "Compacted",
        "Deep",
        "Standard",
        "Cleared.",
    ]
    exported = (root / ".kpi" / "reports" / f"{conversation.id}.md").read_text()
    assert all(part in exported for part in ("Plenty", "fct_visits", f"kpi replay {conversation.id}-1"))
    conversation.ask("Hello")
    assert not any(word in claude.requests[-1].text for word in ("Plenty", "A summary", WHAT))
    with pytest.raises(InputError, match="Did you mean /compact"):
        conversation.ask("/compcat")


def test_a_why_follows_the_metric_that_was_last_asked_about(claude, talk, monkeypatch):
    diagnosed = []

    def refuse(workspace, request, ask):
        diagnosed.append(request.metric)
        raise InputError("Not today.")

    monkeypatch.setattr("kpi.analyses.diagnosis.investigator.diagnose", refuse)
    claude.otherwise = says("I can't tell.")
    conversation = talk()
    conversation.ask("What was revenue last week?")
    conversation.ask("Why is that down?")
    assert diagnosed == ["revenue"]


@pytest.mark.parametrize(("text", "said"), [(" ", "empty"), ("x" * 9_000, "The limit is 8,000")])
def test_an_empty_or_huge_message_is_refused(talk, text, said):
    with pytest.raises(InputError, match=said):
        talk().ask(text)
