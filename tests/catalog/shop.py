"""A project with the features of dbt that trip readers of its artifacts."""

FILES = {
    "dbt_project.yml": "name: shop\nprofile: shop\nflags: {send_anonymous_usage_stats: false}\n",
    "profiles.yml": "shop: {target: dev, outputs: {dev: {type: duckdb, path: ':memory:'}}}\n",
    "models/stg_orders.sql": """
        select id as order_id, customer_id, cents / 100 as price, tax, ordered_on from {{ source('app', 'raw_orders') }}
    """,
    "models/priced.sql": """
        {{ config(materialized='ephemeral') }}
        select *, {% for each in ['price', 'tax'] %}{{ each }} + {% endfor %}0 as total from {{ ref('stg_orders') }}
    """,
    "models/orders.sql": "select order_id, customer_id, ordered_on, total as amount from {{ ref('priced') }}",
    "models/retired.sql": "{{ config(enabled=false) }} select 1 as id",
    "models/customers_v1.sql": "select 1 as customer_id",
    "models/customers_v2.sql": "select 1 as customer_id, 'north' as region",
    "models/customers_v3.sql": "select 1 as customer_id, 'north' as area",
    "models/daily.sql": "select ordered_on, sum(amount) as amount from {{ ref('orders') }} group by 1",
    "models/days.sql": "select current_date as date_day",
    "models/shop.yml": """
sources:
  - name: app
    tables:
      - name: raw_orders
        config:
          meta:
            pipeline_risk: [{kind: zero_rows, note: The loader can drop a day., check_with: revenue}]
models:
  - name: orders
    description: "The café's orders. {% raw %}{{ braces }}{% endraw %} stay."
    config: {meta: {usage: Amounts include tax.}}
    columns:
      - {name: order_id, data_tests: [unique]}
      - name: customer_id
        config: {meta: {pii: true}}
        data_tests:
          - relationships: {arguments: {to: "ref('customers')", field: customer_id}}
  - name: customers
    latest_version: 2
    columns: [{name: customer_id, data_tests: [unique]}]
    versions: [{v: 1}, {v: 2}, {v: 3}]
  - {name: daily, description: 日別の売上を集計する}
  - name: days
    time_spine: {standard_granularity_column: date_day}
    columns: [{name: date_day, granularity: day}]
semantic_models:
  - name: sales
    model: ref('orders')
    defaults: {agg_time_dimension: ordered_on}
    entities: [{name: sale, type: primary, expr: order_id}]
    dimensions: [{name: ordered_on, type: time, type_params: {time_granularity: day}}]
    measures: [{name: takings, agg: sum, expr: amount}, {name: sales, agg: count, expr: order_id}]
metrics:
  - {name: revenue, label: Revenue, type: simple, type_params: {measure: takings}}
  - {name: sales, label: Sales, type: simple, type_params: {measure: sales}}
  - name: basket
    label: Basket size
    type: ratio
    type_params: {numerator: revenue, denominator: sales}
    config: {meta: {aliases: [AOV, 客単価], good_direction: up, companions: [sales]}}
exposures:
  - {name: board, type: dashboard, owner: {name: Finance}, depends_on: ["metric('basket')"]}
""",
}
