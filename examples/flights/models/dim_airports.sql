select *
from (values ('EWR', 'Newark'), ('JFK', 'Kennedy'), ('LGA', 'LaGuardia')) as airports (airport_code, airport_name)
