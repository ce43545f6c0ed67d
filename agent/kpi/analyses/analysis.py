"""What an analysis is: its arguments, its function, its result and the outline of its report."""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Literal

from kpi.analyses.arguments import Arguments
from kpi.request import Request
from kpi.result import Result

if TYPE_CHECKING:
    from kpi.observation.scope import Ask
    from kpi.report.document import Document
    from kpi.workspace import Workspace

Length = Literal["full", "brief", "glance"]
"""Of a report: every section, the main ones, or a few lines of each."""


@dataclass(frozen=True)
class Analysis:
    """`name` is that of its folder. `function`, `result` and `outline` are `module:name` within it, loaded late.

    `summary` is the command's help, and the docstring of `arguments` is the tool's description.
    """

    name: str
    command: str
    tool: str
    summary: str
    arguments: type[Arguments]
    function: str
    result: str
    outline: str = "outline:outline"

    def run(self, workspace: "Workspace", request: Request, ask: "Ask | None" = None) -> Result:
        """It saves nothing. With `ask`, it may put a choice to the user."""
        result: Result = self._load(self.function)(workspace, request, ask)
        return result

    def document(self, result: Result, length: Length = "full") -> "Document":
        document: Document = self._load(self.outline)(result, length)
        return document

    @property
    def result_type(self) -> type[Result]:
        kind: type[Result] = self._load(self.result)
        return kind

    def _load(self, name: str) -> Any:
        return resolve_name(f"kpi.analyses.{self.name}.{name}")
