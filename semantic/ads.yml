version: 2

semantic_models:
  - name: ad_spend
    description: Daily cost and clicks of paid campaigns.
    model: ref('fct_ad_spend')
    defaults: {agg_time_dimension: spend_date}
    primary_entity: spend
    entities:
      - {name: campaign, type: foreign, expr: campaign_id}
      - {name: product, type: foreign, expr: product_id}
    dimensions:
      - {name: spend_date, type: time, type_params: {time_granularity: day}}
    measures:
      - {name: total_cost_yen, agg: sum, expr: cost_yen}
      - {name: ad_click_count, agg: sum, expr: clicks}

metrics:
  - name: ad_cost
    label: Ad cost
    description: What paid campaigns cost, in yen before tax.
    type: simple
    type_params: {measure: total_cost_yen}
    config:
      meta:
        aliases: [cost, ad spend, spend, 広告費, コスト]
        unit: JPY
        good_direction: down
        companions: [cpc, cvr]
        owner: marketing

  - name: ad_clicks
    label: Ad clicks
    description: Clicks that the ad platforms charged for.
    type: simple
    type_params: {measure: ad_click_count}
    config:
      meta:
        aliases: [paid clicks, 広告クリック数]
        good_direction: up
        owner: marketing

  - name: paid_conversions
    label: Paid conversions
    description: Conversions in visits that a paid campaign brought.
    type: simple
    type_params: {measure: conversion_count}
    filter: "{{ Dimension('campaign__campaign_name') }} is not null"
    config:
      meta:
        aliases: [ad conversions, 広告CV]
        good_direction: up
        companions: [ad_cost]
        owner: marketing

  - name: cpc
    label: CPC
    description: Ad cost per ad click.
    type: ratio
    type_params: {numerator: ad_cost, denominator: ad_clicks}
    config:
      meta:
        aliases: [cost per click, クリック単価]
        unit: JPY
        good_direction: down
        companions: [ad_cost]
        owner: marketing

  - name: ad_cvr
    label: Ad CVR
    description: Paid conversions per ad click.
    type: ratio
    type_params: {numerator: paid_conversions, denominator: ad_clicks}
    config:
      meta:
        aliases: [click conversion rate, 広告CVR]
        unit: percent
        good_direction: up
        companions: [ad_cost, cpc]
        owner: marketing

  - name: cpa
    label: CPA
    description: Ad cost per paid conversion, which is CPC divided by ad CVR.
    type: derived
    type_params:
      expr: cpc / nullif(ad_cvr, 0)
      metrics: [{name: cpc}, {name: ad_cvr}]
    config:
      meta:
        aliases: [cost per acquisition, cost per conversion, 獲得単価, 顧客獲得単価]
        unit: JPY
        good_direction: down
        companions: [ad_cost, cpc, cvr]
        owner: marketing

  - name: revenue_after_ads
    label: Revenue after ads
    description: Revenue less ad cost.
    type: derived
    type_params:
      expr: coalesce(revenue, 0) - coalesce(ad_cost, 0)
      metrics: [{name: revenue}, {name: ad_cost}]
    config:
      meta:
        aliases: [contribution margin, 広告費控除後売上]
        unit: JPY
        good_direction: up
        owner: finance
