"""The tool of an analysis. Its input is the analysis's arguments."""

from kpi.analyses.analysis import Analysis
from kpi.analyses.arguments import Arguments
from kpi.tools.casefile import Casefile
from kpi.tools.evidence import Output
from kpi.tools.tool import Input, Tool
from kpi.workspace import Workspace


def tool_of(analysis: Analysis) -> Tool[Input]:
    """For an analysis that has no tool of its own. The model reads the brief report."""

    def run(workspace: Workspace, casefile: Casefile, given: Input) -> Output:
        from kpi.analyses.reports import render_markdown

        assert isinstance(given, Arguments)
        request = given.request(analysis.name, workspace.calendar).changed(language=casefile.language)
        result = analysis.run(workspace, request)
        text = render_markdown(result)
        return Output(text=text, title=result.subject, basis="measured", result=result, definitions=result.definitions)

    takes = type(analysis.arguments.__name__, (analysis.arguments, Input), {"__doc__": analysis.arguments.__doc__})
    return Tool(analysis.tool, takes, run, "warehouse", "run")
