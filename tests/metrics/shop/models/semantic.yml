models:
  - name: days
    time_spine: {standard_granularity_column: date_day}
    columns: [{name: date_day, granularity: day}]
  - name: customers
    columns: [{name: email, config: {meta: {pii: true}}}]
  - name: orders
    columns: [{name: contact, config: {meta: {pii: true}}}]
  - name: balances
    config: {meta: {grain: [balance_date, account_id]}}

semantic_models:
  - name: regions
    model: ref('regions')
    entities: [{name: region, type: primary, expr: region_id}]
    dimensions: [{name: region_name, type: categorical}]
  - name: channels
    model: ref('channels')
    entities: [{name: route, type: primary, expr: channel}]
    dimensions: [{name: channel, type: categorical}, {name: medium, type: categorical}]
  - name: customers
    model: ref('customers')
    entities:
      - {name: customer, type: primary, expr: customer_id}
      - {name: region, type: foreign, expr: region_id}
    dimensions:
      - {name: tier, type: categorical}
      - {name: address, type: categorical, expr: lower(email)}
  - name: visits
    model: ref('visits')
    defaults: {agg_time_dimension: visited_at}
    entities:
      - {name: visit, type: primary, expr: visit_id}
      - {name: customer, type: foreign, expr: customer_id}
      - {name: route, type: foreign, expr: channel}
    dimensions: [{name: visited_at, type: time, type_params: {time_granularity: day}}]
    measures:
      - {name: visit_count, agg: sum, expr: "1"}
      - {name: visitors, agg: count_distinct, expr: customer_id}
  - name: orders
    model: ref('orders')
    defaults: {agg_time_dimension: ordered_at}
    entities:
      - {name: purchase, type: primary, expr: order_id}
      - {name: customer, type: foreign, expr: customer_id}
      - {name: route, type: foreign, expr: channel}
      - {name: mailbox, type: foreign, expr: contact}
    dimensions:
      - {name: ordered_at, type: time, type_params: {time_granularity: day}}
      - {name: coupon, type: categorical}
      - {name: is_returned, type: categorical}
    measures:
      - {name: order_count, agg: count_distinct, expr: order_id}
      - {name: order_rows, agg: sum, expr: "1"}
      - {name: amount, agg: sum}
      - {name: mean_amount, agg: average, expr: amount}
      - {name: median_amount, agg: median, expr: amount}
      - {name: top_amount, agg: max, expr: amount}
      - {name: returned, agg: sum_boolean, expr: is_returned}
      - {name: last_contact, agg: max, expr: contact}
      - {name: contacts, agg: count_distinct, expr: contact}
  - name: balances
    model: ref('balances')
    defaults: {agg_time_dimension: balance_date}
    primary_entity: statement
    entities: [{name: account, type: foreign, expr: account_id}]
    dimensions: [{name: balance_date, type: time, type_params: {time_granularity: day}}]
    measures:
      - {name: balance, agg: sum, non_additive_dimension: {name: balance_date, window_choice: max}}
  - name: budgets
    model: ref('budgets')
    defaults: {agg_time_dimension: budget_date}
    entities: [{name: plan, type: primary, expr: budget_id}]
    dimensions: [{name: budget_date, type: time, type_params: {time_granularity: month}}]
    measures: [{name: budget, agg: sum}]

metrics:
  - {name: visits, label: Visits, type: simple, type_params: {measure: visit_count}}
  - {name: visitors, label: Visitors, type: simple, type_params: {measure: visitors}}
  - {name: orders, label: Orders, type: simple, type_params: {measure: order_count}}
  - {name: revenue, label: Revenue, type: simple, type_params: {measure: amount}, config: {meta: {unit: USD}}}
  - {name: mean_order, label: Mean order, type: simple, type_params: {measure: mean_amount}}
  - {name: median_order, label: Median order, type: simple, type_params: {measure: median_amount}}
  - {name: top_order, label: Top order, type: simple, type_params: {measure: top_amount}}
  - {name: returned_orders, label: Returned orders, type: simple, type_params: {measure: returned}}
  - {name: last_contact, label: Last contact, type: simple, type_params: {measure: last_contact}}
  - {name: contacts, label: Contacts, type: simple, type_params: {measure: contacts}}
  - {name: balance, label: Balance, type: simple, type_params: {measure: balance}}
  - {name: budget, label: Budget, type: simple, type_params: {measure: budget}}
  - name: gold_revenue
    label: Gold revenue
    type: simple
    type_params: {measure: {name: amount, join_to_timespine: true, fill_nulls_with: 0}}
    filter: "{{ Dimension('customer__tier') }} = 'gold'"
  - name: loyal_revenue
    label: Revenue from loyal customers
    type: simple
    type_params: {measure: amount}
    filter: "{{ Metric('orders', group_by=['customer']) }} > 42"
  - {name: order_rate, label: Order rate, type: ratio, type_params: {numerator: orders, denominator: visits}}
  - {name: revenue_per_visit, label: Revenue per visit, type: ratio, type_params: {numerator: revenue, denominator: visits}}
  - name: online_gold_share
    label: Gold share online
    type: ratio
    type_params:
      numerator: {name: revenue, alias: gold, filter: "{{ Dimension('customer__tier') }} = 'gold'"}
      denominator: revenue
    filter: "{{ Dimension('route__medium') }} = 'online'"
  - name: returns_per_thousand
    label: Returns per thousand
    type: derived
    type_params: {expr: "1000.0 * back / nullif(orders, 0)", metrics: [{name: returned_orders, alias: back}, orders]}
  - name: kept_orders
    label: Kept orders
    type: derived
    type_params: {expr: orders - returned_orders, metrics: [orders, returned_orders]}
  - name: rounded_rate
    label: Rounded
    type: derived
    type_params: {expr: "round(order_rate, 2)", metrics: [order_rate]}
  - name: weekly_growth
    label: Weekly growth
    type: derived
    type_params:
      expr: revenue - earlier
      metrics: [revenue, {name: revenue, alias: earlier, offset_window: 7 days}]
  - name: monthly_growth
    label: Monthly growth
    type: derived
    type_params:
      expr: revenue - earlier
      metrics: [revenue, {name: revenue, alias: earlier, offset_window: 1 month}]
  - name: gain_in_month
    label: Gain in month
    type: derived
    type_params:
      expr: revenue - opening
      metrics: [revenue, {name: revenue, alias: opening, offset_to_grain: month}]
  - {name: revenue_7d, label: 7 days, type: cumulative, type_params: {measure: amount, cumulative_type_params: {window: 7 days}}}
  - {name: revenue_mtd, label: MTD, type: cumulative, type_params: {measure: amount, cumulative_type_params: {grain_to_date: month}}}
  - {name: revenue_ever, label: Ever, type: cumulative, type_params: {measure: amount}}
  - {name: share_of_ever, label: Share of ever, type: ratio, type_params: {numerator: revenue, denominator: revenue_ever}}
  - name: visit_to_order
    label: Visit to order
    type: conversion
    type_params:
      conversion_type_params: {entity: customer, base_measure: visit_count, conversion_measure: order_rows, window: 3 days}
  - name: converted_visits
    label: Converted visits
    type: conversion
    type_params:
      conversion_type_params:
        {entity: customer, base_measure: visit_count, conversion_measure: order_rows, window: 3 days, calculation: conversions}
  - name: repeat_rate
    label: Visits that follow one on the web
    type: conversion
    type_params:
      conversion_type_params:
        entity: customer
        base_measure: {name: visit_count, alias: web_visits, filter: "{{ Dimension('route__channel') }} = 'web'"}
        conversion_measure: visit_count
        window: 2 days
