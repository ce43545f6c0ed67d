select i as budget_id, date '2025-01-15' + to_months(i) as budget_date, 1000 + i as budget from range(4) as t(i)
