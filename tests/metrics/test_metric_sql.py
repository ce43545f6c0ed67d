"""Metric SQL gives the rows of SQL written separately, or a refusal that says what to write."""

from contextlib import suppress
from random import Random

import pytest

from kpi.errors import InputError
from kpi.warehouse import WarehouseError
from tests.metrics.statements import garbled

BY_CHANNEL = "select channel, count(*) as n from visits group by 1"
PAIRS = [
    ("-- all\nselect visits from metrics;", "select count(*) from visits"),
    ("select route__channel, visits from metrics order by 1", f"{BY_CHANNEL} order by 1"),
    ("SELECT m.Channel, m.VISITS FROM Metrics m GROUP BY channel ORDER BY 1", f"{BY_CHANNEL} order by 1"),
    (
        "select coalesce(channel, 'none') as way, revenue as r from metrics group by way having r > 8000 order by way",
        "select coalesce(channel, 'none'), sum(amount) as r from orders group by 1 having r > 8000 order by 1",
    ),
    (
        "select channel from metrics having orders > 200",
        "select channel from orders group by 1 having count(*) > 200",
    ),
    (
        "select visitors from metrics where channel = 'web' or channel = 'app' and metric_time__day < '2025-01-02'",
        "select count(distinct customer_id) from visits "
        "where channel = 'web' or channel = 'app' and visited_at < '2025-01-02'",
    ),
    (
        "select visits from metrics where metric_time__week = '2025-03-03'",
        "select count(*) from visits where visited_at::date between '2025-03-03' and '2025-03-09'",
    ),
    (
        "select month, revenue - lag(revenue) over (order by month) from metrics order by month",
        "select m, r - lag(r) over (order by m) "
        "from (select date_trunc('month', ordered_at)::date as m, sum(amount) as r from orders group by 1) order by m",
    ),
    (
        "with orders as (select channel, orders from metrics) select avg(orders) from orders",
        "select avg(n) from (select channel, count(*) as n from orders group by 1)",
    ),
    (
        "select visits from metrics where channel in (select channel from metrics order by revenue desc limit 1)",
        "select count(*) from visits "
        "where channel = (select channel from orders group by 1 order by sum(amount) desc limit 1)",
    ),
    (
        "select visits from metrics union all select orders from metrics order by 1",
        "select count(*) from visits union all select count(*) from orders order by 1",
    ),
]


@pytest.mark.parametrize(("metric_sql", "plain_sql"), PAIRS)
def test_rows_agree_with_plain_sql(layer, raw, metric_sql, plain_sql):
    assert layer.sql(metric_sql).rows == raw(plain_sql) != []


@pytest.mark.parametrize(
    ("sql", "hint"),
    [
        ("select * from metrics", "Name them"),
        ("select avg(order_rate) from metrics", "already aggregated.*select DIMENSION, order_rate"),
        ("select count(*) from visits", "metrics built on visits are .*order_rate"),
        ("select * from days", "No metric is built on days"),
        ("select revenu from metrics", "Did you mean revenue"),
        ("select teir, revenue from metrics", "Did you mean .*tier"),
        ("select purchase__coupon, visits, orders from metrics", "of orders, but not of visits"),
        ("select channel from metrics where visits > 1 order by visits", "HAVING"),
        ('select visits from metrics where channel = "web"', "single quotes"),
        ("select date_trunc('week', metric_time__day), visits from metrics", "select metric_time__week"),
        ("select visits from metrics group by channel", "not selected"),
        ("select channel, visits from metrics group by rollup (channel)", "UNION ALL"),
        ("select visits from metrics, metrics as b", "stand alone"),
        ("select visits from metrics where metric_time__day = '2025-02-30'", "not a day"),
        ("select visits from metrics where channel = :way", "--param way="),
        ("select revenue_7d from metrics", "Group it by metric_time__day"),
        (" union all ".join(["select visits from metrics"] * 21), "more than 20 times"),
    ],
    ids=lambda text: text[:50],
)
def test_a_refusal_says_what_to_write(layer, sql, hint):
    with pytest.raises(InputError, match=hint):
        layer.compile_sql(sql)


def test_a_subquery_in_a_filter_can_not_see_the_rows_behind_a_metric(layer):
    with pytest.raises(WarehouseError, match=r"amount|revenue"):
        layer.sql("select revenue from metrics where exists (select 1 where amount > 90 or __revenue > 90)")


def test_garbled_sql_gives_rows_or_a_message(layer):
    random, answered = Random(1), 0
    for _ in range(300):
        with suppress(InputError, WarehouseError):
            answered += bool(layer.sql(garbled(random.choice(PAIRS)[0], random)).columns)
    assert 0 < answered < 300
