version: 2

models:
  - name: stg_visits
    description: Sessions from web analytics, renamed. Use fct_visits for analysis.
    config:
      meta:
        grain: [visit_id]
    columns:
      - name: postal_code
        description: Where the visitor lives.
        config: {meta: {pii: true}}

  - name: stg_conversions
    description: Conversion events from the browser tag, renamed. Use fct_conversions for analysis.
    config:
      meta:
        grain: [conversion_id]
        pipeline_risk:
          - kind: zero_rows
            note: The loader can drop whole days.
            check_with: visits
          - kind: other
            note: The tag can stop firing on one campaign's pages while sign-ups go on.
            check_with: crm_signups

  - name: stg_crm_signups
    description: Sign-ups from the CRM, renamed. Use fct_crm_signups for analysis.
    config:
      meta:
        grain: [signup_id]
    columns:
      - name: email
        description: The member's address.
        config: {meta: {pii: true}}

  - name: stg_ad_spend
    description: Daily campaign reports, with cost in yen. Use fct_ad_spend for analysis.
    config:
      meta:
        grain: [spend_date, campaign_id]
        pipeline_risk:
          - kind: duplicates
            note: A report that is fetched again can be loaded twice.
            check_with: visits

  - name: stg_search
    description: Daily search reports, renamed. Use fct_search for analysis.
    config:
      meta:
        grain: [search_date, product_id, category_id, engine]
        pipeline_risk:
          - kind: late_arriving
            note: Search engines can publish a day's figures up to two days late.
            check_with: visits
