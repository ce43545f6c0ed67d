select date '2013-01-01' + cast(range as integer) as date_day
from range(365)
