{% macro check_metric_docs() %}
    {% if execute %}
        {% set faults = [] %}
        {% for metric in graph.get('metrics', {}).values() | sort(attribute='unique_id') %}
            {% set description = (metric['description'] or '') | trim %}
            {# dbt makes this sentence up for a measure with create_metric and no description. #}
            {% if not description or description == 'Metric created from measure ' ~ metric['name'] %}
                {% do faults.append(metric['original_file_path'] ~ ': metric ' ~ metric['name']) %}
            {% endif %}
        {% endfor %}
        {% if faults %}
            {% do exceptions.raise_compiler_error(
                'These metrics have no description. Add `description:` to each.\n' ~ faults | join('\n')
            ) %}
        {% endif %}
        {% do log('All ' ~ graph.get('metrics', {}) | length ~ ' metrics have a description.', info=true) %}
    {% endif %}
{% endmacro %}
