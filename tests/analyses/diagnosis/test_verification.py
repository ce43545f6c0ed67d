import json
from typing import get_args

import pytest

from kpi.analyses.diagnosis.result import StepName
from kpi.observation.query_log import QueryLog
from kpi.warehouse.duckdb import DuckDB
from kpi.warehouse.engine import QueryTimeout
from tests.analyses.diagnosis.site import IN_WEEK, hypothesis, segments, step

CUT_ADS = f"delete from raw_visits where {IN_WEEK} and channel = 'ads' and chance(id, 9) < 0.7"


def test_deep_runs_all_nine_steps_where_standard_skips(site):
    site.fill()
    standard, deep = site.diagnose("visits"), site.diagnose("visits", deep=True)
    assert step(standard, "sample").status == "skipped"
    assert [(each.name, each.status) for each in deep.steps] == [(name, "done") for name in get_args(StepName)]
    assert [each.flags for each in deep.alternatives] == ["--baseline 2024-05-27..2024-06-02"]


def test_every_claim_cites_a_recorded_query(site):
    answer = site.fill(CUT_ADS).diagnose("profit")
    tested = [each for each in answer.hypotheses if each.status != "untested"]
    assert len(tested) >= 3
    for each in (answer, *answer.drivers, *(each for each in tested if each.status == "supported")):
        assert set() < set(each.evidence) <= {query.id for query in answer.queries}
    assert next(site.run(query.sql) for query in answer.queries if query.row_count == 1) == [
        (pytest.approx(answer.actual),)
    ]


def test_another_reading_is_asked_about_or_declared(site):
    asked = []

    def choose_net(question, choices):
        asked.append(choices)
        return next(at for at, each in enumerate(choices) if "net_profit" in each)

    site.fill()
    assert any(
        "--metric net_profit" in each for each in site.diagnose(None, question="why is profit down?").assumptions
    )
    assert site.diagnose(None, question="why is profit down?", ask=choose_net).metric == "net_profit"
    assert site.diagnose("profit", ask=choose_net).metric == "profit"
    assert len(asked) == 1


def test_an_implausible_rise_is_flagged(site):
    answer = site.fill(f"update raw_visits set amount = amount * 100 where {IN_WEEK}").diagnose("profit")
    assert step(answer, "sanity").status == "flagged"
    assert any("ten times" in each for each in answer.warnings)


def test_groups_that_are_all_equal_are_flagged(site):
    answer = site.fill("update raw_visits set amount = 5").diagnose("mean_amount")
    assert any("same for every channel" in each for each in answer.warnings)


def test_a_join_that_repeats_rows_fails_the_cross_check(site, tmp_path):
    site = type(site)(tmp_path / "site").fill(
        "create or replace view dim_pages as select range::int % 8 as page_id, '/p' || range as path from range(10)"
    )
    answer = site.diagnose("visits")
    assert [(answer.actual,)] == site.run(f"select count(*) from raw_visits where {IN_WEEK}")
    assert step(answer, "cross_check").status == "flagged"
    assert any("repeating rows" in each for each in answer.warnings)


def test_a_query_that_times_out_is_retried_smaller(site, monkeypatch):
    real, tried = DuckDB.arrays, []

    def slow_at_first(self, sql):
        tried.append(sql)
        if len(tried) == 1:
            raise QueryTimeout(60)
        return real(self, sql)

    monkeypatch.setattr(DuckDB, "arrays", slow_at_first)
    answer = site.fill(CUT_ADS).diagnose("visits")
    assert len(tried[1]) < len(tried[0])
    assert (step(answer, "run").status, segments(answer)) == ("flagged", [{"visit__channel": "ads"}])


@pytest.mark.parametrize("metric", ["cvr", "users"])
def test_an_answer_survives_whichever_follow_up_passes_a_limit(site, monkeypatch, metric):
    site.fill(CUT_ADS, f"update raw_visits set paid = 0 where {IN_WEEK} and channel = 'mail' and chance(id, 9) < 0.6")
    whole, real = site.diagnose(metric), QueryLog.record
    assert len(whole.queries) > 4
    for allowed in range(2, len(whole.queries)):

        def record(self, *arguments, allowed=allowed):
            if len(self.queries) >= allowed:
                raise QueryTimeout(60)
            return real(self, *arguments)

        monkeypatch.setattr(QueryLog, "record", record)
        answer = site.diagnose(metric)
        assert (answer.actual, answer.expected) == (whole.actual, whole.expected)
        assert answer.warnings or answer.drivers == whole.drivers


def test_the_number_of_scans_does_not_grow_with_dimensions_or_segments(site):
    few = site.fill(CUT_ADS, settings="diagnosis: {skip_dimensions: [path]}").diagnose("visits")
    many = site.fill(CUT_ADS, pages=300).diagnose("visits")
    assert len(few.queries) == len(many.queries)


def test_a_failed_test_upstream_is_reported(site, tmp_path):
    site = type(site)(tmp_path / "site").fill()
    path = site.folder / "target" / "run_results.json"
    results = json.loads(path.read_text())
    next(each for each in results["results"] if each["unique_id"] == "model.site.fct_visits")["status"] = "error"
    path.write_text(json.dumps(results))
    answer = site.diagnose("visits")
    assert hypothesis(answer, "failed_build").status == "supported"
    assert [node.name for node in answer.lineage if node.broken] == ["fct_visits"]
