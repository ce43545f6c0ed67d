{#
    Stand-ins for the loaders that fill a company's sources. Each staging model runs its own as a pre-hook,
    which keeps the simulation out of the lineage.
#}

{% macro load_source(source_name, table_name) %}
    {% if execute %}
        {% set rows = context['simulated_' ~ table_name]() %}
        {% set query %}select *, {{ dbt.current_timestamp() }} as loaded_at from ({{ rows }}) as loaded{% endset %}
        {{ replace_table(source(source_name, table_name), query) }}
    {% endif %}
{% endmacro %}

{% macro simulated_page_sessions() %}
    with {{ simulated_visits() }},

    rolled as {{ once() }} (
        select
            *,
            {{ draw('visitor_id', 'device', 100) }} as device_roll,
            {{ draw('visitor_id', 'home', 1000) }} as home,
            {{ draw('visit_id', 'stay', 1000) }} as stay
        from visits
    )

    select
        visit_id as session_id,
        {{ date_of('day_number') }} as session_date,
        visitor_id as client_id,
        product_id,
        category_id,
        campaign_id,
        channel as medium,
        {{ pick('device_roll', {'iOS': 48, 'Android': 30, 'Desktop': 22}) }} as platform,
        {{ pick(
            quotient('home', 10),
            {'Kanto': 38, 'Kansai': 20, 'Chubu': 17, 'Kyushu': 12, 'Tohoku': 8, 'Hokkaido': 5}
        ) }} as region,
        '000-' || {{ text('1000 + home') }} as postal_code,
        case when converted then 3 + mod(stay, 5) when stay < 480 then 1 else 2 + mod(stay, 3) end as page_views,
        case when converted then 150 else 4 end + {{ quotient('stay * stay', 3000) }} as seconds_on_site
    from rolled
{% endmacro %}

{% macro simulated_conversion_events() %}
    with {{ simulated_visits() }},

    tracked as (
        select *, {{ draw('visit_id', 'plan', 100) }} as plan_roll, {{ draw('visit_id', 'extras', 20) }} as extras
        from visits
        where converted
            -- Blockers hide one conversion in a hundred from the tag.
            and {{ draw('visit_id', 'tag fires', 1000) }}
                < case when campaign_id = 1 and {{ during('broken_tracking') }} then 97 else 990 end
            and not ({{ during('dropped_day') }})
    )

    select
        2000000000 + visit_id as event_id,
        {{ date_of('day_number') }} as event_date,
        visit_id as session_id,
        {{ pick('plan_roll', {'single': 62, 'monthly': 30, 'annual': 8}) }} as plan,
        (case when plan_roll < 62 then 1500 when plan_roll < 92 then 2400 else 6000 end + 50 * extras)
            * case product_id when 1 then 2 else 1 end as value_yen,
        case when mod(extras, 4) = 0 then 'returning' else 'first_order' end
            || case when campaign_id = 1 then ',coupon' else '' end
            || case when extras >= 15 then ',express' else '' end as labels
    from tracked
{% endmacro %}

{% macro simulated_signups() %}
    with {{ simulated_visits() }}

    select
        3000000000 + visit_id as id,
        {{ date_of('day_number') }} as created_on,
        visit_id as web_session_id,
        'member' || {{ text('visitor_id') }} || '@example.com' as email
    from visits
    where converted
{% endmacro %}

{% macro simulated_campaign_days() %}
    with {{ simulated_traffic() }},

    landed as (
        select day_number, campaign_id, cpc, day_number * 8 + campaign_id as row_id, {{ whole('sum(visits)') }} as visits
        from traffic
        where campaign_id is not null
        group by day_number, campaign_id, cpc
    ),

    -- Some who click leave before the page loads.
    clicked as (
        select
            *,
            visits + {{ arrivals('row_id', 'lost ad clicks', 'visits * 60') }} as clicks,
            {{ wobble('row_id', 'auction', 4) }} as auction_noise
        from landed
    )

    select
        {{ date_of('day_number') }} as report_date,
        campaign_id,
        clicks,
        {{ scaled('clicks * cpc', ['auction_noise']) }} * 1000000 as cost_micros
    from clicked
{% endmacro %}

{% macro simulated_search_days() %}
    with {{ simulated_traffic() }},

    ranked as (select *, {{ wobble('cell_id', 'ranking', 3) }} as ranking_noise from traffic where channel = 'organic')

    select
        {{ date_of('day_number') }} as data_date,
        product_id,
        category_id,
        engine as search_engine,
        {{ scaled(quotient('interest', 'search_ctr'), [1050, 'ranking_noise']) }} as impressions,
        visits + {{ arrivals('cell_id', 'lost search clicks', 'visits * 50') }} as clicks
    from ranked
{% endmacro %}
