import duckdb
import pytest
import yaml

from kpi.adoption import drafts, latest_spec, yaml_files
from kpi.adoption.changes import apply
from kpi.adoption.init import propose
from kpi.errors import InputError
from kpi.workspace import Workspace
from tests.adoption.businesses import Question, assert_answered, write_project
from tests.adoption.businesses.lightdash import LIGHTDASH
from tests.dbt.versions import use_dbt

DRAFT = """
semantic_models:
  - name: payments
    dimensions: [{name: size_band, type: categorical, expr: "case when amount > 50 then 'large' else 'small' end"}]
    measures: [{name: tipped, agg: sum, expr: case when tip > 2 then 1 else 0 end}]
metrics:
  - name: large_tipped
    label: Large tipped
    description: Large payments with a good tip.
    type: simple
    type_params: {measure: tipped}
    filter: "{{ Dimension('payment__size_band') }} = 'large'"
  - name: small_tips
    label: Small tips
    description: Tips on small payments.
    type: simple
    type_params: {measure: tips}
    filter: "{{ Dimension('payment__size_band') }} = 'small'"
  - {name: tipped_to_date, label: To date, description: d, type: cumulative, type_params: {measure: tipped}}
"""


def test_plain_columns_hold_their_elements_and_the_rest_are_derived():
    model = {
        "name": "orders",
        "defaults": {"agg_time_dimension": "day"},
        "entities": [{"name": "store", "type": "foreign", "expr": "store_id"}],
        "dimensions": [
            {"name": "day", "type": "time", "expr": "cast(at as date)", "type_params": {"time_granularity": "day"}},
            {"name": "store_id", "type": "categorical"},
        ],
    }
    assert latest_spec.model_entry(model, is_new=True) == {
        "semantic_model": {"enabled": True, "name": "orders"},
        "agg_time_dimension": "day",
        "columns": [{"name": "store_id", "entity": {"name": "store", "type": "foreign"}}],
        "derived_semantics": {
            "dimensions": [
                {"name": "day", "type": "time", "expr": "cast(at as date)", "granularity": "day"},
                {"name": "store_id", "type": "categorical", "expr": "store_id"},
            ]
        },
    }


def test_only_a_metric_that_aggregates_stands_under_its_model():
    given = yaml.safe_load(DRAFT)
    placed = latest_spec.place_metrics(given["semantic_models"], given["metrics"], ["tips"])
    assert {home: [each["name"] for each in metrics] for home, metrics in placed.items()} == {
        "payments": ["large_tipped", "tipped"],
        "": ["small_tips", "tipped_to_date"],
    }
    with pytest.raises(InputError, match="needs the measure tips"):
        latest_spec.place_metrics(given["semantic_models"], given["metrics"], [])


@pytest.mark.install
@pytest.mark.parametrize("version", ["1.9", "1.12", "2.0"])
def test_another_dbt_reads_what_init_and_a_draft_write(version, tmp_path, monkeypatch):
    use_dbt(version, monkeypatch)
    # On 1.12, write the latest spec as for a project that uses it already.
    monkeypatch.setattr(yaml_files, "IGNORES_LEGACY_SPEC", (1, 12))
    project = write_project(LIGHTDASH, tmp_path)
    with Workspace(project) as workspace:
        apply(project, propose(workspace, [], {}).changes)
    with duckdb.connect(tmp_path / "warehouse.duckdb") as database:
        database.execute(
            "create table time_spine_daily as select date '2025-01-01' + i::int date_day from range(200) t(i)"
        )
    with Workspace(project) as workspace:
        drafts.accept(workspace, drafts.propose(workspace, DRAFT)[0])
    drafted = [
        Question("large_tipped", "select count(*) from payments where amount > 50 and tip > 2"),
        Question("small_tips", "select sum(tip) from payments where amount <= 50"),
    ]
    with Workspace(project) as workspace:
        for question in (*LIGHTDASH.questions, *drafted):
            assert_answered(workspace, question)
    written = "".join(path.read_text(encoding="utf-8") for path in (tmp_path / "models").glob("*.yml"))
    assert ("semantic_models:" in written) == (version == "1.9")
