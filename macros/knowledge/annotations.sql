{# Reading `meta`, where plain prose may stand in for any list or mapping. #}

{# `config.meta` over the older top-level `meta`, over that of a table's source. #}
{% macro meta_of(entry) %}
    {% set meta = {} %}
    {% for layer in (entry.get('source_meta'), entry.get('meta'), (entry.get('config') or {}).get('meta')) if layer %}
        {% do meta.update(layer) %}
    {% endfor %}
    {{ return(meta) }}
{% endmacro %}

{% macro as_list(value) %}
    {{ return([] if not value else [value] if value is string or value is mapping or value is not iterable else value) }}
{% endmacro %}

{# Any value as one line of text. #}
{% macro prose(value) %}
    {% set parts = [] %}
    {% if value is mapping %}
        {% for key, each in value.items() %}{% do parts.append(key ~ ': ' ~ kpi.prose(each)) %}{% endfor %}
    {% elif value is iterable and value is not string %}
        {% for each in value %}{% do parts.append(each if each is string else kpi.prose(each)) %}{% endfor %}
    {% elif value is not none %}
        {% do parts.append(value) %}
    {% endif %}
    {{ return((parts | join(', ')).split() | join(' ')) }}
{% endmacro %}

{# The lines that open a section. The description is quoted, so its own headings don't break the page's. #}
{% macro heading_lines(name, description) %}
    {% set lines = ['', '## ' ~ name, ''] %}
    {% for line in (description or '').strip().splitlines() %}{% do lines.append(('> ' ~ line).rstrip()) %}{% endfor %}
    {{ return(lines + [''] if lines | length > 3 else lines) }}
{% endmacro %}

{% macro join_key_text(key) %}
    {% if key is not mapping or not key.get('to') %}{{ return(kpi.prose(key)) }}{% endif %}
    {% set cardinality = ' (' ~ key['cardinality'] | replace('_', ' ') ~ ')' if key.get('cardinality') else '' %}
    {{ return(kpi.prose(key.get('column') or key.get('columns')) ~ ' -> ' ~ kpi.prose(key['to']) ~ cardinality) }}
{% endmacro %}

{% macro risk_text(risk) %}
    {% if risk is not mapping or not (risk.get('kind') or risk.get('note')) %}{{ return(kpi.prose(risk)) }}{% endif %}
    {{ return([
        '(' ~ (risk.get('kind') or 'other') ~ ')',
        kpi.prose(risk.get('note')),
        'Check with ' ~ kpi.prose(risk['check_with']) ~ '.' if risk.get('check_with') else '',
    ] | select | join(' ')) }}
{% endmacro %}
