import random
import re

import pytest

from kpi.analyses.diagnosis import investigator
from kpi.analyses.diagnosis.decision import PRECEDENCE, decide
from kpi.analyses.diagnosis.finding import Finding
from kpi.analyses.diagnosis.hypotheses import HYPOTHESES
from tests.analyses.diagnosis.site import IN_WEEK


def explaining(kind, **fields):
    return Finding(kind, "supported", "", explains=True, **fields)


def test_every_hypothesis_has_a_rank():
    assert sorted(HYPOTHESES) == sorted(rank.kind for rank in PRECEDENCE)


@pytest.mark.parametrize(
    ("kinds", "verdict", "answer"),
    [
        (["everywhere", "segment", "calendar", "duplicates"], "data_issue", "duplicates"),
        (["everywhere", "segment", "calendar"], "seasonal", "calendar"),
        (["everywhere", "segment"], "localized", "segment"),
        (["everywhere"], "broad", "everywhere"),
        ([], "no_change", None),
    ],
)
def test_the_first_in_the_table_is_the_answer(kinds, verdict, answer):
    decision = decide([Finding("late_rows", "rejected", ""), *map(explaining, kinds)])
    assert (decision.verdict, decision.answer and decision.answer.kind) == (verdict, answer)


def test_an_outranked_finding_adds_nothing_to_the_conclusion():
    beneath = Finding("segment", "supported", "", aside="though one segment fell")
    assert decide([beneath]).findings[0].aside
    findings = decide([beneath, explaining("collapse"), explaining("missing_rows")]).findings
    assert [(each.kind, each.aside) for each in findings] == [("missing_rows", ""), ("segment", "")]


def told(diagnosis):
    """All that it says, with each query named by its SQL, since ids follow the order in which they ran."""
    sql = {query.id: str(hash(query.sql)) for query in diagnosis.queries}
    text = diagnosis.model_dump_json(exclude={"id", "created_at", "queries"})
    cited = re.compile(r'\[("q\d+",?)+\]')
    return cited.sub(lambda ids: str(sorted(sql[each] for each in re.findall(r"q\d+", ids[0]))), text)


@pytest.mark.parametrize(
    ("metric", "change", "verdict"),
    [
        (
            "cvr",
            f"update raw_visits set paid = 0 where {IN_WEEK} and channel = 'ads' and chance(id, 9) < 0.9",
            "localized",
        ),
        ("visits", "delete from raw_visits where day >= '2024-06-07'", "data_issue"),
        ("visits", f"delete from raw_visits where {IN_WEEK} and chance(id, 9) < 0.4", "broad"),
    ],
)
def test_shuffled_hypotheses_give_the_same_diagnosis(site, monkeypatch, metric, change, verdict):
    first = site.fill(change).diagnose(metric)
    assert first.verdict == verdict
    orders = [list(reversed(HYPOTHESES)), random.Random(1).sample(list(HYPOTHESES), len(HYPOTHESES))]
    for order in orders:
        monkeypatch.setattr(investigator, "HYPOTHESES", {kind: HYPOTHESES[kind] for kind in order})
        assert told(site.diagnose(metric)) == told(first)
