"""What every company's data does. Each answer is also checked for agreeing with itself, by `consistent`."""

from datetime import date

import pytest

from tests.analyses.diagnosis.site import IN_WEEK, WEEK, hypothesis, segments

ADS = {"visit__channel": "ads"}
ADS_FALL = f"delete from raw_visits where {IN_WEEK} and channel = 'ads' and chance(id, 9) < 0.7"
RECENT = {"first": "2024-03-04", "daily": 250}


def consistent(answer):
    gap = (answer.actual or 0) - (answer.expected or 0)
    assert ("fell to" if gap > 0 else "rose to") not in answer.headline
    assert len(answer.headline.split()) <= 30
    assert 1 <= len(answer.support) <= 3
    assert answer.confidence_reason
    for driver in answer.drivers:
        if driver.effect != "mix" and None not in (driver.actual, driver.expected):
            assert (driver.actual - driver.expected) * driver.contribution >= 0
    if answer.unexplained is not None:
        assert sum(each.contribution for each in answer.drivers) + answer.unexplained == pytest.approx(gap)
    assert answer.verdict != "localized" or answer.drivers
    return answer


def why(site, metric, period=WEEK, **request):
    return consistent(site.diagnose(metric, period, **request))


def relabel(new, *old, since="2024-06-03"):
    return f"update raw_visits set channel = {new} where day >= '{since}' and channel in ({str(old)[1:-1]})"


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ([relabel("'e' || channel", "mail", "direct")], "became"),
        ([relabel("'search'", "mail", since="2024-05-15")], "search gained as much, by a merge or a real move"),
        ([relabel("if(id % 3 = 0, 'bing', 'google')", "search", since="2024-05-20")], "search was split into google"),
        ([relabel("'owned'", "mail", "direct", since="2024-06-06")], "went into owned around Jun 6"),
    ],
)
def test_new_names_are_joined_and_the_cause_beside_them_is_found(site, changes, said):
    answer = why(site.fill(ADS_FALL, *changes, **RECENT), "visits")
    assert (answer.verdict, segments(answer)) == ("localized", [ADS])
    assert said in hypothesis(answer, "relabelled").finding


def test_a_cause_within_a_renamed_value_keeps_its_history(site):
    answer = why(site.fill(ADS_FALL, relabel("'Ads '", "ads", since="2024-05-27"), **RECENT), "visits")
    [(usual,)] = site.run("select count(*) / 12 from raw_visits where channel = 'ads' and day < '2024-05-27'")
    assert (segments(answer), answer.onset) == ([{"visit__channel": "Ads "}], date(2024, 6, 3))
    assert answer.drivers[0].expected == pytest.approx(usual, rel=0.1)


def test_values_that_turn_over_are_no_cause_unless_one_of_them_fails(site):
    versions = "update raw_visits set page_id = (dayofyear(day) + floor(9 * chance(id, 7))::int) // 20"
    answer = why(site.fill(ADS_FALL, versions, **RECENT), "visits")
    assert (segments(answer), hypothesis(answer, "relabelled").status) == ([ADS], "rejected")
    site.run("update raw_visits set paid = 0 where page_id = 8")
    assert segments(why(site, "cvr"))[0] == {"page__path": "/p8"}


def test_a_huge_refund_is_named_and_the_total_is_given_without_it(site):
    site.fill("update raw_visits set amount = amount - 130", **RECENT)
    site.run("insert into raw_visits values (-7, '2024-06-05', 'ads', 1, 1, 0, -90000)")
    answer = why(site, "profit")
    [(without,)] = site.run(f"select sum(amount) from raw_visits where {IN_WEEK} and id <> -7")
    assert (segments(answer), answer.onset) == ([{"visit": -7}], date(2024, 6, 5))
    assert answer.figure("without_records").value == pytest.approx(without)
    assert segments(why(site, "mean_amount")) == [{"visit": -7}]


def test_one_persons_many_visits_are_an_outlier_with_no_name(site):
    robot = f"""insert into raw_visits select * replace (-id as id, 99999 as user_id) from raw_visits
        where {IN_WEEK} and id % 3 = 0"""
    answer = why(site.fill(robot, **RECENT), "visits", language="ja")
    assert (answer.verdict, hypothesis(answer, "outlier").status) == ("localized", "supported")
    assert "user99999" not in answer.model_dump_json()


def test_an_outlier_does_not_hide_a_real_fall(site):
    whale = "insert into raw_visits values (-7, '2024-06-05', 'mail', 1, 1, 0, 30000)"
    answer = why(site.fill(ADS_FALL, whale, **RECENT), "profit")
    assert sorted(segments(answer), key=str) == [{"visit": -7}, ADS]


def test_an_old_step_in_a_rate_is_found_and_still_mentioned_for_a_later_week(site):
    site.fill("update raw_visits set paid = 0 where day >= '2024-04-03' and channel = 'ads'", first="2023-12-04")
    answer = why(site, "cvr", None)
    assert (segments(answer), answer.onset) == ([ADS], date(2024, 4, 3))
    assert any("older change" in each for each in why(site, "cvr").facts)


def test_billing_on_the_last_business_day(site):
    last = "day = last_day(day) - greatest(isodow(last_day(day)) - 5, 0)::int"
    bill = f"""insert into raw_visits select -id * 9 - range, day, 'renewal', page_id, user_id, 1, amount
        from raw_visits, range(6) where {last}"""
    week = "2024-05-27..2024-06-02"
    site.fill(bill, first="2023-11-06", daily=100)
    ordinary = [why(site, *each) for each in (("profit", week), ("cvr", week), ("profit",))]
    assert [(each.verdict, each.drivers) for each in ordinary] == [("no_change", ())] * 3
    site.run("delete from raw_visits where day = '2024-05-31' and channel = 'renewal'")
    failed = why(site, "profit", week)
    assert segments(failed) == [{"visit__channel": "renewal"}]
    assert failed.expected == pytest.approx(ordinary[0].actual, rel=0.12)


def test_a_peak_is_missed_only_in_the_week_that_holds_its_date(site):
    peaks = """insert into raw_visits select raw_visits.* replace (-id * 9 - range as id) from raw_visits, range(6)
        where strftime(day, '%m-%d') = '02-14' and year(day) < 2024"""
    site.fill(peaks, first="2021-10-04", last="2024-02-18", daily=40)
    missed = why(site, "visits", "2024-02-12..2024-02-18")
    assert missed.verdict != "no_change"
    assert missed.figure("seasonal").value == pytest.approx(13 * 40, rel=0.25)
    assert why(site, "visits", "2024-02-07..2024-02-13").verdict == "no_change"


@pytest.mark.parametrize(
    "last_year",
    [
        "day between '2023-06-05' and '2023-06-11' and channel = 'mail'",
        "day >= '2023-06-05' and channel = 'ads' and chance(id, 8) < 0.8",
    ],
)
def test_last_years_fall_elsewhere_or_for_good_is_no_season(site, last_year):
    now = f"delete from raw_visits where {IN_WEEK} and channel = 'search' and chance(id, 9) < 0.9"
    site.fill(f"delete from raw_visits where {last_year} and chance(id, 7) < 0.95", now, first="2023-02-06", daily=120)
    answer = why(site, "visits")
    assert (answer.verdict, segments(answer)) == ("localized", [{"visit__channel": "search"}])


@pytest.mark.parametrize(
    ("metric", "change", "column"),
    [
        ("mean_amount", "amount = 'inf' where id % 50 = 0", "amount"),
        ("mean_amount", "amount = null where true", "amount"),
        ("profit", "amount = null where id % 2 = 0", "amount"),
        ("visits", "channel = channel || chr(0) where channel = 'ads'", "channel"),
    ],
)
def test_a_broken_value_is_named_with_its_day_and_column(site, metric, change, column):
    answer = why(site.fill(f"update raw_visits set {change} and day = '2024-06-05'", **RECENT), metric)
    assert (answer.verdict, answer.onset) == ("data_issue", date(2024, 6, 5))
    assert f"{column} " in answer.headline


def test_test_rows_before_a_launch_are_not_history(site):
    tests = "insert into raw_visits select -range, date '2024-01-10' + 30 * range::int, 'ads', 1, 1, 0, 1 from range(4)"
    answer = why(site.fill(tests, first="2024-05-06"), "visits")
    assert (answer.verdict, answer.series[0].day) == ("no_change", date(2024, 5, 6))


def test_a_segment_that_left_a_balance_has_none(site):
    site.fill("delete from raw_visits where day = '2024-06-09' and channel = 'ads'", first="2024-03-04")
    assert segments(why(site, "balance")) == [ADS]
    assert why(site, "balance", where="visit__channel = 'ads'").actual == 0


def test_a_wild_metric_is_not_called_steady(site):
    wild = f"update raw_visits set amount = amount * if({IN_WEEK}, 4, exp(4 * chance(week(day), 3) - 2))"
    answer = why(site.fill(wild, **RECENT), "profit")
    assert (answer.verdict, answer.judged, answer.confidence) == ("no_change", False, "low")
    assert "varies too much" in answer.conclusion


def test_a_placeholder_is_a_missing_value(site):
    answer = why(site.fill(relabel("'(not set)'", "ads", "mail", since="2024-06-06"), **RECENT), "visits")
    assert (answer.verdict, hypothesis(answer, "null_surge").status) == ("data_issue", "supported")
    assert answer.onset == date(2024, 6, 6)


@pytest.mark.parametrize(
    "mess",
    [
        "update raw_visits set page_id = null where day < '2024-05-22'",
        f"update raw_visits set page_id = case when id % 9 = 0 then 1 when {IN_WEEK} and id % 3 = 1 then 2 end",
        "update raw_visits set channel = if(day < '2024-06-05', null, 'unknown') where channel = 'mail'",
        "delete from raw_visits where day between '2024-04-10' and '2024-05-19'",
    ],
)
def test_values_that_fill_a_blank_or_a_blackout_do_not_take_the_place_of_the_cause(site, mess):
    answer = why(site.fill(ADS_FALL, mess, **RECENT), "visits")
    assert (answer.verdict, segments(answer), answer.onset) == ("localized", [ADS], date(2024, 6, 3))


def test_one_huge_record_in_a_balance(site):
    answer = site.fill("insert into raw_visits values (-7, '2024-06-09', 'ads', 1, 1, 0, 90000)", **RECENT).diagnose(
        "balance"
    )
    assert segments(answer) == [{"visit": -7}]
