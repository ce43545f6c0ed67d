"""Generates a dbt project of any size: `python -m benchmarks.large_project FOLDER [MODELS]`.

Every five models are one subject, such as billing invoices: a source, a staging model, two intermediate ones, a
dimension, and a fact table with a semantic model and three metrics. Only one subject, checkouts, has rows in the
warehouse. Its `checkout_rate` falls on iOS in the last week.
"""

import json
import random
import sys
from dataclasses import dataclass, field
from itertools import count, islice, product
from pathlib import Path

import duckdb
import yaml

METRIC = "checkout_rate"
PERIOD = "2026-03-09..2026-03-15"
SEGMENT = {"checkout__device": "ios"}

ROOT = Path(__file__).resolve().parents[1]
DOMAINS = """billing marketing logistics support finance people warehouse retail wholesale partner mobile content search
risk treasury legal facilities research sourcing fleet loyalty payroll security travel training"""
SUBJECTS = """invoice refund shipment ticket campaign lead contract subscription payment parcel review coupon session
message booking transfer audit claim device license meeting order quote renewal return route sample shift survey task
trial upgrade visit voucher webinar alert asset budget call delivery"""
QUALIFIERS = "gross net initial latest planned actual local billed approved estimated daily total first last average"
QUANTITIES = "amount status channel region currency duration quantity owner priority score reason margin tier balance"
PROSE = """value recorded system upstream team reported when after before each period converted rounded missing until
confirmed manual entry corrected nightly export includes excludes internal external customer account calendar fiscal
adjusted history current previous definition agreed shared between regions empty where unknown stored original"""
COLUMNS_A_MODEL = 25

CHECKOUTS = """
select
    n as checkout_id,
    date '2026-03-15' - cast(n % 280 as integer) as event_date,
    ['ios', 'android', 'desktop'][1 + cast(hash(n, 'device') % 3 as integer)] as device,
    ['organic', 'paid', 'email', 'direct'][1 + cast(hash(n, 'channel') % 4 as integer)] as channel,
    hash(n, 'paid') % 100 < case when device = 'ios' and event_date >= '2026-03-09' then 35 else 60 end as succeeded
from range(280000) as numbers (n)
"""


@dataclass
class Model:
    name: str
    folder: str
    sql: str
    description: str
    columns: list[dict] = field(default_factory=list)
    parents: tuple[str, ...] = ()
    """Unique ids."""
    meta: dict = field(default_factory=dict)
    key: str | None = None
    """A column that is tested to be unique."""

    def properties(self):
        columns = [each | ({"data_tests": ["unique"]} if each["name"] == self.key else {}) for each in self.columns]
        return {"name": self.name, "description": self.description, "config": {"meta": self.meta}, "columns": columns}


@dataclass
class Subject:
    """What one YAML file describes."""

    name: str
    models: list[Model]
    semantic_model: dict
    metrics: list[dict]
    source_columns: list[dict] = field(default_factory=list)


def write_project(folder, models=5000, *, artifacts=True, package=False):
    """Write a project of about `models` models and a fifth as many semantic models, and return its folder.

    With `models=0` it holds the checkout metrics alone. `artifacts` writes target/ as dbt would, in seconds where dbt
    takes minutes. `package` installs this repository's macros.
    """
    from benchmarks.large_artifacts import write_artifacts

    folder = Path(folder)
    subjects = [_checkouts(), *(_subject(*each) for each in islice(_subject_names(), max(0, models // 5 - 1)))]
    files = {
        "dbt_project.yml": {
            "name": "large",
            "profile": "large",
            "flags": {"send_anonymous_usage_stats": False},
            "models": {"large": {"+materialized": "table"}},
        },
        "profiles.yml": {"large": {"target": "dev", "outputs": {"dev": {"type": "duckdb", "path": "large.duckdb"}}}},
        **({"packages.yml": {"packages": [{"local": str(ROOT)}]}} if package else {}),
    }
    for subject in subjects:
        files[f"models/properties/{subject.name}.yml"] = _properties(subject)
        files |= {f"models/{model.folder}/{model.name}.sql": model.sql for model in subject.models}
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        dumper = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
        # The trip through JSON keeps YAML from writing a list that is used twice as an anchor.
        text = content if isinstance(content, str) else yaml.dump(json.loads(json.dumps(content)), Dumper=dumper)
        (folder / name).write_text(text, encoding="utf-8")
    if package:
        (folder / "dbt_packages").mkdir()
        (folder / "dbt_packages" / "kpi").symlink_to(ROOT)
    with duckdb.connect(folder / "large.duckdb", config={"autoinstall_known_extensions": False}) as warehouse:
        for model in subjects[0].models:
            warehouse.execute(f"create or replace table {model.name} as {compiled(model.sql)}")
    if artifacts:
        write_artifacts(folder / "target", subjects)
    return folder


def compiled(sql):
    sql = (
        sql.replace("{{ ref('", '"large"."main"."')
        .replace("{{ source('", '"large"."')
        .replace("', '", '"."', "source(" in sql)
    )
    return sql.replace("') }}", '"')


def _properties(subject):
    models = [model.properties() for model in subject.models]
    for model in (model for model in models if model["name"] == "days"):
        model |= {"time_spine": {"standard_granularity_column": "date_day"}}
    source = {"name": subject.name, "tables": [{"name": f"raw_{subject.name}", "columns": subject.source_columns}]}
    return {
        **({"sources": [source]} if subject.source_columns else {}),
        "models": models,
        "semantic_models": [subject.semantic_model],
        "metrics": subject.metrics,
    }


def _subject_names():
    for edition in count(1):
        for noun, domain in product(SUBJECTS.split(), DOMAINS.split()):
            yield domain if edition == 1 else f"{domain}{edition}", noun


def _subject(domain, noun):
    name, words, chance = f"{domain}_{noun}", f"{domain} {noun}", random.Random(domain + noun)
    # A domain's first subject is its hub, which the others join and are built from.
    hub = f"{domain}_{SUBJECTS.split()[0]}"
    key, prose = f"{name}_id", PROSE.split()
    fixed = dict.fromkeys([key, f"{hub}_id", "event_date", "device", "channel", "succeeded"])
    others = chance.sample([f"{a}_{b}" for a, b in product(QUALIFIERS.split(), QUANTITIES.split())], COLUMNS_A_MODEL)
    columns = [
        {
            "name": column,
            "data_type": "varchar",
            "description": f"The {column.replace('_', ' ')} of the {words}: {' '.join(chance.choices(prose, k=31))}.",
        }
        for column in [*fixed, *others][:COLUMNS_A_MODEL]
    ]
    select = "select\n" + ",\n".join(f"    this.{column['name']}" for column in columns)

    def model(prefix, folder, description, parent, joined=None, **more):
        join = f"\nleft join {{{{ ref('{joined}') }}}} as hub on this.{hub}_id = hub.{hub}_id" if joined else ""
        table = f"ref('{parent}')" if parent else f"source('{name}', 'raw_{name}')"
        first = f"model.large.{parent}" if parent else f"source.large.{name}.raw_{name}"
        parents = (first, f"model.large.{joined}") if joined else (first,)
        sql = f"{select}\nfrom {{{{ {table} }}}} as this{join}\n"
        return Model(f"{prefix}_{name}", f"{folder}/{domain}", sql, description, columns, parents, **more)

    risk = {"pipeline_risk": [{"kind": "late_arriving", "note": f"The {domain} export can be a day late."}]}
    joined = f"dim_{hub}" if hub != name else None
    models = [
        model("stg", "staging", f"Each {words} as loaded.", None, meta=risk if chance.random() < 0.1 else {}),
        model("int_cleaned", "intermediate", f"Each {words}, without test rows.", f"stg_{name}"),
        model("int_joined", "intermediate", f"Each {words}, with its context.", f"int_cleaned_{name}", joined),
        model("dim", "marts", f"What is known of each {words}.", f"int_cleaned_{name}", key=key),
        model("fct", "marts", f"One row per {words}, with its outcome.", f"int_joined_{name}", key=key),
    ]
    metrics = _metrics(name, f"{name}_success_rate", f"The share of {words}s that succeed.")
    return Subject(name, models, _semantic_model(name, hub), metrics, columns)


def _checkouts():
    columns = [{"name": name} for name in ("checkout_id", "event_date", "device", "channel", "succeeded")]
    risk = {"pipeline_risk": [{"kind": "zero_rows", "note": "The payment page's log can miss a day."}]}
    models = [
        Model("stg_checkout", "staging", CHECKOUTS, "The payment page's log.", columns, meta=risk),
        Model(
            "fct_checkout",
            "marts",
            "select * from {{ ref('stg_checkout') }}\n",
            "One row each time a shopper starts to pay for a basket, and whether they finish the purchase.",
            columns,
            ("model.large.stg_checkout",),
            key="checkout_id",
        ),
        Model(
            "days",
            "marts",
            "select cast(range as date) as date_day from range(date '2025-01-01', date '2027-01-01', interval 1 day)",
            "The calendar.",
            [{"name": "date_day", "granularity": "day"}],
        ),
    ]
    metrics = _metrics("checkout", METRIC, "The share of shoppers who finish paying once they have started.")
    return Subject("checkout", models, _semantic_model("checkout", "checkout"), metrics)


def _semantic_model(name, hub):
    foreign = [{"name": hub, "type": "foreign", "expr": f"{hub}_id"}] if hub != name else []
    return {
        "name": name,
        "model": f"ref('fct_{name}')",
        "defaults": {"agg_time_dimension": "event_date"},
        "entities": [{"name": name, "type": "primary", "expr": f"{name}_id"}, *foreign],
        "dimensions": [
            {"name": "event_date", "type": "time", "type_params": {"time_granularity": "day"}},
            {"name": "device", "type": "categorical"},
            {"name": "channel", "type": "categorical"},
        ],
        "measures": [
            {"name": f"{name}_attempts", "agg": "sum", "expr": "1"},
            {"name": f"{name}_successes", "agg": "sum_boolean", "expr": "succeeded"},
        ],
    }


def _metrics(name, ratio, description):
    def metric(metric_name, text, kind, **parameters):
        label = metric_name.replace("_", " ").capitalize()
        return {"name": metric_name, "label": label, "description": text, "type": kind, "type_params": parameters}

    attempts, successes, words = f"{name}_attempts", f"{name}_successes", name.replace("_", " ")
    return [
        metric(attempts, f"Every {words} that was begun.", "simple", measure=attempts),
        metric(successes, f"Every {words} that ended well.", "simple", measure=successes),
        metric(ratio, description, "ratio", numerator=successes, denominator=attempts),
    ]


if __name__ == "__main__":
    print(write_project(sys.argv[1], *map(int, sys.argv[2:3])))
