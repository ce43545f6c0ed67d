version: 2

models:
  - name: fct_visits
    description: One row for each visit to the site, with where it came from. サイトへの訪問（セッション）を1行ずつ持つ。
    config:
      meta:
        grain: [visit_id]
        join_keys:
          - &product {column: product_id, to: dim_products.product_id, cardinality: many_to_one}
          - &category {column: category_id, to: dim_categories.category_id, cardinality: many_to_one}
          - &campaign {column: campaign_id, to: dim_campaigns.campaign_id, cardinality: many_to_one}
        usage: A visitor can come many times. Count people with distinct visitor_id, and never add that up across days.
    columns:
      - {name: visit_id, data_type: bigint, description: The visit., data_tests: [unique, not_null]}
      - {name: visit_date, data_type: date, description: "The day of the visit, in Japan time."}
      - &visitor_id {name: visitor_id, data_type: bigint, description: The visitor's browser.}
      - &product_id {name: product_id, data_type: integer, description: The product whose pages were seen.}
      - &category_id {name: category_id, data_type: integer, description: The health topic of the landing page.}
      - &campaign_id
        name: campaign_id
        data_type: integer
        description: The paid campaign that brought the visit.
        config: {meta: {usage: "NULL for unpaid traffic, so join to dim_campaigns with a left join."}}
      - name: channel
        data_type: text
        description: How the visitor arrived.
        data_tests:
          - accepted_values:
              arguments: {values: [organic, direct, social, email, paid_search]}
      - {name: device, data_type: text, description: "ios, android or desktop."}
      - {name: region, data_type: text, description: The visitor's region of Japan.}
      - name: postal_code
        data_type: text
        description: Where the visitor lives.
        config: {meta: {pii: true}}
      - {name: visit_seconds, data_type: bigint, description: How long the visit lasted.}
      - {name: is_bounce, data_type: boolean, description: Whether the visitor left after one page.}

  - name: fct_conversions
    description: One row for each sign-up that the browser tag recorded, with its revenue. タグで計測したコンバージョンと売上を持つ。
    config:
      meta:
        grain: [conversion_id]
        join_keys:
          - &visit {column: visit_id, to: fct_visits.visit_id, cardinality: many_to_one}
          - *product
          - *category
          - *campaign
        usage: Blockers hide about 1% of sign-ups from the tag. A wider gap to fct_crm_signups means that tracking is broken.
    data_tests:
      - has_every_day:
          arguments: {date_column: conversion_date}
          config: {severity: warn}
    columns:
      - {name: conversion_id, data_type: bigint, description: The conversion., data_tests: [unique]}
      - {name: conversion_date, data_type: date, description: "The day of the conversion, in Japan time."}
      - name: visit_id
        data_type: bigint
        description: The visit in which it happened.
        data_tests:
          - relationships:
              arguments: {to: ref('fct_visits'), field: visit_id}
      - *visitor_id
      - *product_id
      - *category_id
      - *campaign_id
      - {name: plan, data_type: text, description: "What was bought: single, monthly or annual."}
      - {name: revenue_yen, data_type: bigint, description: "The first payment in yen, before tax and refunds."}
      - name: tags
        data_type: array<text>
        description: Labels on the order, such as first_order, returning, coupon and express.
        config:
          meta:
            usage: "An ARRAY: filter with 'coupon' IN UNNEST(tags) on BigQuery, or 'coupon' = ANY(tags) elsewhere."

  - name: fct_crm_signups
    description: One row for each sign-up that the server recorded, whether or not the tag saw it. CRMに登録された申込を持つ。
    config:
      meta:
        grain: [signup_id]
        join_keys: [*visit, *product, *category, *campaign]
        usage: The second source for conversions. It has no revenue.
    columns:
      - {name: signup_id, data_type: bigint, description: The sign-up., data_tests: [unique]}
      - {name: signup_date, data_type: date, description: "The day of the sign-up, in Japan time."}
      - {name: visit_id, data_type: bigint, description: The visit in which the form was sent.}
      - *product_id
      - *category_id
      - *campaign_id
      - name: email
        data_type: text
        description: The member's address.
        config: {meta: {pii: true}}

  - name: fct_ad_spend
    description: What each ad campaign cost each day, and the clicks that it bought. キャンペーン別・日別の広告費とクリック数。
    config:
      meta:
        grain: [spend_date, campaign_id]
        join_keys: [*campaign, *product]
        usage: Cost has no category or device. Joining it to visits row by row repeats it.
    data_tests:
      - unique_together:
          arguments: {columns: [spend_date, campaign_id]}
    columns:
      - {name: spend_date, data_type: date, description: "The day, in Japan time."}
      - {name: campaign_id, data_type: integer, description: The campaign.}
      - {name: product_id, data_type: integer, description: The product that pays for the campaign.}
      - {name: clicks, data_type: bigint, description: Clicks that the platform charged for.}
      - {name: cost_yen, data_type: bigint, description: "Cost in yen, before tax."}

  - name: fct_search
    description: How often the site was shown and clicked in unpaid search results. 自然検索の表示回数とクリック数を日別に集計する。
    config:
      meta:
        grain: [search_date, product_id, category_id, engine]
        join_keys: [*product, *category]
        usage: Clicks run about 5% above organic visits, because some people leave before the page loads.
    data_tests:
      - unique_together:
          arguments: {columns: [search_date, product_id, category_id, engine]}
    columns:
      - {name: search_date, data_type: date, description: "The day, in Japan time."}
      - *product_id
      - *category_id
      - {name: engine, data_type: text, description: google or yahoo.}
      - {name: impressions, data_type: bigint, description: Times that a page was shown in the results.}
      - {name: clicks, data_type: bigint, description: Times that it was clicked.}

  - name: fct_budget
    description: The budget that finance set for each month, product and region. 月・プロダクト・地域ごとの予算。
    config:
      meta:
        grain: [budget_month, product_id, region]
        join_keys: [*product]
        usage: It has no days. For part of a month, kpi spreads it by the usual pattern of what it budgets.
    columns:
      - {name: budget_month, data_type: date, description: The first day of the month.}
      - *product_id
      - {name: region, data_type: text, description: The region that the amount is set for.}
      - {name: budget_yen, data_type: bigint, description: "The amount in yen, before tax."}

exposures:
  - name: weekly_growth_review
    label: Weekly growth review
    type: dashboard
    description: The dashboard that both product teams go through on Mondays.
    url: https://bi.example.com/weekly-growth-review
    owner: {name: growth, email: growth@example.com}
    depends_on:
      - metric('cvr')
      - metric('cpa')
      - metric('revenue')
      - ref('fct_search')
