"""kpi as a stranger gets it: from a wheel and from a git URL, in a new environment outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest

from tests.projects import DEMO_PARTS, ROOT

pytestmark = pytest.mark.install

# Where each part of the repository stands in the installed package.
SHIPPED = {"agent/kpi": "kpi", "agent/plugin": "kpi/plugin"} | {part: f"kpi/bundled/{part}" for part in DEMO_PARTS}
OWN_PROGRAMS = str(Path(sys.executable).parent)


def run(*command, cwd):
    """With neither the checkout nor its environment in reach."""
    path = os.pathsep.join(each for each in os.environ["PATH"].split(os.pathsep) if each != OWN_PROGRAMS)
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "VIRTUAL_ENV"))}
    done = subprocess.run(
        command, cwd=cwd, env=environment | {"PATH": path}, capture_output=True, encoding="utf-8", timeout=900
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def uv():
    return shutil.which("uv") or pytest.fail("These tests need uv on PATH: pip install uv")


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as one commit, so that changes are tested before they are committed."""
    folder = tmp_path_factory.mktemp("repository")
    for name in run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    author = ("-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false")
    for command in (("init", "-b", "main"), ("add", "."), (*author, "commit", "-m", "Add everything")):
        run("git", *command, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def wheel(uv, repository, tmp_path_factory):
    """Built from the source distribution, which must therefore be whole too."""
    folder = tmp_path_factory.mktemp("dist")
    run(uv, "build", "--python", sys.executable, "--out-dir", folder, repository, cwd=folder)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module", params=["wheel", "git"])
def programs(request, uv, repository, tmp_path_factory):
    """The folder of the installed commands."""
    home = tmp_path_factory.mktemp(request.param)
    source = request.getfixturevalue("wheel") if request.param == "wheel" else f"git+{repository.as_uri()}"
    run(uv, "venv", "--python", sys.executable, "env", cwd=home)
    run(uv, "pip", "install", "--python", "env", "--constraints", ROOT / "requirements.lock", source, cwd=home)
    return home / "env" / "bin"


def test_the_wheel_ships_every_file_and_no_other(repository, wheel):
    expected = {
        (Path(inside) / path.relative_to(repository / part)).as_posix()
        for part, inside in SHIPPED.items()
        for path in (repository / part, *(repository / part).rglob("*"))
        if path.is_file()
    }
    with ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == expected
    assert {
        "kpi/assistant/prompts/repair.md",
        "kpi/web/static/index.html",
        "kpi/plugin/.claude-plugin/plugin.json",
        "kpi/plugin/.mcp.json",
        "kpi/bundled/macros/regenerate_knowledge.sql",
    } <= expected


def test_the_demo_builds_and_is_diagnosed(programs, tmp_path, monkeypatch):
    """The variables that a user has set for their own project are not the demo's."""
    monkeypatch.setenv("DBT_PROFILES_DIR", str(tmp_path))
    monkeypatch.setenv("DBT_TARGET", "prod")
    answer = json.loads(run(programs / "kpi", "demo", "my demo", "--json", cwd=tmp_path))
    assert answer["verdict"] == "localized"
    assert answer["drivers"][0]["segment"] == {"visit__channel": "organic", "category__category_name": "skin_care"}
    assert (tmp_path / "my demo" / "evals" / "incidents.yml").is_file()
    run(programs / "kpi", "report", "last", "--out", "answer.html", cwd=tmp_path / "my demo")
    assert "skin_care" in (tmp_path / "my demo" / "answer.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("programs", ["wheel"], indirect=True)
def test_every_module_imports_with_the_declared_dependencies_alone(programs, tmp_path):
    script = """
import importlib, pkgutil, kpi
for module in pkgutil.walk_packages(kpi.__path__, "kpi."):
    try:
        module.name == "kpi.__main__" or importlib.import_module(module.name)
    except ModuleNotFoundError as error:
        assert error.name.startswith(("docx", "pptx", "typst", "xlsxwriter", "noto_", "lxml")), error
from kpi.tools.skills import PLUGIN
print(next(PLUGIN.glob("skills/*/SKILL.md")))
"""
    assert run(programs / "python", "-c", script, cwd=tmp_path).startswith(str(programs.parent))
    assert "diagnose" in run(programs / "kpi", "--help", cwd=tmp_path)


def test_the_dbt_package_installs_from_a_git_url(repository, tmp_path):
    files = {
        "dbt_project.yml": "name: mine\nprofile: mine\n",
        "profiles.yml": "mine: {target: dev, outputs: {dev: {type: duckdb}}}\n",
        "packages.yml": json.dumps({"packages": [{"git": repository.as_uri(), "revision": "main"}]}),
        "models/only.sql": "select 1 as id",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    for command in (("deps",), ("run-operation", "regenerate_knowledge")):
        run(Path(OWN_PROGRAMS, "dbt"), *command, cwd=tmp_path)
    page = (tmp_path / "knowledge" / "table-knowledge.md").read_text()
    assert [line for line in page.splitlines() if line.startswith("## ")] == ["## only"]
