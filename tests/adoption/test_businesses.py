"""`kpi init --yes` on projects of the usual shapes, and then the questions that their owners would ask first."""

import json

import pytest
from typer.testing import CliRunner

from kpi.cli import build_app
from kpi.workspace import Workspace
from tests.adoption.businesses import Business, assert_answered, write_project
from tests.adoption.businesses.ads import ADS
from tests.adoption.businesses.freight import FREIGHT
from tests.adoption.businesses.lender import LENDER
from tests.adoption.businesses.lightdash import LIGHTDASH
from tests.adoption.businesses.marketplace import MARKETPLACE
from tests.adoption.businesses.retail_ja import RETAIL_JA
from tests.adoption.businesses.shop import SHOP
from tests.adoption.businesses.subscriptions import SUBSCRIPTIONS
from tests.adoption.businesses.support import SUPPORT

pytestmark = pytest.mark.businesses


def together(one, other):
    """Two businesses that have no names in common share a project, and so its three runs of dbt."""
    return Business(
        one.tables | other.tables,
        one.questions + other.questions,
        one.metrics + other.metrics,
        one.schema + other.schema,
        one.dimensions | other.dimensions,
        one.plans | other.plans,
    )


BUSINESSES = {
    "shop and support": together(SHOP, SUPPORT),
    "subscriptions and ads": together(SUBSCRIPTIONS, ADS),
    "marketplace, lender and lightdash": together(together(MARKETPLACE, LENDER), LIGHTDASH),
    "japanese and freight": together(RETAIL_JA, FREIGHT),
}


@pytest.fixture(scope="module", params=BUSINESSES)
def initialised(request, tmp_path_factory):
    business = BUSINESSES[request.param]
    project = write_project(business, tmp_path_factory.mktemp("business"))
    done = CliRunner().invoke(build_app(), ["init", "--yes", "--json", "--project-dir", str(project.root)])
    assert done.exit_code == 0, (done.stderr, done.exception)
    with Workspace(project) as workspace:
        yield business, workspace, json.loads(done.stdout)


def test_the_owners_questions_get_the_figures_of_their_own_sql(initialised):
    business, workspace, _ = initialised
    for question in business.questions:
        assert_answered(workspace, question)


def test_nothing_else_is_drafted(initialised):
    business, workspace, _ = initialised
    assert set(workspace.catalog.metric_names()) == set(business.metrics.split())
    for metric, expected in business.dimensions.items():
        found = {each.short_name for each in workspace.metrics.dimensions(metric) if each.kind == "categorical"}
        assert found == set(expected.split())


def test_a_budget_becomes_the_plan_of_its_metric(initialised):
    business, workspace, _ = initialised
    assert {each.name: each.plan for each in workspace.catalog.metrics() if each.plan} == business.plans


def test_it_ends_with_a_diagnosis(initialised):
    _, _, report = initialised
    assert report["diagnosis"], report["notes"]
    assert report["diagnosis"]["metric"] in ("order_total", "mrr", "takings", "sales_amount")


def test_what_lightdash_has_and_we_lack_is_listed(initialised):
    business, _, report = initialised
    listed = {note.split()[4] for note in report["notes"] if "was not carried over" in note}
    lacking = {"last_payer", "last_payment", "recent_tips", "growth", "raw", "foreign"}
    assert listed == (lacking if "payments" in business.tables else set())
