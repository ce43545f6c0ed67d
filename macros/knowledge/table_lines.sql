{# The body of table-knowledge.md. Nothing in it may depend on the target, the time or the order of parsing. #}
{% macro table_lines(tables, lineage) %}
    {% set inferred = kpi.infer_keys(tables) %}
    {% set lines = [] %}
    {% for table in tables.values() | sort(attribute='id') | sort(attribute='name') %}
        {% set id, node, meta = table['id'], table['node'], table['meta'] %}
        {% do lines.extend(kpi.heading_lines(table['name'], node['description'])) %}
        {% set files = [node['original_file_path']] + ([node['patch_path'].split('://')[-1]] if node.get('patch_path') else []) %}
        {% set files = files[:1] if files[0] == files[-1] else files %}
        {% do lines.append('- Defined in: ' ~ files | join(', ') | replace('\\', '/')) %}

        {% set grain = kpi.prose(meta['grain']) if meta.get('grain') else inferred['grain'].get(id) %}
        {% if grain %}{% do lines.append('- Grain: ' ~ grain) %}{% endif %}
        {% if meta.get('join_keys') %}
            {% for key in kpi.as_list(meta['join_keys']) %}{% do lines.append('- Join: ' ~ kpi.join_key_text(key)) %}{% endfor %}
        {% else %}
            {% for key, basis in inferred['joins'].get(id, {}) | dictsort %}
                {% do lines.append('- Join: ' ~ key ~ ' (inferred from ' ~ basis ~ ')') %}
            {% endfor %}
        {% endif %}

        {% set parents = [] %}
        {% for parent in lineage[id]['parents'] if parent in tables %}{% do parents.append(tables[parent]['name']) %}{% endfor %}
        {% if parents %}{% do lines.append('- Built from: ' ~ parents | sort | join(', ')) %}{% endif %}
        {% if meta.get('pipeline_risk') %}
            {% for risk in kpi.as_list(meta['pipeline_risk']) %}{% do lines.append('- Risk: ' ~ kpi.risk_text(risk)) %}{% endfor %}
        {% endif %}
        {% set risky = lineage[id].get('risks', []) | reject('eq', table['name']) | list %}
        {% if risky %}{% do lines.append('- Inherits the risks of: ' ~ kpi.names_text(risky)) %}{% endif %}
        {% for key in ('usage', 'owner') if meta.get(key) %}
            {% do lines.append('- ' ~ key | capitalize ~ ': ' ~ kpi.prose(meta[key])) %}
        {% endfor %}

        {% if node['columns'] %}
            {% do lines.append('- Columns:') %}
            {% do lines.extend(kpi.column_lines(node['columns'].values(), meta.get('usage'))) %}
        {% endif %}
    {% endfor %}
    {{ return(lines) }}
{% endmacro %}


{#
    A large project has 100,000 columns, so an ordinary one costs no call to another macro or to a method.
    dbt 2 copies a table's `meta` to its columns, so the table's own usage is not repeated.
#}
{% macro column_lines(columns, table_usage) %}
    {% set text %}
        {%- for column in columns -%}
            {%- set description = column['description'] -%}
            {%- set meta = kpi.meta_of(column) if column['meta'] or ('config' in column and column['config'] and column['config'].get('meta')) else none -%}
            {{ '  ' }}- `{{ column['name'] }}`
            {%- if column['data_type'] %} ({{ column['data_type'] }}){% endif -%}
            {%- if meta and meta.get('pii') | string | lower not in ('none', 'false', 'no', 'off', '0', 'n', '') %} **PII**{% endif -%}
            {%- if description %}: {{ description.split() | join(' ') if '\n' in description else description }}{% endif -%}
            {%- if meta and meta.get('usage') and meta['usage'] != table_usage %} Usage: {{ kpi.prose(meta['usage']) }}{% endif -%}
            {{ '\n' }}
        {%- endfor -%}
    {% endset %}
    {{ return(text.splitlines()) }}
{% endmacro %}
