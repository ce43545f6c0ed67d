{# The body of metrics.md. #}
{% macro metric_lines(tables, lineage) %}
    {% set measures = {} %}
    {% for semantic_model in graph.get('semantic_models', {}).values() %}
        {% for measure in semantic_model['measures'] %}{% do measures.update({measure['name']: measure}) %}{% endfor %}
    {% endfor %}

    {% set lines = [] %}
    {% for metric in graph.get('metrics', {}).values() | sort(attribute='unique_id') | sort(attribute='name') %}
        {% set meta, traced = kpi.meta_of(metric), lineage[metric['unique_id']] %}
        {% set inputs = [] %}
        {% for id in traced['parents'] if id in graph['metrics'] %}{% do inputs.append(graph['metrics'][id]['name']) %}{% endfor %}
        {% do lines.extend(kpi.heading_lines(metric['name'], metric['description'])) %}
        {% for title, value in [
            ('Label', metric['label']),
            ('Also called', meta.get('aliases')),
            ('Definition', kpi.definition_text(metric, measures) ~ ' (' ~ kpi.type_of(metric) ~ ')'),
            ('Unit', meta.get('unit')),
            ('Good direction', meta.get('good_direction')),
            ('Examine with', meta.get('companions')),
            ('Cross-check', meta.get('cross_check')),
            ('Owner', meta.get('owner') or metric.get('group')),
            ('Input metrics', inputs | sort | join(', ')),
            ('Models', traced.get('models') and kpi.names_text(traced['models'])),
            ('Sources', traced.get('sources') and kpi.names_text(traced['sources'])),
            ('Inherits the risks of', traced.get('risks') and kpi.names_text(traced['risks'])),
            ('Defined in', metric['original_file_path'] | replace('\\', '/')),
        ] if value %}
            {% do lines.append('- ' ~ title ~ ': ' ~ (value if value is string and '\n' not in value else kpi.prose(value))) %}
        {% endfor %}
    {% endfor %}
    {{ return(lines) }}
{% endmacro %}


{# dbt 2 has it under another name. #}
{% macro type_of(metric) %}{{ return(metric.get('type') or metric['metric_type']) }}{% endmacro %}


{% macro definition_text(metric, measures) %}
    {% set params = metric['type_params'] %}
    {% if kpi.type_of(metric) == 'ratio' %}
        {% set text = kpi.input_text(params['numerator']) ~ ' / ' ~ kpi.input_text(params['denominator']) %}
    {% elif kpi.type_of(metric) == 'derived' %}
        {% set parts = [params['expr']] %}
        {% for input in params['metrics'] or [] %}
            {% set meaning = kpi.input_text(input) %}
            {% if meaning != (input['alias'] or input['name']) %}
                {% do parts.append((input['alias'] or input['name']) ~ ' is ' ~ meaning) %}
            {% endif %}
        {% endfor %}
        {% set text = parts | join('; ') %}
    {% elif kpi.type_of(metric) == 'conversion' %}
        {% set conversion = params['conversion_type_params'] %}
        {% set text = 'conversions' if conversion.get('calculation') == 'conversions' else 'conversion rate' %}
        {% set text = text ~ ' from ' ~ kpi.source_text(conversion.get('base_metric'), conversion.get('base_measure'), measures)
            ~ ' to ' ~ kpi.source_text(conversion.get('conversion_metric'), conversion.get('conversion_measure'), measures)
            ~ ' by ' ~ conversion['entity']
            ~ (' within ' ~ kpi.window_text(conversion['window']) if conversion.get('window') else '') %}
    {% elif kpi.type_of(metric) == 'cumulative' %}
        {% set running = params.get('cumulative_type_params') or {} %}
        {% set window = running.get('window') or params.get('window') %}
        {% set grain = running.get('grain_to_date') or params.get('grain_to_date') %}
        {% set text = kpi.source_text(running.get('metric'), params.get('measure'), measures) ~ ' over '
            ~ ('the last ' ~ kpi.window_text(window) if window else 'the ' ~ grain ~ ' to date' if grain else 'all time') %}
    {% elif params.get('measure') %}
        {% set text = kpi.input_text(params['measure'], measures) %}
    {% else %}
        {# In dbt's newer YAML, a simple metric aggregates an expression itself. #}
        {% set text = kpi.aggregate_text(params.get('metric_aggregation_params') or {}, params.get('expr') or metric['name']) %}
    {% endif %}
    {{ return(text ~ kpi.filter_text(metric['filter'])) }}
{% endmacro %}


{# A metric's input, with its filter and offset. Given `measures`, it is spelt out as an aggregate. #}
{% macro input_text(input, measures={}) %}
    {% set measure = measures.get(input['name']) %}
    {% set text = kpi.aggregate_text(measure, measure['expr'] or measure['name']) if measure else input['name'] %}
    {% if input.get('offset_window') %}{% set text = text ~ ' ' ~ kpi.window_text(input['offset_window']) ~ ' earlier' %}{% endif %}
    {% if input.get('offset_to_grain') %}{% set text = text ~ ' at the start of the ' ~ input['offset_to_grain'] %}{% endif %}
    {{ return('(' ~ text ~ kpi.filter_text(input['filter']) ~ ')' if input.get('filter') else text) }}
{% endmacro %}

{# What a cumulative metric or a conversion's step aggregates: a measure, or in the newer YAML a metric. #}
{% macro source_text(metric, measure, measures) %}
    {{ return(kpi.input_text(measure, measures) if measure else kpi.input_text(metric)) }}
{% endmacro %}

{% macro aggregate_text(measure, expression) %}
    {% set percentile = (measure.get('agg_params') or {}).get('percentile') if measure.get('agg') == 'percentile' else none %}
    {% set snapshot = measure.get('non_additive_dimension') %}
    {{ return(
        measure.get('agg') ~ '(' ~ expression ~ (', ' ~ percentile if percentile is not none else '') ~ ')'
        ~ (' at the ' ~ snapshot['window_choice'] ~ ' of ' ~ snapshot['name'] if snapshot else '')
    ) }}
{% endmacro %}

{% macro window_text(window) %}
    {{ return(window['count'] ~ ' ' ~ window['granularity'] ~ ('s' if window['count'] != 1 else '')) }}
{% endmacro %}

{% macro filter_text(filter) %}
    {% if not filter %}{{ return('') }}{% endif %}
    {% set conditions = filter['where_filters'] | map(attribute='where_sql_template') | map('trim') | list %}
    {{ return(' where ' ~ ('(' ~ conditions | join(') and (') ~ ')' if conditions[1:] else conditions | join)) }}
{% endmacro %}
