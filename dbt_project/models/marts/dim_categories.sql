{{ config(materialized='table') }}

{{ literal_rows(['category_id', 'category_name', 'heading'], [
    [1, 'skin_care', 'スキンケア'],
    [2, 'cold_and_flu', 'かぜ・インフルエンザ'],
    [3, 'back_pain', '腰痛'],
    [4, 'sleep', '睡眠'],
    [5, 'womens_health', '女性の健康'],
    [6, 'nutrition', '栄養'],
]) }}
