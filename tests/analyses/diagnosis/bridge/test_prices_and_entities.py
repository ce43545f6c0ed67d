"""Price, volume and mix, and who came and went, against SQL written separately."""

import pytest

from tests.analyses.diagnosis.bridge.shop import total

NOW, THEN = "day between '2024-06-03' and '2024-06-30'", "day between '2024-05-06' and '2024-06-02'"
WEEKS = {"period": "2024-06-03..2024-06-30", "against": "previous"}


@pytest.mark.parametrize("by", [None, ["item"]])
def test_price_volume_and_mix(shop, by):
    shop.fill(
        f"update raw_sales set amount = amount * 1.2 where {NOW} and item = 'cup'",
        f"delete from raw_sales where {NOW} and item = 'pot' and id % 3 = 0",
        f"update raw_sales set item = 'kettle', amount = 55 where {NOW} and id % 40 = 1",
        "update raw_sales set item = 'spoon', amount = 2 where day < '2024-06-03' and id % 9 = 0",
    )
    (wanted,) = shop.run(f"""
        with items as (
            select item, sum(amount) filter ({THEN}) a0, sum(units) filter ({THEN}) q0,
                sum(amount) filter ({NOW}) a1, sum(units) filter ({NOW}) q1
            from raw_sales group by 1
        ), kept as (
            select *, a0 / q0 p0, a1 / q1 p1, sum(q0) over () t0, sum(q1) over () t1 from items where q0 + q1 > 0
        )
        select sum((t1 - t0) * (q0 / t0 + q1 / t1) / 2 * (p0 + p1) / 2), sum((p1 - p0) * (q0 + q1) / 2),
            sum((q1 / t1 - q0 / t0) * (t0 + t1) / 2 * (p0 + p1) / 2),
            (select sum(a1) from items where a0 is null), (select -sum(a0) from items where a1 is null)
        from kept""")
    found = shop.diagnose("revenue", by=by, **WEEKS)
    assert [total(found, each) for each in ("volume", "price", "mix", "new", "lost")] == pytest.approx(wanted)
    assert total(found, "new", item="kettle") == pytest.approx(wanted[3])
    assert "units" in found.comparison.note
    assert "Bennet" in found.comparison.note


def test_a_balance_tells_reactivation_from_new(shop):
    shop.run("""create or replace table raw_subscriptions as
        select (date '2023-01-01' + to_months(m::int))::date as month, c::int as customer_id,
            (10 * (1 + hash(c, m // (1 + c % 4)) % 5) * (hash(m, c, 1) % 9 > 0)::int)::double as mrr
        from range(18) months(m), range(300) customers(c) where m >= c // 17 and hash(c, m) % 7 > 0""")
    wanted = shop.run("""
        with now as (from raw_subscriptions where month = '2024-06-01' and mrr > 0),
            was as (from raw_subscriptions where month = '2024-05-01' and mrr > 0)
        select case
                when now.mrr is null then 'lost' when now.mrr > was.mrr then 'growing'
                when now.mrr < was.mrr then 'shrinking'
                when customer_id in (select customer_id from raw_subscriptions where month < '2024-05-01' and mrr > 0)
                then 'reactivated' else 'new' end,
            count(*), sum(coalesce(now.mrr, 0) - coalesce(was.mrr, 0))
        from now full join was using (customer_id) where now.mrr is distinct from was.mrr group by 1""")
    assert len(wanted) == 5
    for against in ("previous", "usual"):
        found = shop.diagnose("mrr", against=against)
        assert sorted((each.label, each.count, each.amount) for each in found.comparison.lines if each.count) == sorted(
            wanted
        )
        assert total(found) == pytest.approx(found.actual - found.expected)
        assert " lost (" in found.conclusion


def test_the_largest_entities_are_named_unless_they_are_personal(shop):
    shop.fill(f"delete from raw_sales where {NOW} and customer_id = 1")
    named = shop.diagnose("orders", by=["customer"], **WEEKS)
    lost = next(line for line in named.comparison.lines if "lost" in line.effects)
    ((orders,),) = shop.run(f"select count(*) from raw_sales where {THEN} and customer_id = 1")
    assert (lost.largest[0].name, lost.largest[0].before, lost.largest[0].after) == ("Firm 1", orders, 0)
    counted = shop.diagnose("orders", by=["buyer"], **WEEKS)
    assert [(each.count, each.amount) for each in counted.comparison.lines] == [
        (each.count, each.amount) for each in named.comparison.lines
    ]
    assert "@example.com" not in counted.model_dump_json()
