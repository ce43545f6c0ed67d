version: 2

# It meets revenue on the entity `product`, and on `region`, which has the same short name there.
semantic_models:
  - name: budget
    description: The monthly budget.
    model: ref('fct_budget')
    defaults: {agg_time_dimension: budget_month}
    primary_entity: budget_line
    entities:
      - {name: product, type: foreign, expr: product_id}
    dimensions:
      - {name: budget_month, type: time, type_params: {time_granularity: month}}
      - {name: region, type: categorical, label: Region, description: The region that the amount is set for.}
    measures:
      - {name: total_budget_yen, agg: sum, expr: budget_yen}

metrics:
  - name: revenue_budget
    label: Budget
    description: What finance planned for the month, in yen.
    type: simple
    type_params: {measure: total_budget_yen}
    config:
      meta:
        unit: JPY
        owner: finance
