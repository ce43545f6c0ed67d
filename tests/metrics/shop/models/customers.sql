-- Customers 17 and up have no row, and region 2 has none either.
select
    i as customer_id,
    'person' || i || '@example.com' as email,
    ['gold', 'silver', null][i % 3 + 1] as tier,
    i % 3 as region_id
from range(17) as t(i)
