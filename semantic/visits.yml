version: 2

semantic_models:
  - name: visits
    description: Visits to the site.
    model: ref('fct_visits')
    defaults: {agg_time_dimension: visit_date}
    entities:
      - {name: visit, type: primary, expr: visit_id}
      - {name: visitor, type: foreign, expr: visitor_id}
      - {name: product, type: foreign, expr: product_id}
      - {name: category, type: foreign, expr: category_id}
      - {name: campaign, type: foreign, expr: campaign_id}
    dimensions:
      - {name: visit_date, type: time, type_params: {time_granularity: day}}
      - name: channel
        type: categorical
        label: Channel
        description: How the visitor arrived.
        config: {meta: {aliases: [チャネル, 流入元]}}
      - name: device
        type: categorical
        label: Device
        description: The kind of device.
        config: {meta: {aliases: [デバイス, 端末]}}
      - name: region
        type: categorical
        label: Region
        description: The visitor's region of Japan.
        config: {meta: {aliases: [地域, 地方]}}
      - name: postal_code
        type: categorical
        label: Postal code
        description: Where the visitor lives.
        config: {meta: {pii: true}}
    measures:
      - {name: visit_count, agg: count, expr: visit_id}
      - {name: visitor_count, agg: count_distinct, expr: visitor_id}
      - {name: bounce_count, agg: sum_boolean, expr: is_bounce}
      - name: middle_visit_seconds
        agg: median
        expr: visit_seconds
        # MetricFlow has only an approximate median on BigQuery, and only an exact one on PostgreSQL.
        agg_params:
          use_approximate_percentile: "{{ (target.type == 'bigquery') | as_bool }}"

metrics:
  - name: visits
    label: Visits
    description: Visits to the site, from every channel.
    type: simple
    type_params: {measure: visit_count}
    config:
      meta:
        aliases: [sessions, traffic, 訪問数, セッション数, アクセス数, 流入数]
        good_direction: up
        companions: [search_impressions]
        owner: growth

  - name: unique_users
    label: Unique users
    description: Distinct visitors in the period. Days don't add up to a week, because people come back.
    type: simple
    type_params: {measure: visitor_count}
    config:
      meta:
        aliases: [UU, users, unique visitors, ユニークユーザー, ユーザー数]
        good_direction: up
        companions: [visits]
        owner: growth

  - name: bounces
    label: Bounces
    description: Visits that ended after one page.
    type: simple
    type_params: {measure: bounce_count}
    config:
      meta:
        aliases: [直帰数]
        good_direction: down
        owner: content

  - name: bounce_rate
    label: Bounce rate
    description: The share of visits that ended after one page.
    type: ratio
    type_params: {numerator: bounces, denominator: visits}
    config:
      meta:
        aliases: [直帰率]
        unit: percent
        good_direction: down
        owner: content

  - name: median_visit_seconds
    label: Median visit length
    description: The length of the middle visit, in seconds.
    type: simple
    type_params: {measure: middle_visit_seconds}
    config:
      meta:
        aliases: [time on site, visit duration, 滞在時間]
        unit: s
        good_direction: up
        owner: content

  - name: visits_growth
    label: Week-on-week visit growth
    description: The relative change in visits from seven days earlier.
    type: derived
    type_params:
      expr: (visits - visits_a_week_ago) * 1.0 / nullif(visits_a_week_ago, 0)
      metrics:
        - name: visits
        - {name: visits, alias: visits_a_week_ago, offset_window: 7 days}
    config:
      meta:
        aliases: [WoW growth, 訪問数の前週比]
        unit: percent
        good_direction: up
        owner: growth
