"""The tools over MCP's streamable HTTP, each person with their own evidence and their own rights."""

from typing import Any

from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.requests import HTTPConnection
from starlette.types import Receive, Scope, Send

from kpi.mcp_server import build_server
from kpi.person import Person
from kpi.team.server import Team


class McpEndpoint:
    """Each request stands alone, so a restart or a revoked token needs no session to be ended."""

    def __init__(self, team: Team) -> None:
        self._team = team
        self._servers: dict[str, tuple[Person, Server[Any]]] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        person: Person = HTTPConnection(scope).state.project.who
        known = self._servers.get(person.email)
        # Evidence that was gathered under other rights is dropped with them.
        if not known or known[0] != person:
            known = self._servers[person.email] = person, build_server(lambda: self._team.project_as(person))
        manager = StreamableHTTPSessionManager(known[1], stateless=True, json_response=True)
        async with manager.run():
            await manager.handle_request(scope, receive, send)
