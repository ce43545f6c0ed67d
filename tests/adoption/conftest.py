"""A shop that has models and tests, and no semantic layer."""

import pytest

from tests.projects import built, copy_of

SCHEMA = """\
# Reviewed by the data team.
version: 2

models:
    - name: fct_orders   # the main one
      description: >
          One row
          per order.
      columns:
          - name: order_id
            data_tests: [unique]
          - name: note
            description: 'Free text: 備考'

    - name: dim_customers
      meta: {owner: crm}
"""

FILES = {
    "dbt_project.yml": "name: bare\nprofile: bare\nflags: {send_anonymous_usage_stats: false}\n",
    "profiles.yml": "bare: {target: dev, outputs: {dev: {type: duckdb, path: bare.duckdb}}}\n",
    "models/schema.yml": SCHEMA,
    "models/staging/stg_orders.sql": """
        select
            i as order_id,
            timestamp '2025-01-01' + to_minutes(i * 37) as ordered_at,
            timestamp '2025-06-01' as updated_at,
            i % 50 as customer_id,
            ['web', 'app', null][i % 3 + 1] as "Sales Channel",
            10 + i % 90 as amount,
            i % 7 = 0 as is_refunded,
            i % 2 = 0 as is_gift,
            (i % 5) / 10 as discount_rate,
            'n' || i as note,
            [i] as tags
        from range(3000) as t(i)
    """,
    "models/fct_orders.sql": "select * from {{ ref('stg_orders') }}",
    "models/dim_customers.sql": """
        select i as id, 'p' || i || '@example.com' as email, ['gold', 'silver'][i % 2 + 1] as tier from range(50) t(i)
    """,
    "models/daily_spend.sql": """
        select cast(strftime(date '2025-01-01' + cast(i // 2 as int), '%Y%m%d') as int) as ymd,
            ['検索', '動画'][i % 2 + 1] as "媒体", 100.0 + i as "費用"
        from range(120) as t(i)
    """,
}


@pytest.fixture(scope="session")
def bare():
    return built(FILES, "run")


@pytest.fixture
def bare_copy(bare, tmp_path):
    return copy_of(bare, tmp_path / "bare")
