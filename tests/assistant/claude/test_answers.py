"""References, claims and causes in Claude's answers, through the real SDK."""

import re

import duckdb
import pytest

from kpi.errors import KpiError
from tests.claude_server import calls, fails, says
from tests.conversing import VISITS, WHAT, WHY, events_of

BY_MONTH = "query_metrics", {"metrics": ["revenue"], "by": ["metric_time__month"], "period": "2026-01..2026-02"}


@pytest.fixture
def revenue(root):
    """January's and February's."""
    with duckdb.connect(root / "demo.duckdb", read_only=True) as warehouse:
        sql = "select sum(revenue_yen) from fct_conversions where date_trunc('month', conversion_date) = ?"
        return [f"¥{warehouse.execute(sql, [day]).fetchone()[0]:,.0f}" for day in ("2026-01-01", "2026-02-01")]


def test_a_reference_is_printed_while_it_streams_and_can_be_clicked(claude, talk, revenue):
    claude.script(calls(BY_MONTH), says("February: {e1:revenue,2026-02-01} [e1]."))
    conversation = talk()
    answer = conversation.ask("What was revenue?")
    assert answer.text == f"February: {revenue[1]} [e1]."
    assert "".join(each.text for each in events_of(conversation, "text")) == answer.text
    (figure,) = answer.figures
    stated = {each.id: each for each in conversation.evidence("e1").result.figures}[figure.figure]
    assert answer.text[figure.start : figure.end] == stated.text == revenue[1]


def test_a_misattached_figure_is_told_what_it_is_and_marked_if_it_stays(claude, talk, revenue):
    claude.script(calls(BY_MONTH))
    claude.otherwise = says("January had {e1:revenue,2026-02-01}, or {e1.f9}. February had {e1:revenue,2026-02-01}.")
    answer = talk().ask("What was revenue?")
    assert f"{revenue[1]} is revenue (actual), for all segments, 2026-02-01..2026-02-28" in claude.requests[2].told
    assert "name no single figure: {e1.f9}" in claude.requests[2].told
    assert answer.text == f"January had {revenue[1]} [unverified], or ? [unverified]. February had {revenue[1]}."
    assert answer.misattached == answer.unverified == (revenue[1],)
    assert [answer.text[each.start : each.end] for each in answer.figures] == [revenue[1]] * 2


def test_a_wrong_direction_with_no_number_is_marked(claude, talk):
    claude.script(calls(BY_MONTH))
    claude.otherwise = says("Revenue rose in February [e1].")
    answer = talk().ask("What was revenue?")
    assert "there is a fall in revenue" in claude.requests[2].told
    assert answer.text == "Revenue rose [unverified] in February [e1]."
    assert answer.misattached == ("rose",)


def test_the_findings_give_ids_and_a_coincidence_is_not_a_cause(claude, talk):
    def answer(request):
        gap = re.search(r"gap -[\d.]+ pp\{(f\d+)\}", claude.requests[0].told)[1]
        return says(f"CVR fell {{|e1.{gap}|}} [e1]. The new landing page caused the drop [e1].")

    claude.otherwise = answer
    found = talk().ask(WHY)
    assert "coincidence in time" in claude.requests[1].told
    assert re.fullmatch(r"CVR fell [\d.]+ pp \[e1\]\. .* drop \[e1\]\. \[not established\]", found.text)
    assert (found.unverified, found.unsupported_causes) == ((), ("The new landing page caused the drop [e1].",))
    assert "--period" not in claude.requests[0].told


def test_refused_thinking_is_dropped_and_the_conversation_goes_on(claude, talk):
    refusal = fails(400, "messages.1.content.0: Invalid `signature` in `thinking` block")
    claude.script(calls(VISITS), refusal, says("Done."), refusal, refusal)
    conversation = talk()
    assert conversation.ask(WHAT, engine="claude").text == "Done."
    assert ["Thought number" in each.text for each in claude.requests] == [False, True, False]
    with pytest.raises(KpiError, match="signature"):
        conversation.ask(WHAT, engine="claude")


@pytest.mark.parametrize(
    ("status", "said", "fix"),
    [
        (400, "This model requires data retention to be enabled", "30-day data retention.*claude.model"),
        (403, "Data sharing is not enabled for this publisher", "turn on data sharing"),
        (400, "anthropic-workspace-id is required for this key", "Set ANTHROPIC_WORKSPACE_ID"),
    ],
)
def test_an_account_s_setting_is_named(claude, talk, status, said, fix):
    claude.script(fails(status, said))
    with pytest.raises(KpiError, match=fix):
        talk().ask("Hello", engine="claude")


def test_the_workspace_is_sent(claude, talk, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_WORKSPACE_ID", "wrkspc_1")
    claude.script(says("Hello."))
    talk().ask("Hello")
    assert claude.requests[0].headers["anthropic-workspace-id"] == "wrkspc_1"
