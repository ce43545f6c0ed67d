"""The data holds what docs/demo.md says that it does."""

import statistics
from datetime import date, timedelta

import pytest

from kpi.project import Project
from kpi.workspace import Workspace

VISITS = "fct_visits left join (select visit_id, true as converted from fct_conversions) using (visit_id)"
CVR = "count(converted) / count(*)"


@pytest.fixture(scope="module")
def rows(demo):
    with Workspace(Project(demo)) as workspace:
        yield lambda sql: workspace.warehouse.run(sql).rows


@pytest.fixture
def weeks(rows):
    """The value in the week before `monday`, and in the week from it."""

    def measure(monday, value, where="true", table=VISITS, day="visit_date"):
        found = rows(f"""
            select {value} from {table}
            where {where} and {day} between date '{monday}' - 7 and date '{monday}' + 6
            group by {day} >= '{monday}' order by {day} >= '{monday}'
        """)
        return [row[0] for row in found]

    return measure


def change(before_and_after):
    before, after = before_and_after
    return after / before - 1


def test_the_rows_are_always_the_same(rows):
    assert rows("select count(*), sum(visit_id), min(visit_date), max(visit_date) from fct_visits") == [
        (928_440, 50_162_801_232_659, date(2024, 1, 1), date(2026, 3, 15))
    ]
    assert rows("select sum(impressions * category_id) from fct_search") == [(38_264_420,)]


def test_an_ordinary_rate_varies_as_chance_would_have_it(rows):
    ordinary = "campaign_id = 1 and visit_date < '2025-07-01'"
    days = rows(f"select count(*), {CVR} from {VISITS} where {ordinary} group by visit_date")
    scores = [(rate - 0.51) / (0.51 * 0.49 / visits) ** 0.5 for visits, rate in days]
    assert statistics.mean(scores) == pytest.approx(0, abs=0.15)
    assert statistics.stdev(scores) == pytest.approx(1, abs=0.1)


def test_the_release(weeks):
    page = "product_id = 1 and category_id = 1"
    assert change(weeks("2026-03-09", CVR, "product_id = 1")) < -0.12
    assert change(weeks("2026-03-09", CVR, f"{page} and channel = 'organic'")) < -0.7
    assert (
        abs(change(weeks("2026-03-09", CVR, "product_id = 1 and not (category_id = 1 and channel = 'organic')"))) < 0.06
    )
    assert change(weeks("2026-03-09", "sum(clicks) / sum(impressions)", page, "fct_search", "search_date")) < -0.2


def test_the_broken_tracking(weeks):
    assert [round(rate * 100) for rate in weeks("2025-09-01", CVR, "campaign_id = 1")] == [51, 5]
    cost = weeks("2025-09-01", "sum(cost_yen)", "campaign_id = 1", "fct_ad_spend", "spend_date")
    assert round(change(cost) * 100) == -34
    signups = weeks("2025-09-01", "count(*)", "campaign_id = 1", "fct_crm_signups", "signup_date")
    assert signups[1] / weeks("2025-09-01", "count(*)", "campaign_id = 1")[1] == pytest.approx(0.51, abs=0.06)


def test_the_flood(weeks):
    assert change(weeks("2025-10-20", CVR, "product_id = 1")) < -0.2
    assert change(weeks("2025-10-20", "count(*)", "product_id = 1 and channel = 'social'")) > 4
    assert abs(change(weeks("2025-10-20", CVR, "product_id = 1 and channel <> 'social'"))) < 0.06
    assert weeks("2025-10-20", CVR, "product_id = 1 and channel = 'social'")[1] == pytest.approx(0.016, abs=0.005)


def test_the_flu_wave_is_far_above_earlier_winters(weeks):
    assert change(weeks("2026-01-26", "count(*)", "category_id = 2")) > 1.3
    assert abs(change(weeks("2025-01-27", "count(*)", "category_id = 2"))) < 0.15
    assert abs(change(weeks("2026-01-26", "count(*)", "category_id <> 2"))) < 0.08


@pytest.mark.parametrize("year", [2024, 2025])
def test_new_year_dips(weeks, year):
    assert change(weeks(date(year + 1, 1, 1) - timedelta(3), "count(*)")) < -0.25


def test_the_loader_drops_one_day_of_one_source(rows):
    missing = "select date_day from dim_days except select {} from {}"
    assert rows(missing.format("conversion_date", "fct_conversions")) == [(date(2025, 7, 16),)]
    assert rows(missing.format("signup_date", "fct_crm_signups")) == []
