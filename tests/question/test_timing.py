from datetime import date

import pytest

from kpi.calendar import Calendar
from kpi.errors import InputError, UnclearError
from kpi.language import language_of
from kpi.period import Period
from kpi.question.dating import Dater
from kpi.question.sentence import Sentence
from kpi.question.time_phrases import find_time_phrases
from kpi.question.timing import read_timing

SUNDAY = date(2026, 3, 15)
WEDNESDAY = date(2026, 3, 11)


def timing(text, latest=SUNDAY, first_weekday=0, country=None, **options):
    sentence = Sentence(text)
    phrases = find_time_phrases(sentence.text, country)
    assert phrases
    return read_timing(
        sentence,
        phrases,
        Dater(latest, Calendar(first_weekday=first_weekday, country=country)),
        language_of(text),
        **options,
    )


PERIODS = {
    "2026-03-15": ["yesterday", "昨日", "on Sunday", "the 15th", "15日", "Mar. 15", "15 March 2026", "03/15/2026"],
    "2026-03-14": ["the day before yesterday", "おととい", "2 days ago", "last Saturday", "14/03/2026", "14.03.2026"],
    "2026-03-09": ["２０２６年３月９日", "令和8年3月9日", "3/9の", "20260309", "March 9th, 2026", "the 9th of March"],
    "2026-03-10": [
        "Tuesday last week",
        "先週の火曜日",
        "on Tuesday, March 10",
        "3月10日(火)",
        "10-Mar-2026",
        "三月十日",
    ],
    "2026-03-16": ["March 16"],
    "2026-02-09": ["the second Monday of February", "2月第2月曜"],
    "2026-02-27": ["the last Friday of February", "2月の最終金曜日"],
    "2026-02-01..2026-02-14": ["the first two weeks of February", "2月の最初の2週間"],
    "2026-02-15..2026-02-28": ["the last two weeks of February", "2月の最後の2週間"],
    "2025-11-01..2025-12-31": ["the last 2 months of 2025"],
    "2025-12-01..2026-02-28": ["the last 3 full months"],
    "2026-01-26..2026-02-01": ["1/26週", "1月26日週"],
    "2024-04-29..2024-05-06": ["Golden Week 2024"],
    "2023-04-29..2023-05-05": ["Golden Week 2023"],
    "2025-07-16": ["July 16", "2025/7/16", "7月16日", "Wed 16 Jul", "去年の7月16日", "July 16 last year"],
    "2024-02-29": ["February 29"],
    "2026-03-09..2026-03-15": [
        *("last week", "this week", "the past week", "in the last 7 days", "last seven days", "先週", "今週"),
        *("直近7日", "直近1週間", "過去７日間", "ここ一週間", "March 9-15", "9-15 March", "Mar 9 – Mar 15, 2026"),
        *("from March 9 to March 15", "between 9 and 15 March", "between March 9 and March 15", "3/9-3/15"),
        *("2026-03-09..2026-03-15", "2026-03-09 to 2026-03-15", "3月9日から15日", "3月9日〜3月15日", "3/9～3/15の"),
        *("3月9日から15日まで", "the week of March 11", "3月11日の週", "the week ending March 15", "since Monday"),
        *("the week starting March 9", "3月第2週", "the second week of March", "week 11", "2026-W11", "3月9日以降"),
        *("March 9th through the 15th", "Monday to Sunday last week", "3月9〜15日"),
    ],
    "2026-03-02..2026-03-08": ["先々週", "the week before last", "2 weeks ago", "2週間前", "the first week of March"],
    "2026-03-02..2026-03-15": ["the last two weeks", "past 14 days", "直近2週間", "last couple of weeks"],
    "2026-03-03..2026-03-15": ["since March 3", "3月3日から", "after March 2", "from March 3 onwards"],
    "2026-03-14..2026-03-15": ["over the weekend", "last weekend", "週末", "March 14 and 15"],
    "2026-03-01..2026-03-15": ["this month", "今月", "in March", "month to date", "3月", "first half of March"],
    "2026-02-01..2026-02-28": ["last month", "先月", "February", "Feb 2026", "2026-02", "2026年2月", "今年の2月"],
    "2026-02-09..2026-02-15": ["2月第2週", "2月の2週目"],
    "2026-02-23..2026-03-01": ["the last week of February", "2月最終週"],
    "2026-02-21..2026-02-28": ["late February", "2月下旬", "先月末", "at the end of last month"],
    "2026-01-01..2026-01-31": ["先々月", "two months ago", "Jan '26", "2ヶ月前"],
    "2026-01-01..2026-02-28": ["January and February", "1月から2月", "Jan-Feb 2026"],
    "2025-12-16..2026-03-15": ["the last 3 months", "直近3か月"],
    "2025-12-01..2025-12-31": ["last December", "去年の12月", "December last year", "令和7年12月", "昨年12月"],
    "2025-03-01..2025-03-31": ["last March", "March 2025"],
    "2025-05-01..2025-05-31": ["in May"],
    "2025-10-01..2025-12-31": [
        "Q4",
        "last quarter",
        "the last quarter of 2025",
        "Q4 2025",
        "2025 Q4",
        "the fourth quarter of 2025",
        "第4四半期",
    ],
    "2026-01-01..2026-03-15": ["Q1", "this year", "YTD", "今年", "this quarter"],
    "2025-01-01..2025-12-31": ["last year", "in 2025", "去年", "令和7年"],
    "2024-04-01..2025-03-31": ["2024年度"],
    "2025-12-28..2026-01-03": ["Dec 28 to Jan 3", "Dec 28 - Jan 3, 2026", "12月28日から1月3日"],
    "2025-12-29..2026-01-03": ["over New Year", "New Year 2026", "年末年始", "去年の年末年始", "今年の年末年始"],
    "2026-01-01": ["New Year's Day", "元日"],
    "2025-11-27": ["Thanksgiving", "on Thanksgiving Day 2025"],
    "2025-11-24..2025-11-30": ["Thanksgiving week", "the week of Thanksgiving"],
    "2024-11-29": ["Black Friday 2024"],
    "2025-11-28": ["the day after Thanksgiving"],
    "2025-12-15..2025-12-21": ["the week before Christmas"],
    "2026-02-28": ["the last day of February"],
    "2025-09-01": ["Labor Day"],
    "2026-01-12": ["成人の日", "Coming of Age Day"],
    "2025-04-29..2025-05-06": ["Golden Week", "去年のGW"],
    "2026-03-09..2026-03-20": ["March 9 to 20"],
}


@pytest.mark.parametrize(("text", "days"), [(text, days) for days, texts in PERIODS.items() for text in texts])
def test_period(text, days):
    found = timing(text)
    assert (found.period, found.reference.period) == (Period.parse(days), None)


@pytest.mark.parametrize(
    ("text", "latest", "first_weekday", "days"),
    [
        ("last week", WEDNESDAY, 0, "2026-03-02..2026-03-08"),
        ("this week", WEDNESDAY, 0, "2026-03-09..2026-03-11"),
        ("last week", SUNDAY, 6, "2026-03-08..2026-03-14"),
        ("this week", SUNDAY, 6, "2026-03-15"),
        ("last month", date(2026, 2, 28), 0, "2026-02"),
        ("先々月", date(2026, 2, 28), 0, "2026-01"),
        ("last month", date(2026, 3, 30), 0, "2026-02"),
        ("January 2", date(2013, 12, 31), 0, "2013-01-02"),
    ],
)
def test_times_count_from_the_end_of_the_data(text, latest, first_weekday, days):
    assert timing(text, latest, first_weekday).period == Period.parse(days)


@pytest.mark.parametrize(
    ("text", "period", "baseline"),
    [
        ("last week compared with last year", "2026-03-09..2026-03-15", "2025-03-10..2025-03-16"),
        ("last week vs the same week last year", "2026-03-09..2026-03-15", "2025-03-10..2025-03-16"),
        ("February year over year", "2026-02", "2025-02"),
        ("先月の前年同期比", "2026-02", "2025-02"),
        ("2月は前年同月比で", "2026-02", "2025-02"),
        ("March vs February", "2026-03-01..2026-03-15", "2026-02"),
        ("this month against last month", "2026-03-01..2026-03-15", "2026-02"),
        ("December 2024 vs November", "2024-12", "2024-11"),
        ("compare January with February", "2026-02", "2026-01"),
        ("this week vs last week", "2026-03-09..2026-03-15", "2026-03-02..2026-03-08"),
        ("last week than the week before", "2026-03-09..2026-03-15", "2026-03-02..2026-03-08"),
        ("前週比", "2026-03-09..2026-03-15", "2026-03-02..2026-03-08"),
        ("先週は先々週より", "2026-03-09..2026-03-15", "2026-03-02..2026-03-08"),
        ("先々週と比べて先週", "2026-03-09..2026-03-15", "2026-03-02..2026-03-08"),
        ("down from last week", "2026-03-09..2026-03-15", "2026-03-02..2026-03-08"),
        ("last 14 days vs the previous 14 days", "2026-03-02..2026-03-15", "2026-02-16..2026-03-01"),
        ("March 9-15 vs Feb 2-8", "2026-03-09..2026-03-15", "2026-02-02..2026-02-08"),
        ("yesterday vs the same day last week", "2026-03-15", "2026-03-08"),
        ("fall from January to February", "2026-02", "2026-01"),
        ("Monday vs the Monday before", "2026-03-09", "2026-03-02"),
        ("vs February", None, "2026-02"),
    ],
)
def test_baseline(text, period, baseline):
    found = timing(text, about_a_change=True)
    assert (found.period, found.reference.period) == (period and Period.parse(period), Period.parse(baseline))


def test_a_holiday_is_that_of_the_projects_country():
    assert timing("Thanksgiving", country="CA-ON").period == Period.parse("2025-10-13")


@pytest.mark.parametrize(
    ("text", "choices"),
    [
        ("03/04/2026", ("2026-03-04", "2026-04-03")),
        ("on 3/4", ("March 4", "April 3")),
        ("in June or in October", ("June", "October")),
    ],
)
def test_an_ambiguous_time_is_asked_about(text, choices):
    with pytest.raises(UnclearError) as raised:
        timing(text)
    assert raised.value.choices == choices


@pytest.mark.parametrize(
    "text",
    [
        *("February 30", "2026-02-29", "2026-13-01", "2月30日", "13月", "31/31/2026", "March 15 to 9", "Q5"),
        *("2026-03-15..2026-03-09", "last 0 days", "last 9999 years", "0001-01-01", "next week", "FY2025"),
        *("before March 3", "March 0", "Monday, March 10", "the fifth Monday of February", "March 9 vs 2026-03-09"),
    ],
)
def test_an_impossible_time_is_refused(text):
    with pytest.raises(InputError):
        timing(text)


@pytest.mark.parametrize("text", ["why did it fall by 20%", "it may be broken", "version 5.2", "top 10", "日本の"])
def test_other_numbers_and_words_are_not_times(text):
    assert find_time_phrases(Sentence(text).text, None) == []
