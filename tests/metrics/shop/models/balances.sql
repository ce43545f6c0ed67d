select date '2025-01-01' + cast(i // 2 as int) as balance_date, i % 2 as account_id, i * 3 % 50 as balance
from range(230) as t(i)
