"""kpi as a stranger gets it: from a wheel and from a git URL, in a new environment, and with their own dbt."""

import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from zipfile import ZipFile

import pytest

from tests.dbt import versions
from tests.dbt.demo_spellings import for_dbt_1_9, in_latest_spec
from tests.engines import servers
from tests.projects import DEMO_PARTS, ROOT, built, short_demo_files, write_files
from tests.warehouse.bigquery_server import GB, serving

pytestmark = pytest.mark.install

# Where each part of the repository stands in the installed package.
SHIPPED = {"agent/kpi": "kpi", "agent/plugin": "kpi/plugin"} | {part: f"kpi/bundled/{part}" for part in DEMO_PARTS}
WAREHOUSES = ("bigquery", "duckdb", "snowflake")
# Their first releases of that number can't be installed beside the others.
LATEST_PATCH = ("dbt-core", "pydantic")
QUESTION = "why is project A's CVR down?"
OWN_PROGRAMS = str(Path(sys.executable).parent)


def run(*command, cwd, status=0):
    """With neither the checkout nor its environment in reach."""
    path = os.pathsep.join(each for each in os.environ["PATH"].split(os.pathsep) if each != OWN_PROGRAMS)
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "VIRTUAL_ENV"))}
    done = subprocess.run(
        command, cwd=cwd, env=environment | {"PATH": path}, capture_output=True, encoding="utf-8", timeout=900
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done.stderr if status else done.stdout


@pytest.fixture(scope="module")
def uv():
    return versions.uv()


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


@pytest.fixture(scope="module")
def alone(wheel, tmp_path_factory):
    """The commands of an environment that has kpi and no dbt, as `uv tool` and pipx make."""
    return versions.install(
        tmp_path_factory.mktemp("alone") / "env", "--constraints", ROOT / "requirements.lock", wheel
    )


@pytest.fixture(scope="module")
def oldest(repository, tmp_path_factory):
    """kpi from git, beside the lowest version of all that pyproject.toml gives a lower bound for."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = [each for name in WAREHOUSES for each in project["optional-dependencies"][name]]
    bounds = re.findall(r"(?m)^([\w-]+)>=([\d.]+)", "\n".join([*project["dependencies"], *extras]))
    lowest = [f"{name}=={version}{'.*' if name in LATEST_PATCH else ''}" for name, version in bounds]
    source = f"kpi-agent[{','.join(WAREHOUSES)}] @ git+{repository.as_uri()}"
    return versions.install(tmp_path_factory.mktemp("oldest") / "env", source, *lowest)


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch, uv):
    monkeypatch.setenv("UV_CACHE_DIR", subprocess.check_output([uv, "cache", "dir"], text=True).strip())
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


def diagnosis(programs, folder):
    found = json.loads(
        run(programs / "kpi", "diagnose", QUESTION, "--no-save", "--json", cwd=folder), parse_float=rounded
    )
    statuses = [(each["statement"], each["status"]) for each in found["hypotheses"]]
    return {key: found[key] for key in ("actual", "expected", "verdict", "conclusion", "drivers", "events")}, statuses


def rounded(text):
    return float(f"{float(text):.9g}")


@pytest.fixture(scope="module")
def usual_diagnosis(tmp_path_factory):
    """With the dbt that the other tests use."""
    folder = demo_with_data(tmp_path_factory.mktemp("usual"), short_demo_files(), "manifest", "semantic_manifest")
    return diagnosis(Path(OWN_PROGRAMS), folder)


def demo_with_data(folder, files, *artifacts):
    """The demo's tables and test results, so that another dbt only has to parse."""
    write_files(folder, files)
    for name in ("demo.duckdb", *(f"target/{each}.json" for each in ("run_results", *artifacts))):
        write_files(folder, {name: (built(short_demo_files()) / name).read_bytes()})
    return folder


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
        "kpi/assistant/claude/prompts/repair.md",
        "kpi/web/static/index.html",
        "kpi/plugin/.claude-plugin/plugin.json",
        "kpi/plugin/.mcp.json",
        "kpi/bundled/macros/regenerate_knowledge.sql",
    } <= expected


def test_the_demo_builds_and_is_diagnosed_with_no_dbt_present(alone, tmp_path, monkeypatch):
    """The variables that a user has set for their own project are not the demo's."""
    monkeypatch.setenv("DBT_PROFILES_DIR", str(tmp_path))
    monkeypatch.setenv("DBT_TARGET", "prod")
    answer = json.loads(run(alone / "kpi", "demo", "my demo", "--json", cwd=tmp_path))
    assert answer["verdict"] == "localized"
    assert answer["drivers"][0]["segment"] == {"visit__channel": "organic", "category__category_name": "skin_care"}
    assert (tmp_path / "my demo" / "evals" / "incidents.yml").is_file()
    run(alone / "kpi", "report", "last", "--out", "answer.html", cwd=tmp_path / "my demo")
    assert "skin care" in (tmp_path / "my demo" / "answer.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("version", ["1.12", "2.0"])
def test_installing_kpi_removes_nothing_from_the_environment_of_a_newer_dbt(uv, wheel, version):
    command = [uv, "pip", "install", "--dry-run", "--python", versions.dbt_programs(version) / "python", wheel]
    changes = subprocess.run(command, check=True, capture_output=True, text=True).stderr
    assert " + kpi-agent" in changes
    assert not re.findall(r"(?m)^ [-+] dbt.*", changes)


def test_the_oldest_dbt_and_libraries_give_the_same_diagnosis(oldest, usual_diagnosis, tmp_path):
    folder = demo_with_data(tmp_path / "demo", for_dbt_1_9(short_demo_files()))
    assert diagnosis(oldest, folder) == usual_diagnosis
    [manifest] = folder.glob(".kpi/catalog/*/parsed/manifest.json")
    assert json.loads(manifest.read_bytes())["metadata"]["dbt_version"].startswith("1.9.")


@pytest.mark.parametrize(("version", "spelt"), [("1.12", dict), ("2.0", in_latest_spec)])
def test_a_newer_dbt_on_path_gives_the_same_diagnosis(alone, usual_diagnosis, tmp_path, monkeypatch, version, spelt):
    versions.use_dbt(version, monkeypatch)
    assert diagnosis(alone, demo_with_data(tmp_path / "demo", spelt(short_demo_files()))) == usual_diagnosis


def test_a_spec_that_dbt_ignores_is_explained_until_dbt_is_changed(alone, tmp_path, monkeypatch):
    folder = demo_with_data(tmp_path / "demo", short_demo_files())
    versions.use_dbt("2.0", monkeypatch)
    said = run(alone / "kpi", "diagnose", QUESTION, cwd=folder, status=2)
    assert "dbt warns: [SemanticModelDeprecated" in said
    assert "Error: dbt 2.0 ignores the metrics in semantic/" in said
    versions.use_dbt("1.12", monkeypatch)
    assert json.loads(run(alone / "kpi", "query", "visits", "--json", cwd=folder))[0]["visits"] > 0


def test_kpi_writes_the_knowledge_that_dbt_2_can_only_print(alone, tmp_path, monkeypatch):
    folder = write_files(tmp_path / "demo", in_latest_spec(short_demo_files()))
    page = folder / "knowledge" / "metrics.md"
    section = next(each for each in page.read_text().split("\n## ") if each.startswith("bounce_rate\n"))
    page.unlink()
    versions.use_dbt("2.0", monkeypatch)
    # The metrics that stand in for measures have no description.
    run(alone / "kpi", "check", "--fix", cwd=folder, status=1)
    assert section.partition("- Defined in")[0] in page.read_text()


def test_the_oldest_adapters_query_bigquery_and_sign_in_to_snowflake(oldest, tmp_path):
    script = """
from pathlib import Path
from kpi.project import Project
from kpi.warehouse import open_warehouse
for target in ("bigquery", "snowflake"):
    warehouse = open_warehouse(Project(Path.cwd(), target=target))
    print(warehouse.run("select 7").rows, warehouse.bytes_billed)
    warehouse.close()
"""
    with serving() as service, servers.snowflake() as snowflake:
        bigquery = {
            "type": "bigquery",
            "method": "oauth-secrets",
            "token": "dummy",
            "project": "shop",
            "dataset": "main",
        }
        outputs = {"bigquery": bigquery | {"api_endpoint": service.url}, "snowflake": snowflake.output}
        write_files(
            tmp_path, {"dbt_project.yml": "profile: shop", "profiles.yml": json.dumps({"shop": {"outputs": outputs}})}
        )
        assert run(oldest / "python", "-c", script, cwd=tmp_path).splitlines() == [f"[(7,)] {GB}", "[(7,)] None"]


def test_every_module_imports_with_the_declared_dependencies_alone(alone, tmp_path):
    script = """
import importlib, pkgutil, kpi
OFFICE = ("docx", "pptx", "typst", "xlsxwriter", "noto_", "lxml")
TEAM = ("apscheduler", "authlib", "itsdangerous", "slack_bolt")
for module in pkgutil.walk_packages(kpi.__path__, "kpi."):
    try:
        module.name == "kpi.__main__" or importlib.import_module(module.name)
    except ModuleNotFoundError as error:
        assert error.name.startswith(("dbt", *OFFICE, *TEAM)), error
from kpi.tools.skills import PLUGIN
print(next(PLUGIN.glob("skills/*/SKILL.md")))
"""
    assert run(alone / "python", "-c", script, cwd=tmp_path).startswith(str(alone.parent))
    assert "diagnose" in run(alone / "kpi", "--help", cwd=tmp_path)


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
