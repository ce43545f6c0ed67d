version: 2

semantic_models:
  - name: conversions
    description: Sign-ups that the browser tag recorded.
    model: ref('fct_conversions')
    defaults: {agg_time_dimension: conversion_date}
    entities:
      - {name: conversion, type: primary, expr: conversion_id}
      - {name: visit, type: foreign, expr: visit_id}
      - {name: visitor, type: foreign, expr: visitor_id}
      - {name: product, type: foreign, expr: product_id}
      - {name: category, type: foreign, expr: category_id}
      - {name: campaign, type: foreign, expr: campaign_id}
    dimensions:
      - {name: conversion_date, type: time, type_params: {time_granularity: day}}
      - name: plan
        type: categorical
        label: Plan
        description: What was bought.
        config: {meta: {aliases: [プラン]}}
    measures:
      - {name: conversion_count, agg: count, expr: conversion_id}
      - {name: total_revenue_yen, agg: sum, expr: revenue_yen}
      - {name: average_revenue_yen, agg: average, expr: revenue_yen}

metrics:
  - name: conversions
    label: Conversions
    description: Sign-ups for a consultation or a plan, as the browser tag counts them.
    type: simple
    type_params: {measure: conversion_count}
    config:
      meta:
        aliases: [CV, orders, コンバージョン, コンバージョン数, CV数]
        good_direction: up
        companions: [visits]
        cross_check: crm_signups
        owner: growth

  - name: organic_conversions
    label: Organic conversions
    description: Conversions in visits that came from unpaid search.
    type: simple
    type_params: {measure: conversion_count}
    filter: "{{ Dimension('visit__channel') }} = 'organic'"
    config:
      meta:
        aliases: [SEO conversions, 自然検索CV, オーガニックCV]
        good_direction: up
        companions: [search_ctr, search_impressions]
        funnel: [search_impressions, search_clicks, organic_conversions]
        owner: seo

  - name: cvr
    label: CVR
    description: Conversions per visit. Each product is judged on this rate.
    type: ratio
    type_params: {numerator: conversions, denominator: visits}
    config:
      meta:
        aliases: [conversion rate, コンバージョン率, CV率, 転換率]
        unit: percent
        good_direction: up
        companions: [ad_cost, cpc]
        cross_check: cvr_from_crm
        owner: growth

  - name: visitor_cvr_7d
    label: 7-day visitor conversion
    description: >-
      Conversions within seven days of a visit by the same visitor, per visit.
      The last seven days can still rise.
    type: conversion
    type_params:
      conversion_type_params:
        entity: visitor
        base_measure: {name: visit_count}
        conversion_measure: {name: conversion_count}
        window: 7 days
    config:
      meta:
        aliases: [7-day conversion rate, 7日以内コンバージョン率]
        unit: percent
        good_direction: up
        owner: growth

  - name: revenue
    label: Revenue
    description: First payments in yen, before tax and refunds.
    type: simple
    type_params: {measure: total_revenue_yen}
    config:
      meta:
        aliases: [sales, 売上, 売上高]
        unit: JPY
        good_direction: up
        companions: [conversions, average_order_value]
        plan: revenue_budget
        owner: finance

  - name: average_order_value
    label: Average order value
    description: The mean first payment of a conversion.
    type: simple
    type_params: {measure: average_revenue_yen}
    config:
      meta:
        aliases: [AOV, 客単価, 平均注文額]
        unit: JPY
        good_direction: up
        owner: finance

  - name: revenue_7d
    label: Rolling 7-day revenue
    description: Revenue over the day and the six before it.
    type: cumulative
    type_params:
      measure: total_revenue_yen
      cumulative_type_params: {window: 7 days, period_agg: last}
    config:
      meta:
        aliases: [rolling revenue, 7日間累計売上]
        unit: JPY
        good_direction: up
        owner: finance

  - name: revenue_month_to_date
    label: Month-to-date revenue
    description: Revenue from the first of the month up to the day.
    type: cumulative
    type_params:
      measure: total_revenue_yen
      cumulative_type_params: {grain_to_date: month, period_agg: last}
    config:
      meta:
        aliases: [MTD revenue, 当月累計売上]
        unit: JPY
        good_direction: up
        owner: finance
