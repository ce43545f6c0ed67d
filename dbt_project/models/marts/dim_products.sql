{{ config(materialized='table') }}

{{ literal_rows(['product_id', 'product_name', 'service'], [
    [1, 'project_a', 'Online consultations'],
    [2, 'project_b', 'Habit coaching app'],
]) }}
