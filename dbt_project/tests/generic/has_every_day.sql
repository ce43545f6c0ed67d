{# The days on which the model has no rows. #}
{% test has_every_day(model, date_column) %}
    select days.date_day
    from {{ ref('dim_days') }} as days
    left join (select distinct {{ date_column }} as date_day from {{ model }}) as loaded
        on days.date_day = loaded.date_day
    where loaded.date_day is null
{% endtest %}
