"""A project that installs the package, with awkward annotations and one undocumented metric."""

from tests.projects import ROOT, built, files_under

# The database's folder doesn't exist, so any attempt to connect to `unreachable` fails.
PROFILES = """
shop:
  target: dev
  outputs:
    dev: {type: duckdb, path: shop.duckdb, config_options: {autoinstall_known_extensions: false}}
    unreachable: {type: duckdb, path: nowhere/other.duckdb, schema: other}
"""

MODELS = """
version: 2
sources:
  - name: till
    tables:
      - name: receipts
        config: {meta: {pipeline_risk: The till can be offline.}}
models:
  - name: orders
    description: |
      {% raw %}The shop's orders, as in {{ ref('x') }}, "quoted". 日別の売上を集計する, café.{% endraw %}
      ## Not a section
    config:
      meta: {grain: One row per order., join_keys: Join on the customer., other_tool: {a: 1}}
    columns:
      - {name: amount, data_type: integer, description: "Yen,\\nbefore tax."}
      - {name: email, config: {meta: {pii: true, usage: Never export it.}}}
      - {name: note, config: {meta: {pii: false}}}
  - name: customers
    config: {contract: {enforced: true}, materialized: table}
    columns:
      - {name: customer_id, data_type: integer, data_tests: [unique]}
  - name: refunds
    columns:
      - name: customer_id
        data_tests:
          - relationships: {arguments: {to: ref('customers'), field: customer_id}}
          - unique: {config: {where: customer_id > 0}}
  - name: prices
    latest_version: 2
    config: {meta: {grain: [day]}}
    versions: [{v: 1}, {v: 2}]
  - name: days
    config: {meta: {grain: [date_day]}}
    time_spine: {standard_granularity_column: date_day}
    columns: [{name: date_day, granularity: day}]
"""

METRICS = """
version: 2
semantic_models:
  - name: orders
    model: ref('orders')
    defaults: {agg_time_dimension: order_date}
    entities: [{name: purchase, type: primary, expr: order_id}]
    dimensions:
      - {name: order_date, type: time, type_params: {time_granularity: day}}
      - {name: store, type: categorical}
    measures:
      - {name: amount, agg: sum}
      - {name: order_count, agg: count, expr: order_id, create_metric: true}
metrics:
  - name: sales
    label: Sales
    description: What customers paid.
    type: simple
    type_params: {measure: amount}
    filter: "{{ Dimension('purchase__store') }} <> 'test'"
    config: {meta: {owner: finance, aliases: 売上}}
  - name: basket
    label: Basket
    description: " "
    type: ratio
    type_params: {numerator: sales, denominator: order_count}
"""

FILES = {
    "dbt_project.yml": "name: shop\nprofile: shop\n",
    "profiles.yml": PROFILES,
    "packages.yml": "packages:\n  - local: dbt_packages/kpi\n",
    "models/models.yml": MODELS,
    "models/metrics.yml": METRICS,
    "models/cleaned.sql": "{{ config(materialized='ephemeral', meta={'grain': 'order_id'}) }}"
    "select * from {{ source('till', 'receipts') }}",
    "models/orders.sql": "select * from {{ ref('cleaned') }}",
    "models/customers.sql": "select 1 as customer_id",
    "models/refunds.sql": "select 1 as customer_id",
    "models/prices_v1.sql": "select 1 as day",
    "models/prices_v2.sql": "select 1 as day",
    "models/retired.sql": "{{ config(enabled=false) }} select 1",
    "models/days.sql": "select date '2025-01-01' as date_day",
    "knowledge/memory.md": "# Memory\n\nWritten by people.\n",
}


def shop():
    """The project's folder, after `dbt run-operation regenerate_knowledge`."""
    package = files_under(ROOT, ("dbt_project.yml", "macros", "dbt_project", "semantic"))
    installed = {f"dbt_packages/kpi/{name}": content for name, content in package.items()}
    return built(FILES | installed, "run-operation", "regenerate_knowledge")
