"""No value of a `pii` column or dimension reaches a model, by any tool."""

import json
import re
import shutil

import duckdb

from kpi.analyses.diagnosis.investigator import diagnose
from kpi.analyses.diagnosis.saved import save_diagnosis
from kpi.period import Period
from kpi.project import Project
from kpi.request import Request
from kpi.tools import TOOLS, Casefile, call
from kpi.workspace import Workspace
from tests.claude_server import calls, says
from tests.conversing import WEEK

EMAIL, POSTAL = "signup__email", "visit__postal_code"
REFUSED = [
    ("query_metrics", {"metrics": ["crm_signups"], "by": [EMAIL]}),
    ("query_metrics", {"metrics": ["visits"], "by": ["postal_code"]}),
    ("query_metrics", {"metrics": ["visits"], "where": f"{POSTAL} like '1%'"}),
    ("query_metrics", {"metrics": ["visits"], "where": f"cast({POSTAL} as int) > 0"}),
    ("dimension_values", {"metric": "crm_signups", "dimension": EMAIL}),
    ("metric_sql", {"sql": f"select upper({EMAIL}) as e, crm_signups from metrics"}),
    ("metric_sql", {"sql": f"with a as (select {POSTAL}, visits from metrics) select * from a"}),
    ("diagnose", {"metric": "visits", "period": WEEK, "where": f"{POSTAL} = 'none'"}),
    ("diagnose", {"metric": "visits", "period": WEEK, "against": "previous", "by": [POSTAL]}),
    ("measure_impact", {"metric": "visits", "period": WEEK, "where": f"{POSTAL} = 'none'"}),
    ("forecast", {"metric": "visits", "period": "2026-03", "where": f"{POSTAL} = 'none'"}),
    ("compare_segments", {"metric": "visits", "period": WEEK, "by": [POSTAL], "between": ["1", "2"]}),
    ("cohort", {"metrics": ["unique_users"], "by": ["visitor"], "where": f"{POSTAL} = 'none'"}),
    ("funnel", {"metrics": ["visits", "conversions"], "period": WEEK, "by": [POSTAL]}),
    ("review", {"metrics": ["visits"], "where": f"{POSTAL} = 'none'"}),
    ("run_template", {"name": "addresses"}),
    ("save_template", {"name": "mine", "sql": f"select {EMAIL}, crm_signups from metrics", "description": "Mine"}),
]
ALLOWED = [
    ("diagnose", {"metric": "crm_signups", "period": WEEK, "deep": True}),
    *(("diagnosis_part", {"id": "e1", "part": part}) for part in ("drivers", "hypotheses", "steps", "sql")),
    *(("sample", {"model": model}) for model in ("fct_visits", "stg_visits", "fct_crm_signups", "stg_crm_signups")),
    ("describe", {"name": "fct_crm_signups"}),
    ("search_catalog", {"text": "email postal code"}),
    ("lineage", {"name": "crm_signups"}),
    ("column_lineage", {"model": "fct_crm_signups", "column": "email"}),
    ("join_path", {"left": "fct_visits", "right": "fct_conversions"}),
    ("pipeline_status", {}),
    ("latest_day", {"metric": "crm_signups"}),
    ("read_knowledge", {}),
    ("search_memory", {"text": "email"}),
]


def test_no_tool_sends_a_personal_value(claude, talk, root):
    with duckdb.connect(root / "demo.duckdb", read_only=True) as warehouse:
        both = "select email from fct_crm_signups union select postal_code from fct_visits"
        personal = {value for (value,) in warehouse.execute(both).fetchall() if value}
    with (root / "knowledge" / "queries.md").open("a") as templates:
        templates.write(f"\n## addresses\n\nAll.\n\n```sql\nselect {EMAIL}, crm_signups from metrics\n```\n")
    # A tool that only rearranges earlier results, or writes, has nothing new to give away.
    readers = {name for name, tool in TOOLS.items() if tool.access in ("catalog", "warehouse")}
    assert readers - {name for name, _ in REFUSED + ALLOWED} == {"query_draft"}  # See test_drafts.py.

    claude.script(calls(*REFUSED), calls(*ALLOWED), says("Done."))
    talk().ask("Who signed up?")
    _, refused, allowed = claude.requests
    assert ["personal data" in error for error in refused.errors] == [True] * len(REFUSED)
    assert not allowed.errors
    assert "***" in allowed.text
    assert len(personal) > 1_000
    assert personal.isdisjoint(re.findall(r"[\w.@+-]*\w", allowed.text.replace("\\n", " ")))


def test_a_diagnosis_filtered_by_a_personal_value_leaves_it_out_of_memory(use, root):
    with Workspace(Project(root)) as workspace:
        request = Request(metric="conversions", period=Period.parse("2025-07-16"), where=f"{POSTAL} <> '123-4567'")
        diagnosis = diagnose(workspace, request)
        save_diagnosis(workspace, diagnosis)
    assert diagnosis.verdict == "data_issue"
    assert "123-4567" not in use("search_memory", text="conversions", period="2025-07").text


def test_a_build_error_that_quotes_a_personal_value_is_withheld(root, tmp_path):
    demo_copy = shutil.copytree(root, tmp_path / "demo")
    path = demo_copy / "target" / "run_results.json"
    results = json.loads(path.read_text())
    failed = next(each for each in results["results"] if each["unique_id"] == "model.kpi.stg_crm_signups")
    failed |= {"status": "error", "message": "Conversion Error:\n  Could not convert 'hana@example.com' to INT32"}
    path.write_text(json.dumps(results))
    casefile = Casefile()
    with Workspace(Project(demo_copy)) as workspace:
        for name, given in (
            ("pipeline_status", {}),
            ("describe", {"name": "crm_signups"}),
            ("diagnose", {"metric": "crm_signups", "period": WEEK}),
            ("diagnosis_part", {"id": "e3", "part": "hypotheses"}),
        ):
            shown = call(workspace, casefile, name, given).shown
            assert "stg_crm_signups" in shown
            assert "hana@" not in shown
