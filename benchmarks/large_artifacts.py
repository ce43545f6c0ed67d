"""Writes the generated project's manifests as dbt 1.11 would, with the fields that make a real one so large."""

import hashlib
import json
from datetime import UTC, datetime

from benchmarks.large_project import compiled

_EMPTY_SETTINGS = """alias schema database group static_analysis incremental_strategy batch_size begin full_refresh
unique_key event_time concurrent_batches freshness"""
_CONFIG = dict.fromkeys(_EMPTY_SETTINGS.split()) | {
    "enabled": True,
    "materialized": "table",
    "on_schema_change": "ignore",
    "on_configuration_change": "apply",
    "access": "protected",
    "docs": {"show": True, "node_color": None},
    "contract": {"enforced": False, "alias_types": True},
    **{name: [] for name in ("tags", "pre-hook", "post-hook", "packages")},
    **{name: {} for name in ("meta", "persist_docs", "quoting", "column_types", "grants")},
}
_COLUMN = {
    "description": "",
    "meta": {},
    "data_type": None,
    "constraints": [],
    "quote": None,
    "config": {"meta": {}, "tags": []},
    "tags": [],
    "granularity": None,
    "doc_blocks": [],
}


def write_artifacts(folder, subjects):
    manifest = {section: {} for section in ("nodes", "sources", "semantic_models", "metrics", "exposures", "disabled")}
    semantic = {"semantic_models": [], "metrics": [], "saved_queries": []}
    for subject in subjects:
        path = f"models/properties/{subject.name}.yml"
        model, metrics = _semantic_model(subject), [_metric(each) for each in subject.metrics]
        semantic["semantic_models"].append(model)
        semantic["metrics"] += metrics
        entries = {
            "nodes": [each for model in subject.models for each in _model_and_test(model, path)],
            "sources": [_source(subject, path)] if subject.source_columns else [],
            "semantic_models": [
                _entry("semantic_model", subject.name, path, [f"model.large.fct_{subject.name}"]) | model
            ],
            "metrics": [_entry("metric", each["name"], path, _inputs(each, subject)) | each for each in metrics],
        }
        for section, found in entries.items():
            manifest[section] |= {entry["unique_id"]: entry for entry in found}
    spine = {"node_relation": _relation("days"), "primary_column": {"name": "date_day", "time_granularity": "day"}}
    semantic["project_configuration"] = {"time_spine_table_configurations": [], "time_spines": [spine]}
    parents = {key: entry["depends_on"]["nodes"] for section in manifest.values() for key, entry in section.items()}
    children = {key: [] for key in parents}
    for child, each in parents.items():
        for parent in each:
            children[parent].append(child)
    metadata = {
        "dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest/v12.json",
        "generated_at": datetime.now(UTC).isoformat(),
        "project_name": "large",
        "adapter_type": "duckdb",
    }
    folder.mkdir(exist_ok=True)
    whole = {"metadata": metadata, **manifest, "parent_map": parents, "child_map": children}
    (folder / "manifest.json").write_text(json.dumps(whole), encoding="utf-8")
    (folder / "semantic_manifest.json").write_text(json.dumps(semantic), encoding="utf-8")


def _entry(kind, name, path, parents):
    return {
        "unique_id": f"{kind}.large.{name}",
        "name": name,
        "resource_type": kind,
        "package_name": "large",
        "path": path.removeprefix("models/"),
        "original_file_path": path,
        "fqn": ["large", *path.split("/")[1:-1], name],
        "config": {"enabled": True, "meta": {}},
        "depends_on": {"macros": [], "nodes": list(parents)},
    }


def _relation(name, schema="main"):
    return {"alias": name, "schema_name": schema, "database": "large", "relation_name": f'"large"."{schema}"."{name}"'}


def _table(name, columns, schema="main"):
    return {
        "database": "large",
        "schema": schema,
        "relation_name": _relation(name, schema)["relation_name"],
        "columns": {column["name"]: _COLUMN | column for column in columns},
    }


def _model_and_test(model, properties):
    path = f"models/{model.folder}/{model.name}.sql"
    entry = _entry("model", model.name, path, model.parents) | _table(model.name, model.columns)
    yield entry | {
        "alias": model.name,
        "description": model.description,
        "checksum": {"name": "sha256", "checksum": hashlib.sha256(model.sql.encode()).hexdigest()},
        "config": _CONFIG | {"meta": model.meta},
        "meta": model.meta,
        "patch_path": f"large://{properties}",
        "language": "sql",
        "raw_code": model.sql,
        "compiled_path": f"target/compiled/large/{path}",
        "compiled_code": compiled(model.sql),
    }
    if model.key:
        yield _entry("test", f"unique_{model.name}_{model.key}", properties, [entry["unique_id"]]) | {
            "config": _CONFIG | {"materialized": "test", "severity": "ERROR"},
            "attached_node": entry["unique_id"],
            "column_name": model.key,
            "raw_code": "{{ test_unique(**_dbt_generic_test_kwargs) }}",
            "test_metadata": {"name": "unique", "kwargs": {"column_name": model.key}},
        }


def _source(subject, path):
    name = f"raw_{subject.name}"
    entry = _entry("source", name, path, []) | _table(name, subject.source_columns, subject.name)
    return entry | {"unique_id": f"source.large.{subject.name}.{name}", "source_name": subject.name, "identifier": name}


def _semantic_model(subject):
    written = {key: value for key, value in subject.semantic_model.items() if key != "model"}
    return written | {"node_relation": _relation(f"fct_{subject.name}")}


def _metric(written):
    parameters = {key: {"name": name} for key, name in written["type_params"].items()}
    # In this project each simple metric is named after its measure.
    return written | {"type_params": parameters | {"input_measures": list(parameters.values())}}


def _inputs(metric, subject):
    if metric["type"] == "simple":
        return [f"semantic_model.large.{subject.name}"]
    return [f"metric.large.{metric['type_params'][side]['name']}" for side in ("numerator", "denominator")]
