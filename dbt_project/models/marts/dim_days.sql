{{ config(materialized='table') }}

select {{ date_of('n - 1') }} as date_day
from {{ counting('n', day_number('2026-03-15') + 1) }}
