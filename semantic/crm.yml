version: 2

semantic_models:
  - name: crm_signups
    description: Sign-ups that the server recorded.
    model: ref('fct_crm_signups')
    defaults: {agg_time_dimension: signup_date}
    entities:
      - {name: signup, type: primary, expr: signup_id}
      - {name: visit, type: foreign, expr: visit_id}
      - {name: product, type: foreign, expr: product_id}
      - {name: category, type: foreign, expr: category_id}
      - {name: campaign, type: foreign, expr: campaign_id}
    dimensions:
      - {name: signup_date, type: time, type_params: {time_granularity: day}}
      - name: email
        type: categorical
        label: Email address
        description: The member's address.
        config: {meta: {pii: true}}
    measures:
      - {name: signup_count, agg: count, expr: signup_id}

metrics:
  - name: crm_signups
    label: CRM sign-ups
    description: Sign-ups as the server counts them. They run about 1% above conversions.
    type: simple
    type_params: {measure: signup_count}
    config:
      meta:
        aliases: [sign-ups, signups, 申込数, 会員登録数]
        good_direction: up
        owner: crm

  - name: cvr_from_crm
    label: CVR from the CRM
    description: CRM sign-ups per visit. The same quantity as CVR, without the browser tag.
    type: ratio
    type_params: {numerator: crm_signups, denominator: visits}
    config:
      meta:
        aliases: [sign-up rate, 申込率]
        unit: percent
        good_direction: up
        owner: crm
