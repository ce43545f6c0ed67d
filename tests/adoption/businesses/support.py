from tests.adoption.businesses import Business, Question

APRIL = "2025-04-01..2025-04-30"

SUPPORT = Business(
    tables={
        "agents": """
            select i as id, 'Agent ' || i as full_name, pick(['billing', 'tech', 'general'], i, 1) as team
            from range(15) t(i)
        """,
        "tickets": """
            with opened as (
                select i, timestamp '2025-01-01' + to_minutes(upto(180 * 1440, i, 1)) as created_at, r(i,
                    2) < 0.9 as done
                from range(7000) t(i)
            )
            select i as id, created_at, case when done then created_at + to_minutes(30 + upto(4000, i, 3)) end
                as resolved_at,
                created_at + interval 5 day as updated_at, upto(15, i, 4) as agent_id,
                'u' || upto(3000, i, 5) || '@example.com' as requester_email, 'About ' || i as subject,
                pick(['email', 'chat', 'phone'], i, 6) as channel, 1 + upto(4, i, 7) as priority,
                case when done then 'solved' else pick(['open', 'pending'], i, 8) end as status,
                2 + upto(240, i, 9) as first_response_minutes,
                case when done and r(i, 10) < 0.4 then 1 + upto(5, i, 11) end as feedback,
                case when done then r(i, 12) < 0.12 end as sla_breached, upto(100, i, 13) < 7 as is_escalated
            from opened
        """,
    },
    questions=[
        Question(
            "tickets", "select channel, count(*) from tickets where month(created_at) = 4 group by 1", APRIL, "channel"
        ),
        Question("resolved tickets", "select count(*) from tickets where month(resolved_at) = 4", APRIL),
        Question(
            "first response time",
            "select team, avg(first_response_minutes) from tickets join agents on agents.id = agent_id group by 1",
            by="team",
        ),
        Question(
            "resolution time",
            "select priority, avg(epoch(resolved_at - created_at)) / 3600 from tickets group by 1",
            by="priority",
        ),
        Question("SLA breach rate", "select avg(sla_breached::int) from tickets where month(created_at) = 4", APRIL),
        Question("feedback", "select avg(feedback) from tickets"),
    ],
    dimensions={"tickets": "channel priority status team agent_id"},
    metrics="""
        tickets average_first_response_minutes average_feedback resolved_tickets average_hours_to_resolution
        sla_breached_tickets sla_breach_rate escalated_tickets escalation_rate resolution_rate
    """,
)
