{{ config(pre_hook="{{ load_source('analytics', 'page_sessions') }}") }}

select
    session_id as visit_id,
    session_date as visit_date,
    client_id as visitor_id,
    product_id,
    category_id,
    campaign_id,
    medium as channel,
    lower(platform) as device,
    lower(region) as region,
    postal_code,
    page_views,
    seconds_on_site as visit_seconds
from {{ source('analytics', 'page_sessions') }}
