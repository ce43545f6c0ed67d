"""A period seldom matches its incident: it holds ordinary days too, or its reference holds the incident."""

from datetime import date

import pytest

from kpi.analyses.diagnosis.investigator import diagnose
from kpi.period import Period
from kpi.project import Project
from kpi.reference import Reference
from kpi.request import Request
from kpi.workspace import Workspace
from tests.analyses.diagnosis.site import IN_WEEK, hypothesis, segments

ADS = {"visit__channel": "ads"}
MAY = "2024-05-01..2024-05-31"
SPRING = "2024-03-18..2024-06-09"
SMALL = {"first": "2024-02-05", "daily": 150}


@pytest.mark.parametrize("period", ["2025-09-01..2025-09-10", "2025-08-18..2025-09-30"])
def test_broken_tracking_is_seen_through_ordinary_days(demo, period):
    with Workspace(Project(demo)) as workspace:
        answer = diagnose(workspace, Request(metric="conversions", period=Period.parse(period)))
    assert (answer.verdict, answer.onset) == ("data_issue", date(2025, 9, 1))
    assert hypothesis(answer, "collapse").status == "supported"


@pytest.mark.parametrize(
    ("change", "kind", "metric"),
    [
        ("delete from raw_visits where channel in ('ads') and", "missing_rows", "visits"),
        ("insert into raw_visits select * from raw_visits where", "duplicates", "visits"),
        ("update raw_visits set amount = 0 where", "broken_values", "profit"),
    ],
)
def test_a_fault_early_in_a_long_period(site, change, kind, metric):
    site.fill(f"{change} day between '2024-03-26' and '2024-03-28'", first="2023-12-04", daily=300)
    answer = site.diagnose(metric, SPRING)
    assert (answer.verdict, answer.onset) == ("data_issue", date(2024, 3, 26))
    assert hypothesis(answer, kind).status == "supported"


def test_two_days_without_a_label_are_not_lost_rows(site):
    site.fill("update raw_visits set channel = null where day in ('2024-05-14', '2024-05-15')", **SMALL)
    answer = site.diagnose("visits", MAY)
    assert [hypothesis(answer, each).status for each in ("null_surge", "missing_rows")] == ["supported", "rejected"]
    assert answer.onset == date(2024, 5, 14)


def test_a_short_incident_in_a_month_keeps_its_segment(site):
    days = "day between '2024-05-13' and '2024-05-17'"
    site.fill(f"delete from raw_visits where {days} and channel = 'ads' and id % 9 > 0")
    answer = site.diagnose("visits", MAY)
    assert segments(answer) == [ADS]
    assert "May 13–17" in hypothesis(answer, "episode").finding


def test_a_large_customer_who_left_is_the_cause(site):
    regular = f"""insert into raw_visits select * replace (-id as id, 99999 as user_id) from raw_visits
        where not {IN_WEEK} and id % 3 = 0"""
    answer = site.fill(regular, **SMALL).diagnose("profit")
    [(weekly,)] = site.run("select sum(amount) from raw_visits where user_id = 99999 and day >= '2024-05-27'")
    assert (answer.verdict, hypothesis(answer, "outlier").status) == ("localized", "supported")
    assert answer.drivers[0].contribution == pytest.approx(-weekly)


def test_a_huge_order_in_the_reference_is_named(site):
    site.fill("insert into raw_visits values (-7, '2024-05-29', 'mail', 1, 1, 0, 60000)", **SMALL)
    week = Period.parse("2024-06-03..2024-06-09")
    with Workspace(Project(site.folder)) as workspace:
        answer = diagnose(workspace, Request(metric="profit", period=week, reference=Reference(kind="previous")))
    assert segments(answer) == [{"visit": -7}]
    assert any("reference was itself unusual" in each for each in answer.warnings)
    assert site.diagnose("profit").verdict == "no_change"


def test_an_old_step_that_a_noisy_total_hides(site):
    noisy = "delete from raw_visits where chance(id, 7) < 0.3 * chance(week(day), 6)"
    step = "delete from raw_visits where day >= '2024-04-10' and channel = 'ads' and chance(id, 9) < 0.5"
    answer = site.fill(noisy, step, first="2023-12-04", daily=300).diagnose(None, None, question="why are visits down?")
    assert segments(answer) == [ADS]
    assert abs((answer.period.start - date(2024, 4, 10)).days) <= 7


def test_a_slide_as_old_as_the_data(site):
    slide = "delete from raw_visits where channel = 'ads' and chance(id, 9) < (day - date '2024-02-05') / 130"
    answer = site.fill(slide).diagnose(None, None, question="why are visits down?")
    assert (answer.verdict, segments(answer)) == ("localized", [ADS])


def test_a_season_does_not_hide_the_segment_that_missed_it(site):
    peak = "insert into raw_visits select * replace (-id as id) from raw_visits where week(day) between 23 and 24"
    missed = f"delete from raw_visits where {IN_WEEK} and channel = 'ads' and chance(id, 9) < 0.7"
    answer = site.fill(peak, missed, first="2022-02-07", daily=70).diagnose("visits")
    assert (answer.verdict, answer.confidence) == ("seasonal", "low")
    assert "except in the ads channel" in answer.conclusion


def test_a_mistyped_date_is_not_the_end_of_the_data(site):
    site.fill("insert into raw_visits values (-7, '2024-07-02', 'mail', 1, 1, 0, 60)", **SMALL)
    answer = site.diagnose("visits", None)
    assert (answer.verdict, answer.period.end) == ("no_change", date(2024, 6, 9))


@pytest.mark.parametrize(
    ("change", "kind"),
    [
        ("update raw_visits set amount = 'nan' where id % 50 = 0 and", "broken_values"),
        ("insert into raw_visits select * from raw_visits where", "duplicates"),
        ("delete from raw_visits where", "missing_rows"),
    ],
)
def test_a_fault_in_the_reference_is_a_fault(site, change, kind):
    site.fill(f"{change} day between '2024-05-28' and '2024-05-29'", **SMALL)
    answer = site.diagnose("profit", baseline="2024-05-27..2024-06-02")
    assert (answer.verdict, answer.onset) == ("data_issue", date(2024, 5, 28))
    assert hypothesis(answer, kind).status == "supported"


def test_a_billing_day_in_the_reference_is_the_calendars_doing(site):
    bill = """insert into raw_visits select raw_visits.* replace (-id * 9 - range as id) from raw_visits, range(6)
        where (day - date '2024-05-29') % 28 = 0"""
    answer = site.fill(bill, **SMALL).diagnose("visits", baseline="2024-05-27..2024-06-02")
    assert answer.verdict == "seasonal"
    assert "May 29" in answer.conclusion
