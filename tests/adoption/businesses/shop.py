from tests.adoption.businesses import Business, Question

MARCH = "ordered_at >= '2025-03-01' and ordered_at < '2025-04-01'"

SHOP = Business(
    tables={
        "products": """
            select i as product_id, 'Product ' || i as product_name, pick(['food', 'drink', 'goods'], i, 1) as category,
                (3 + upto(20, i, 2))::decimal(10, 2) as list_price
            from range(30) t(i)
        """,
        "orders": """
            with placed as (
                select i, timestamp '2024-10-01' + to_minutes(upto(273 * 1440, i, 1)) as ordered_at
                    from range(14000) t(i)
            )
            select i as order_id, upto(2500, i, 2) as customer_id, 1 + upto(6, i, 3) as store_id, ordered_at,
                week(ordered_at) as week_number, month(ordered_at) as mth, dayname(ordered_at) as tag,
                pick(['web', 'web', 'app', 'counter'], i, 4) as channel,
                case when r(i, 5) < 0.06 then 'cancelled' else pick(['shipped', 'delivered'], i, 6) end as status,
                r(i, 7) < 0.1 as is_gift, (10 + 70 * r(i, 8))::decimal(10, 2) as order_total,
                (4 + 20 * r(i, 9))::decimal(10, 2) as order_cost, timestamp '2025-07-01' as _loaded_at
            from placed
        """,
        "order_items": """
            select order_id * 3 + n as order_item_id, order_id, upto(30, order_id * 3 + n, 1) as product_id, ordered_at,
                1 + upto(4, order_id * 3 + n, 2) as quantity, order_total,
                (2 + 20 * r(order_id * 3 + n, 3))::decimal(10, 2) as line_amount
            from orders, range(3) t(n) where n <= upto(3, order_id, 10)
        """,
        "customers": """
            select customer_id, 'Name ' || customer_id as name, 'c' || customer_id || '@example.com' as login,
                pick(['north', 'south', 'west'], customer_id, 1) as region, min(ordered_at) as first_ordered_at,
                max(ordered_at) as last_ordered_at, count(*) as number_of_orders, sum(order_total) as total_spent
            from orders group by 1
        """,
        "sales_budget": """
            select (date '2024-10-01' + to_months(m))::date as month, channel,
                case channel when 'web' then 35000 else 18000 end + 100 * m as amount
            from range(12) t(m), (values ('web'), ('app'), ('counter')) c(channel)
        """,
    },
    questions=[
        Question("revenue", f"select sum(order_total) from orders where {MARCH}", "2025-03-01..2025-03-31"),
        Question("orders", "select store_id, count(*) from orders group by 1", by="store"),
        Question(
            "average order value",
            f"select region, avg(order_total) from orders join customers using (customer_id) where {MARCH} group by 1",
            "2025-03-01..2025-03-31",
            by="region",
        ),
        Question(
            "cancellation rate", "select channel, avg((status = 'cancelled')::int) from orders group by 1", by="channel"
        ),
        Question(
            "new customers",
            "select date_trunc('month', first_ordered_at)::date, count(*) from customers group by 1",
            by="month",
        ),
        Question(
            "sales budget", "select sum(amount) from sales_budget where month = '2025-03-01'", "2025-03-01..2025-03-31"
        ),
        Question("gross margin", "select 1 - sum(order_cost) / sum(order_total) from orders"),
    ],
    dimensions={"orders": "channel status is_gift store_id region"},
    metrics="""
        orders order_total order_cost cancelled_orders cancellation_rate distinct_customers gross_profit
        average_order_value gross_margin order_items order_item_quantity line_amount new_customers sales_budget
    """,
    plans={"order_total": "sales_budget"},
)
