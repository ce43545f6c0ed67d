{{ config(pre_hook="{{ load_source('search_console', 'search_days') }}") }}

select
    data_date as search_date,
    product_id,
    category_id,
    search_engine as engine,
    impressions,
    clicks
from {{ source('search_console', 'search_days') }}
