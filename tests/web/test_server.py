"""`kpi serve` as a process."""

import subprocess
import sys
from contextlib import contextmanager

import pytest

from kpi.errors import InputError
from kpi.web.server import listen
from tests.conversing import WHAT
from tests.web.serving import Client


@contextmanager
def killed_afterwards(root):
    command = [sys.executable, "-m", "kpi", "serve", "--port", "0", "--no-open", "--project-dir", root]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            with Client(*process.stdout.readline().strip().split("/?token=")) as client:
                yield client
        finally:
            process.kill()


def test_a_killed_server_loses_nothing_that_had_finished(root):
    with killed_afterwards(root) as first:
        finished = [first.ask(f"How many visits on 2026-03-0{day}?")["answer"]["conversation"] for day in (1, 2, 3)]
        before = [list(first.follow(each)) for each in finished]
        waiting, _ = first.begin(WHAT, plan=True)
        first.until("plan", waiting)
    with killed_afterwards(root) as second:
        assert second.token == first.token
        assert [list(second.follow(each)) for each in finished] == before
        assert second.until("done", waiting)["status"] == "interrupted"
        assert "ios" in second.ask("Split that by device", finished[0])["answer"]["text"]


def test_it_listens_on_loopback_and_names_a_port_in_use():
    with listen(0) as listener:
        host, port = listener.getsockname()
        assert host == "127.0.0.1"
        with pytest.raises(InputError, match=r"in use.*--port"):
            listen(port)
