{# What really happened on the site. Each source in loaders.sql sees a part of it, with faults of its own. #}

{# The CTE `traffic`: visits and their chance of converting, by day, stream of traffic and category. #}
{% macro simulated_traffic() %}
    days as {{ once() }} ({{ simulated_days() }}),

    -- daily_visits is the level at the start. stream_cvr is in ten-thousandths, and cpc in yen.
    streams as ({{ literal_rows(
        ['stream_id', 'product_id', 'channel', 'engine', 'campaign_id', 'daily_visits', 'stream_cvr', 'cpc'],
        [
            [1, 1, 'organic', 'google', none, 330, 1500, none],
            [2, 1, 'organic', 'yahoo', none, 100, 1500, none],
            [3, 1, 'direct', none, none, 90, 1600, none],
            [4, 1, 'social', none, none, 60, 150, none],
            [5, 1, 'email', none, none, 30, 1800, none],
            [6, 1, 'paid_search', none, 1, 60, 5150, 620],
            [7, 1, 'paid_search', none, 2, 70, 1100, 180],
            [8, 2, 'organic', 'google', none, 100, 900, none],
            [9, 2, 'organic', 'yahoo', none, 30, 900, none],
            [10, 2, 'direct', none, none, 40, 1100, none],
            [11, 2, 'social', none, none, 30, 150, none],
            [12, 2, 'email', none, none, 15, 1300, none],
            [13, 2, 'paid_search', none, 3, 35, 1000, 130],
            [14, 2, 'social', none, 4, 80, 150, 45],
        ]
    ) }}),

    -- Each category's share of a product's visits, its pull on conversion and its search CTR, in thousandths.
    categories as ({{ literal_rows(
        ['category_id', 'share_of_a', 'share_of_b', 'intent', 'search_ctr'],
        [
            [1, 420, 100, 1180, 52],
            [2, 200, 140, 1000, 44],
            [3, 110, 80, 900, 38],
            [4, 100, 290, 950, 41],
            [5, 100, 100, 1050, 47],
            [6, 70, 290, 850, 33],
        ]
    ) }}),

    cells as (
        select
            *,
            {{ scaled(
                'daily_visits * case product_id when 1 then share_of_a else share_of_b end',
                ['trend', 'weekday', 'season', 'new_year']
            ) }} as usual_interest,
            {{ wobble('day_number * 16 + stream_id', 'stream traffic', 3) }} as stream_noise,
            {{ wobble('day_number * 8 + category_id', 'category traffic', 3) }} as category_noise,
            case
                when category_id = 2 and {{ during('flu_wave') }} then {{ scaled('flu_season', [2600]) }}
                when category_id = 2 then flu_season
                else 1000
            end as flu,
            case
                when stream_id = 4 and {{ during('flood') }} then 6000
                -- Automatic bidding sees no conversions, and so buys fewer clicks.
                when campaign_id = 1 and {{ during('broken_tracking') }} then 670
                else 1000
            end as campaigning
        from days cross join streams cross join categories
        where stream_id <> 14 or {{ during('flood') }}
    ),

    demand as (
        select
            (day_number * 16 + stream_id) * 8 + category_id as cell_id,
            day_number, product_id, category_id, channel, engine, campaign_id, cpc, search_ctr,
            {{ scaled(
                scaled('usual_interest', ['traffic_noise', 'stream_noise', 'category_noise']), ['flu', 'campaigning']
            ) }} as interest,
            -- The coupon decides for its visitors, whatever they came to read.
            case
                when campaign_id = 1 then stream_cvr
                else {{ scaled('stream_cvr', ['intent', 'intent_noise']) }}
            end as usual_cvr,
            product_id = 1 and channel = 'organic' and category_id = 1 and {{ during('release') }} as sees_new_page
        from cells
    ),

    expected as {{ once() }} (
        select
            *,
            {{ scaled('interest', ['case when sees_new_page then 750 else 1000 end']) }} as mean_visits,
            {{ scaled('usual_cvr', ['case when sees_new_page then 240 else 1000 end']) }} as cvr
        from demand
    ),

    traffic as {{ once() }} (
        select *, {{ arrivals('cell_id', 'visits', 'mean_visits') }} as visits from expected
    )
{% endmacro %}

{# The CTE `visits`, one row a visit, after those of simulated_traffic. #}
{% macro simulated_visits() %}
    {{ simulated_traffic() }},

    arrived as (
        select cell_id * 1000 + n as visit_id, day_number, product_id, category_id, channel, campaign_id, cvr
        from traffic cross join {{ counting('n', 'visits') }}
    ),

    visits as {{ once() }} (
        select
            *,
            -- The pool of visitors slides with time, so that people come back for about a month.
            100000 + day_number * 500 + {{ draw('visit_id', 'visitor', 15000) }} as visitor_id,
            {{ draw('visit_id', 'converts', 10000) }} < cvr as converted
        from arrived
    )
{% endmacro %}
