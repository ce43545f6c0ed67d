{{ config(pre_hook="{{ load_source('ad_platform', 'campaign_days') }}") }}

select
    report_date as spend_date,
    campaign_id,
    clicks,
    {{ quotient('cost_micros', 1000000) }} as cost_yen
from {{ source('ad_platform', 'campaign_days') }}
