{{ config(materialized='table') }}

{% set days = 'cast(generated_number as ' ~ dbt.type_int() ~ ') - 1' -%}

select cast({{ dbt.dateadd('day', '(' ~ days ~ ')', "cast('2000-01-01' as date)") }} as date) as date_day
from ({{ dbt.generate_series(18263) }}) numbers
