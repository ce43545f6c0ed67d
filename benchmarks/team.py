"""Many people on one server: throughput at once against in turn, memory, and what a kill loses.

python -m benchmarks.team [--people N]
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import requests

from kpi.project import Project
from kpi.team.records import DAY, Account
from kpi.team.server import Team
from tests.projects import DEMO_PARTS, ROOT, built, copy_of, files_under
from tests.team.serving import configure, team_block
from tests.web.serving import Client

QUESTIONS = ("why is project B's CVR down?", "revenue by channel in February", "top 3 regions by visits last week")
HOST = "kpi.example.com"


@contextmanager
def server(root, tokens):
    command = [sys.executable, "-m", "kpi", "serve", "--port", "0", "--engine", "builtin", "--project-dir", root]
    environment = os.environ | {"KPI_CLIENT_SECRET": ""}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, encoding="utf-8") as process:
        url = "http://" + re.search(r"127\.0\.0\.1:\d+", process.stdout.readline())[0]
        clients = [Client(url, token) for token in tokens]
        for client in clients:
            client.headers["Host"] = HOST
        try:
            yield process, clients
        finally:
            process.kill()


def ask(numbered):
    at, client = numbered
    return client.ask(QUESTIONS[at % len(QUESTIONS)], interactive=False)["answer"]


def peak_megabytes(process):
    return int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) / 1024


def seconds(work):
    began = time.perf_counter()
    list(work())
    return time.perf_counter() - began


def killed_in_the_middle(process, clients, pool):
    """The answers and the notes that their owners had been given when the server was killed."""
    answers, notes = {}, []

    def work(at):
        with suppress(requests.RequestException, KeyError):
            if clients[at].post("/api/memory", json={"text": f"Note {at}"}).ok:
                notes.append(f"Note {at}")
            answers[at] = ask((at, clients[at]))

    running = [pool.submit(work, at) for at in range(len(clients))]
    while len(answers) < len(clients) / 3 and not all(each.done() for each in running):
        time.sleep(0.01)
    process.kill()
    for each in running:
        each.result()
    return answers, notes


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=50)
    count = parser.parse_args().people
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(count) as pool:
        root = copy_of(built(files_under(ROOT, DEMO_PARTS)), Path(scratch) / "demo")
        configure(root, **team_block(f"https://{HOST}"))
        records, tokens = Team(Project(root)).records, []
        for at in range(count):
            groups = frozenset({"staff", "analysts", *["growth"] * (at % 2)})
            records.signed_in(Account(f"person{at}@example.com", f"Person {at}", groups))
            tokens.append(records.issue(f"person{at}@example.com", "token", DAY))
        with server(root, tokens) as (process, clients):
            seconds(lambda: map(ask, enumerate(clients[:6])))
            in_turn, memory = seconds(lambda: map(ask, enumerate(clients))), peak_megabytes(process)
            at_once = seconds(lambda: pool.map(ask, enumerate(clients)))
            print(
                f"Throughput at once: {in_turn / at_once:.2f} of that in turn ({at_once:.0f} s for {count}, no errors)"
            )
            print(f"Peak memory: {peak_megabytes(process):.0f} MB, against {memory:.0f} MB in turn")
            answers, notes = killed_in_the_middle(process, clients, pool)
        with server(root, tokens) as (_, clients):
            kept = sum(
                clients[at].until("answer", each["conversation"])["text"] == each["text"]
                for at, each in answers.items()
            )
            stored = {each["text"] for each in clients[0].read("memory", limit=2000)["entries"]}
        print(f"After a kill: {kept} of {len(answers)} answers, and {len(stored & set(notes))} of {len(notes)} notes")


if __name__ == "__main__":
    main()
