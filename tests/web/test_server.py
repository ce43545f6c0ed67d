"""`kpi serve` as a process."""

import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

from kpi.assistant.conversations.conversation import Conversation
from kpi.errors import InputError
from kpi.project import Project
from kpi.web.server import listen
from tests.conversing import WHAT, WHY, until
from tests.web.serving import Client


@contextmanager
def killed_afterwards(root):
    command = [sys.executable, "-m", "kpi", "serve", "--port", "0", "--no-open", "--project-dir", root]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            with Client(*process.stdout.readline().strip().split("/?token=")) as client:
                client.process = process
                yield client
        finally:
            process.kill()


def test_a_killed_server_loses_nothing_that_had_finished_and_ctrl_c_stops_its_turns(root):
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

        elsewhere = Conversation.resume(Project(root), finished[0])
        until(elsewhere, "plan", elsewhere.send(WHAT, plan=True))
        working, _ = second.begin(WHY)
        second.until("progress", working)
        planning, _ = second.begin(WHAT, plan=True)
        second.process.send_signal(signal.SIGINT)
        assert second.process.wait(60) == 0
    assert "stopping" in [event.type for event in Conversation.resume(Project(root), planning).events()]
    elsewhere.approve()
    assert list(elsewhere.follow())[-1].status == "finished"


def test_it_listens_on_loopback_and_names_a_port_in_use():
    with listen(0) as listener:
        host, port = listener.getsockname()
        assert host == "127.0.0.1"
        with pytest.raises(InputError, match=r"in use.*--port"):
            listen(port)
