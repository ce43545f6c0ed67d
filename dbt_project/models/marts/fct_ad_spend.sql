{{ config(materialized='table', partition_by=daily_partitions('spend_date')) }}

select
    spend.spend_date,
    spend.campaign_id,
    campaigns.product_id,
    spend.clicks,
    spend.cost_yen
from {{ ref('stg_ad_spend') }} as spend
left join {{ ref('dim_campaigns') }} as campaigns on spend.campaign_id = campaigns.campaign_id
