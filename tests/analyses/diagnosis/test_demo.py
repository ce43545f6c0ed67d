"""The demo's stories, found from its data alone."""

import duckdb
import pytest

import kpi
from kpi.language import language_of
from tests.analyses.diagnosis.site import hypothesis, segments


@pytest.fixture(scope="module")
def ask(demo):
    return lambda *question, **request: kpi.diagnose(*question, project_dir=demo, **request)


def values(diagnosis):
    return [set(segment.values()) for segment in segments(diagnosis)]


@pytest.mark.parametrize(
    ("question", "language"),
    [("why is project A's CVR down?", "en"), ("プロジェクトAのCVRが下がっているんだけど、なぜ？", "ja")],
)
def test_the_release_is_followed_through_to_search(ask, question, language):
    answer = ask(question)
    assert (answer.language, str(answer.period), answer.verdict) == (language, "2026-03-09..2026-03-15", "localized")
    assert (values(answer), answer.drivers[0].effect) == ([{"organic", "skin_care"}], "rate")
    assert any(each.metric == "search_ctr" and each.moved for each in answer.related)


def test_a_real_fall_in_a_filtered_count_is_not_broken_tracking(ask):
    answer = ask(metric="organic_conversions", period="2026-03-09..2026-03-15")
    assert (answer.verdict, hypothesis(answer, "collapse").status) == ("localized", "rejected")


def test_broken_tracking(ask):
    answer = ask(metric="cvr", period="2025-09-01..2025-09-07")
    assert (answer.verdict, values(answer)) == ("data_issue", [{"first_visit_coupon"}])
    assert "first visit coupon" in answer.conclusion
    assert (hypothesis(answer, "collapse").status, str(answer.onset)) == ("supported", "2025-09-01")


def test_the_flood_is_a_shift_of_mix(ask):
    answer = ask(metric="cvr", period="2025-10-20..2025-10-26", area="project_a")
    assert (answer.verdict, values(answer), answer.drivers[0].effect) == ("localized", [{"social"}], "mix")
    assert str(answer.onset) == "2025-10-20"
    assert "Simpson" in hypothesis(answer, "mix").finding


def test_the_flu_wave_is_more_than_the_season(ask):
    answer = ask(metric="visits", period="2026-01-26..2026-02-01")
    assert (answer.verdict, values(answer)) == ("localized", [{"cold_and_flu"}])
    assert hypothesis(answer, "calendar").status == "rejected"


def test_new_year(ask):
    assert ask(metric="visits", period="2025-12-29..2026-01-04").verdict == "seasonal"


def test_the_dropped_day_names_the_most_upstream_model(ask):
    answer = ask(metric="conversions", period="2025-07-14..2025-07-20")
    assert (answer.verdict, str(answer.onset)) == ("data_issue", "2025-07-16")
    assert [node.name for node in answer.lineage if node.broken] == ["stg_conversions"]


def test_cpa_is_walked_down_to_cpc_and_cvr(ask):
    answer = ask(metric="cpa", period="2025-09-01..2025-09-07")
    assert {"cpc", "ad_cost"} <= {each.metric for each in answer.related}
    assert answer.verdict == "data_issue"


def test_a_conversion_metric_is_compared_like_for_like_and_waits_for_its_window(ask):
    assert ask(metric="visitor_cvr_7d", period="2025-06-09..2025-06-15").verdict == "no_change"
    answer = ask(metric="visitor_cvr_7d", period="2026-03-09..2026-03-15")
    assert hypothesis(answer, "late_rows").status == "supported"
    assert "window is still open" in answer.conclusion


def test_another_metrics_missing_table_is_reported_and_loses_no_answer(demo_copy):
    with duckdb.connect(demo_copy / "demo.duckdb") as database:
        database.execute("drop table fct_ad_spend; drop table fct_crm_signups")
    answer = kpi.diagnose("why is project A's CVR down?", project_dir=demo_copy)
    assert (answer.verdict, values(answer)) == ("localized", [{"organic", "skin_care"}])
    assert hypothesis(answer, "companions").status == hypothesis(answer, "collapse").status == "untested"
    assert "search_ctr" in {each.metric for each in answer.related}
    for metric in ("ad_cost", "cvr_from_crm"):
        assert sum(f"`kpi query {metric}`" in warning for warning in answer.warnings) == 1


def test_a_new_segment_has_no_metric_that_held(ask):
    answer = ask(metric="ad_cost", period="2025-10-20..2025-10-26")
    assert (answer.drivers[0].presence, hypothesis(answer, "companions").status) == ("new", "untested")
    assert not any("held" in each.finding for each in answer.hypotheses)


def test_the_reading_is_told_in_the_language_that_was_asked_for(ask):
    answer = ask("why is project A's CVR down?", language="ja")
    assert [language_of(each) for each in answer.assumptions if "project A" in each] == ["ja"]
