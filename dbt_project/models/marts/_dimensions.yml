version: 2

models:
  - name: dim_products
    description: The company's two products. プロダクトの一覧。
    config: {meta: {grain: [product_id]}}
    columns:
      - {name: product_id, data_type: integer, description: The product., data_tests: [unique]}
      - {name: product_name, data_type: text, description: project_a or project_b.}
      - {name: service, data_type: text, description: What the product sells.}

  - name: dim_categories
    description: The health topics that the site's pages are filed under. 記事カテゴリの一覧。
    config: {meta: {grain: [category_id]}}
    columns:
      - {name: category_id, data_type: integer, description: The category., data_tests: [unique]}
      - {name: category_name, data_type: text, description: Its name in reports.}
      - {name: heading, data_type: text, description: Its Japanese heading on the site.}

  - name: dim_campaigns
    description: Paid campaigns. 広告キャンペーンの一覧。
    config:
      meta:
        grain: [campaign_id]
        join_keys:
          - {column: product_id, to: dim_products.product_id, cardinality: many_to_one}
    columns:
      - {name: campaign_id, data_type: integer, description: The campaign., data_tests: [unique]}
      - {name: campaign_name, data_type: text, description: Its name on the ad platform.}
      - {name: product_id, data_type: integer, description: The product that pays for it.}

  - name: dim_days
    description: Every day that the data covers. MetricFlow's time spine.
    config: {meta: {grain: [date_day]}}
    time_spine:
      standard_granularity_column: date_day
    columns:
      - {name: date_day, data_type: date, description: The day., granularity: day}
