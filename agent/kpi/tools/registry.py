"""Every tool. None runs raw SQL or a shell, or writes outside knowledge, reports and proposals."""

from collections.abc import Mapping
from typing import Any

from kpi.analyses import ANALYSES
from kpi.errors import InputError, KpiError, suggest
from kpi.tools import catalog, diagnoses, drafts, knowledge, queries, reasoning, reports
from kpi.tools.analyses import tool_of
from kpi.tools.casefile import Casefile
from kpi.tools.evidence import Evidence, Output, within
from kpi.tools.result_text import in_tool_terms
from kpi.tools.tool import Tool
from kpi.workspace import Workspace

_TOOLS: list[Tool[Any]] = [
    diagnoses.diagnose,
    diagnoses.diagnosis_part,
    catalog.search_catalog,
    catalog.describe,
    catalog.lineage,
    catalog.join_path,
    catalog.column_lineage,
    catalog.pipeline_status,
    queries.query_metrics,
    queries.metric_sql,
    queries.dimension_values,
    queries.latest_day,
    queries.sample,
    queries.run_template,
    queries.save_template,
    drafts.draft,
    drafts.query_draft,
    knowledge.read_knowledge,
    knowledge.search_memory,
    knowledge.remember,
    reasoning.read_result,
    reasoning.calculate,
    reasoning.record_hypothesis,
    reasoning.take_note,
    reports.make_chart,
    reports.write_deck,
    reports.write_report,
]
TOOLS = {tool.name: tool for tool in _TOOLS}
TOOLS |= {each.tool: tool_of(each) for each in ANALYSES.values() if each.tool not in TOOLS}

ERROR_TOKENS = 600


def call(workspace: Workspace, casefile: Casefile, name: str, given: Mapping[str, Any]) -> Evidence:
    """Run a tool, and file its result."""
    return casefile.file(name, dict(given), run_tool(find_tool(TOOLS, name), workspace, casefile, given))


def find_tool(tools: Mapping[str, Tool[Any]], name: str) -> Tool[Any]:
    if name not in tools:
        raise InputError(f"There is no tool {name[:80]!r}.{suggest(name, tools)}")
    return tools[name]


def run_tool(tool: Tool[Any], workspace: Workspace, casefile: Casefile, given: Mapping[str, Any]) -> Output:
    """Any result may reach a model, so every call passes here, where personal data is shut off."""
    checked = tool.read(given)
    workspace.metrics.hide_pii()
    return tool.run(workspace, casefile, checked)


def error_text(error: KpiError) -> str:
    return within(in_tool_terms(str(error)), ERROR_TOKENS)
