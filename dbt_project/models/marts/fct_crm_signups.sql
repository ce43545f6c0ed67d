{{ config(materialized='table', partition_by=daily_partitions('signup_date')) }}

select
    signups.signup_id,
    signups.signup_date,
    signups.visit_id,
    visits.product_id,
    visits.category_id,
    visits.campaign_id,
    signups.email
from {{ ref('stg_crm_signups') }} as signups
left join {{ ref('stg_visits') }} as visits on signups.visit_id = visits.visit_id
