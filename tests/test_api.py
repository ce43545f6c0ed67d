import inspect
import subprocess
import sys

import pytest

import kpi

PROJECT = ["project_dir", "profiles_dir", "target"]


def test_the_public_names_and_arguments_stay():
    assert dir(kpi) == ["Diagnosis", "InputError", "KpiError", "diagnose", "query", "sql", "write_report"]
    promised = {
        kpi.diagnose: ["question", "metric", "period", "baseline", "where", "area", "deep", "language", *PROJECT],
        kpi.query: ["metrics", "by", "period", "where", *PROJECT],
        kpi.sql: ["statement", "parameters", *PROJECT],
        kpi.write_report: ["diagnosis", "path"],
    }
    for function, names in promised.items():
        assert list(inspect.signature(function).parameters)[: len(names)] == names


def test_a_diagnosis_a_query_and_sql_agree(demo, tmp_path):
    week = "2026-01-26..2026-02-01"
    answer = kpi.diagnose(metric="visits", period=week, project_dir=str(demo))
    days = kpi.query("visits", by="metric_time__day", period=week, project_dir=demo)
    statement = "select visits from metrics where metric_time__day between :first and :last"
    (whole,) = kpi.sql(statement, {"first": "2026-01-26", "last": "2026-02-01"}, project_dir=demo)

    assert isinstance(answer, kpi.Diagnosis)
    assert answer.actual == sum(day["visits"] for day in days) == whole["visits"]
    kpi.write_report(answer, str(tmp_path / "flu.md"))
    assert "12,726" in (tmp_path / "flu.md").read_text(encoding="utf-8")


def test_part_of_a_result_is_never_returned_as_the_whole(demo_copy):
    (demo_copy / "kpi.yml").write_text("limits: {rows: 3}")
    with pytest.raises(kpi.InputError, match=r"limits\.rows"):
        kpi.query("visits", by="metric_time__day", period="2026-01", project_dir=demo_copy)


@pytest.mark.parametrize("code", ["import kpi", "from kpi.cli import build_app; build_app()(['--help'])"])
def test_starting_imports_no_heavy_library(code):
    done = subprocess.run([sys.executable, "-X", "importtime", "-c", code], capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "kpi" in loaded
    heavy = {"anthropic", "dbt", "duckdb", "fastapi", "google.cloud", "metricflow", "networkx", "numpy", "sqlglot"}
    assert not loaded & heavy
