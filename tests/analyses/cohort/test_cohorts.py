"""Cohorts of a site's pages, against SQL on the raw rows."""

from datetime import date

import pytest

from kpi.analyses.cohort.follow import follow_cohorts
from kpi.analyses.cohort.outline import outline
from kpi.errors import InputError
from kpi.period import Period
from kpi.project import Project
from kpi.report.formats.markdown import render
from kpi.request import Request
from kpi.workspace import Workspace
from tests.analyses.diagnosis.site import Site

# New pages keep coming, and each is visited for about eight weeks.
COMING_AND_GOING = "update raw_visits set page_id = (day - date '2024-02-05') * 20 + floor(1100 * chance(id, 6))"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    nameless = "update raw_visits set page_id = null where id % 50 = 0"
    return Site(tmp_path_factory.mktemp("site") / "site").fill(COMING_AND_GOING, nameless, last="2024-06-12", daily=60)


def follow(site, *metrics, by=("page",), **request):
    with Workspace(Project(site.folder)) as workspace:
        return follow_cohorts(workspace, Request(by=by, **request).changed(metrics=metrics))


def by_sql(site, grain, joining="true", doing="true"):
    """For each cohort and age: the cohort's size, how many were back, and their amount."""
    rows = site.run(
        f"""with first_seen as (
            select page_id, date_trunc('{grain}', min(day))::date as cohort from raw_visits
            where page_id is not null and {joining} group by 1
        )
        select cohort, date_diff('{grain}', cohort, date_trunc('{grain}', day)) as age,
            (select count(*) from first_seen as all_ where all_.cohort = first_seen.cohort),
            count(distinct page_id), sum(amount)
        from raw_visits join first_seen using (page_id) where day >= cohort and {doing} group by 1, 2"""
    )
    return {(cohort, age): rest for cohort, age, *rest in rows}


@pytest.mark.parametrize(
    ("metrics", "grain", "where", "joining"),
    [
        (["visits"], "week", None, "true"),
        (["visits"], "month", "channel = 'ads'", "channel = 'ads'"),
        (["visits", "payments"], "week", None, "paid = 1"),
    ],
)
def test_retention_matches_sql(site, metrics, grain, where, joining):
    result, expected = follow(site, *metrics, grain=grain, where=where), by_sql(site, grain, joining, where or "true")
    cells = {(each.period.start, cell.age): (each.size, cell) for each in result.cohorts for cell in each.cells}
    assert {key for key in expected if key[0] >= result.cohorts[0].period.start} <= cells.keys()
    for key, (size, cell) in cells.items():
        members, back, _ = expected.get(key, (size, 0, 0))
        assert (size, cell.active, cell.value) == (members, back, back / members)


def test_value_is_a_running_total_for_each_member(site):
    march, expected = follow(site, "profit", grain="month").cohorts[0], by_sql(site, "month")
    rows = [expected[date(2024, 3, 1), age] for age in range(2)]
    assert march.period == Period.parse("2024-03")
    assert march.cells[1].value == pytest.approx(sum(amount for *_, amount in rows) / rows[0][0])


def test_an_unfinished_cell_is_marked_and_left_out_of_the_average(site):
    result, expected = follow(site, "visits", grain="month"), by_sql(site, "month")
    assert [each.cells[1].is_finished for each in result.cohorts[:3]] == [True, True, False]
    finished = [expected[date(2024, month, 1), 1] for month in (3, 4)]
    assert result.averages[1].value == sum(row[1] for row in finished) / sum(row[0] for row in finished)
    assert result.figure("retention_at_age_1").text in result.conclusion
    assert "%\\*" in render(outline(result))


def test_a_split_follows_members_by_the_segment_of_their_first_day(site):
    result = follow(site, "visits", by=("page", "channel"), grain="month")
    expected = site.run(
        """with firsts as (select page_id, min(day) as day from raw_visits group by 1),
        members as (
            select page_id, date_trunc('month', min(day)) as cohort, min(channel) as channel
            from firsts join raw_visits using (page_id, day) group by 1 having count(distinct channel) = 1
        )
        select channel, count(*), avg(
            (page_id in (select page_id from raw_visits where date_trunc('month', day) = cohort + interval 1 month
            and page_id is not null))::int
        ) filter (cohort < '2024-05-01')
        from members where cohort >= '2024-03-01' group by 1"""
    )
    found = {each.label: (each.size, each.averages[1].value) for each in result.split}
    assert found == {channel: (size, pytest.approx(back)) for channel, size, back in expected}
    assert result.conclusion.startswith("No segment clearly comes back more")


def test_returns_that_stop_dead_are_doubted(site):
    result, expected = (
        follow(site, "visits", grain="week", period=Period.parse("2024-02-12..2024-04-07")),
        by_sql(site, "week"),
    )
    last = max(age for cohort, age in expected if cohort in result.request.period)
    assert [f"from week {last + 1} on" in each for each in result.warnings] == [True]
    assert f"W{last + 2}" not in render(outline(result))


def test_a_period_is_widened_to_whole_cohorts_and_the_first_is_doubted(site):
    result = follow(site, "visits", grain="month", period=Period.parse("2024-02-20..2024-03-10"), language="ja")
    assert [str(each.period.start) for each in result.cohorts] == ["2024-02-01", "2024-03-01"]
    assert "新規でない" in result.warnings[0]


@pytest.mark.parametrize(
    ("metric", "request_", "cause"),
    [
        ("cvr", {}, "payments or visits"),
        ("median_amount", {}, "doesn't add up"),
        ("visits", {"by": ("page", "channel", "path")}, "at most one dimension"),
        ("visits", {"where": "channel = 'adz'"}, "no value 'adz'"),
        ("visits", {"period": Period.parse("2023")}, "the data runs from 2024-02-05"),
        ("visits", {"grain": "day", "period": Period.parse("2024")}, "limit is 60"),
    ],
)
def test_what_has_no_cohorts_is_refused(site, metric, request_, cause):
    with pytest.raises(InputError, match=cause):
        follow(site, metric, **request_)
