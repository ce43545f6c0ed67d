"""Small manifests written entry by entry, for what would take dbt seconds a case."""

import json
from datetime import UTC, datetime

_SECTIONS = {
    "source": "sources",
    "metric": "metrics",
    "semantic_model": "semantic_models",
    "exposure": "exposures",
}


def entry(kind, name, *parents, package="shop", **fields):
    """A parent is a model's name or any unique id."""
    return {
        "unique_id": f"{kind}.{package}.{name}",
        "name": name,
        "resource_type": kind,
        "package_name": package,
        "original_file_path": f"models/{name}.sql",
        "depends_on": {"nodes": [each if "." in each else f"model.shop.{each}" for each in parents]},
    } | fields


def model(name, *parents, columns=(), meta=None, **fields):
    """A column is a name, or a mapping of its fields."""
    written = [each if isinstance(each, dict) else {"name": each} for each in columns]
    usual = {"schema": "main", "config": {"meta": meta or {}}, "columns": {each["name"]: each for each in written}}
    return entry("model", name, *parents, **usual | fields)


def source(name, **fields):
    return entry("source", name, unique_id=f"source.shop.app.{name}", source_name="app", schema="app", **fields)


def data_test(kind, table, column=None, *, config=None, **arguments):
    metadata = {"name": kind, "kwargs": {"model": f"ref('{table}')", "column_name": column} | arguments}
    return entry("test", f"{kind}_{table}_{column}", table, test_metadata=metadata, config=config or {})


def relationship(table, column, to, field=None):
    return data_test("relationships", table, column, to=f"ref('{to}')", field=field or column)


def semantic_model(name, table, *, measures=(), **entities):
    """Each entity is given as `name=type`, and its column is `name_id`."""
    return entry(
        "semantic_model",
        name,
        table,
        entities=[{"name": each, "type": kind, "expr": f"{each}_id"} for each, kind in entities.items()],
        measures=[{"name": each, "agg": "sum", "expr": "amount"} for each in measures],
    )


def metric(name, on, **fields):
    """A simple metric on the measure of the same name."""
    usual = {"type": "simple", "type_params": {"measure": {"name": name}}}
    return entry("metric", name, f"semantic_model.shop.{on}", **usual | fields)


def manifest(*entries, version=12, **metadata):
    whole = {
        "metadata": {
            "dbt_schema_version": f"https://schemas.getdbt.com/dbt/manifest/v{version}.json",
            "generated_at": datetime.now(UTC).isoformat(),
            "adapter_type": "duckdb",
            **({"project_name": "shop"} if version >= 10 else {}),
            **metadata,
        },
        "nodes": {},
    }
    for each in entries:
        whole.setdefault(_SECTIONS.get(each["resource_type"], "nodes"), {})[each["unique_id"]] = each
    return whole


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content, ensure_ascii=False), encoding="utf-8")
    return path


def names(found):
    return [each.name for each in found]
