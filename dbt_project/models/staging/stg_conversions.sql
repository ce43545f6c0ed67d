{{ config(pre_hook="{{ load_source('tag_manager', 'conversion_events') }}") }}

select
    event_id as conversion_id,
    event_date as conversion_date,
    session_id as visit_id,
    plan,
    value_yen as revenue_yen,
    {{ words_of('labels') }} as tags
from {{ source('tag_manager', 'conversion_events') }}
