"""Other versions of dbt, each installed once in an environment of its own. They need uv and a package index."""

import hashlib
import os
import shutil
import subprocess
import sys
from importlib.metadata import version

import pytest
from filelock import FileLock

from tests.projects import BUILDS

# Later releases of 1.12 and 2.0 download their parser from outside the package index as they install.
VERSIONS = {
    "1.9": ("dbt-core==1.9.11", "dbt-duckdb"),
    "1.10": ("dbt-core==1.10.23", "dbt-duckdb"),
    "1.12": ("dbt-core==1.12.0", "dbt-core-experimental-parser==2.0.0a4", "dbt-duckdb"),
    "2.0": ("dbt-core==2.0.0a4",),
}


def uv():
    return shutil.which("uv") or pytest.fail("These tests need uv on PATH: pip install uv")


def install(environment, *requirements):
    if not environment.exists():
        subprocess.run([uv(), "venv", "--quiet", "--python", sys.executable, environment], check=True)
    subprocess.run([uv(), "pip", "install", "--quiet", "--python", environment, *requirements], check=True)
    return environment / "bin"


def dbt_programs(name):
    """The folder that holds that version's `dbt`. With 2.0 only parse: to connect, it downloads a driver."""
    requirements = (*VERSIONS[name], f"duckdb=={version('duckdb')}")
    folder = BUILDS / f"dbt-{name}-{hashlib.sha256(repr(requirements).encode()).hexdigest()[:8]}"
    BUILDS.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not (folder / "installed").exists():
            install(folder, *requirements)
            (folder / "installed").touch()
    return folder / "bin"


def use_dbt(name, monkeypatch):
    monkeypatch.setenv("PATH", f"{dbt_programs(name)}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("DBT_DISABLE_VERSION_CHECK", "true")
