select cast(day as date) as date_day from range(date '2024-12-01', date '2025-06-01', interval 1 day) as t(day)
