{# The simulation counts days from 0, which is Monday 2024-01-01. #}

{% macro day_number(date) %}
    {{ return((modules.datetime.date.fromisoformat(date) - modules.datetime.date(2024, 1, 1)).days) }}
{% endmacro %}

{% macro date_of(day_number) %}{{ days_after('2024-01-01', day_number) }}{% endmacro %}

{# A condition that holds on the days of a story. docs/demo.md tells the stories. #}
{% macro during(story) %}
    {%- set first, last = {
        'dropped_day': ('2025-07-16', '2025-07-16'),
        'broken_tracking': ('2025-09-01', '2025-09-07'),
        'flood': ('2025-10-20', '2025-10-26'),
        'flu_wave': ('2026-01-26', '2026-02-01'),
        'release': ('2026-03-09', '2026-03-15'),
    }[story] -%}
    day_number between {{ day_number(first) }} and {{ day_number(last) }}
{%- endmacro %}

{# One row a day, with the factors (in thousandths) that move all traffic. #}
{% macro simulated_days() %}
    select
        day_number,
        1000 + {{ quotient('day_number * 2', 5) }} as trend,
        case mod(day_number, 7)
            when 0 then 1120 when 1 then 1070 when 2 then 1030 when 3 then 1000
            when 4 then 940 when 5 then 870 else 970
        end as weekday,
        1040 - {{ quotient('days_from_midwinter * 4', 9) }} as season,
        1000 + 3 * greatest(0, 50 - days_from_midwinter) as flu_season,
        case extract(month from calendar_date) * 100 + extract(day from calendar_date)
            when 1229 then 780 when 1230 then 680 when 1231 then 540
            when 101 then 480 when 102 then 560 when 103 then 660 when 104 then 840
            else 1000
        end as new_year,
        {{ wobble('day_number', 'daily traffic', 3) }} as traffic_noise,
        {{ wobble('day_number', 'daily intent', 2) }} as intent_noise
    from (
        select
            n - 1 as day_number,
            {{ date_of('n - 1') }} as calendar_date,
            abs(mod(n + 153, 365) - 182) as days_from_midwinter
        from {{ counting('n', day_number('2026-03-15') + 1) }}
    ) as calendar_days
{% endmacro %}
