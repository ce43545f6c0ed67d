"""Runs the application on loopback."""

import errno
import socket
import threading
import webbrowser
from collections.abc import Callable
from contextlib import suppress

import uvicorn
from fastapi import FastAPI

from kpi.assistant.conversations.store import Store
from kpi.assistant.turns.engines import EngineChoice, choose_engine
from kpi.errors import InputError
from kpi.project import Project
from kpi.web.app import create_app
from kpi.web.site import Site
from kpi.web.tokens import Tokens, stored_token
from kpi.web.turns import stop_turns

HOST = "127.0.0.1"


def serve(
    project: Project, port: int, engine: EngineChoice, ready: Callable[[str], None], *, browser: bool, new_token: bool
) -> None:
    """Until Ctrl-C. `ready` is given the address, with its token, once it takes connections."""
    # Faulty settings and a store that can't be opened are told now, and not on the first question.
    choose_engine(project, engine)
    Store(project)
    with listen(port) as listener:
        tokens = Tokens(stored_token(project, new=new_token))
        site = Site(project, engine)
        server = server_for(site, tokens)
        address = f"http://{HOST}:{listener.getsockname()[1]}/?token="
        with suppress(KeyboardInterrupt):
            ready(address + tokens.token)
            if browser:
                threading.Thread(target=webbrowser.open, args=(address + tokens.ticket(),), daemon=True).start()
            server.run([listener])
        stop_turns(site)


def listen(port: int, host: str = HOST) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        reason = "it is in use, perhaps by another kpi serve" if error.errno == errno.EADDRINUSE else "it is reserved"
        raise InputError(f"Can't listen on port {port}: {reason}. Choose another with --port.") from None
    # Connections inherit this. Without it, a body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def server_for(site: Site, tokens: Tokens) -> uvicorn.Server:
    return running(create_app(site, tokens))


def running(app: FastAPI) -> uvicorn.Server:
    """It keeps no access log, where the token of the first address would stand."""
    config = uvicorn.Config(
        app,
        log_level="warning",
        access_log=False,
        server_header=False,
        proxy_headers=False,
        ws="none",
        timeout_graceful_shutdown=3,
    )
    return uvicorn.Server(config)
