import json
import re

import pytest

from kpi.adoption.drafts.validation import validate
from kpi.errors import InputError
from kpi.project import Project
from kpi.tools import Casefile, call
from kpi.workspace import Workspace
from tests.adoption.conftest import bare, bare_copy  # noqa: F401
from tests.metrics.conftest import shop  # noqa: F401
from tests.projects import copy_of, files_under, kpi

DRAFT = """
semantic_models:
  - name: orders
    dimensions: [{name: size_band, type: categorical, expr: "case when amount > 57 then 'large' else 'small' end"}]
    measures: [{name: refunds, agg: sum, expr: case when is_returned then amount else 0 end}]
metrics:
  - name: gold_refunds
    label: Gold refunds
    description: What gold customers were paid back.
    type: simple
    type_params: {measure: refunds}
    filter: "{{ Dimension('customer__tier') }} = 'gold'"
saved_queries:
  - name: large_orders
    query_params:
      metrics: [revenue]
      group_by: ["TimeDimension('metric_time', 'month')"]
      where: ["{{ Dimension('purchase__size_band') }} = 'large'"]
"""


@pytest.fixture(scope="module")
def drafted(shop, tmp_path_factory):  # noqa: F811
    folder = copy_of(shop, tmp_path_factory.mktemp("drafts") / "shop")
    with Workspace(Project(folder)) as workspace:
        made = call(workspace, Casefile(), "draft", {"yaml": DRAFT})
    return folder, made, re.search(r"Draft (\S+)", made.text)[1]


@pytest.fixture
def workspace(drafted):
    with Workspace(Project(drafted[0])) as opened:
        yield opened


def test_a_draft_is_a_diff_and_leaves_the_project_alone(drafted, shop):  # noqa: F811
    folder, made, name = drafted
    assert "+++ b/models/semantic.yml" in made.text
    assert "+++ b/models/large_orders.yml" in made.text
    assert f"kpi drafts {name} --accept" in made.text
    assert files_under(folder, ["models"]) == files_under(shop, ["models"])


def test_its_metric_is_queried_at_once_and_labelled(drafted, workspace):
    casefile = Casefile()
    casefile.language = "ja"
    found = call(
        workspace, casefile, "query_draft", {"draft": drafted[2], "metrics": ["gold_refunds"], "by": ["size_band"]}
    )
    assert found.rows == tuple(
        workspace.warehouse.run(
            "select if(amount > 57, 'large', 'small'), sum(if(is_returned, amount, 0)) "
            "from orders join customers using (customer_id) where tier = 'gold' group by 1 order by 1"
        ).rows
    )
    assert found.shown.startswith("[e1] DRAFT")
    assert found.headings[1] == "Gold refunds（下書き）"
    assert "下書き" in found.title
    assert found.supplied == (57,)
    with pytest.raises(InputError, match="no metric"):
        call(workspace, casefile, "query_metrics", {"metrics": ["gold_refunds"]})


def test_its_saved_query_runs_with_a_further_filter(drafted, workspace):
    found = call(workspace, Casefile(), "query_draft", {"draft": "large", "where": "coupon = '春' or coupon = '100%_'"})
    expected = workspace.warehouse.run(
        "select sum(amount) from orders where amount > 57 and coupon in ('春', '100%_') "
        "group by month(ordered_at) order by month(ordered_at)"
    )
    assert [row[1:] for row in found.rows] == expected.rows


def test_personal_data_stays_hidden(drafted, workspace):
    with pytest.raises(InputError, match="personal data"):
        call(workspace, Casefile(), "query_draft", {"draft": drafted[2], "by": ["customer__address"]})
    for condition in ("{{ Dimension('customer__address') }} > 'p'", "{{ Metric('last_contact', ['customer']) }} > 'p'"):
        with pytest.raises(InputError, match="personal data"):
            validate(workspace, workspace.catalog, {"metrics": [{"name": "order_rate", "filter": condition}]})


def test_what_dbt_refuses_is_explained_and_not_kept(drafted, workspace):
    text = "metrics: [{name: m, label: M, description: d, type: simple, type_params: {measure: missing}}]"
    with pytest.raises(InputError, match=r"(?s)dbt refuses the draft.*missing"):
        call(workspace, Casefile(), "draft", {"yaml": text})
    assert [each["id"] for each in json.loads(kpi("drafts", "--json", cwd=drafted[0]).stdout)] == [drafted[2]]


def test_a_model_with_no_metric_is_reached_and_then_accepted(bare_copy):  # noqa: F811
    with Workspace(Project(bare_copy)) as workspace:
        call(workspace, Casefile(), "draft", {"model": "fct_orders"})
        found = call(workspace, Casefile(), "query_draft", {"draft": "orders", "metrics": ["refunded_orders"]})
    assert found.rows == ((len(range(0, 3000, 7)),),)

    shown = kpi("drafts", "orders", cwd=bare_copy).stdout
    assert "+++ b/models/time_spine_daily.sql" in shown
    assert not (bare_copy / "models" / "orders.yml").exists()
    accepted = kpi("drafts", "orders", "--accept", cwd=bare_copy)
    assert (accepted.returncode, accepted.stdout) == (0, shown)
    assert kpi("drafts", "orders", "--accept", cwd=bare_copy).returncode == 2

    with Workspace(Project(bare_copy)) as workspace:
        assert call(workspace, Casefile(), "query_metrics", {"metrics": ["refunded_orders"]}).rows == found.rows
        assert "DRAFT" not in call(workspace, Casefile(), "query_draft", {"draft": "orders"}).text
    assert kpi("drafts", "orders", "--delete", cwd=bare_copy).returncode == 0
    assert (bare_copy / "models" / "orders.yml").exists()
