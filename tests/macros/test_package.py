import json
import re
import subprocess

import pytest

from kpi.errors import KpiError
from kpi.project import Project
from tests.macros.shop import FILES, shop
from tests.projects import copy_of


def sections(name):
    page = (shop() / "knowledge" / name).read_text(encoding="utf-8")
    return dict(section.split("\n", 1) for section in page.split("\n## ")[1:])


def test_the_demo_stays_out_of_a_project_that_installs_the_package():
    manifest = json.loads((shop() / "target" / "manifest.json").read_text(encoding="utf-8"))
    for kind in ("nodes", "sources", "metrics", "semantic_models", "exposures"):
        assert not [each for each in manifest[kind].values() if each["package_name"] == "kpi"]
    assert "macro.kpi.regenerate_knowledge" in manifest["macros"]
    assert "macro.kpi.load_source" not in manifest["macros"]


def test_every_enabled_table_has_one_section():
    names = ["cleaned", "customers", "days", "orders", "prices.v1", "prices.v2", "refunds", "till.receipts"]
    assert list(sections("table-knowledge.md")) == names


@pytest.mark.parametrize(
    ("table", "line"),
    [
        ("orders", """> The shop's orders, as in {{ ref('x') }}, "quoted". 日別の売上を集計する, café."""),
        ("orders", "> ## Not a section"),
        ("orders", "- Grain: One row per order."),
        ("orders", "- Join: Join on the customer."),
        ("orders", "- Inherits the risks of: till.receipts"),
        ("orders", "  - `amount` (integer): Yen, before tax."),
        ("orders", "  - `email` **PII** Usage: Never export it."),
        ("orders", "  - `note`"),
        ("till.receipts", "- Risk: The till can be offline."),
        ("customers", "- Grain: customer_id (inferred from a unique test)"),
        ("refunds", "- Join: customer_id -> customers.customer_id (inferred from a relationships test)"),
    ],
)
def test_a_table_is_described(table, line):
    assert line in sections("table-knowledge.md")[table].splitlines()


def test_a_filtered_unique_test_gives_no_grain():
    assert "Grain" not in sections("table-knowledge.md")["refunds"]


@pytest.mark.parametrize(
    ("metric", "line"),
    [
        ("sales", "- Definition: sum(amount) where {{ Dimension('purchase__store') }} <> 'test' (simple)"),
        ("sales", "- Owner: finance"),
        ("sales", "- Also called: 売上"),
        ("basket", "- Definition: sales / order_count (ratio)"),
        ("basket", "- Models: orders"),
        ("basket", "- Sources: till.receipts"),
        ("basket", "- Inherits the risks of: till.receipts"),
    ],
)
def test_a_metric_is_described(metric, line):
    assert line in sections("metrics.md")[metric].splitlines()


def test_files_that_people_write_are_left_alone():
    written = {path.name for path in (shop() / "knowledge").iterdir()}
    assert written == {"memory.md", "metrics.md", "table-knowledge.md"}
    assert (shop() / "knowledge" / "memory.md").read_text() == FILES["knowledge/memory.md"]


def test_the_same_bytes_land_in_the_project_from_any_directory_and_locale(tmp_path, monkeypatch):
    project = copy_of(shop(), tmp_path / "shop")
    monkeypatch.setenv("LC_ALL", "C")
    command = ["dbt", "run-operation", "regenerate_knowledge", "--args", "{folder: docs/new}"]
    subprocess.run([*command, "--project-dir", "shop", "--profiles-dir", "shop"], cwd=tmp_path, check=True)
    for name in ("metrics.md", "table-knowledge.md"):
        assert (project / "docs" / "new" / name).read_bytes() == (shop() / "knowledge" / name).read_bytes()


def test_check_metric_docs_names_each_metric_without_a_description(tmp_path):
    with pytest.raises(KpiError) as failure:
        Project(copy_of(shop(), tmp_path / "shop")).run_dbt("run-operation", "check_metric_docs")
    assert re.findall(r"models/metrics.yml: metric (\w+)", str(failure.value)) == ["basket", "order_count"]
