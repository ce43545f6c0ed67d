{# The few expressions that DuckDB, PostgreSQL and BigQuery spell differently. #}

{# Whole-number division. Both sides must be positive or zero. #}
{% macro quotient(dividend, divisor) %}{{ return(adapter.dispatch('quotient')(dividend, divisor)) }}{% endmacro %}
{% macro duckdb__quotient(dividend, divisor) %}(({{ dividend }}) // ({{ divisor }})){% endmacro %}
{% macro postgres__quotient(dividend, divisor) %}(({{ dividend }}) / ({{ divisor }})){% endmacro %}
{% macro bigquery__quotient(dividend, divisor) %}div({{ dividend }}, {{ divisor }}){% endmacro %}

{# A table of one column, `name`, holding 1 to `last`. `last` may come from a table to its left. #}
{% macro counting(name, last) %}{{ return(adapter.dispatch('counting')(name, last)) }}{% endmacro %}
{% macro duckdb__counting(name, last) %}unnest(generate_series(1, {{ last }})) as numbers ({{ name }}){% endmacro %}
{% macro postgres__counting(name, last) %}generate_series(1, {{ whole(last) }}) as numbers ({{ name }}){% endmacro %}
{% macro bigquery__counting(name, last) %}unnest(generate_array(1, {{ last }})) as {{ name }}{% endmacro %}

{% macro days_after(date, days) %}{{ return(adapter.dispatch('days_after')(date, days)) }}{% endmacro %}
{% macro default__days_after(date, days) %}(date '{{ date }}' + cast({{ days }} as integer)){% endmacro %}
{% macro bigquery__days_after(date, days) %}date_add(date '{{ date }}', interval {{ days }} day){% endmacro %}

{# An ARRAY of the comma-separated words in `text`. #}
{% macro words_of(text) %}{{ return(adapter.dispatch('words_of')(text)) }}{% endmacro %}
{% macro default__words_of(text) %}string_to_array({{ text }}, ','){% endmacro %}
{% macro bigquery__words_of(text) %}split({{ text }}, ','){% endmacro %}

{% macro replace_table(relation, query) %}{{ return(adapter.dispatch('replace_table')(relation, query)) }}{% endmacro %}
{% macro default__replace_table(relation, query) %}create or replace table {{ relation }} as {{ query }}{% endmacro %}
{% macro postgres__replace_table(relation, query) %}
    {# Dropping the table would drop the staging view that dbt is about to replace. #}
    create table if not exists {{ relation }} as {{ query }} with no data;
    truncate {{ relation }};
    insert into {{ relation }} {{ query }};
    analyze {{ relation }}
{% endmacro %}

{# Goes before a CTE's query. PostgreSQL would otherwise compute its columns again wherever they are used. #}
{% macro once() %}{{ 'materialized' if target.type == 'postgres' }}{% endmacro %}

{% macro whole(value) %}cast({{ value }} as {{ dbt.type_bigint() }}){% endmacro %}
{% macro text(value) %}cast({{ value }} as {{ dbt.type_string() }}){% endmacro %}

{# A query that returns `rows`, each a list of text, whole numbers and none. #}
{% macro literal_rows(columns, rows) %}
    {% for row in rows %}
    select {% for value in row -%}
        {% if value is string %}'{{ value }}'
        {%- elif value is number %}{{ value }}
        {%- elif rows | map(attribute=loop.index0) | select('string') | list %}{{ text('null') }}
        {%- else %}cast(null as {{ dbt.type_int() }})
        {%- endif %} as {{ columns[loop.index0] }}
        {{- ', ' if not loop.last }}
    {%- endfor %}{{ ' union all' if not loop.last }}
    {%- endfor %}
{% endmacro %}

{# On BigQuery, a fact table is partitioned by its date. #}
{% macro daily_partitions(column) %}
    {{ return({'field': column, 'data_type': 'date'} if target.type == 'bigquery' else none) }}
{% endmacro %}
