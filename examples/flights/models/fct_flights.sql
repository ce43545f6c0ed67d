select
    -- A flight number can be used twice in a day, from different airports or at different times.
    concat_ws('-', make_date(year, month, day), carrier, flight, origin, sched_dep_time) as flight_id,
    make_date(year, month, day) as flight_date,
    carrier as airline_code,
    origin as airport_code,
    dest as destination,
    case
        when hour < 12 then 'morning'
        when hour < 17 then 'afternoon'
        else 'evening'
    end as time_of_day,
    dep_time is null as is_cancelled,
    dep_delay as departure_delay_minutes,
    arr_delay as arrival_delay_minutes,
    tailnum as tail_number
from {{ source('nycflights13', 'flights') }}
