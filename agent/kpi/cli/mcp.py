"""`kpi mcp`."""

from functools import partial

from kpi.cli.options import ProfilesDir, ProjectDir, Target
from kpi.project import Project


def run(project_dir: ProjectDir = None, profiles_dir: ProfilesDir = None, target: Target = None) -> None:
    """Serve the tools to Claude Code or another MCP client, over standard input and output."""
    from kpi.mcp_server import serve

    serve(partial(Project.find, project_dir, profiles_dir, target))
