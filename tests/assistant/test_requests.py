"""A request travels whole: from words, a click or a reply, to the answer and on to the next turn."""

import json
import sqlite3
from contextlib import closing

import pytest

from kpi.assistant.conversations.conversation import Conversation
from kpi.errors import InputError, UnclearError
from kpi.period import Period
from kpi.project import Project
from kpi.question import reader
from kpi.question.conditions import editable, flattened
from kpi.request import Filter, Request
from kpi.workspace import Workspace
from tests.conversing import until

FEBRUARY = Period.parse("2026-02")
IOS = Filter(dimension="visit__device", values=("ios",))
# As the first release stored it, after "visits by channel for project A on iOS in February".
RELEASED_READING = {
    "intent": "what",
    "metric": "visits",
    "metrics": ["visits"],
    "period": {"start": "2026-02-01", "end": "2026-02-28"},
    "baseline": None,
    "area": "project_a",
    "segment": {"visit__device": "ios"},
    "where": "(product__product_name = 'project_a') AND (visit__device = 'ios')",
    "by": ["visit__channel"],
    "direction": None,
    "language": "en",
    "notes": ["Kept only the rows where visit__device is ios."],
    "filters": [{"dimension": "visit__device", "values": ["ios"], "excluded": False}],
    "areas": ["project_a"],
    "excluded_areas": [],
    "ignored": [],
}


def result_of(conversation, answer):
    evidence = conversation.evidence(answer.evidence[0])
    return evidence.diagnosis or evidence.result


def test_a_narrowed_diagnosis_names_its_segment_and_each_message_is_read_once(talk, monkeypatch):
    readings, read = [], reader._Reader.read
    monkeypatch.setattr(reader._Reader, "read", lambda self: readings.append(self.sentence.written) or read(self))
    conversation = talk()
    conversation.ask("Why is CVR down?", area="project_a")
    answer = conversation.ask("just iOS")
    diagnosis = result_of(conversation, answer)
    assert readings == ["Why is CVR down?", "just iOS"]
    assert "Project A" in diagnosis.subject
    assert "ios" in diagnosis.subject.lower()
    assert (answer.request.area, answer.request.filters, answer.request.where) == ("project_a", (IOS,), None)
    assert answer.request.period == diagnosis.period
    assert (diagnosis.request.filters, "visit__device = 'ios'" in diagnosis.request.where) == ((), True)


def test_a_request_needs_no_words_and_its_suggestions_keep_its_area_and_month(talk):
    conversation = talk()
    first = conversation.ask(request=Request(analysis="values", metric="visits", area="project_b", period=FEBRUARY))
    assert "Visits, Project B" in first.question
    by_day = conversation.ask(first.follow_ups[0]).request
    assert (by_day.by, by_day.area, by_day.period) == (("metric_time__day",), "project_b", FEBRUARY)


@pytest.mark.parametrize(
    ("question", "reply", "metric", "filters"),
    [
        ("How many clicks did we get in February?", "ad_clicks", "ad_clicks", ()),
        ("How many clicks did we get in February?", "2", "search_clicks", ()),
        ("What were visits on Blackberry in February?", "I meant iOS", "visits", (IOS,)),
        ("What were visits on Blackberry in February?", 'Ask without "Blackberry"', "visits", ()),
        ("2月のガラケーの訪問数は？", "iOSです", "visits", (IOS,)),
    ],
)
def test_the_next_message_completes_a_question_that_was_asked_back(talk, question, reply, metric, filters):
    conversation = talk()
    with pytest.raises(InputError, match=r"Blackberry|clicks|ガラケー"):
        conversation.ask(question)
    request = conversation.ask(reply).request
    assert (request.metric, request.filters, request.period) == (metric, filters, FEBRUARY)


def test_a_new_question_is_not_taken_for_a_reply(talk):
    conversation = talk()
    with pytest.raises(UnclearError):
        conversation.ask("Why are clicks down in February?")
    request = conversation.ask("revenue by device last week").request
    assert (request.analysis, request.metric, request.by) == ("values", "revenue", ("visit__device",))


def test_a_choice_is_clicked_and_the_edited_plan_is_the_one_that_runs(talk):
    conversation = talk()
    conversation.send("How many clicks did we get in February?", plan=True)
    conversation.reply(until(conversation, "question").options[0].label)
    planned = until(conversation, "plan").request
    assert (planned.metric, planned.period) == ("ad_clicks", FEBRUARY)
    conversation.approve(planned.changed(metric="ad_cost"))
    assert result_of(conversation, until(conversation, "answer")).columns == ("ad_cost",)


def test_a_long_trend_is_shown_in_full(talk):
    text = talk().ask("daily visits in 2025").text
    assert all(day in text for day in ("2025-01-01", "2025-12-31"))


def test_a_released_conversation_continues(talk, root):
    name = talk().id
    with closing(sqlite3.connect(root / ".kpi" / "conversations.db")) as database, database:
        database.execute("update conversations set state = ?", (json.dumps({"reading": RELEASED_READING}),))
    request = Conversation.resume(Project(root), name).ask("And on Android?").request
    assert (request.analysis, request.area, request.by, request.period) == (
        "values",
        "project_a",
        ("visit__channel",),
        FEBRUARY,
    )
    assert (request.where, request.filters[0].values) == (None, ("android",))


@pytest.mark.parametrize(
    "fields",
    [
        {"area": "project_a", "filters": (IOS,), "where": "visit__region LIKE 'k%'"},
        {"area": "project_a", "other_areas": ("project_b",)},
        {
            "excluded_areas": ("project_b",),
            "filters": (Filter(dimension="visit__region", values=("a' OR b", "c"), excluded=True),),
        },
        {"filters": (Filter(dimension="campaign__campaign_name", values=(None,)),)},
        {"where": "visit__device = 'ios' OR visit__region = 'kanto'"},
    ],
)
def test_a_flattened_request_can_be_edited_again(root, fields):
    request = Request(metric="visits", **fields)
    with Workspace(Project(root)) as workspace:
        flat = flattened(workspace, request)
        assert (editable(workspace, flat), flattened(workspace, flat)) == (request, flat)
