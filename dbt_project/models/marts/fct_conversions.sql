{{ config(materialized='table', partition_by=daily_partitions('conversion_date')) }}

select
    conversions.conversion_id,
    conversions.conversion_date,
    conversions.visit_id,
    visits.visitor_id,
    visits.product_id,
    visits.category_id,
    visits.campaign_id,
    conversions.plan,
    conversions.revenue_yen,
    conversions.tags
from {{ ref('stg_conversions') }} as conversions
left join {{ ref('stg_visits') }} as visits on conversions.visit_id = visits.visit_id
