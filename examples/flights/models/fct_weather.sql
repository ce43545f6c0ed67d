select
    make_date(year, month, day) as weather_date,
    origin as airport_code,
    sum(precip) as precipitation_inches,
    count(*) filter (where visib < 3) as low_visibility_hours
from {{ source('nycflights13', 'weather') }}
group by all
