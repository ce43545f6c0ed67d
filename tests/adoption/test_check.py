import json

import pytest
from typer.testing import CliRunner

from kpi.adoption import check_generated
from kpi.adoption.check import summarise
from kpi.adoption.check_problem import Problem
from kpi.adoption.check_written import check_conflicts
from kpi.cli import build_app
from kpi.project import Project
from tests.macros.shop import shop
from tests.projects import copy_of

QUERIES = """
## misspelt
```sql
select salse from metrics
```

## raw_table
```sql
select * from orders
```

## needs_values
```sql
select sales from metrics where metric_time__day >= :since and purchase__store = :store limit :most
```
"""


def check(folder, *flags):
    result = CliRunner().invoke(build_app(["check"]), ["check", "--project-dir", str(folder), *flags])
    assert isinstance(result.exception, SystemExit | None), result.exception
    return result


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


@pytest.fixture(scope="module")
def faults(tmp_path_factory):
    """What is found in a project with every kind of fault, on a target that can't be connected to."""
    folder = copy_of(shop(), tmp_path_factory.mktemp("faulty") / "shop")
    models, metrics = folder / "models" / "models.yml", folder / "models" / "metrics.yml"
    keys = "[{column: a, to: custmers.customer_id}, {column: b, to: customers.customer_key}]"
    risk = "[{kind: zero_rows, check_with: footfall}]"
    edit(models, "join_keys: Join on the customer.", f"join_keys: {keys}, pipeline_risk: {risk}, usages: x")
    edit(metrics, "aliases: 売上", "companions: [baskets]")
    (folder / "knowledge" / "queries.md").write_text(QUERIES)
    (folder / "knowledge" / "areas" / "east").mkdir(parents=True)
    area = "# East\n\n- Metrics: sales, profit\n- Filter: `purchase__shop = 'east'`\n"
    (folder / "knowledge" / "areas" / "east" / "area.md").write_text(area)
    (folder / "kpi.yml").write_text("collect: [{type: slak}]\n")
    artifacts = {path: path.read_bytes() for path in (folder / "target").glob("*.json")}

    result = check(folder, "--target", "unreachable", "--json")

    assert result.exit_code == 1
    assert artifacts == {path: path.read_bytes() for path in (folder / "target").glob("*.json")}
    return [Problem(**problem) for problem in json.loads(result.stdout)["problems"]]


@pytest.mark.parametrize(
    ("severity", "kind", "path", "words"),
    [
        ("error", "description", "models/metrics.yml", ("basket", "Add `description:`")),
        ("error", "description", "models/metrics.yml", ("order_count",)),
        ("error", "annotation", "models/models.yml", ("custmers", "customers")),
        ("error", "annotation", "models/models.yml", ("customer_key",)),
        ("error", "annotation", "models/models.yml", ("footfall",)),
        ("error", "annotation", "models/metrics.yml", ("baskets",)),
        ("error", "generated", "knowledge/table-knowledge.md", ("stale", "models/models.yml", "regenerate_knowledge")),
        ("error", "generated", "knowledge/metrics.md", ("stale", "sales in models/metrics.yml")),
        ("error", "template", "knowledge/queries.md:2", ("misspelt", "sales")),
        ("error", "template", "knowledge/queries.md:7", ("raw_table",)),
        ("error", "area", "knowledge/areas/east/area.md", ("profit",)),
        ("error", "area", "knowledge/areas/east/area.md", ("purchase__shop",)),
        ("error", "collector", "kpi.yml", ("slak",)),
        ("warning", "annotation", "models/models.yml", ("usages",)),
        ("warning", "owner", "models/metrics.yml", ("basket",)),
        ("warning", "grain", "models/models.yml", ("refunds",)),
    ],
)
def test_a_fault_is_reported_with_its_file(faults, severity, kind, path, words):
    alike = [each.message for each in faults if (each.severity, each.kind, each.path) == (severity, kind, path)]
    assert any(all(word in message for word in words) for message in alike), faults


@pytest.mark.parametrize("sound", ["needs_values", "other_tool", "metric sales has", "model customers has"])
def test_what_is_sound_is_not_reported(faults, sound):
    assert not [each for each in faults if sound in each.message]


def test_the_demo_passes_strictly_and_its_generated_knowledge_is_current(demo_copy):
    result = check(demo_copy, "--strict")
    assert (result.exit_code, result.stdout) == (0, "No problems.\n")


def test_knowledge_never_generated_is_a_warning_that_strict_promotes(demo_copy):
    for name in check_generated.PAGES:
        (demo_copy / "knowledge" / name).unlink()
    lenient, strict = check(demo_copy), check(demo_copy, "--strict")
    assert (lenient.exit_code, strict.exit_code) == (0, 1)
    assert lenient.stdout.startswith("warning: knowledge/: ")
    assert strict.stdout.endswith("1 error, 0 warnings.\n")


def test_fix_mends_a_generated_page_and_spares_one_written_by_hand(demo, demo_copy):
    tables, metrics = (demo_copy / "knowledge" / name for name in check_generated.PAGES)
    tables.write_bytes(tables.read_text(encoding="utf-8").encode("cp932"))
    metrics.write_text("# Our own notes on metrics\n")
    result = check(demo_copy, "--fix")
    assert tables.read_bytes() == (demo / "knowledge" / tables.name).read_bytes()
    assert metrics.read_text() == "# Our own notes on metrics\n"
    assert result.exit_code == 1
    assert "knowledge/metrics.md: the file is stale or hand-written" in result.stdout


def test_thousands_of_warnings_do_not_bury_an_error():
    problems = [Problem("error", "description", "a.yml", "bad"), *[Problem("warning", "grain", "b.yml", "no")] * 3000]
    lines = list(summarise(problems))
    assert len(lines) == 23
    assert lines[0] == "error: a.yml: bad"
    assert lines[-2].startswith("2,980 more")
    assert lines[-1] == "1 error, 3,000 warnings."


def test_a_merge_conflict_in_knowledge_is_an_error(tmp_path):
    (tmp_path / "dbt_project.yml").write_text("name: shop\n")
    (folder := tmp_path / "knowledge/areas/shop").mkdir(parents=True)
    (folder / "area.md").write_text("Shop\n=======\n\n> a quote\n")
    (folder / "memory.md").write_bytes(b"# Memory\r\n<<<<<<< HEAD\r\n- a\r\n=======\r\n- b\r\n>>>>>>> main\r\n")
    [problem] = check_conflicts(Project(tmp_path))
    assert (problem.severity, problem.path) == ("error", "knowledge/areas/shop/memory.md:2")
