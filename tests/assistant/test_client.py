"""Failures of the service, and the other providers."""

import time

import anthropic
import pytest

from kpi.assistant.claude.client import Claude, ContextFullError, ServiceError
from kpi.errors import InputError, KpiError
from kpi.settings.claude import ClaudeSettings
from tests.claude_server import KEY, calls, cut, fails, says
from tests.conversing import VISITS, WHAT, events_of


def complete(**settings):
    with Claude(ClaudeSettings(**settings)) as client:
        return client.complete("Be brief.", "Hello")


def test_429_and_529_are_retried_in_sight_of_the_user(claude, talk):
    claude.script(fails(429), fails(529), says("Done."))
    conversation = talk()
    assert conversation.ask(WHAT).text == "Done."
    assert [each.reason for each in events_of(conversation, "retract")] == [
        f"Claude's service answered {status}. Trying again." for status in (429, 529)
    ]


def test_a_long_wait_is_reported_and_not_sat_out(claude):
    claude.script(fails(429, wait=86_400))
    with pytest.raises(ServiceError, match="a wait of 86,400 seconds"):
        complete()


@pytest.mark.parametrize("how", ["drop", "end", "error"])
def test_a_stream_cut_midway_is_retried_and_its_calls_run_once(claude, talk, how):
    claude.script(cut(calls(VISITS, text="Looking."), how), calls(VISITS), says("Done."))
    conversation = talk()
    assert conversation.ask(WHAT).text == "Done."
    assert claude.requests[0].body == claude.requests[1].body
    assert [len(events_of(conversation, kind)) for kind in ("retract", "tool_call")] == [1, 1]


def test_a_stream_that_keeps_breaking_gives_its_reason(claude, monkeypatch):
    monkeypatch.setattr(time, "sleep", lambda seconds: None)
    claude.otherwise = cut(says("Hello there"), "error")
    with pytest.raises(ServiceError, match=r"kept breaking off \(Overloaded\)"):
        complete(retries=2)
    assert len(claude.requests) == 3


@pytest.mark.parametrize(
    ("status", "message", "kind", "said"),
    [
        (401, "Invalid key", ServiceError, "Check ANTHROPIC_API_KEY"),
        (404, "model: x", ServiceError, "claude.model"),
        (400, "prompt is too long: 250000 tokens", ContextFullError, "too long"),
        (400, "Input is too long for requested model", ContextFullError, "too long"),
        (413, "Request exceeds the maximum size", ContextFullError, "413"),
    ],
)
def test_a_lasting_error_is_explained_and_not_retried(claude, status, message, kind, said):
    claude.script(fails(status, message))
    with pytest.raises(ServiceError, match=said) as raised:
        complete()
    assert (raised.type, len(claude.requests)) == (kind, 1)


def test_auto_falls_back_to_the_built_in_engine_and_claude_does_not(claude, talk):
    claude.otherwise = fails(529)
    conversation = talk(retries=1)
    answer = conversation.ask("What were visits last week?")
    assert (answer.engine, len(claude.requests)) == ("builtin", 2)
    assert "Claude failed" in answer.warnings[0]
    with pytest.raises(KpiError, match="529"):
        conversation.ask("What were visits last week?", engine="claude")

    claude.otherwise = says("Back.")
    conversation.ask("And by device?")
    assert "answered without you" in claude.requests[-1].told


def test_claude_without_a_key_is_refused(talk):
    with pytest.raises(InputError, match="ANTHROPIC_API_KEY"):
        talk().ask(WHAT, engine="claude")


def test_bedrock_and_its_own_names_for_a_passing_error(claude, monkeypatch):
    pytest.importorskip("botocore")
    monkeypatch.setenv("ANTHROPIC_BEDROCK_BASE_URL", claude.url)
    monkeypatch.setenv("AWS_BEARER_TOKEN_BEDROCK", KEY)
    claude.script(cut(says("From nowhere."), "error"), says("From Amazon."))
    assert complete(provider="bedrock", region="us-east-1", model="some.model") == "From Amazon."
    assert claude.requests[0].path == "/model/some.model/invoke-with-response-stream"


def test_vertex(claude, monkeypatch):
    from google.oauth2.credentials import Credentials

    monkeypatch.setattr("google.auth.default", lambda **options: (Credentials(KEY), "shop"))
    monkeypatch.setattr(Credentials, "refresh", lambda self, request: None)
    monkeypatch.setenv("ANTHROPIC_VERTEX_BASE_URL", claude.url)
    claude.script(says("From Google."))
    assert complete(provider="vertex", region="us-east5", cloud_project="shop") == "From Google."
    assert claude.requests[0].path.startswith("/projects/shop/locations/us-east5/publishers/anthropic/models/claude")


@pytest.mark.parametrize(("change", "said"), [("thinking", "signature"), ("result", "tool_result")])
def test_the_server_refuses_altered_thinking_and_unpaired_results(claude, talk, change, said):
    claude.script(calls(VISITS), says("Done."))
    talk().ask(WHAT)
    body = claude.requests[1].body
    if change == "thinking":
        body["messages"][1]["content"][0]["thinking"] = "Something else."
    else:
        body["messages"][2]["content"][0]["tool_use_id"] = "toolu_other"
    with anthropic.Anthropic() as client, pytest.raises(anthropic.BadRequestError, match=said):
        client.messages.create(**body)
    claude.faults.clear()
