select
    i as visit_id,
    timestamp '2025-01-01' + to_minutes(i * 47) as visited_at,
    i * 7 % 23 as customer_id,
    ['web', 'app', null, 'phone'][i % 4 + 1] as channel
from range(3600) as t(i)
