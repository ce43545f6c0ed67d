"""The steps of examples/flights/README.md, in a copy of the repository's dbt files."""

import json
import shutil
import subprocess
import sys

import pytest

from kpi.project import Project
from tests.projects import ROOT, files_under, kpi

pytestmark = pytest.mark.manual

EXAMPLE = ("dbt_project.yml", "profiles.yml", "packages.yml", "kpi.yml", "load.py", "models", "knowledge")


@pytest.fixture(scope="module")
def flights(tmp_path_factory):
    root = tmp_path_factory.mktemp("repository")
    parts = ("dbt_project.yml", "macros", "dbt_project", "semantic", *(f"examples/flights/{each}" for each in EXAMPLE))
    for name, content in files_under(ROOT, parts).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)
    project = Project(root / "examples" / "flights")
    subprocess.run([sys.executable, project.root / "load.py"], check=True)
    project.run_dbt("deps")
    project.run_dbt("build")
    return project.root


def test_the_example_passes_the_check_and_explains_the_blizzard(flights):
    checked = kpi("check", "--strict", cwd=flights)
    assert checked.returncode == 0, checked.stdout + checked.stderr

    done = kpi("diagnose", "why were cancellations up on 2013-02-08?", "--json", cwd=flights)
    assert done.returncode == 0, done.stderr
    answer = json.loads(done.stdout)
    assert (answer["metric"], answer["actual"]) == ("cancellations", 472)
    assert answer["expected"] < 60
    assert answer["verdict"] in ("broad", "localized")
    assert "blizzard" in answer["events"][0]["text"]
    # Six times the usual rain is within its variation, but it did not hold steady.
    companions = next(each for each in answer["hypotheses"] if each["kind"] == "companions")
    assert companions["status"] == "untested"
    assert "Precipitation held" not in companions["finding"]


def test_init_reaches_the_same_answer_from_the_models_alone(flights, tmp_path):
    left_out = shutil.ignore_patterns("metrics.yml", "kpi.yml", "*package*", "knowledge", "target", ".kpi")
    folder = shutil.copytree(flights, tmp_path / "flights", ignore=left_out)
    done = kpi("init", "--yes", cwd=folder)
    assert done.returncode == 0, done.stdout + done.stderr

    done = kpi("diagnose", "why were cancellations up on 2013-02-08?", "--json", cwd=folder)
    assert done.returncode == 0, done.stderr
    answer = json.loads(done.stdout)
    assert answer["actual"] == 472
    assert answer["expected"] < 60
    assert answer["verdict"] in ("broad", "localized")
