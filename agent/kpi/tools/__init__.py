"""One typed registry of tools, served alike to Claude, the built-in conversation, MCP and the web page."""

from kpi.tools.casefile import Casefile as Casefile
from kpi.tools.evidence import Evidence as Evidence
from kpi.tools.registry import TOOLS as TOOLS
from kpi.tools.registry import call as call
