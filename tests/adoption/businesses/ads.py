from tests.adoption.businesses import Business, Question

MAY = "date_day between '2025-05-01' and '2025-05-31'"

ADS = Business(
    tables={
        "ad_performance": """
            with shown as (
                select date '2025-01-01' + d::int as date_day, c as campaign_id, device, d * 100 + c * 2 + k as i,
                    (500 + 400 * c + upto(900, d * 100 + c * 2 + k, 1)) as impressions
                from range(180) a(d), range(12) b(c), (values ('mobile', 0), ('desktop', 1)) v(device, k)
            ), clicked as (select *, (impressions * (0.01 + 0.04 * r(i, 2)))::int as clicks from shown)
            select date_day, campaign_id, 'Campaign ' || campaign_id as campaign_name,
                pick(['google', 'meta', 'tiktok'], campaign_id, 3) as platform, device,
                    weekofyear(date_day) as iso_wk_nr,
                impressions, clicks, (impressions * 0.8)::int as reach, round(clicks * (0.4 + r(i, 4)), 2) as spend,
                (clicks * 0.1 * r(i, 5))::int as conversions, round(clicks * 4 * r(i, 5), 2) as conversion_value,
                round(100.0 * clicks / impressions, 3) as ctr, round(1 + 3 * r(i, 6), 1) as avg_position
            from clicked
        """,
    },
    questions=[
        Question(
            "spend",
            f"select platform, sum(spend) from ad_performance where {MAY} group by 1",
            "2025-05-01..2025-05-31",
            "platform",
        ),
        Question("CTR", "select device, sum(clicks) / sum(impressions) from ad_performance group by 1", by="device"),
        Question("CPC", f"select sum(spend) / sum(clicks) from ad_performance where {MAY}", "2025-05-01..2025-05-31"),
        Question(
            "ROAS",
            "select campaign_name, sum(conversion_value) / sum(spend) from ad_performance group by 1",
            by="campaign_name",
        ),
        Question(
            "cost per acquisition",
            "select sum(spend) / sum(conversions) from ad_performance where device = 'mobile'",
            where="device = 'mobile'",
        ),
        Question("CPM", "select 1000 * sum(spend) / sum(impressions) from ad_performance"),
    ],
    dimensions={"spend": "campaign_name platform device"},
    metrics="""
        impressions clicks spend conversions conversion_value ctr average_position cpc cpm conversion_rate cpa roas
    """,
)
