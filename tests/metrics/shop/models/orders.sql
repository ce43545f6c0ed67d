-- Nobody orders by phone, and nobody visits by post.
select
    i as order_id,
    timestamp '2025-01-01 00:10:00' + to_minutes(i * 211) as ordered_at,
    i * 5 % 19 as customer_id,
    ['web', 'app', null, 'post', 'web'][i % 5 + 1] as channel,
    ['{{ "{{ x }}" }}', 'it''s', 'back\slash\', 'two' || chr(10) || 'lines', '100%_', '春', 'KPI_SLOT_0_'][i % 7 + 1] as coupon,
    case when i % 11 > 0 then 10 + i * 13 % 90 end as amount,
    i % 6 = 0 as is_returned,
    'person' || (i * 5 % 19) || '@example.com' as contact
from range(800) as t(i)
