"""The Slack app and the schedules, through the real Bolt and SDK."""

import json
from datetime import datetime
from itertools import count
from zoneinfo import ZoneInfo

import pytest

from kpi.context import Memory
from kpi.project import Project
from kpi.team.records import Account
from kpi.team.schedules import run_what_is_due
from kpi.team.server import Team
from kpi.team.slack.app import connect
from tests.team.serving import GROUPS, configure
from tests.team.slack_server import slack_server

STAMPS = (f"{1773100000 + each}.000100" for each in count())


@pytest.fixture(scope="module")
def connected(team):
    for name, groups in GROUPS.items():
        team.records.signed_in(Account(f"{name}@example.com", name, frozenset(groups)))
    with pytest.MonkeyPatch.context() as patch, slack_server() as server:
        patch.setenv("SLACK_BOT_TOKEN", "xoxb-dummy")
        patch.setenv("SLACK_APP_TOKEN", "xapp-dummy")
        for name in ("HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"):
            patch.delenv(name, raising=False)
        configure(team.project.root, slack_url=server.url)
        handler = connect(team)
        yield server
        handler.close()


@pytest.fixture
def slack(connected):
    connected.calls.clear()
    return connected


def say(slack, text, user="EDITOR", channel="CGROWTH", ts=None, thread=None, **envelope):
    kind = {"type": "message", "channel_type": "im"} if channel.startswith("D") else {"type": "app_mention"}
    event = kind | {"user": user, "channel": channel, "text": f"<@UBOT> {text}", "ts": ts or next(STAMPS)}
    event |= {"thread_ts": thread} if thread else {}
    slack.deliver("events_api", {"type": "event_callback", "team_id": "T1", "event": event}, **envelope)
    return event["ts"]


def click(slack, thread, button, user="EDITOR"):
    body = {"type": "block_actions", "user": {"id": user}, "channel": {"id": "CGROWTH"}, "trigger_id": "t1"}
    action = button | {"action_ts": next(STAMPS)}
    slack.deliver("interactive", body | {"message": {"ts": next(STAMPS), "thread_ts": thread}, "actions": [action]})


def words(message):
    return json.dumps(message["blocks"], ensure_ascii=False)


def test_a_thread_is_a_conversation_with_a_chart_buttons_and_feedback(slack, team):
    slack.rate_limited.add("chat.postMessage")
    thread = say(slack, "why is project A's CVR down?")
    assert not slack.made("chat.postMessage"), "It is acknowledged before it is answered."
    say(slack, "why is project A's CVR down?", ts=thread, retry_attempt=1)
    first = slack.called("chat.postMessage")
    assert (first["thread_ts"], "organic" in words(first).lower()) == (thread, True)
    assert slack.called("upload")["bytes"].startswith(b"\x89PNG")
    buttons = {each["action_id"]: each for each in first["blocks"][-1]["elements"]}
    assert buttons["report"]["url"].startswith("https://kpi.example.com/shared/")

    click(slack, thread, buttons["wrong"])
    form = slack.called("views.open")["view"]
    form = json.loads(form) if isinstance(form, str) else form
    typed = {"state": {"values": {"cause": {"cause": {"value": "a payment outage"}}}}}
    slack.deliver("interactive", {"type": "view_submission", "user": {"id": "EDITOR"}, "view": form | typed})
    assert "on record" in words(slack.called("chat.postEphemeral"))
    assert "a payment outage" in Memory(team.project).knowledge.correction_entries()[-1].text

    say(slack, "what was project B's revenue in January?", user="VIEWER", thread=thread)
    slack.called("chat.postMessage", 2)
    click(slack, thread, buttons["suggestion_0"])
    assert "Project A" in words(slack.called("chat.postMessage", 3))
    assert len(team.records.happenings(10, kinds=["asked"])) == len(slack.made("chat.postMessage")) == 3


@pytest.mark.parametrize(
    ("user", "channel", "sees"),
    [
        ("EDITOR", "CGROWTH", True),
        ("EDITOR", "D1", True),
        ("EDITOR", "CGENERAL", False),
        ("OUTSIDER", "CGROWTH", False),
    ],
)
def test_a_limited_area_is_answered_only_to_its_groups_in_its_channels(slack, user, channel, sees):
    say(slack, "visits by product last week", user, channel)
    told = words(slack.called("chat.postMessage")).lower().replace("_", " ")
    assert ("project a" in told, "project b" in told) == (sees, True)


def test_after_a_reconnection_a_stranger_is_turned_away_and_words_stay_words(slack):
    say(slack, "what were visits?", "CONTRACTOR")
    assert "sign in once" in words(slack.called("chat.postMessage"))
    slack.disconnect()
    say(slack, "visits last week for &lt;!zzchannel&gt; &lt;https://example.org|here&gt;")
    reply = slack.called("chat.postMessage", 2)
    assert "zzchannel" in words(reply)
    assert "<" not in reply["text"]
    assert {each["type"] for each in reply["blocks"]} <= {"rich_text", "actions"}
    assert '"type": "link"' not in words(reply)


def test_the_shortcut_saves_a_message_as_an_event_of_its_day_for_editors(slack, team):
    message = {"text": "Prices &amp; fees went up <@U1>", "ts": "1773100000.000100"}
    for at, user in enumerate(("VIEWER", "EDITOR"), 1):
        shortcut = {"type": "message_action", "callback_id": "save_event", "user": {"id": user}, "message": message}
        slack.deliver("interactive", shortcut | {"channel": {"id": "CGROWTH"}})
        assert ("Only an editor" in words(slack.called("chat.postEphemeral", at))) == (user == "VIEWER")
    (saved,) = [each for each in Memory(team.project).search("fees") if each.text == "Prices & fees went up"]
    assert (str(saved.date), saved.area, saved.url) == (
        "2026-03-10",
        "project_a",
        "https://example.slack.com/archives/C1/p1",
    )


def test_a_schedule_runs_once_across_a_restart_and_posts_only_what_its_channel_may_see(slack, team):
    configure(
        team.project.root,
        schedules=[{"run": "review", "cron": "0 9 * * mon", "channel": "CGENERAL", "area": "project_b"}],
    )
    monday = datetime(2026, 3, 16, 9, 20, tzinfo=ZoneInfo("Asia/Tokyo"))
    run_what_is_due(team, monday.replace(hour=8))
    assert not slack.made("chat.postMessage")
    run_what_is_due(team, monday)
    run_what_is_due(Team(Project(team.project.root)), monday.replace(minute=40))
    (posted,) = slack.made("chat.postMessage")
    assert (posted["channel"], "Project B" in words(posted), "Project A" in words(posted)) == ("CGENERAL", True, False)
