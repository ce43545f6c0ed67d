"""The loop, through the real SDK and real tools."""

import duckdb
import pytest

from kpi.analyses.diagnosis.saved import load_diagnosis
from kpi.errors import KpiError
from tests.claude_server import Response, calls, fails, says
from tests.conversing import VISITS, WEEK, WHAT, WHY, events_of, last_cell, until


def searched(number):
    name = f"srvtoolu_{number}"
    search = {"type": "server_tool_use", "id": name, "name": "web_search", "input": {"query": "flu"}}
    return search, {"type": "web_search_tool_result", "tool_use_id": name, "content": []}


SEARCH_AND_CALL = Response((searched(1)[0], *calls(VISITS).blocks), "tool_use")


def test_an_investigation_starts_from_the_findings_and_its_calls_really_run(claude, talk, root):
    with duckdb.connect(root / "demo.duckdb", read_only=True) as warehouse:
        (bounced,) = warehouse.execute(
            """select avg(is_bounce::int) from fct_visits
            where visit_date between '2026-03-09' and '2026-03-15' and device = 'ios'"""
        ).fetchone()
    by_device = {"metrics": ["bounce_rate"], "by": ["visit__device"], "period": WEEK}
    tested = {"statement": "Only iOS broke", "status": "rejected", "finding": f"{bounced:.1%}", "evidence": ["e2"]}
    text = f"CVR fell because organic skin care did [e1]. On iOS {bounced:.1%} bounced [e2]."
    claude.script(
        calls(("query_metrics", by_device), ("search_memory", {"period": "2026-03-01..2026-03-09"}), text="Looking."),
        calls(("record_hypothesis", tested), ("diagnosis_part", {"id": "e1", "part": "drivers"})),
        says(text),
    )
    conversation = talk(instructions="Our year starts in April.")
    answer = conversation.ask(WHY)

    first, second, third = claude.requests
    assert first.tokens < 8_000
    assert all(part in first.told for part in ("Verdict: localized", "category_name=skin_care", "Assumed: "))
    assert all(part in first.text for part in ("Our year starts in April.", "areas/project_a/area.md"))
    assert "areas/project_b" not in first.text
    assert f"ios | {bounced:.6g}" in second.results[0]
    assert "New landing page" in second.results[1]
    assert not third.errors
    assert (answer.text, answer.unverified, answer.engine) == (text, (), "claude")
    assert [(each.status, each.evidence) for each in answer.figures] == [("measured", "e2")]
    assert "".join(each.text for each in events_of(conversation, "text")) == "Looking." + text
    assert answer.usage.requests == 3
    assert answer.usage.cache_read_tokens > first.tokens
    saved = load_diagnosis(conversation.project, answer.diagnosis)
    assert (saved.narrative, saved.hypotheses[-1].statement) == (text, "Only iOS broke")

    claude.script(says("It fell because of skin care [e1]."))
    assert not conversation.ask("Why is that again?").warnings
    assert [call.name for call in events_of(conversation, "tool_call")].count("diagnose") == 1


@pytest.mark.parametrize(
    ("name", "given", "hint"),
    [
        ("query_metrics", {"metric": "visits"}, "query_metrics takes: metrics, by"),
        ("query_metrics", {"metrics": ["visit"], "period": "soon"}, "soon"),
        ("query_metrics", {"metrics": ["visits"], "where": "visit__device = 'iOS'"}, "Did you mean ios"),
        ("query_metric", {}, "Did you mean query_metrics"),
        ("metric_sql", {"sql": "select count(*) from fct_visits"}, "The metrics built on fct_visits are"),
        ("metric_sql", {"sql": "drop table fct_visits"}, "SELECT"),
    ],
)
def test_a_refused_call_says_how_to_recover_and_the_loop_goes_on(claude, talk, name, given, hint):
    claude.script(calls((name, given), VISITS), lambda request: says(f"{last_cell(request.results[1])} [e1]."))
    answer = talk().ask(WHAT)
    (error,) = claude.requests[1].errors
    assert hint in error
    assert (answer.evidence, answer.unverified) == (("e1",), ())


def test_an_invented_number_goes_back_for_repair(claude, talk):
    claude.script(
        calls(VISITS),
        says("There were 987,654 visits [e1]."),
        lambda _: says(f"There were {int(last_cell(claude.requests[1].results[0])):,} visits [e1]."),
    )
    conversation = talk()
    answer = conversation.ask(WHAT)
    assert "No result supports 987,654" in claude.requests[2].told
    assert "987,654" not in answer.text
    assert (answer.unverified, len(events_of(conversation, "retract"))) == ((), 1)


def test_a_number_that_survives_repair_is_marked_and_no_tool_can_launder_it(claude, talk):
    claude.script(
        calls(
            ("calculate", {"expressions": ["987654 * 1"]}),
            ("take_note", {"text": "987,654 visits"}),
            ("metric_sql", {"sql": "select visits, 987654 as mine from metrics"}),
            ("remember", {"text": "We had 987,654 visits", "kind": "trap"}),
            ("search_memory", {"text": "We had visits"}),
        )
    )
    claude.otherwise = says("There were 987,654 visits [e9].")
    answer = talk().ask(WHAT)
    assert "987,654" in claude.requests[1].results[-1]
    assert answer.text == "There were 987,654 [unverified] visits [e9]."
    assert answer.unverified == ("987,654",)
    assert "results that don't exist: e9" in answer.warnings[0]


def test_a_premature_conclusion_is_sent_back_until_three_hypotheses_are_tested(claude, talk):
    def tested(statement, evidence=("e1",), status="rejected"):
        return "record_hypothesis", {
            "statement": statement,
            "status": status,
            "finding": "No",
            "evidence": evidence,
        }

    conclusion = says("It fell because of the weather.")
    claude.script(
        calls(VISITS, tested("The data broke"), tested("The data broke!"), tested("A holiday", ())),
        conclusion,
        calls(tested("A holiday"), tested("The weather kept people away", status="supported")),
        conclusion,
    )
    answer = talk().ask("Why is the zorblax down?")
    assert "could not run" in claude.requests[0].told
    assert "needs the id of a query" in claude.requests[1].errors[0]
    assert "only 1 of the 3 hypotheses" in claude.requests[2].told
    assert (answer.text, len(answer.hypotheses)) == ("It fell because of the weather.", 3)


def test_a_cause_that_is_never_tested_is_withheld(claude, talk):
    claude.otherwise = says("It fell because of the weather.")
    answer = talk().ask("Why is the zorblax down?")
    assert "weather" not in answer.text
    assert "withheld" in answer.text


@pytest.mark.parametrize(
    ("unfinished", "told"),
    [
        (calls(VISITS, stop_reason="max_tokens"), "ran past the limit"),
        (calls(VISITS, stop_reason="schema_enforcement_failed"), WHAT),
        (says("Half", "model_context_window_exceeded"), "was compacted"),
        (Response(), "held no answer"),
        (says("Half", "a_reason_of_the_future"), "held no answer"),
    ],
)
def test_an_unfinished_response_is_discarded_with_its_calls(claude, talk, unfinished, told):
    claude.script(unfinished, says("Whole."))
    conversation = talk()
    assert conversation.ask(WHAT).text == "Whole."
    assert told in claude.requests[1].told
    assert not events_of(conversation, "tool_call")


@pytest.mark.parametrize(("reason", "said"), [("refusal", "declined"), ("max_tokens", "kept ending")])
def test_a_model_that_never_answers_is_an_error(claude, talk, reason, said):
    claude.otherwise = says("No", reason)
    with pytest.raises(KpiError, match=said):
        talk().ask(WHAT, engine="claude")


@pytest.mark.parametrize("limit", [{"max_steps": 2}, {"max_tokens": 9_000}])
def test_at_a_limit_claude_must_conclude(claude, talk, limit):
    claude.otherwise = lambda request: says("Unfinished.") if "tool_choice" in request.body else calls(VISITS)
    answer = talk(**limit).ask(WHAT)
    assert len(claude.requests) == 3
    assert "reached its limit" in answer.warnings[0]


def test_web_search_is_opt_in_and_only_cited_passages_support_figures(claude, talk):
    page = {"type": "web_search_result", "url": "https://example.com/flu", "title": "Flu", "encrypted_content": "x"}
    citation = page | {"type": "web_search_result_location", "cited_text": "Cases reached 41,300."}
    search = {"type": "server_tool_use", "id": "srvtoolu_1", "name": "web_search", "input": {"query": "flu"}}
    found = {"type": "web_search_tool_result", "tool_use_id": "srvtoolu_1", "content": [page]}
    claude.script(
        says("Hello."),
        Response((search,), "pause_turn"),
        Response((found, {"type": "text", "text": "There were 41,300 cases.", "citations": [citation]})),
        says("Goodbye."),
    )
    talk().ask("Hello")
    conversation = talk(web_search=True)
    answer = conversation.ask("Any news of flu?")
    assert ["web_search" in request.text for request in claude.requests] == [False, True, True]
    assert answer.text == "There were 41,300 cases.\n\n- <https://example.com/flu>"
    conversation.ask("Thanks")
    assert "encrypted_content" in claude.requests[-1].text


def test_a_search_that_is_put_off_goes_on_after_the_results_of_our_calls(claude, talk):
    claude.script(SEARCH_AND_CALL, Response((searched(1)[1], *says("No news.").blocks)))
    assert talk(web_search=True).ask(WHAT).text == "No news."
    assert "srvtoolu_1" in claude.requests[1].text


@pytest.mark.parametrize("first", [SEARCH_AND_CALL, Response(searched(1)[:1], "pause_turn")])
def test_a_waiting_search_does_not_spoil_a_limit_or_the_turn_after_a_failure(claude, talk, first):
    claude.script(first, says("Unfinished."))
    assert talk(web_search=True, max_steps=1).ask(WHAT, engine="claude").text == "Unfinished."

    claude.script(first, fails(402), says("Back."))
    conversation = talk(web_search=True)
    with pytest.raises(KpiError, match="402"):
        conversation.ask(WHAT, engine="claude")
    assert conversation.ask("Try again", engine="claude").text == "Back."


def test_the_summed_usage_of_searches_is_not_taken_for_the_size_of_the_context(claude, talk):
    searches = [block for number in range(5) for block in searched(number)]
    claude.script(Response((*searches, *calls(VISITS).blocks), "tool_use"), says("No news."))
    assert talk(web_search=True, context_tokens=20_000).ask(WHAT).text == "No news."
    assert "srvtoolu_4" in claude.requests[1].text


def test_conversations_with_different_instructions_share_the_cached_method_and_tools(claude, talk):
    claude.otherwise = says("Hello.")
    talk(instructions="Be brief.").ask("Hello")
    assert talk(instructions="Be thorough.").ask("Hello").usage.cache_read_tokens > claude.requests[1].tokens / 2


def test_no_query_runs_before_the_plan_is_approved(claude, talk):
    claude.script(
        calls(VISITS),
        calls(("propose_plan", {"steps": ["Count sales"]})),
        calls(("propose_plan", {"steps": ["Count visits"]})),
        calls(VISITS),
        says("Done."),
    )
    conversation = talk()
    conversation.send(WHAT, plan=True)
    first = until(conversation, "plan")
    conversation.reject("Visits, not sales")
    assert until(conversation, "plan", first.number).steps == ("Count visits",)
    conversation.approve()
    assert until(conversation, "done").status == "finished"
    assert "has not approved" in claude.requests[1].errors[0]
    assert "Visits, not sales" in claude.requests[2].results[0]
    assert not claude.requests[4].errors


def test_claude_can_ask_the_user(claude, talk):
    claude.script(calls(("ask_user", {"question": "Which?", "choices": ["A", "B"]})), says("Done."))
    conversation = talk()
    conversation.send(WHAT)
    assert until(conversation, "question").choices == ("A", "B")
    conversation.reply("B")
    until(conversation, "done")
    assert "The user said: B" in claude.requests[1].results[0]


def test_deep_mode_labels_each_call_and_asks_for_the_missing_steps(claude, talk):
    missing = ["clarify", "plan", "sanity", "cross_check", "arithmetic", "assumptions"]
    claude.script(
        calls(VISITS, ("sample", {"model": "fct_visits"})),
        says("Done."),
        calls(*(("take_note", {"text": "Fine", "step": step}) for step in missing)),
        says("Done."),
    )
    conversation = talk()
    assert not conversation.ask(WHAT, deep=True).warnings
    assert "all nine steps" in claude.requests[0].told
    assert ", ".join(missing) in claude.requests[2].told
    assert [call.step for call in events_of(conversation, "tool_call")] == ["run", "sample", *missing]


def test_a_second_opinion_sees_nothing_of_the_first(claude, talk):
    claude.script(says("Plenty, I think."), calls(VISITS), says("Few [e1]."), says("- Plenty or few, by 77%."))
    answer = talk().ask(WHAT, second_opinion="claude-sonnet-5-6")
    _, second, _, comparison = claude.requests
    assert second.body["model"] == "claude-sonnet-5-6"
    assert "Plenty" not in second.text
    assert all(text in comparison.told for text in ("Plenty, I think.", "Few [e1]."))
    assert answer.second_opinion.disagreements == "- Plenty or few, by 77% [unverified]."
    assert (answer.unverified, answer.usage.requests) == (("77%",), 4)


def test_a_reply_that_is_none_of_the_choices_is_passed_on_and_not_taken_for_the_first(claude, talk):
    claude.script(calls(("diagnose", {"question": "Why are clicks down?"})), says("Which days do you mean?"))
    conversation = talk()
    conversation.send("Look into clicks")
    until(conversation, "question")
    conversation.reply("The ones in our emails")
    until(conversation, "done")
    assert "The ones in our emails" in claude.requests[1].errors[0]
