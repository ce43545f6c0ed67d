from tests.adoption.businesses import Business, Question

SUBSCRIPTIONS = Business(
    tables={
        "dim_accounts": """
            select i as account_id, 'Company ' || i as account_name, 'a' || i || '@example.com' as billing_email,
                pick(['smb', 'smb', 'mid', 'enterprise'], i, 1) as segment,
                date '2023-01-01' + upto(900, i, 2) as signed_up_on, 4 + upto(40, i, 3) as months_paid,
                upto(9000, i, 4) as lifetime_revenue
            from range(900) t(i)
        """,
        "fct_mrr": """
            with months as (
                select account_id, n, n = months_paid as is_churned, n = 0 as is_new,
                    (date_trunc('month', signed_up_on) + to_months(n))::date as date_month,
                    pick(['basic', 'pro', 'scale'], account_id, 5) as plan,
                    case when n < months_paid then 1 + upto(9, account_id, 6) + n // 9 else 0 end as seats
                from dim_accounts, range(45) t(n) where n <= months_paid
            )
            select account_id || '-' || n as id, date_month, account_id, plan, seats, seats * 25.0 as mrr,
                seats * 3 as licensed_gb, is_new, is_churned,
                case when is_new then seats * 25.0 else 0 end as new_mrr,
                case when is_churned then 25.0 * lag(seats) over (partition by account_id order by n) else 0 end
                    as churned_mrr
            from months where date_month < '2025-07-01'
        """,
        "fct_invoices": """
            select row_number() over (order by id) as invoice_id, account_id,
                date_month + account_id::int % 28 as invoiced_on,
                (mrr * 100)::int as amount_cents,
                case when r(account_id * 50 + month(date_month), 7) < 0.04 then 'failed' else 'paid' end as status
            from fct_mrr where mrr > 0
        """,
        "mrr_targets": """
            select (date '2025-01-01' + to_months(m))::date as month, 70000 + 2500 * m as target_mrr from range(12) t(m)
        """,
    },
    questions=[
        Question("MRR", "select sum(mrr) from fct_mrr where date_month = '2025-03-01'", "2025-01-01..2025-03-31"),
        Question("MRR", "select date_month, sum(mrr) from fct_mrr group by 1", by="month"),
        Question(
            "MRR",
            "select segment, sum(mrr) from fct_mrr join dim_accounts using (account_id) "
            "where date_month = '2025-06-01' group by 1",
            by="segment",
        ),
        Question(
            "churn rate",
            "select (select count(*) from fct_mrr where is_churned and date_month = '2025-05-01') / count(*) "
            "from fct_mrr where date_month = '2025-04-01' and mrr > 0",
            "2025-05-01..2025-05-31",
        ),
        Question(
            "active accounts",
            "select plan, count(*) from fct_mrr where date_month = '2024-12-01' and mrr > 0 group by 1",
            "2024-01-01..2024-12-31",
            by="plan",
        ),
        Question(
            "new MRR", "select sum(mrr) from fct_mrr where is_new and year(date_month) = 2024", "2024-01-01..2024-12-31"
        ),
        Question("licensed GB", "select sum(licensed_gb) from fct_mrr where date_month = '2025-06-01'"),
        Question(
            "target MRR", "select target_mrr from mrr_targets where month = '2025-06-01'", "2025-04-01..2025-06-30"
        ),
        Question("revenue", "select sum(amount_cents) / 100 from fct_invoices"),
    ],
    metrics="""
        invoices invoice_amount failed_invoices failure_rate distinct_accounts average_invoice_value seats mrr
        licensed_gb new_mrr churned_mrr churned_accounts churn_rate new_accounts active_accounts arpa account_signups
        target_mrr
    """,
    plans={"mrr": "target_mrr"},
)
