{{ config(pre_hook="{{ load_source('crm', 'signups') }}") }}

select
    id as signup_id,
    created_on as signup_date,
    web_session_id as visit_id,
    email
from {{ source('crm', 'signups') }}
