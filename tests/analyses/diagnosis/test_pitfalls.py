"""Data on which a naive analysis gives a plausible wrong answer."""

import json

import pytest

from kpi.errors import InputError
from tests.analyses.diagnosis.site import IN_WEEK, hypothesis, segments, step

ADS = {"visit__channel": "ads"}
HALVE_ADS = f"delete from raw_visits where {IN_WEEK} and channel = 'ads' and chance(id, 9) < 0.7"


def test_a_filter_with_or_keeps_the_period(site):
    where = "channel = 'ads' or channel = 'mail'"
    answer = site.fill().diagnose("visits", where=where.replace("channel", "visit__channel"))
    assert [(answer.actual,)] == site.run(f"select count(*) from raw_visits where {IN_WEEK} and ({where})")
    assert (answer.verdict, answer.drivers) == ("no_change", ())


@pytest.mark.parametrize(
    ("column", "value", "dimension"), [("channel", "null", "visit__channel"), ("page_id", -1, "page__path")]
)
def test_null_and_an_unmatched_key_are_segments(site, column, value, dimension):
    site.fill(
        f"update raw_visits set {column} = {value} where chance(id, 8) < 0.25",
        f"update raw_visits set paid = 0 where {IN_WEEK} and chance(id, 8) < 0.25 and chance(id, 9) < 0.69",
    )
    answer = site.diagnose("cvr")
    assert (answer.verdict, segments(answer)) == ("localized", [{dimension: None}])
    assert step(answer, "cross_check").status == "done"


@pytest.mark.parametrize(
    ("metric", "sql", "change"),
    [
        ("users", "count(distinct user_id)", HALVE_ADS),
        (
            "median_amount",
            "median(amount)",
            f"update raw_visits set amount = amount / 2 where {IN_WEEK} and channel = 'ads'",
        ),
        (
            "mean_amount",
            "avg(amount)",
            f"update raw_visits set amount = amount / 2 where {IN_WEEK} and channel = 'ads'",
        ),
    ],
)
def test_what_does_not_add_up_is_never_summed(site, metric, sql, change):
    [(untouched,)] = site.fill().run(f"select {sql} from raw_visits where {IN_WEEK}")
    site.run(change)
    answer = site.diagnose(metric)
    [(whole, ads)] = site.run(f"select {sql}, {sql} filter (channel = 'ads') from raw_visits where {IN_WEEK}")
    assert (answer.actual, answer.drivers[0].actual) == pytest.approx((whole, ads))
    assert answer.expected == pytest.approx(untouched, rel=0.05)
    assert (answer.verdict, segments(answer)) == ("localized", [ADS])


def test_a_month_to_date_is_expected_to_start_again(site):
    answer = site.fill().diagnose("profit_to_date", "2024-05-27..2024-06-02")
    [(actual,)] = site.run("select sum(amount) from raw_visits where day between '2024-06-01' and '2024-06-02'")
    assert answer.actual == pytest.approx(actual)
    assert answer.expected == pytest.approx(actual, rel=0.1)
    assert answer.verdict == "no_change"
    site.run(f"update raw_visits set amount = amount / 4 where {IN_WEEK} and channel = 'ads'")
    answer = site.diagnose("profit_to_date")
    assert (answer.verdict, segments(answer)) == ("localized", [ADS])


def test_a_partial_last_day_is_left_out_or_flagged(site):
    site.fill("delete from raw_visits where day = '2024-06-09' and chance(id, 9) < 0.8")
    chosen, given = site.diagnose("visits", None), site.diagnose("visits")
    assert (str(chosen.period), chosen.verdict) == ("2024-06-02..2024-06-08", "no_change")
    assert (str(given.period), given.verdict) == ("2024-06-03..2024-06-09", "data_issue")
    assert "partly loaded" in given.conclusion


def test_a_closed_weekday_is_not_missing_data(site):
    site.fill("delete from raw_visits where dayname(day) in ('Wednesday', 'Sunday')")
    assert [site.diagnose("visits", period).verdict for period in ("2024-05-27..2024-06-02", "2024-06-05", None)] == [
        "no_change"
    ] * 3


def test_the_time_zone_and_week_start_are_declared(site):
    answer = site.fill(settings="timezone: Asia/Tokyo\nweek_start: Sunday").diagnose("visits")
    assert any("Asia/Tokyo" in each and "Sunday" in each for each in answer.assumptions)
    assert all("--" in each or "kpi.yml" in each for each in answer.assumptions)


@pytest.mark.parametrize(
    ("metric", "change", "baseline"),
    [
        ("payments", f"update raw_visits set paid = 0 where not {IN_WEEK}", None),
        ("cvr", f"update raw_visits set paid = 0 where not {IN_WEEK}", None),
        ("cvr", "update raw_visits set paid = 0", None),
        ("cvr", f"delete from raw_visits where {IN_WEEK}", None),
        ("visits", f"delete from raw_visits where not {IN_WEEK}", None),
        ("visits", "delete from raw_visits where day between '2024-04-01' and '2024-04-07'", "2024-04-01..2024-04-07"),
        ("cvr", "delete from raw_visits where day between '2024-04-01' and '2024-04-07'", "2024-04-01..2024-04-07"),
    ],
)
def test_zero_or_no_rows_divide_nothing(site, metric, change, baseline):
    answer = site.fill(change).diagnose(metric, baseline=baseline, deep=True)
    json.dumps(answer.model_dump(), default=str, allow_nan=False)
    assert not {"nan", "inf", "none"} & set(answer.conclusion.lower().replace("%", " ").split())


def test_a_negative_total(site):
    site.fill(
        "update raw_visits set amount = amount - 130",
        f"update raw_visits set amount = amount - 40 where {IN_WEEK} and channel = 'ads'",
    )
    answer = site.diagnose("profit")
    assert answer.actual < answer.expected < 0
    assert (answer.verdict, segments(answer)) == ("localized", [ADS])
    assert answer.drivers[0].share == pytest.approx(1, abs=0.2)


def test_one_page_among_more_than_100_000(site):
    rush = """insert into raw_visits select -range - 1, date '2024-06-05',
        ['ads', 'search', 'mail', 'direct'][1 + range % 4], 77777, 1, 0, 1 from range(2500)"""
    answer = site.fill(rush, first="2024-04-01", daily=3000, pages=150_000).diagnose("visits")
    assert (answer.verdict, segments(answer)) == ("localized", [{"page__path": "/p77777"}])
    assert site.diagnose("cvr", "2024-05-27..2024-06-02").drivers == ()


def test_tiny_leaves_name_no_cause(site):
    site.fill(daily=60, pages=40)
    assert [site.diagnose(metric).drivers for metric in ("visits", "cvr", "profit", "mean_amount")] == [()] * 4


@pytest.mark.parametrize("days", ["day = '2024-05-27'", "day between '2024-05-06' and '2024-05-19'"])
def test_a_holiday_or_an_incident_in_the_baseline_is_no_change_now(site, days):
    site.fill(f"delete from raw_visits where {days} and chance(id, 9) < 0.8", settings="country: US")
    answer = site.diagnose("visits")
    assert (answer.verdict, answer.drivers) == ("no_change", ())
    assert answer.expected == pytest.approx(2800, rel=0.03)


def test_a_holiday_is_seasonal_only_when_the_country_is_known(site):
    quiet = "delete from raw_visits where day in ('2024-02-19', '2024-05-27') and chance(id, 9) < 0.6"
    assert site.fill(quiet).diagnose("visits", "2024-05-27").verdict == "broad"
    answer = site.fill(quiet, settings="country: US").diagnose("visits", "2024-05-27")
    assert answer.verdict == "seasonal"
    assert "Memorial Day" in answer.conclusion


def test_small_segments_that_close_week_after_week_are_not_routine(site):
    closings = enumerate(("2024-06-03", "2024-05-27", "2024-05-20", "2024-05-13"))
    site.fill(
        *(f"delete from raw_visits where page_id = {page} and day >= '{day}'" for page, day in closings),
        daily=4000,
        pages=200,
    )
    assert {each["page__path"] for each in segments(site.diagnose("visits"))} == {"/p0", "/p1", "/p2", "/p3"}


def test_one_odd_row_in_a_steady_average_is_no_driver(site):
    rare = """insert into raw_visits select -range - 1, date '2024-06-05' - 7 * range::int, 'ads', 999, 1, 0,
        if(range = 0, 900, 100) from range(6)"""
    assert site.fill(rare, first="2024-04-29").diagnose("mean_amount").drivers == ()


def test_a_rare_event_that_strikes_everywhere_is_broad(site):
    rare = "update raw_visits set paid = (chance(id, 9) < if(day = '2024-06-05', 0.3, 0.002))::int"
    answer = site.fill(rare, first="2024-04-29", pages=3000).diagnose("payments", "2024-06-05")
    assert (answer.verdict, hypothesis(answer, "everywhere").status) == ("broad", "supported")


def test_the_first_wednesday_of_january_is_not_a_holiday(site):
    """In two of the three years before, it fell in the New Year's lull."""
    lulls = "delete from raw_visits where (dayofyear(day) <= 3 or day = '2015-01-07') and chance(id, 9) < 0.6"
    site.fill(lulls, first="2011-09-01", last="2015-01-18", daily=150)
    assert site.diagnose("visits", "2015-01-07").verdict == "broad"


def test_a_shop_that_is_busy_on_other_holidays_may_close_for_one(site):
    busy = """insert into raw_visits select * replace (-id - 1 as id) from raw_visits
        where day in ('2024-01-15', '2024-02-19', '2024-05-27', '2024-07-03') and chance(id, 9) < 0.6"""
    site.fill(
        busy,
        "delete from raw_visits where day = '2024-06-19'",
        first="2023-12-04",
        last="2024-07-07",
        daily=150,
        settings="country: US",
    )
    assert site.diagnose("visits", "2024-06-19").verdict == "seasonal"
    eve = site.diagnose("visits", "2024-07-03")
    assert (eve.verdict, hypothesis(eve, "calendar").status) == ("broad", "untested")
    assert "Independence Day" in eve.conclusion


def test_a_monthly_metric(site):
    site.fill(
        "delete from raw_visits where day >= '2024-05-01' and channel = 'ads' and chance(id, 9) < 0.7",
        "delete from raw_visits where day(day) > 28",
        "update raw_visits set day = date_trunc('month', day)",
        first="2022-01-01",
        last="2024-05-31",
        daily=60,
    )
    answer = site.diagnose("visits", None)
    assert (str(answer.period), answer.grain) == ("2024-05-01..2024-05-31", "month")
    assert (answer.verdict, segments(answer)) == ("localized", [ADS])


def test_a_short_history_is_used_and_warned_of(site):
    answer = site.fill(HALVE_ADS, first="2024-05-13").diagnose("visits")
    assert (answer.verdict, segments(answer)) == ("localized", [ADS])
    assert any("little history" in each for each in answer.warnings)


def test_a_baseline_is_scaled_by_days(site):
    answer = site.fill(HALVE_ADS).diagnose("visits", baseline="2024-04-01..2024-04-14")
    [(rows,)] = site.run("select count(*) from raw_visits where day between '2024-04-01' and '2024-04-14'")
    assert (answer.expected, segments(answer)) == (pytest.approx(rows / 2), [ADS])


def test_a_mistyped_value_is_never_zero(site):
    with pytest.raises(InputError, match="search"):
        site.fill().diagnose("visits", where="visit__channel = 'serach'")


def test_a_value_that_looks_like_code_stays_a_value(site):
    value = "{{ x }}'); drop table raw_visits; --"
    site.fill(HALVE_ADS, f"update raw_visits set channel = $${value}$$ where channel = 'ads'")
    answer = site.diagnose("users")
    assert segments(answer) == [{"visit__channel": value}]
    assert hypothesis(answer, "segment").status == "supported"
