{#
    Random numbers from 64-bit integer arithmetic alone, so that every warehouse makes the same rows.
    `key` is a bigint expression below 2^31 that tells rows apart. Each `topic` is an independent stream.
    Give each result a column before dividing it again: the BigQuery emulator doubles an expression for each division around it.
#}

{# A number from 0 to `below` - 1: a polynomial in the key modulo a prime, with coefficients that follow from the topic. #}
{% macro draw(key, topic, below) %}
    {%- set digest = local_md5(topic) ~ local_md5(topic ~ '!') -%}
    {%- set polynomial = namespace(sql=digest[:7] | int(base=16)) -%}
    {%- for at in (7, 14, 21, 28) -%}
        {%- set polynomial.sql = 'mod(%s * (%s) + %s, 2147483647)' % (polynomial.sql, key, digest[at:at + 7] | int(base=16)) -%}
    {%- endfor -%}
    mod({{ polynomial.sql }}, {{ below }})
{%- endmacro %}

{# A bell-shaped number from 0 to 6,000, with mean 3,000 and standard deviation 1,000. #}
{% macro bell(key, topic) -%}
    ({% for part in 'abc' %}{{ draw(key, topic ~ part, 2001) }}{{ ' + ' if not loop.last }}{% endfor %})
{%- endmacro %}

{# A factor around 1, in thousandths, whose standard deviation is `percent`. #}
{% macro wobble(key, topic, percent) -%}
    ({{ 1000 - 30 * percent }} + {{ quotient(bell(key, topic) ~ ' * ' ~ percent, 100) }})
{%- endmacro %}

{# `value` times the factors, which are in thousandths. More than four could overflow. #}
{% macro scaled(value, factors) -%}
    {{ quotient(whole(value) ~ ' * (' ~ factors | join(') * (') ~ ')', 1000 ** (factors | length)) }}
{%- endmacro %}

{# A count whose mean and variance are both `mean`, given in thousandths. A square root rounds alike everywhere. #}
{% macro arrivals(key, topic, mean) %}
    {%- set spread = whole('floor(sqrt(' ~ mean ~ ' * 1000))') -%}
    {%- set millionths = '%s * 1000 + %s * (%s - 3000) + %s' % (mean, spread, bell(key, topic), draw(key, topic, 1000000)) -%}
    {{ quotient('greatest(0, ' ~ millionths ~ ')', 1000000) }}
{%- endmacro %}

{# One of the names in `shares` (name to percentage), chosen by `roll`, a number from 0 to 99. #}
{% macro pick(roll, shares) %}
    {%- set reached = namespace(percent=0) -%}
    case {% for name, percent in shares.items() %}
        {%- set reached.percent = reached.percent + percent -%}
        when {{ roll }} < {{ reached.percent }} then '{{ name }}' {% endfor %}end
{%- endmacro %}
