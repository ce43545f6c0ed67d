{# Every model, seed, snapshot and source: its node, its `meta` and the name that it is shown under. #}
{% macro tables_by_id() %}
    {% set tables, counts = {}, {} %}
    {% for nodes in (graph['nodes'], graph['sources']) %}
        {# dbt 2 makes a model of the SQL given to `compile --inline`. #}
        {% for id, node in nodes.items() if node['resource_type'] in ('model', 'seed', 'snapshot', 'source')
            and not (node['name'] == 'inline' and 'inline_' in node['original_file_path']) %}
            {% set name = (node['source_name'] ~ '.' if 'source_name' in node else '') ~ node['name']
                ~ ('.v' ~ node['version'] if node.get('version') is not none else '') %}
            {% do counts.update({name: counts.get(name, 0) + 1}) %}
            {% do tables.update({id: {'id': id, 'node': node, 'name': name, 'meta': kpi.meta_of(node)}}) %}
        {% endfor %}
    {% endfor %}
    {% for table in tables.values() if counts[table['name']] > 1 %}
        {% do table.update({'name': table['node']['package_name'] ~ '.' ~ table['name']}) %}
    {% endfor %}
    {{ return(tables) }}
{% endmacro %}


{#
    For each table, semantic model and metric, the names of the `sources` that feed it, of the tables with `risks`
    at or above it, and of the `models` that its measures read. Each node is visited once, after its parents, and the
    lists are cut short, so the work grows in step with the project.
#}
{% macro trace_lineage(tables) %}
    {% set nodes, children, waiting, ready, lineage = {}, {}, {}, [], {} %}
    {% for id, table in tables.items() %}{% do nodes.update({id: table['node']}) %}{% endfor %}
    {% do nodes.update(graph.get('semantic_models', {})) %}
    {% do nodes.update(graph.get('metrics', {})) %}

    {% set metric_ids = {} %}
    {% for id, metric in graph.get('metrics', {}).items() %}{% do metric_ids.update({metric['name']: id}) %}{% endfor %}

    {% for id, node in nodes.items() %}
        {% set named = [] + node.get('depends_on', {}).get('nodes', []) | list %}
        {# dbt 2 leaves the inputs out of `depends_on` where a metric stands under a model. #}
        {% set params = node.get('type_params') or {} %}
        {% for input in [params.get('numerator'), params.get('denominator')] + (params.get('metrics') or []) | list if input %}
            {% do named.append(metric_ids.get(input['name'], '')) %}
        {% endfor %}
        {% set parents = named | select('in', nodes) | unique(case_sensitive=true) | list %}
        {% do lineage.update({id: {'parents': parents}}) %}
        {% do waiting.update({id: parents | length}) %}
        {% for parent in parents %}{% do children.setdefault(parent, []).append(id) %}{% endfor %}
        {% if not parents %}{% do ready.append(id) %}{% endif %}
    {% endfor %}

    {# One more shows that there are others, and another allows for the table itself. #}
    {% set kept = kpi.most_names() + 2 %}
    {# Jinja has no while loop. dbt refuses cycles, so each node becomes ready before its turn. #}
    {% for _ in nodes %}
        {% set id = ready[loop.index0] %}
        {% set traced = lineage[id] %}
        {% set table = tables.get(id) %}
        {% set found = {
            'sources': [table['name']] if table and table['node']['resource_type'] in ('source', 'seed') else [],
            'risks': [table['name']] if table and table['meta'].get('pipeline_risk') else [],
            'models': [table['name']] if table else [],
        } %}
        {% for kind, names in found.items() %}
            {% if not (table and kind == 'models') %}
                {% for parent in traced['parents'] %}{% do names.extend(lineage[parent][kind]) %}{% endfor %}
            {% endif %}
            {% do traced.update({kind: (names | unique(case_sensitive=true) | sort(case_sensitive=true))[:kept] if names[1:] else names}) %}
        {% endfor %}
        {% for child in children.get(id, []) %}
            {% do waiting.update({child: waiting[child] - 1}) %}
            {% if not waiting[child] %}{% do ready.append(child) %}{% endif %}
        {% endfor %}
    {% endfor %}
    {{ return(lineage) }}
{% endmacro %}


{% macro most_names() %}{{ return(10) }}{% endmacro %}

{# One of the lists of trace_lineage, as text. #}
{% macro names_text(names) %}
    {% set most = kpi.most_names() %}
    {{ return(names[:most] | join(', ') ~ (' and others' if names[most:] else '')) }}
{% endmacro %}
