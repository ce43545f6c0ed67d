{{ config(materialized='table', partition_by=daily_partitions('visit_date')) }}

select
    visit_id,
    visit_date,
    visitor_id,
    product_id,
    category_id,
    campaign_id,
    channel,
    device,
    region,
    postal_code,
    visit_seconds,
    page_views = 1 as is_bounce
from {{ ref('stg_visits') }}
