select
    carrier as airline_code,
    name as airline_name
from {{ source('nycflights13', 'airlines') }}
