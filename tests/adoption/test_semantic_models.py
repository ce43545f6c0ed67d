from kpi.adoption.marts.names import Names
from kpi.adoption.semantic_models import semantic_entries
from kpi.project import Project
from kpi.workspace import Workspace
from tests.metrics.conftest import shop  # noqa: F401


def test_a_lookup_table_is_found_through_the_metrics_that_join_it(shop):  # noqa: F811
    catalog = Workspace(Project(shop)).catalog
    [(node, entry)] = semantic_entries(catalog, catalog.node("customers", "model").unique_id)
    assert (node.name, entry["dimensions"][1]["expr"]) == ("customers", "lower(email)")


def test_new_names_avoid_the_projects_even_where_no_metric_reaches(shop, monkeypatch):  # noqa: F811
    catalog = Workspace(Project(shop)).catalog
    assert Names(catalog).entity_of(catalog.node("customers", "model").unique_id, "customer_id") == "customer"
    monkeypatch.setattr(catalog, "metric_names", dict)
    names = Names(catalog)
    assert names.take("entity", "customer", "buyer") == "buyer"
    assert names.take("measure", "amount") == "amount_2"
    assert names.take("categorical", "tier") == "tier"
