{{ config(materialized='table') }}

{# The sheet has a column for each month, in thousands of yen, and its year begins in April. #}
{% for month in 'apr may jun jul aug sep oct nov dec jan feb mar'.split() %}
select
    date '{{ modules.datetime.date(2025 + (loop.index0 + 3) // 12, (loop.index0 + 3) % 12 + 1, 1) }}' as budget_month,
    products.product_id,
    sheet.region,
    {{ whole('sheet.' ~ month) }} * 1000 as budget_yen
from {{ ref('revenue_budget_fy2025') }} as sheet
inner join {{ ref('dim_products') }} as products on sheet.product = products.product_name
{{ 'union all' if not loop.last }}
{% endfor %}
