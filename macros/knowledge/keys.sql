{# By table id, the `grain` and `joins` that constraints, entities and tests suggest. Each says what it comes from. #}
{% macro infer_keys(tables) %}
    {% set grain, joins, owners = {}, {}, {} %}

    {% for id, table in tables.items() %}
        {% set columns = [] %}
        {% for constraint in table['node'].get('constraints') or [] if constraint['type'] == 'primary_key' %}
            {% do columns.extend(constraint['columns']) %}
        {% endfor %}
        {% for column in table['node']['columns'].values() | selectattr('constraints') %}
            {% for constraint in column['constraints'] if constraint['type'] == 'primary_key' %}
                {% do columns.append(column['name']) %}
            {% endfor %}
        {% endfor %}
        {% if columns %}{% do grain.update({id: columns | join(', ') ~ ' (inferred from a primary key)'}) %}{% endif %}
    {% endfor %}

    {% set foreign = [] %}
    {% for _, semantic_model in graph.get('semantic_models', {}) | dictsort(true) %}
        {% for id in semantic_model['depends_on']['nodes'][:1] if id in tables %}
            {% for entity in semantic_model['entities'] %}
                {% set column = entity['expr'] or entity['name'] %}
                {% if entity['type'] == 'primary' %}
                    {% do grain.setdefault(id, column ~ ' (inferred from a primary entity)') %}
                {% endif %}
                {% if entity['type'] == 'foreign' %}
                    {% do foreign.append((id, entity['name'], column)) %}
                {% else %}
                    {% do owners.setdefault(entity['name'], []).append(tables[id]['name'] ~ '.' ~ column) %}
                {% endif %}
            {% endfor %}
        {% endfor %}
    {% endfor %}
    {% set most = kpi.most_names() %}
    {% for id, entity, column in foreign %}
        {% for owner in owners.get(entity, [])[:most] %}
            {% do joins.setdefault(id, {}).update({column ~ ' -> ' ~ owner: 'an entity'}) %}
        {% endfor %}
    {% endfor %}

    {% for _, test in graph['nodes'] | dictsort(true) if test.get('attached_node') and test.get('test_metadata') %}
        {% set id, name, arguments = test['attached_node'], test['test_metadata']['name'], test['test_metadata']['kwargs'] %}
        {# A test with a filter says nothing of the rows that it leaves out. #}
        {% if name in ('unique', 'unique_combination_of_columns') and not test['config'].get('where') %}
            {% set columns = arguments.get('combination_of_columns') or [arguments.get('column_name')] %}
            {% do grain.setdefault(id, columns | join(', ') ~ ' (inferred from a unique test)') %}
        {% elif name == 'relationships' %}
            {% for other in (test['depends_on']['nodes'] | reject('eq', id) | list or [id])[:1] if other in tables %}
                {% set key = arguments.get('column_name') ~ ' -> ' ~ tables[other]['name'] ~ '.' ~ arguments.get('field') %}
                {% do joins.setdefault(id, {}).update({key: 'a relationships test'}) %}
            {% endfor %}
        {% endif %}
    {% endfor %}

    {{ return({'grain': grain, 'joins': joins}) }}
{% endmacro %}
