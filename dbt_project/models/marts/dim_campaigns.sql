{{ config(materialized='table') }}

{{ literal_rows(['campaign_id', 'campaign_name', 'product_id'], [
    [1, 'first_visit_coupon', 1],
    [2, 'symptom_search', 1],
    [3, 'habit_search', 2],
    [4, 'step_challenge', 2],
]) }}
