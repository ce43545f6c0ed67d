"""The demo as projects on the oldest and the newest dbt would write it."""

import json
import re

import yaml

from kpi.adoption.latest_spec import model_entry, place_metrics


def for_dbt_1_9(files):
    """`files` without what came later: `arguments` in data tests, and `config` on a semantic model's elements."""
    files = dict(files)
    for name in [name for name in files if name.endswith(".yml")]:
        if name.startswith("semantic/"):
            content = yaml.safe_load(files[name])
            for model in content.get("semantic_models", ()):
                for element in (
                    each for kind in ("entities", "dimensions", "measures") for each in model.get(kind, ())
                ):
                    element.pop("config", None)
            files[name] = _text(content)
        elif name.startswith("dbt_project/"):
            files[name] = re.sub(rb"(?m)^( +)arguments:", rb"\1<<:", files[name])
    return files


def in_latest_spec(files):
    """`files` with the semantic layer on the models' own entries."""
    files = dict(files)
    legacy = [yaml.safe_load(files.pop(name)) for name in list(files) if name.startswith("semantic/")]
    models, metrics = (
        [each for file in legacy for each in file.get(key, ())] for key in ("semantic_models", "metrics")
    )
    placed = place_metrics(models, metrics, ())
    by_table = {model["model"].split("'")[1]: model for model in models}
    for name in [name for name in files if name.startswith("dbt_project/models/") and name.endswith(".yml")]:
        # Through JSON, so that entries which share an anchor are separate.
        content = json.loads(json.dumps(yaml.safe_load(files[name])))
        for entry in content.get("models", ()):
            if model := by_table.get(entry["name"]):
                _merge(entry, model_entry(model, is_new=True) | {"metrics": placed.get(model["name"], [])})
        files[name] = _text(content)
    project = yaml.safe_load(files["dbt_project.yml"])
    # dbt 1.12.0 mistakes the new spec's `window` for a deprecated field.
    project["flags"]["require_nested_cumulative_type_params"] = False
    return files | {"dbt_project.yml": _text(project), "semantic/metrics.yml": _text({"metrics": placed[""]})}


def _merge(entry, added):
    columns = {column["name"]: column for column in entry.get("columns", ())}
    for column in added.pop("columns", ()):
        columns.setdefault(column["name"], {}).update(column)
    entry.update(added, columns=list(columns.values()))


def _text(content):
    return yaml.safe_dump(content, allow_unicode=True, sort_keys=False, width=1000)
