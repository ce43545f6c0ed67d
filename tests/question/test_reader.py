"""Questions put to the demo. Each case lists all that its request holds, so anything read into it fails too."""

import random
import re
from contextlib import suppress
from datetime import date
from functools import cache, partial

import pytest

from kpi.calendar import Calendar
from kpi.calendar.fiscal import Fiscal
from kpi.errors import InputError, UnclearError
from kpi.metrics import MetricQuery
from kpi.period import Period
from kpi.project import Project
from kpi.question.asking import GapError
from kpi.question.conditions import flattened
from kpi.question.reader import MAX_CHARACTERS, read_request
from kpi.question.values import MAX_SEARCHES
from kpi.request import UNDECIDED, Request
from kpi.workspace import Workspace

WEEK, FEBRUARY = "2026-03-09..2026-03-15", "2026-02-01..2026-02-28"


@pytest.fixture(scope="module")
def workspace(demo):
    """Its look-ups of values are cached, so that the time goes into reading."""
    with Workspace(Project(demo)) as opened:
        values = cache(partial(opened.metrics.values, period=Period.parse("2025-01..2026-03")))
        opened.metrics.values = lambda metric, dimension, period, **options: values(metric, dimension, **options)
        yield opened


@pytest.fixture
def lookups(workspace, monkeypatch):
    """The dimensions whose values were fetched."""
    seen, values = [], workspace.metrics.values

    def record(metric, dimension, **options):
        seen.append(dimension)
        return values(metric, dimension, **options)

    monkeypatch.setattr(workspace.metrics, "values", record)
    return seen


def read(workspace, text, previous=None, chosen_area=None, **fields):
    given = Request(**{"analysis": UNDECIDED, "question": text} | fields)
    return read_request(workspace, given, lambda metric: date(2026, 3, 15), previous=previous, area=chosen_area)


def summary(request):
    parts = [
        {"diagnosis": "why", "values": "what"}.get(request.analysis, request.analysis),
        "+".join(request.metrics),
        {1: "up", -1: "down"}.get(request.direction),
        *request.areas,
        *(f"not {area}" for area in request.excluded_areas),
        *("not " * each.excluded + "|".join(map(str, each.values)) for each in request.filters),
        *(f"by {name.rpartition('__')[2]}" for name in request.by),
        request.period,
        request.reference.typed and f"vs {request.reference.typed}",
        request.hours,
        *(
            f"{name} {'|'.join(value)}"
            for name in ("between", "order", "share", "weekdays")
            if (value := getattr(request, name))
        ),
        *(
            f"{name} {value}"
            for name in ("limit", "per", "grain", "target", "event")
            if (value := getattr(request, name))
        ),
        *(f"ignoring {words}" for words in request.ignored),
    ]
    return " ".join(str(part) for part in parts if part)


QUESTIONS = {
    "why is project A's CVR down?": "why cvr down project_a",
    "WHY IS THE CVR DOWN FOR PROJECT A": "why cvr down project_a",
    "Any idea what's behind the drop in conversion rate for project_a?": "why cvr down project_a",
    "why has the convresion rate fallen for projct A": "why cvr down project_a",
    "Visits are up, so why is CVR down?": "why cvr+visits down",
    "why did the rate of conversions slump": "why cvr down",
    "What happened to conversions on July 16?": "why conversions 2025-07-16",
    "How come we had so few sign-ups last week?": f"why crm_signups down {WEEK}",
    "explain the spike in sessions in the week of Jan 26": "why visits up 2026-01-26..2026-02-01",
    "why did cost per click get worse in February": f"why cpc up {FEBRUARY}",
    "why is CVR down for iOS users": "why cvr down ios",
    "why did organic CVR drop by 20% on Android": "why cvr down organic android",
    "why is revenue down excluding iOS and Android": "why revenue down not ios|android",
    "why is non-organic traffic up": "why visits up not organic",
    "why is CVR down outside project B": "why cvr down not project_b",
    "why are flu visits up": "why visits up cold_and_flu",
    "why did CVR for the first visit coupon campaign collapse": "why cvr down first_visit_coupon",
    "why is CVR down in Kansia": "why cvr down kansai",
    "why did CVR fall last week after the homepage redesign": f"why cvr down {WEEK} ignoring homepage redesign",
    "Which channel drove the drop in revenue last week?": f"why revenue down by channel {WEEK}",
    "why is revenue lower than last year in February": f"why revenue down {FEBRUARY} vs last-year",
    "Not revenue, I mean visits: why were they down?": "why visits down",
    "CVRではなく売上が減った理由": "why revenue down",
    "Revenue dropped. CVR is fine. Why?": "why revenue+cvr down",
    "CVR is fine. Revenue dropped though. Why?": "why revenue+cvr down",
    "is revenue down because of CVR?": "why revenue+cvr down",
    "did the drop in visits cause the revenue fall?": "why revenue+visits down",
    "売上が落ちたのはCVRのせい？": "why revenue+cvr down",
    "売上が落ちた理由は？訪問数は増えてるのに": "why revenue+visits down",
    "We shipped on March 7. Why was CVR down last week?": f"why cvr down {WEEK} ignoring shipped ignoring March 7",
    "why did CVR fall after the March 7 release": "why cvr down 2026-03-07..2026-03-13 ignoring release",
    "Morning! i dont get why cvr is so bad": "why cvr down",
    "visits by day and channel": "what visits by day by channel",
    "visits by channel, device and week": "what visits by week by channel by device",
    "訪問数を日とチャネル別に": "what visits by day by channel",
    "チャネル・日別の訪問数": "what visits by day by channel",
    "why did ad clicks misbehave on Sunday": "why ad_clicks 2026-03-15 ignoring misbehave",
    "We tweaked it on Feb 2. Why was CVR down last week?": f"why cvr down {WEEK} ignoring tweaked ignoring Feb 2",
    "2月10日あたりの売上": "what revenue 2026-02-10",
    "the first visit coupon's conversion rate": "what cvr first_visit_coupon",
    "<@U02AB> whys cvr down yday :fire: https://example.com/d?from=2025-01-01 cc @bob": "why cvr down 2026-03-15",
    "bounce % L7D w/o android": f"what bounce_rate not android {WEEK}",
    "cvr this wk vs last": f"what cvr {WEEK} vs previous",
    "CVR is down for the 2nd week in a row": "why cvr down 2026-03-02..2026-03-15",
    "CVR with Android users left out": "what cvr not android",
    "メールからの流入を除いた訪問数": "what visits not email",
    "why is CVR down? I suspect Android": "why cvr down",
    "CVRが下がってる。iOSが怪しい": "why cvr down",
    "is CVR down again, like in September?": "why cvr down ignoring September",
    "CVR was 17% in February, now 14%. Why?": f"why cvr vs {FEBRUARY}",
    "2月の売上減の原因、本日中にお願いします": f"why revenue down {FEBRUARY} ignoring 本日",
    "best day for revenue in February": f"what revenue by day {FEBRUARY} order -revenue limit 5",
    "売上が多い地域は？": "what revenue by region order -revenue",
    "売上をデバイスとチャネルでクロス集計して": "what revenue by device by channel",
    "why is CVR down, and how can we improve it?": "why cvr down",
    "is CVR lower because we got more social traffic?": "why cvr+visits down",
    "CVRが低いのはソーシャル流入が増えたから？": "why cvr+visits down",
    "is it just Kansai, or is CVR down everywhere?": "why cvr down",
    "is the drop in February's revenue just the holidays?": f"why revenue down {FEBRUARY} ignoring holidays",
    "12月の売上減は年末だから？": "why revenue down 2025-12-01..2025-12-31 ignoring 年末",
    "3/10に修正しました。それ以降のCVRは？": "what cvr 2026-03-10..2026-03-15 ignoring 修正",
    "年間プランの売上": "what revenue annual",
    "I asked yesterday, but why is CVR still down?": "why cvr down ignoring yesterday",
    "コンバージョン率、チャネル別": "what cvr by channel",
    "2/24あたりからCVRが落ちてる": "why cvr down 2026-02-24..2026-03-15",
    "CV数と申込数が合わない。申込数が少ないのはなぜ？": "why crm_signups+conversions down",
    "take paid search out, is CVR still down?": "why cvr down not paid_search",
    "CVR on iOS except Kanto": "what cvr ios not kanto",
    "why was revenue below plan in February?": f"why revenue down {FEBRUARY} vs plan",
    "2月の売上が計画未達なのはなぜ": f"why revenue down {FEBRUARY} vs plan",
    "先月の売上の予算比": f"what revenue {FEBRUARY} vs plan",
    "2月の売上が前月比で減った理由": f"why revenue down {FEBRUARY} vs previous",
    "why was ad cost lower in February than in December?": f"why ad_cost down {FEBRUARY} vs 2025-12-01..2025-12-31",
    "why are conversions higher than CRM signups?": "why conversions up vs crm_signups",
    "break down the change in conversions last week by region": f"why conversions by region {WEEK}",
    "why has revenue been falling over the last 3 months?": "why revenue down 2025-12-16..2026-03-15",
    "top 3 channels by conversions in February": f"what conversions by channel {FEBRUARY} order -conversions limit 3",
    "worst campaign by CPA": "what cpa by campaign_name order -cpa",
    "先月一番CVRが低かった地域は？": f"what cvr by region {FEBRUARY} order cvr",
    "which region lost the most visits last week": f"what visits down by region {WEEK} vs previous order change",
    "what share of iOS visits came from Kanto": "what visits ios kanto share visit__region",
    "訪問数のうちiOSの割合は？": "what visits ios share visit__device",
    "what percent of visits converted on iOS": "what cvr ios",
    "average daily visits in February": f"what visits {FEBRUARY} per day",
    "訪問あたりの売上": "what revenue per visits",
    "visits on weekdays vs weekends": "what visits by weekend per day",
    "CVR excluding weekends": "what cvr weekdays mon|tue|wed|thu|fri",
    "compare visits January vs February": f"what visits {FEBRUARY} vs 2026-01-01..2026-01-31",
    "why was revenue lower in January than in February": f"why revenue down 2026-01-01..2026-01-31 vs {FEBRUARY}",
    "why does iOS convert worse than Android?": "comparison cvr down by device between ios|android",
    "visits and revenue for iOS vs Android": "what visits+revenue ios|android by device",
    "will revenue hit 5M this month?": "forecast revenue 2026-03-01..2026-03-31 target 5000000.0",
    "4月の売上は1200万円に届きそう？": "forecast revenue 2026-04-01..2026-04-30 target 12000000.0",
    "What did the March 7 release cost us?": "impact 2026-03-07 event release",
    "monthly retention cohorts": "cohort grain month",
    "show the funnel for project A last week": f"funnel project_a {WEEK}",
    "What happened last week?": f"review {WEEK}",
    "週次レビューを作って": "review grain week",
    "for the weekly review: why is CVR down?": "why cvr down",
    "visits yesterday 14:00 to 17:00": "what visits 2026-03-15 2026-03-15T14:00..2026-03-15T17:00",
    "why did CVR drop on March 9 between 11 and 2pm": "why cvr down 2026-03-09 2026-03-09T11:00..2026-03-09T14:00",
    "昨日の午後2時から5時の訪問数": "what visits 2026-03-15 2026-03-15T14:00..2026-03-15T17:00",
    "drop Android and show CVR": "what cvr not android",
    "conversions Sep 1-14 2025": "what conversions 2025-09-01..2025-09-14",
    "why is revenue behind budget in February?": f"why revenue {FEBRUARY} vs plan",
    "on track for the March revenue budget?": "forecast revenue 2026-03-01..2026-03-31",
    "why is CVR different between iOS and Android?": "comparison cvr by device between ios|android",
    "promo ran Feb 2-8. any lift in conversions?": "impact conversions 2026-02-02..2026-02-08 event promo ran",
    "what was CVR last week?": f"what cvr {WEEK}",
    "what was the last 7 days' conversion rate": f"what cvr {WEEK}",
    "what was the 7-day conversion rate": "what visitor_cvr_7d",
    "show daily visits and revenue by channel and device": "what visits+revenue by day by channel by device",
    "How many unique visitors did we have in Kanto or Kansai last month?": f"what unique_users kanto|kansai {FEBRUARY}",
    "break down ad spend per campaign": "what ad_cost by campaign_name",
    "CVR of project A vs project B": "comparison cvr by product_name between project_a|project_b",
    "関東と関西の売上を比較して": "comparison revenue by region between kanto|kansai",
    "why is CVR down for that campaign": "why cvr down ignoring campaign",
    "why is bounce rate up on Android handsets": "why bounce_rate up android",
    "what is the average CPC": "what cpc ignoring average",
    "why less traffic than we had a year ago": f"why visits down {WEEK} vs last-year",
    "revenue where device is not iOS or Android": "what revenue not ios|android",
    "CVR for all channels except email": "what cvr not email",
    "why is CVR down for visits with no campaign": "why cvr down None",
    "キャンペーンなしの売上": "what revenue None",
    "why is CVR down for product B": "why cvr down project_b",
    "why has CVR been down for 2 weeks": "why cvr down 2026-03-02..2026-03-15",
    "3日連続でCVRが下がっているのはなぜ": "why cvr down 2026-03-13..2026-03-15",
    "revenue from the monthly plan": "what revenue monthly",
    "プロジェクトAのCVRが下がっているんだけど、なぜ？": "why cvr down project_a",
    "プロジェクトＡのｃｖｒが先週落ちた原因を教えて": f"why cvr down project_a {WEEK}",
    "訪問数は増えているのにコンバージョン率が低下したのはどうして": "why cvr+visits down",
    "先月の売上が前年同期比で減った理由は？": f"why revenue down {FEBRUARY} vs last-year",
    "iOSユーザーのCVRが急に悪化した要因を調べてください": "why cvr down ios",
    "iOS以外の訪問数が増えたのはなぜですか": "why visits up not ios",
    "関西の自然検索からの流入が伸び悩んでいる理由": "why visits down kansai organic",
    "インフルのアクセスが1月26日から2月1日に急増した理由": "why visits up cold_and_flu 2026-01-26..2026-02-01",
    "年末年始にセッションが減ったのはなんで？": "why visits down 2025-12-29..2026-01-03",
    "先週の売上はいくら？": f"what revenue {WEEK}",
    "先月のCVRをチャネル別に見せて": f"what cvr by channel {FEBRUARY}",
    "直近7日の広告費の推移": f"what ad_cost by day {WEEK}",
    # The size of a change, and not its cause.
    "how much did revenue grow in February": f"what revenue up {FEBRUARY} vs previous",
    "先月の売上の伸び率": f"what revenue up {FEBRUARY} vs previous",
    "which regions missed plan in February": f"what revenue down by region {FEBRUARY} vs plan order change",
    "why are we off the revenue budget in February": f"why revenue {FEBRUARY} vs plan",
    "売上の前年同月比は？": "what revenue 2026-03-01..2026-03-15 vs last-year",
    "why is revenue in February down on last year": f"why revenue down {FEBRUARY} vs last-year",
    # Small words inside other words.
    "2月の売上をお知らせいただけますか": f"what revenue {FEBRUARY}",
    "2月の売上を算出してください": f"what revenue {FEBRUARY}",
    "revenue in February, if I may ask": f"what revenue {FEBRUARY}",
    "2月の売上を調べてください": f"what revenue {FEBRUARY}",
    "2月の売上、ざっくりで大丈夫です": f"what revenue {FEBRUARY}",
    "I need a high level revenue number for February": f"what revenue {FEBRUARY}",
    # Rankings and shares.
    "CVR is low. Which channel dropped?": "what cvr down by channel vs previous order change",
    "which channels have low CVR": "what cvr by channel order cvr",
    "どのチャネルのCVRが高い？": "what cvr by channel order -cvr",
    "which channel drove the most visits": "what visits by channel order -visits",
    "how many conversions were driven by email": "what conversions email",
    "which single day had the most revenue": "what revenue by day order -revenue limit 5",
    "top 3 lowest CVR regions": "what cvr by region order cvr limit 3",
    "regions by revenue from smallest to largest": "what revenue by region order revenue",
    "visits by channel sorted by CVR": "what visits+cvr by channel order -cvr",
    "最も売上が高かった週はいつですか": "what revenue by week order -revenue limit 5",
    "PCの直帰率は何％？": "what bounce_rate desktop",
    "how much does organic contribute to visits": "what visits organic share visit__channel",
    "share of iOS in visits by region": "what visits ios by region share visit__device",
    "monthly share of email in revenue": "what revenue email by month share visit__channel",
    "device mix by channel for visits": "what visits by device by channel share visit__device",
    "how much of the revenue drop in February came from Kanto": f"why revenue down {FEBRUARY}",
    # Values that are listed, replaced or set against the rest.
    "iOSとAndroidの訪問数": "what visits ios|android by device",
    "email and social visits combined": "what visits email|social",
    "Leaving aside Kanto, what was revenue?": "what revenue not kanto",
    "スキンケアが他のカテゴリよりCVRが低いのはなぜ": "comparison cvr down by category_name between skin_care",
    "is CVR higher on iOS or Android?": "comparison cvr up by device between ios|android",
    "bounce rate on mobile (iOS or Android)": "what bounce_rate ios|android ignoring mobile",
    # Times.
    "revenue from February": f"what revenue {FEBRUARY}",
    "revenue month to date": "what revenue 2026-03-01..2026-03-15",
    "2月前半と後半の売上を比べて": "what revenue 2026-02-16..2026-02-28 vs 2026-02-01..2026-02-15",
    "compare visits last week to the week before": f"what visits {WEEK} vs previous",
    "visits this January vs last January": "what visits 2026-01-01..2026-01-31 vs 2025-01-01..2025-01-31",
    "monthly review for February": f"review {FEBRUARY} grain month",
    "what drove the rise in visits in February over January": f"why visits up {FEBRUARY} vs 2026-01-01..2026-01-31",
    "visits on the first of March": "what visits 2026-03-01",
    "revenue Feb 1-10 vs the same days in January": "what revenue 2026-02-01..2026-02-10 vs 2026-01-01..2026-01-10",
    "revenue, first half vs second half of February": "what revenue 2026-02-16..2026-02-28 vs 2026-02-01..2026-02-15",
    "2/3から3日間の売上": "what revenue 2026-02-03..2026-02-05",
    "revenue for the three months ending January": "what revenue 2025-11-01..2026-01-31",
    "visits in the two weeks after Jan 26": "what visits 2026-01-27..2026-02-09",
    # What is only said in passing, or is not wanted.
    "February revenue, so I can drop it into the deck": f"what revenue {FEBRUARY}",
    "January was rough. What was revenue in February?": f"what revenue {FEBRUARY} ignoring January",
    "need February revenue for the board deck": f"what revenue {FEBRUARY}",
    "I don't want a forecast, just revenue for February": f"what revenue {FEBRUARY}",
    "日別はいらないので2月の訪問数の合計だけ": f"what visits {FEBRUARY}",
    "visits in each of the last 2 weeks": "what visits by week 2026-03-02..2026-03-15",
    "How many people visited in February? I need unique users": f"what unique_users {FEBRUARY}",
    # An impact is of an action.
    "v4.4.0 impact on cvr": "impact cvr event v4.4.0",
    "did dark mode do anything for conversions": "impact conversions event dark mode",
    "2/2に入札を自動化した。CPAは改善したか": "impact cpa 2026-02-02..2026-03-15 event 入札 自動化",
    "how much revenue did Kanto generate in February": f"what revenue kanto {FEBRUARY}",
    "I rewrote titles on Feb 16. Did CVR improve?": "impact cvr 2026-02-16..2026-03-15 event rewrote titles",
    "Did the new skin care page hurt CVR?": "impact cvr event new skin care",
}


@pytest.mark.parametrize(("text", "expected"), QUESTIONS.items())
def test_request(workspace, text, expected):
    assert summary(read(workspace, text)) == expected


@pytest.mark.parametrize(
    ("text", "choice"),
    [
        ("why is it down?", "cvr"),
        ("why is project A down?", "cvr"),
        ("why are clicks down", "ad_clicks"),
        ("クリック数が減ったのはなぜ", "search_clicks"),
        ("why is the revenue rate down", "revenue"),
        ("why is CVR down for project C", "project_a"),
        ("プロジェクトCのCVRが下がったのはなぜ", "project_b"),
        ("what was CVR by weather", "visit__channel"),
        ("why is CVR down on device Blackberry", "ios"),
        ("why is CVR down in Osaka", None),
        ("大阪のCVRが下がったのはなぜ", None),
        ("why is tablet CVR down", None),
        ("why is CVR down on iOS and Windows", None),
        ("why is ad cost up on iOS", None),
        ("why is CVR down for the project", None),
        ("what was average revenue", None),
        ("why is churn up", None),
        ("why is ROAS down", "ad_cost"),
        ("I don't mean revenue", None),
        ("revenue by reason", "visit__region"),
        ("why is revenue down in the evenings", None),
        ("ログイン済みユーザーのCVRが落ちたのはなぜ", None),
        ("why is CVR down among visitors who logged in", None),
        ("why did conversions fall, and what does that do to the rate", "cvr"),
        ("why is the checkout page bounce rate up", None),
        ("why are large orders down", None),
        ("新しいユーザーのCVRが下がった理由", None),
        ("revenue by state", "visit__region"),
        ("ページ別の訪問数", "visit__region"),
        ("why did visits fall at Main", None),
        ("highest revenue", "by visit__region"),
        ("share of conversions", "by visit__channel"),
        ("why did the share of iOS visits fall", None),
        ("which day had the biggest drop in visits", None),
        ("visits since 3pm yesterday", None),
        ("forecast revenue vs last year", None),
        ("why is weekend revenue down", None),
        ("why did CVR fall after the homepage redesign", None),
        ("why is retention down?", None),
        ("revenue net of refunds", None),
        ("LINE経由のCV", None),
        ("why did CVR drop for logged-in users?", None),
        ("iOS is fine. Why is CVR down?", None),
        ("CVR is down in Kanto, up in Kansai. Why?", "Kansai"),
        ("why is the blog getting less traffic", None),
        ("how many orders were refunded", None),
        ("US revenue is down, why?", None),
        ("ラッシュ時の訪問数が減った理由", None),
        ("traffic to the help center doubled, why", None),
        ("ヘルプページへのアクセスが倍になった理由", None),
        ("visits during the outage", None),
        ("コンバージョン律が下がった", None),
        ("first-time orders", None),
        ("revenue in the first week", None),
        ("revenue two weeks before Christmas", None),
        ("3日間の売上", None),
        # Known words that would reach no field.
        ("give me a breakdown of February revenue", "by visit__region"),
        ("how does revenue compare", "vs last year"),
        ("why is CVR lower than the competition", None),
        ("直帰していない訪問数", None),
        ("cumulative revenue by day", None),
        ("number of regions with revenue", None),
        ("all time conversions", None),
        ("half of the visits", None),
        ("conversion value", None),
        ("top channel for each region by revenue", None),
        ("revenue month over month this year", None),
        ("revenue including Kanto", None),
        ("後半の売上", None),
        ("revenue on the last day of each month", None),
        ("why is revenue so high for the top one", None),
        ("what did the release do to churn", "cvr"),
    ],
)
def test_it_asks_rather_than_guesses(workspace, text, choice):
    with pytest.raises(UnclearError) as raised:
        read(workspace, text)
    assert choice is None or choice in raised.value.choices


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("now split that by region", f"why cvr down project_a ios by region {WEEK}"),
        ("what about project B?", f"why cvr down project_b ios {WEEK}"),
        ("and last month?", f"why cvr project_a ios {FEBRUARY}"),
        ("先月は？", f"why cvr project_a ios {FEBRUARY}"),
        ("じゃあAndroidは？", f"why cvr down project_a android {WEEK}"),
        ("what about paid search?", f"why cvr down project_a ios paid_search {WEEK}"),
        ("and revenue?", f"why revenue project_a ios {WEEK}"),
        ("and the week before?", "why cvr project_a ios 2026-03-02..2026-03-08"),
        ("compared with last year?", f"why cvr project_a ios {WEEK} vs last-year"),
        ("all devices now", f"why cvr down project_a {WEEK}"),
        ("and overall?", f"why cvr down {WEEK}"),
        ("what was revenue in February?", f"what revenue {FEBRUARY}"),
    ],
)
def test_follow_up(workspace, text, expected):
    previous = read(workspace, "why was project A's CVR down on iOS last week?")
    assert summary(read(workspace, text, previous=previous)) == expected


@pytest.mark.parametrize(
    ("first", "text", "expected"),
    [
        ("visits by channel", "just the total", "what visits"),
        ("visits by channel", "チャネルじゃなくて地域で", "what visits by region"),
        ("visits by channel", "flip the order", "what visits by channel order visits"),
        ("daily visits", "weekly, not daily", "what visits by week"),
        ("top 3 regions by revenue", "make it 5", "what revenue by region order -revenue limit 5"),
        ("top 3 regions by revenue", "by CVR instead", "what cvr by region order -cvr limit 3"),
        ("visits on iOS", "vs Android", "comparison visits by device between ios|android"),
        ("visits on iOS", "Androidも", "what visits ios|android by device"),
        ("visits on iOS", "Android instead of iOS", "what visits android"),
        ("visits in February", "and last year?", "what visits 2025-02-01..2025-02-28"),
        ("visits in February", "前年も並べて", f"what visits {FEBRUARY} vs last-year"),
        ("visits in January", "その翌月は？", f"what visits {FEBRUARY}"),
        ("先週の売上", "前の週から変わった理由は？", f"why revenue {WEEK} vs previous"),
        ("2月の売上", "関西に限るとどうなりますか", f"what revenue kansai {FEBRUARY}"),
        ("review last week", "monthly instead", "review grain month"),
        ("forecast revenue", "compare CVR of iOS vs Android", "comparison cvr by device between ios|android"),
        ("CVR on iOS in February", "what did the release cost us?", "impact cvr event release"),
        ("daily revenue in February", "what happened on the 11th?", "why revenue 2026-02-11"),
        ("2024年11月の売上", "12月は？", "what revenue 2024-12-01..2024-12-31"),
        ("visits excluding iOS", "put iOS back", "what visits"),
        ("visits on iOS", "それ以外は？", "what visits not ios"),
        ("share of visits by channel", "CVR instead", "what cvr by channel"),
        ("CVR in February", "retention by device", "cohort by device"),
        ("visits in February", "first half only", "what visits 2026-02-01..2026-02-15"),
        ("2月の訪問数", "後半だけ", "what visits 2026-02-16..2026-02-28"),
        ("visits in February", "include January", "what visits 2026-01-01..2026-02-28"),
        ("visits in February", "same month last year?", "what visits 2025-02-01..2025-02-28"),
        ("Androidの訪問数", "iOSと合わせると？", "what visits android|ios"),
        ("visits without Kanto", "and Kansai too", "what visits not kanto not kansai"),
        ("top 3 regions by revenue", "their CVR?", "what revenue+cvr by region order -revenue limit 3"),
        ("CVR of iOS vs Android", "by region", "what cvr ios|android by device by region"),
        ("CVR of iOS vs Android", "and Kanto vs Kansai?", "comparison cvr by region between kanto|kansai"),
        ("weekly review", "the week before", "review 2026-03-02..2026-03-08 grain week"),
        ("visits in January", "change it to February", f"what visits {FEBRUARY}"),
        ("visits in January", "sorry, wrong month, February", f"what visits {FEBRUARY}"),
        ("visits by region", "leave out the ones that arrived by email", "what visits not email by region"),
        ("forecast revenue", "last month?", f"what revenue {FEBRUARY}"),
        ("why did CVR fall last week", "did it happen last month too", f"why cvr {FEBRUARY}"),
    ],
)
def test_a_follow_up_changes_only_what_it_says(workspace, first, text, expected):
    assert summary(read(workspace, text, previous=read(workspace, first))) == expected


@pytest.mark.parametrize(
    ("text", "analyses"),
    [
        ("forecast the retention of visits", ["cohort", "forecast"]),
        ("is CVR better now we have autofill", ["diagnosis", "impact"]),
    ],
)
def test_cues_for_two_analyses_are_asked_about_with_choices(workspace, text, analyses):
    with pytest.raises(GapError) as raised:
        read(workspace, text)
    chosen = [read_request(workspace, each.request, lambda _: date(2026, 3, 15)) for each in raised.value.gap.choices]
    assert [each.analysis for each in chosen] == analyses


def test_text_in_angle_brackets_is_not_dropped_in_silence(workspace):
    assert read(workspace, "visits for <!acme>").ignored == ("acme",)
    assert summary(read(workspace, "visits for <iOS>")) == "what visits ios"


@pytest.mark.parametrize("text", ["why is churn up?", "what about clicks?", "解約率は？"])
def test_a_follow_up_about_an_unknown_metric_does_not_keep_the_old_one(workspace, text):
    with pytest.raises(UnclearError):
        read(workspace, text, previous=read(workspace, "why is CVR down?"))


def test_an_unknown_word_stops_the_answer_or_is_reported(workspace):
    chance, answered = random.Random(3), 0
    for text in QUESTIONS:
        pattern, word = (" ", " zorblat ") if text.isascii() else ("(?<=[のがは、])", "ゾルブラ")
        at = chance.choice([0, len(text), *(gap.start() for gap in re.finditer(pattern, text))])
        with suppress(InputError):
            request = read(workspace, text[:at] + word + text[at:])
            assert any(word.strip() in each for each in (*request.ignored, request.event or "")), request.question
            answered += 1
    assert 0 < answered < len(QUESTIONS)


@pytest.mark.parametrize(
    ("text", "areas"),
    [
        ("why is CVR down?", ("project_a",)),
        ("CVR of project B", ("project_b",)),
        ("CVR by product", ()),
        ("overall CVR", ()),
    ],
)
def test_the_chosen_area_applies_unless_the_question_says_otherwise(workspace, text, areas):
    assert read(workspace, text, chosen_area="project_a").areas == areas


@pytest.mark.parametrize(
    ("text", "days", "said"),
    [
        ("revenue in FY2025 Q2", "2025-07..2025-09", "FY2025 Q2"),
        ("revenue in Q2", "2025-07..2025-09", "fiscal period"),
        ("revenue in calendar Q2", "2025-04..2025-06", "calendar year"),
        ("revenue last fiscal quarter", "2025-10..2025-12", "Q3"),
        ("今期の売上", "2025-04-01..2026-03-15", "FY2025"),
        ("上期の売上", "2025-04..2025-09", "H1"),
    ],
)
def test_fiscal_periods(workspace, monkeypatch, text, days, said):
    monkeypatch.setattr(workspace, "calendar", Calendar(find_fiscal=lambda: Fiscal.from_month(4, "start")))
    request = read(workspace, text)
    assert request.period == Period.parse(days)
    assert said in " ".join(request.notes)


def test_a_given_metric_wins(workspace):
    assert summary(read(workspace, "why was it down on iOS?", metric="revenue")) == "why revenue down ios"
    assert read(workspace, "why is CVR down?", metric="revenue").metric == "revenue"


def test_the_filter_selects_the_rows_named(workspace):
    def visits(request):
        query = MetricQuery(("visits",), period=Period.parse(WEEK), where=flattened(workspace, request).where)
        return workspace.metrics.query(query).rows[0][0]

    only = visits(read(workspace, "project A visits for the symptom search campaign"))
    others = visits(read(workspace, "project A visits excluding the symptom search campaign"))
    assert only > 0
    assert 0 < visits(read(workspace, "project A visits with no campaign")) < others
    assert only + others == visits(Request(where="product__product_name = 'project_a'"))


def test_notes_are_in_the_language_of_the_question(workspace):
    assert any("先週" in note and WEEK in note and "解釈" in note for note in read(workspace, "先週のCVR").notes)
    assert (
        "homepage redesign"
        in read(workspace, "why is CVR down after the homepage redesign", period=Period.parse(WEEK)).notes[-1]
    )


def test_nothing_is_queried_when_every_word_is_explained(workspace, lookups):
    def latest_day(metric):
        raise AssertionError

    read_request(workspace, Request(question="why is project A's CVR down?"), latest_day)
    read_request(workspace, Request(question="プロジェクトAのCVRが下がっているんだけど、なぜ？"), latest_day)
    assert lookups == []


def test_lookups_are_bounded_and_leave_personal_data_alone(workspace, lookups):
    with pytest.raises(UnclearError):
        read(workspace, "why are signups down for " + " and ".join(f"place{number}" for number in range(40)))
    for text in ("signups by postal code", "signups for postal code 100-0001"):
        with pytest.raises(InputError, match="personal data"):
            read(workspace, text)
    assert 0 < len(lookups) <= len(workspace.metrics.dimensions("crm_signups")) + MAX_SEARCHES
    assert not {"visit__postal_code", "signup__email"} & set(lookups)


@pytest.mark.parametrize("text", ["what was revenue over $100", "1万円以上の売上", "売上が100万円を下回った日は？"])
def test_a_threshold_is_refused_and_not_dropped(workspace, text):
    with pytest.raises(InputError, match="kpi sql"):
        read(workspace, text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("what if we doubled ad spend?", "would happen otherwise"),
        ("how can we improve CVR?", "no advice"),
        ("what is the definition of the conversion rate?", "kpi describe cvr"),
    ],
)
def test_a_figure_is_no_answer_to_another_kind_of_question(workspace, text, message):
    with pytest.raises(UnclearError, match=message):
        read(workspace, text)


@pytest.mark.parametrize("text", ["CVR Jan " + "to " * 200 + "x Feb", "CVR Jan " + "." * 500 + " x Feb"])
def test_a_run_of_small_words_does_not_hang(workspace, text):
    with pytest.raises(UnclearError):
        read(workspace, text)


def test_a_long_question_is_refused(workspace):
    with pytest.raises(InputError, match="1,000 characters"):
        read(workspace, "why is CVR down" + "?" * MAX_CHARACTERS)


def test_only_input_errors_escape(workspace):
    chance = random.Random(7)
    pieces = [text[at : at + chance.randint(1, 12)] for text in QUESTIONS for at in range(0, len(text), 4)]
    pieces += [
        *"'\"\\{}%_\0\ud800İß㍿٣😀-/〜0",
        "{{ x }}",
        "9999",
        "vs",
        "since",
        "ago",
        "Q4",
        "Feb 29",
        "年",
        "月",
        "日",
    ]
    previous, outcomes = None, set()
    for _ in range(200):
        text = chance.choice(("", " ")).join(chance.choices(pieces, k=chance.randint(0, 6)))
        try:
            previous = read(workspace, chance.choice(("CVR ", "")) + text, previous=previous)
            outcomes.add("read")
        except InputError:
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}
