"""The tool of an analysis. Its input is the analysis's arguments."""

import re

from kpi.analyses.analysis import Analysis
from kpi.analyses.arguments import Arguments
from kpi.result import Result
from kpi.tools.casefile import Casefile
from kpi.tools.evidence import Output, untagged
from kpi.tools.privacy import without_quoted_values
from kpi.tools.result_text import in_tool_terms, with_ids
from kpi.tools.tool import Input, Tool
from kpi.workspace import Workspace

# Escapes, emphasis, a table's rule and outer bars, and the address of a link.
_PADDING = re.compile(r"\\(?=[^\w\s])|\*\*|</?\w+>|^[|: -]+$|^\| | \|$|(?<=\])\(http[^)]*\)", re.MULTILINE)


def tool_of(analysis: Analysis) -> Tool[Input]:
    """For an analysis that has no tool of its own. The model reads the brief report."""

    def run(workspace: Workspace, casefile: Casefile, given: Input) -> Output:
        assert isinstance(given, Arguments)
        request = given.request(analysis.name, workspace).changed(language=casefile.language)
        result = analysis.run(workspace, request)
        text = without_quoted_values(_brief(result), workspace.catalog)
        return Output(
            text=untagged(text),
            tagged_text=text,
            title=result.subject,
            basis="measured",
            result=result,
            definitions=result.definitions,
        )

    takes = type(analysis.arguments.__name__, (analysis.arguments, Input), {"__doc__": analysis.arguments.__doc__})
    return Tool(analysis.tool, takes, run, "warehouse", "run")


def _brief(result: Result) -> str:
    """The brief report, without Markdown's padding or its footer, after the request by names that can be queried."""
    from kpi.analyses.reports import render_markdown

    request, report = result.request, with_ids(_PADDING.sub("", render_markdown(result)), result)
    about = f"{', '.join(request.metrics)} in {request.period}" + (f", where {request.where}" if request.where else "")
    lines = [about, *(line for line in report.splitlines() if line.strip() and result.id not in line)]
    return in_tool_terms("\n".join(" ".join(line.split()) for line in lines))
