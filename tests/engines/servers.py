"""PostgreSQL and the emulators of BigQuery and Snowflake, on loopback. Each gives what points a profile at it."""

import json
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

import psycopg2
import pytest


@contextmanager
def postgres():
    programs = next(iter(sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)), None)
    initdb = Path(shutil.which("initdb", path=programs) or _program("initdb", "Install PostgreSQL."))
    # PostgreSQL refuses to run as root.
    user = "postgres" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        options = ["--username=postgres", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync"]
        subprocess.run([initdb, *options, folder], user=user, cwd=folder, check=True, capture_output=True)
        port = _free_port()
        settings = ["unix_socket_directories=", "fsync=off", "wal_level=minimal", "max_wal_senders=0", "jit=off"]
        command = [initdb.with_name("postgres"), "-D", folder, "-h", "127.0.0.1", "-p", port]
        command += [f"--{each}" for each in (*settings, "work_mem=64MB")]
        is_ready = [initdb.with_name("pg_isready"), "-q", "-h", "127.0.0.1", "-p", port]
        with _serving(command, lambda: subprocess.run(is_ready).returncode == 0, user=user, cwd=folder):
            yield {"KPI_DEMO_PG_HOST": "127.0.0.1", "KPI_DEMO_PG_PORT": port}


def analyse_postgres():
    """New tables have no statistics until autovacuum comes round, and are joined slowly."""
    with closing(psycopg2.connect(host="127.0.0.1", port=os.environ["KPI_DEMO_PG_PORT"], user="postgres")) as database:
        database.autocommit = True
        database.cursor().execute("analyze")


@contextmanager
def bigquery():
    port = _free_port()
    crucible = _program("crucible", "Install crucible-emulator[server]==0.1.0a2 in an environment of its own.")
    command = [crucible, "serve", "--dialect", "bigquery", "--host", "127.0.0.1", "--port", port]
    with _serving(command, partial(_is_listening, port)):
        yield {"KPI_DEMO_BQ_ENDPOINT": f"http://127.0.0.1:{port}"}


class Snowflake(NamedTuple):
    output: dict
    """The target, as profiles.yml has it."""
    log: Path

    def requests(self):
        return [json.loads(line) for line in self.log.read_text(encoding="utf-8").splitlines()]


@contextmanager
def snowflake(*duckdb_files):
    port = _free_port()
    fakesnow = Path(_program("fakesnow", "Install it as .ci/run does.")).resolve()
    address = {"host": "127.0.0.1", "port": int(port), "protocol": "http", "account": "local"}
    output = {"type": "snowflake", "user": "kpi", "password": "unused", "database": "kpi", "schema": "demo", **address}
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        # The connector would otherwise be free to ask each cloud's metadata service where it runs.
        patch.setenv("SNOWFLAKE_DISABLE_PLATFORM_DETECTION", "true")
        log, script = Path(folder, "requests.jsonl"), Path(__file__).with_name("snowflake_server.py")
        with _serving([fakesnow.with_name("python"), script, port, log, *duckdb_files], partial(_is_listening, port)):
            yield Snowflake(output, log)


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", int(port))) == 0


@contextmanager
def _serving(command, is_ready, **options):
    with tempfile.TemporaryFile("w+") as log, subprocess.Popen(command, stdout=log, stderr=log, **options) as server:
        try:
            deadline = time.monotonic() + 120
            while not is_ready():
                if server.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    raise RuntimeError(f"{command[0]} did not start:\n{log.read()}")
                time.sleep(0.1)
            yield
        finally:
            server.send_signal(signal.SIGINT)
            try:
                server.wait(10)
            except subprocess.TimeoutExpired:
                server.kill()


def _program(name, advice):
    if found := shutil.which(name):
        return found
    raise RuntimeError(f"{name} is not on PATH. {advice}")


def _free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return str(probe.getsockname()[1])
