from kpi.adoption.marts.names import Names
from kpi.project import Project
from kpi.workspace import Workspace
from tests.metrics.conftest import shop  # noqa: F401


def test_new_names_avoid_the_projects_and_joins_reuse_its_entities(shop):  # noqa: F811
    catalog = Workspace(Project(shop)).catalog
    names = Names(catalog)
    assert names.entity_of(catalog.node("customers", "model").unique_id, "customer_id") == "customer"
    assert names.take("entity", "customer", "statement", "buyer") == "buyer"
    assert names.take("measure", "amount") == "amount_2"
    assert names.take("metric", "customer", "customer_count") == "customer_count"
    assert names.take("entity", "revenue", "revenue_row") == "revenue_row"
    assert names.take("categorical", "tier") == "tier"
