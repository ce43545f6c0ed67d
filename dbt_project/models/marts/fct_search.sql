{{ config(materialized='table', partition_by=daily_partitions('search_date')) }}

select
    search_date,
    product_id,
    category_id,
    engine,
    impressions,
    clicks
from {{ ref('stg_search') }}
