"""Each metric of the demo against SQL written separately, straight on the source tables."""

from datetime import date, timedelta

import pytest

from kpi.metrics import MetricQuery
from kpi.period import Period
from kpi.project import Project
from kpi.workspace import Workspace

PERIOD = Period(date(2025, 8, 28), date(2025, 9, 3))

SESSIONS = "from raw_page_sessions s where session_date = day and s.product_id = product"
EVENTS = "from raw_conversion_events join raw_page_sessions s using (session_id) where s.product_id = product"
ADS = "from raw_campaign_days where report_date = day and (campaign_id <= 2) = (product = 1)"
SEARCH = "from raw_search_days where data_date = day and product_id = product"

VISITS = f"(select count(*) {SESSIONS})"
BOUNCES = f"(select count(*) {SESSIONS} and page_views = 1)"
CONVERSIONS = f"(select count(*) {EVENTS} and event_date = day)"
PAID = f"(select count(*) {EVENTS} and event_date = day and campaign_id is not null)"
REVENUE = f"(select sum(value_yen) {EVENTS} and event_date = day)"
COST = f"(select sum(cost_micros) / 1e6 {ADS})"
AD_CLICKS = f"(select sum(clicks) {ADS})"
SIGNUPS = (
    "(select count(*) from raw_signups join raw_page_sessions on web_session_id = session_id"
    " where created_on = day and product_id = product)"
)

BY_DAY_AND_PRODUCT = {
    "visits": VISITS,
    "unique_users": f"(select count(distinct client_id) {SESSIONS})",
    "bounces": BOUNCES,
    "bounce_rate": f"{BOUNCES} / {VISITS}",
    "median_visit_seconds": f"(select median(seconds_on_site) {SESSIONS})",
    "visits_growth": f"{VISITS} / {VISITS.replace('= day', '= day - 7')} - 1",
    "conversions": CONVERSIONS,
    "organic_conversions": f"(select count(*) {EVENTS} and event_date = day and medium = 'organic')",
    "paid_conversions": PAID,
    "cvr": f"{CONVERSIONS} / {VISITS}",
    "revenue": REVENUE,
    "average_order_value": f"{REVENUE} / {CONVERSIONS}",
    "revenue_7d": f"(select sum(value_yen) {EVENTS} and event_date between day - 6 and day)",
    "revenue_month_to_date": f"(select sum(value_yen) {EVENTS} and event_date between datetrunc('month', day) and day)",
    "revenue_after_ads": f"{REVENUE} - {COST}",
    "crm_signups": SIGNUPS,
    "cvr_from_crm": f"{SIGNUPS} / {VISITS}",
    "ad_cost": COST,
    "ad_clicks": AD_CLICKS,
    "cpc": f"{COST} / {AD_CLICKS}",
    "ad_cvr": f"{PAID} / {AD_CLICKS}",
    "cpa": f"{COST} / {PAID}",
    "search_impressions": f"(select sum(impressions) {SEARCH})",
    "search_clicks": f"(select sum(clicks) {SEARCH})",
    "search_ctr": f"(select sum(clicks) / sum(impressions) {SEARCH})",
}


@pytest.fixture(scope="module")
def workspace(demo):
    with Workspace(Project(demo)) as opened:
        yield opened


def test_every_metric_has_its_own_sql(workspace):
    assert set(workspace.catalog.metric_names()) == {*BY_DAY_AND_PRODUCT, "visitor_cvr_7d", "revenue_budget"}


def test_the_budget_is_the_sheets_column_for_the_month(workspace):
    expected = workspace.warehouse.run("select product, sum(feb) * 1000 from revenue_budget_fy2025 group by 1")
    query = MetricQuery(("revenue_budget",), ("product__product_name",), Period.parse("2026-02"))
    assert dict(workspace.metrics.query(query).rows) == dict(expected.rows)


def test_every_type_of_metric_is_shown(workspace):
    types = {metric.type for metric in workspace.catalog.metrics()}
    assert types == {"simple", "ratio", "derived", "cumulative", "conversion"}


@pytest.mark.parametrize("metric", BY_DAY_AND_PRODUCT)
def test_a_metric_by_day_and_product(workspace, metric):
    expected = workspace.warehouse.run(f"""
        select day, name, {BY_DAY_AND_PRODUCT[metric]}
        from (select date '{PERIOD.start}' + n::int as day from range(7) as days (n)),
            (values (1, 'project_a'), (2, 'project_b')) as products (product, name)
    """)
    found = workspace.metrics.query(MetricQuery((metric,), ("metric_time__day", "product__product_name"), PERIOD))
    assert len(expected.rows) == 14
    assert {row[:2]: row[2] for row in found.rows} == pytest.approx({row[:2]: row[2] for row in expected.rows})


def test_a_conversion_belongs_to_the_visitors_last_visit_before_it(workspace):
    expected = workspace.warehouse.run(f"""
        with credited as (
            select event_id, max(earlier.session_date) as day
            from raw_conversion_events
            join raw_page_sessions as own using (session_id)
            join raw_page_sessions as earlier
                on earlier.client_id = own.client_id and event_date - earlier.session_date between 0 and 6
            group by event_id
        )
        select day, count(*) / (select count(*) from raw_page_sessions where session_date = day)
        from credited where day between '{PERIOD.start}' and '{PERIOD.end}' group by day
    """)
    # MetricFlow sees only the visits inside the period, so the period runs on until the last window has closed.
    longer = Period(PERIOD.start, PERIOD.end + timedelta(7))
    found = workspace.metrics.query(MetricQuery(("visitor_cvr_7d",), ("metric_time__day",), longer))
    assert len(expected.rows) == 7
    assert dict(sorted(found.rows)[:7]) == pytest.approx(dict(expected.rows))


def test_a_distinct_count_and_a_median_are_taken_over_the_whole_period(workspace):
    expected = workspace.warehouse.run(
        "select count(distinct client_id), median(seconds_on_site) from raw_page_sessions"
        f" where session_date between '{PERIOD.start}' and '{PERIOD.end}'"
    )
    assert (
        workspace.metrics.query(MetricQuery(("unique_users", "median_visit_seconds"), (), PERIOD)).rows == expected.rows
    )
