"""A team that has defined its metrics for Lightdash, on a table with awkward column names."""

from tests.adoption.businesses import Business, Question

LIGHTDASH = Business(
    tables={
        "buyers": "select i as buyer_id, pick(['gold', 'basic'], i, 1) as tier from range(40) t(i)",
        "payments": """
            select i as payment_id, date '2025-01-01' + upto(120, i, 1) as created_on,
                date '2025-01-03' + upto(120, i, 1) as booked_on, upto(40, i, 2) as buyer_id,
                pick(['paid', 'paid', 'void', null, 'it''s late'], i, 3) as state, r(i, 4) < 0.1 as is_test,
                round(100 * r(i, 5), 2) as amount, round(5 * r(i, 6), 2) as tip, 'p' || i || '@example.com' as email,
                pick(['card', 'cash'], i, 7) as "Pay Method", pick(['a', 'b', 'c'], i, 8) as pay_method,
                r(i, 9) * 10 as "Net Fee", r(i, 10) * 20 as net_fee, pick(['x', 'y'], i, 11) as tier,
                pick(['p', 'q'], i, 12) as payment, pick(['m', 'n'], i, 13) as payments
            from range(2000) t(i)
        """,
    },
    schema="""
version: 2
models:
  - name: payments
    config:
      meta:
        default_time_dimension: {field: booked_on, interval: DAY}
        metrics:
          takings_per_payment: {type: number, sql: "${takings} / NULLIF(${payment_count}, 0)", format: usd}
          tip_share: {type: number, sql: "${tips} * 1.0 / (${tips} + ${takings})", format: "0.0%"}
          growth: {type: percent_of_previous, sql: "${takings}"}
          raw: {type: number, sql: "SUM(${TABLE}.amount)"}
          foreign: {type: sum, sql: "${buyers.buyer_id}"}
    columns:
      - name: payment_id
        config: {meta: {metrics: {payment_count: {type: count_distinct}}}}
      - name: state
      - name: state
        config: {meta: {dimension: {label: Payment state}}}
      - name: email
        config: {meta: {metrics: {payers: {type: count_distinct}, last_payer: {type: max}}}}
      - name: booked_on
        config: {meta: {metrics: {last_payment: {type: max}}}}
      - name: tip
        config:
          meta:
            metrics:
              tips: {type: sum}
              top_tips: {type: percentile, percentile: 90}
              gold_tips: {type: sum, filters: [{buyers.tier: gold}]}
              recent_tips: {type: sum, filters: [{booked_on: inThePast 7 days}]}
      - name: amount
        config:
          meta:
            additional_dimensions:
              with_tip: {type: number, sql: "${amount} + ${TABLE}.tip"}
            metrics:
              takings:
                type: sum
                label: Net takings
                format: usd
                filters: [{state: "!void"}, {is_test: "false"}]
              large_payments: {type: count, filters: [{with_tip: ">= 50"}, {state: [paid, "it's late"]}]}
              late_amount: {type: average, sql: "${with_tip}", filters: [{state: "%late"}]}
""",
    questions=[
        Question(
            "Net takings",
            "select sum(amount) from payments where state is distinct from 'void' and not is_test and "
            "month(booked_on) = 2",
            "2025-02-01..2025-02-28",
        ),
        Question(
            "takings_per_payment",
            "select sum(amount) filter (state is distinct from 'void' and not is_test) / count(*) from payments",
        ),
        Question(
            "tip_share",
            "select sum(tip) / (sum(tip) + sum(amount) filter (state is distinct from 'void' and not "
            "is_test)) from payments",
        ),
        Question("large_payments", "select count(*) from payments where amount + tip >= 50 and state != 'void'"),
        Question("late_amount", "select avg(amount + tip) from payments where state = 'it''s late'"),
        Question("gold_tips", "select sum(tip) from payments join buyers using (buyer_id) where buyers.tier = 'gold'"),
        Question("top_tips", "select quantile_cont(tip, 0.9) from payments"),
        Question("payers", "select count(distinct email) from payments"),
        Question("net_fee", 'select "Pay Method", sum("Net Fee") from payments group by 1', by="pay_method"),
    ],
    metrics="""
        payment_count payers tips top_tips gold_tips takings large_payments late_amount takings_per_payment tip_share
        net_fee payment_net_fee distinct_buyers
    """,
)
