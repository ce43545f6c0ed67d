from tests.adoption.businesses import Business, Question

Q2 = "2025-04-01..2025-06-30"

MARKETPLACE = Business(
    tables={
        "dim_hosts": """
            select i as host_id, 'Host ' || i as name, r(i, 1) < 0.2 as is_superhost,
                date '2024-01-01' + upto(500, i, 2) as joined_on, upto(50000, i, 3) as total_earnings
            from range(200) t(i)
        """,
        "dim_listings": """
            select i as listing_id, upto(200, i, 1) as host_id, pick(['Lisbon', 'Osaka', 'Austin'], i, 2) as city,
                40 + upto(200, i, 3) as nightly_price, 30 + 10 * r(i, 4) as latitude
            from range(500) t(i)
        """,
        "fct_bookings": """
            with booked as (
                select i, timestamp '2024-12-01' + to_minutes(upto(212 * 1440, i, 1)) as booked_at,
                    upto(500, i, 2) as listing_id, 1 + upto(5, i, 3) as nights, pick(['EUR', 'JPY', 'USD'], i,
                        4) as currency
                from range(9000) t(i)
            )
            select i as booking_id, booked_at, booked_at::date + upto(60, i, 5) as check_in_date, listing_id, host_id,
                upto(4000, i, 6) as guest_id, nights, currency, nights * nightly_price * 1.0 as amount_usd,
                nights * nightly_price * case currency when 'JPY' then 150.0 else 1 end as amount,
                round(nights * nightly_price * (0.1 + 0.05 * r(i, 7)), 2) as service_fee_usd,
                (r(i, 8) < 0.08)::int as is_cancelled, case when r(i, 9) < 0.5 then 3 + upto(3, i, 10) end
                    as review_rating
            from booked join dim_listings using (listing_id)
        """,
    },
    questions=[
        Question(
            "GMV",
            "select city, sum(amount_usd) from fct_bookings join dim_listings using (listing_id) "
            "where quarter(booked_at) = 2 group by 1",
            Q2,
            "city",
        ),
        Question(
            "bookings", "select date_trunc('month', booked_at)::date, count(*) from fct_bookings group by 1", by="month"
        ),
        Question(
            "take rate",
            "select sum(service_fee_usd) / sum(amount_usd) from fct_bookings where quarter(booked_at) = 2",
            Q2,
        ),
        Question("cancellation rate", "select currency, avg(is_cancelled) from fct_bookings group by 1", by="currency"),
        Question("active guests", "select count(distinct guest_id) from fct_bookings where quarter(booked_at) = 2", Q2),
        Question("average booking value", "select avg(amount_usd) from fct_bookings"),
    ],
    metrics="""
        bookings nights booking_amount service_fee average_review_rating cancelled_bookings cancellation_rate
        distinct_hosts distinct_guests average_booking_value take_rate new_hosts
    """,
)
