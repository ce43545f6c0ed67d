import math

import pytest

from kpi.analyses.comparison import ANALYSIS
from kpi.errors import InputError

JUNE = "day >= '2024-06-01'"


def compare(shop, metric="cvr", period="2024-06", **more):
    return shop.ask(ANALYSIS, metric=metric, period=period, **more)


def test_the_gap_and_its_mix_match_sql_and_a_reversal_is_told(shop):
    shop.fill(
        "update raw_visits set device = if(chance(id, 2) < if(region = 'north', 0.9, 0.3), 'ios', 'android')",
        """update raw_visits
        set paid = (chance(id, 4) < if(region = 'north', 0.05, 0.5) + if(device = 'ios', 0.06, 0))::int""",
    )
    found = compare(shop, between=["iOS", "Android"])
    ios, android = shop.run(f"select avg(paid) from raw_visits where {JUNE} group by device order by device desc")
    mix = shop.number(f"""
        with cells as (
            select device, region, avg(paid) as rate, count(*) / sum(count(*)) over (partition by device) as weight
            from raw_visits where {JUNE} group by device, region)
        select sum((a.weight - b.weight) * (a.rate + b.rate) / 2)
        from cells a join cells b using (region) where a.device = 'ios' and b.device = 'android'""")
    assert [each.value for each in found.sides] == pytest.approx([*ios, *android])
    assert (found.verdict, found.held_equal, found.mix) == ("different", ("visit__region",), pytest.approx(mix))
    assert found.gap < 0 < found.like_for_like == pytest.approx(found.gap - mix)
    assert "other way round" in found.conclusion
    assert shop.page(found).count("<svg") >= 2


def test_the_interval_of_two_segments_is_about_that_of_two_proportions(shop):
    found = compare(shop.fill(), between=["ios"], language="ja")
    variance = shop.number(
        f"select sum(v) from (select var_samp(paid) / count(*) v from raw_visits where {JUNE} group by device)"
    )
    assert found.interval[1] - found.gap == pytest.approx(1.96 * math.sqrt(variance), rel=0.35)
    assert found.verdict != "different"
    assert "それ以外" in shop.page(found)


def test_an_experiments_variance_is_that_of_its_users_and_not_of_their_visits(shop):
    found = compare(shop.fill("delete from raw_visits where day < '2024-03-10'"), by=["arm"], period=None)
    arms = shop.run("""
        with users as (select arm, user_id, sum(paid) y, count(*) n from raw_visits group by all),
        rates as (select *, sum(y) over (partition by arm) / sum(n) over (partition by arm) r from users)
        select count(*), var_samp(y - r * n) / avg(n) ^ 2 / count(*) from rates group by arm order by arm desc""")
    assert [(each.segment["visit__arm"], each.units) for each in found.sides] == [
        ("new_page", arms[0][0]),
        ("control", arms[1][0]),
    ]
    assert (found.experiment.entity, found.experiment.planned_share) == ("user", 0.5)
    assert found.interval[1] - found.gap == pytest.approx(1.96 * math.sqrt(arms[0][1] + arms[1][1]), rel=0.005)


def test_revenue_is_per_user_assigned_and_not_per_buyer(shop):
    shop.fill("update raw_visits set paid = 0 where arm = 'new_page' and chance(user_id, 9) < 0.3")
    found = compare(shop, "revenue", by=["arm"])
    arms = shop.run(f"""select avg(y), var_samp(y) / count(*)
        from (select arm, sum(paid * amount) y from raw_visits where {JUNE} group by arm, user_id)
        group by arm order by arm desc""")
    assert (found.verdict, found.per_unit) == ("different", True)
    assert found.gap == pytest.approx(arms[0][0] - arms[1][0])
    assert found.interval[1] - found.gap == pytest.approx(1.96 * math.sqrt(arms[0][1] + arms[1][1]), rel=0.005)


def test_an_arm_that_lost_users_is_not_trusted(shop):
    found = compare(
        shop.fill("delete from raw_visits where arm = 'new_page' and chance(user_id, 9) < 0.18"), by=["arm"]
    )
    assert (found.verdict, found.experiment.planned_share) == ("invalid", None)


def test_a_distinct_count_is_not_added_up_over_days(shop):
    users = shop.fill().number(f"select count(distinct user_id) from raw_visits where {JUNE} and region = 'east'")
    assert compare(shop, "users", between=["east,west"]).sides[0].value == users


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({}, "Name two segments"),
        ({"between": ["ios", "andriod"]}, "Did you mean android"),
        ({"between": ["ios", "north"]}, "No one dimension"),
        ({"between": ["ios", "IOS"]}, "Two different values"),
        ({"by": ["device"], "between": ["x' or '1'='1", "ios"]}, "has no value"),
        ({"by": ["metric_time__day"]}, "is a time"),
    ],
)
def test_sides_that_cannot_be_compared_are_refused_with_the_reason(shop, asked, message):
    with pytest.raises(InputError, match=message):
        compare(shop.fill(), **asked)
