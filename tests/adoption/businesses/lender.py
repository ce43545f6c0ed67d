"""A lender with a sales team: a package's table of deals, rates with no telling name, and a headcount."""

from tests.adoption.businesses import Business, Question

LENDER = Business(
    tables={
        "crm__opportunities": """
            with deals as (
                select i, pick(['Closed Won', 'Closed Lost', 'Closed Lost', 'Negotiation'], i, 1) as stage_name
                from range(1500) t(i)
            )
            select 'O' || i as opportunity_id, date '2024-07-01' + upto(360, i, 2) as created_date, stage_name
            from deals
        """,
        "loans": """
            with lent as (
                select i, date '2024-01-01' + upto(540, i, 1) as day, round(1000 + 20000 * r(i, 2) ^ 2) as principal
                from range(2000) t(i)
            )
            select i as loan_id, day as originated_on, principal,
                round(principal * (date '2025-07-01' - day) / 700, 2) as repaid, 550 + upto(300, i, 3) as fico,
                pick([12, 24, 36], i, 4) as term_months, r(i, 5) < 0.03 as is_defaulted
            from lent
        """,
        "staff_by_month": """
            select (date '2024-01-01' + to_months(m))::date as month_start, department, 20 + m + 7 * k as employees,
                upto(4, m * 3 + k, 1) as hires
            from range(18) a(m), (values ('risk', 0), ('ops', 1), ('sales', 2)) v(department, k)
        """,
    },
    questions=[
        Question(
            "win rate",
            "select avg((stage_name = 'Closed Won')::int) from crm__opportunities where stage_name like 'Closed%'",
        ),
        Question(
            "principal", "select sum(principal) from loans where year(originated_on) = 2024", "2024-01-01..2024-12-31"
        ),
        Question("default rate", "select avg(is_defaulted::int) from loans"),
        Question("FICO", "select avg(fico) from loans"),
        Question(
            "employees",
            "select sum(employees) from staff_by_month where month_start = '2025-03-01'",
            "2025-01-01..2025-03-31",
        ),
        Question("hires", "select sum(hires) from staff_by_month"),
    ],
    metrics="""
        opportunities won_opportunities win_rate lost_opportunities loss_rate loans principal average_fico
        average_term_months defaulted_loans default_rate employees hires
    """,
)
