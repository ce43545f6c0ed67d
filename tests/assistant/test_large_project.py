"""The loop in a project of 5,000 models."""

import re

from benchmarks.large_project import METRIC, PERIOD, write_project
from kpi.assistant.conversations.conversation import Conversation
from kpi.project import Project
from kpi.tools.evidence import PAGE_TOKENS, estimate_tokens
from tests.claude_server import calls, says

VAGUE = "Are shoppers still managing to pay?"


def test_a_vague_question_leads_through_search_and_lineage_to_the_metric(claude, talk, tmp_path, monkeypatch):
    """Each step is taken from the result before it, so the script knows none of the names."""

    def follow_the_first_model(request):
        model = re.match(r"\[e1\] (\w+) \(model\)", request.results[0])[1]
        return calls(("lineage", {"name": model, "direction": "downstream"}))

    def describe_its_metrics(request):
        return calls(*(("describe", {"name": name}) for name in re.findall(r"(\w+) \| metric", request.results[0])))

    def diagnose_the_ratio(request):
        ratio = next(re.search(r"name: (\w+)", each)[1] for each in request.results if "type: ratio" in each)
        return calls(("diagnose", {"metric": ratio}))

    # Only dbt reads the YAML files, which take longer to write than all the rest takes to run.
    monkeypatch.setattr("benchmarks.large_project._properties", lambda subject: {})
    claude.script(says("Hello."))
    talk().ask(VAGUE)
    claude.script(
        calls(
            ("search_catalog", {"text": "shoppers pay finish", "type": "model"}),
            ("search_catalog", {"text": "invoice"}),
            ("lineage", {"name": "stg_billing_invoice"}),
            ("describe", {"name": "fct_billing_invoice"}),
        ),
        follow_the_first_model,
        describe_its_metrics,
        diagnose_the_ratio,
        says("Fewer finish, because of iOS."),
    )
    conversation = Conversation.start(Project(write_project(tmp_path, 5_000)))
    answer = conversation.ask(VAGUE)

    in_the_demo, first, second, *_ = claude.requests
    assert first.tokens <= in_the_demo.tokens < 8_000
    assert not any(request.errors for request in claude.requests)
    assert max(estimate_tokens(result) for request in claude.requests for result in request.results) <= PAGE_TOKENS
    assert "For more: read_result" in second.results[2]
    diagnosis = conversation.evidence(answer.evidence[-1]).diagnosis
    assert (diagnosis.metric, str(diagnosis.period)) == (METRIC, PERIOD)
    assert diagnosis.drivers[0].segment == {"checkout__device": "ios"}
    assert not answer.warnings
