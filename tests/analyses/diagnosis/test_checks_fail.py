"""Each check of the data and of the answer, on data that breaks it. `test_verification.py` has the others."""

import pytest

from kpi.policy import data_checks
from tests.analyses.diagnosis.site import IN_WEEK, Site, hypothesis, step


@pytest.mark.parametrize(
    ("kind", "change"),
    [
        ("late_rows", "delete from raw_visits where day >= '2024-06-08'"),
        ("missing_rows", "delete from raw_visits where day = '2024-06-05'"),
        ("duplicates", "insert into raw_visits from raw_visits where day = '2024-06-05'"),
        ("null_surge", f"update raw_visits set channel = null where {IN_WEEK} and chance(id, 9) < 0.5"),
    ],
)
def test_a_data_check_passes_clean_data_and_fails_broken(site, kind, change):
    assert hypothesis(site.fill().diagnose("visits", deep=True), kind).status == "rejected"
    answer = site.fill(change).diagnose("visits")
    assert (answer.verdict, hypothesis(answer, kind).status) == ("data_issue", "supported")


def test_days_that_do_not_add_up_to_the_whole_are_flagged(tmp_path):
    site = Site(tmp_path / "site").fill(
        "create or replace view fct_visits as select * replace (amount * random() as amount) from raw_visits",
        settings="diagnosis: {skip_dimensions: [channel, path]}",
    )
    answer = site.diagnose("profit")
    assert step(answer, "cross_check").status == "flagged"
    assert any(each.startswith("The days add up to") and "separate query" in each for each in answer.warnings)
    assert answer.figure("sum_of_days").value != pytest.approx(answer.actual, rel=1e-6)


def test_a_second_source_that_parts_from_the_metric_is_flagged(site):
    assert step(site.fill().diagnose("checked_visits"), "cross_check").status == "done"
    answer = site.fill(f"update raw_visits set user_id = user_id % 100 where {IN_WEEK}").diagnose("checked_visits")
    assert step(answer, "cross_check").status == "flagged"
    assert any("second source" in each for each in answer.warnings)


@pytest.mark.parametrize(
    ("change", "said"),
    [("user_id = null", "user_id is empty"), ("amount = if(id % 23 = 0, -amount, amount)", "amount is negative")],
)
def test_odd_rows_flag_the_sample(site, change, said):
    sample = step(site.fill(f"update raw_visits set {change}").diagnose("visits", deep=True), "sample")
    assert sample.status == "flagged"
    assert said in " ".join(sample.notes)


def test_a_tripled_metric_and_too_many_rows_are_flagged(site, monkeypatch):
    monkeypatch.setattr(data_checks, "MANY_ROWS", 1000)
    notes = step(
        site.fill(f"update raw_visits set amount = amount * 4 where {IN_WEEK}").diagnose("profit"), "sanity"
    ).notes
    assert ["over 200%" in notes[0], "rows" in notes[1]] == [True, True]
