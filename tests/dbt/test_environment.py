import json
import os

import pytest

from kpi.catalog import staleness
from kpi.project import Project
from kpi.warehouse.profile import read_profile


@pytest.mark.parametrize(("version", "target"), [("1.10.23", "dev"), ("1.11.0", "prod"), ("2.0.0", "prod")])
def test_the_engine_prefix_wins_where_dbt_reads_it(install_dbt, root, monkeypatch, version, target):
    install_dbt(version)
    monkeypatch.setenv("DBT_TARGET", "dev")
    monkeypatch.setenv("DBT_ENGINE_TARGET", "prod")
    assert read_profile(Project(root)).target == target
    assert read_profile(Project(root, target="dev")).target == "dev"


def test_folders_are_found_through_the_engine_prefix(install_dbt, root, tmp_path, monkeypatch):
    install_dbt("1.11.0")
    (root / "profiles.yml").rename(root.parent / "profiles.yml")
    monkeypatch.chdir(tmp_path)
    for name, value in {"PROJECT_DIR": root, "PROFILES_DIR": root.parent, "TARGET_PATH": "built"}.items():
        monkeypatch.setenv(f"DBT_ENGINE_{name}", str(value))
    project = Project.find()
    assert (project.root, project.profiles_dir, project.artifacts_dir) == (root, root.parent, root / "built")


@pytest.mark.parametrize(
    ("version", "folder", "target"),
    [
        ("1.11.0", ".", "dev"),
        ("1.12.0", ".", "prod"),
        ("1.12.0", "..", "prod"),
        ("2.0.0", ".", "prod"),
        ("2.0.0", "..", "dev"),
    ],
)
def test_dotenv_is_read_where_that_dbt_reads_it(install_dbt, root, version, folder, target):
    install_dbt(version)
    (root / folder / ".env").write_bytes(b'\xef\xbb\xbf# Local\r\nexport DBT_ENGINE_TARGET="prod"  # for now\r\n')
    assert read_profile(Project(root)).target == target


def test_dotenv_yields_to_the_shell_and_stays_out_of_our_own_environment(install_dbt, root, monkeypatch):
    install_dbt("1.12.0", 'echo "$SHOP_FILE"')
    (root / ".env").write_text("SHOP_FILE=saved.duckdb\nANTHROPIC_BASE_URL=http://127.0.0.1:1\n")
    before = staleness.surroundings(Project(root), ["SHOP_FILE"])
    assert read_profile(Project(root)).output["path"] == Project(root).run_dbt("parse").strip() == "saved.duckdb"
    assert "ANTHROPIC_BASE_URL" not in os.environ
    (root / ".env").write_text("SHOP_FILE=edited.duckdb\n")
    assert staleness.surroundings(Project(root), ["SHOP_FILE"]) != before
    monkeypatch.setenv("SHOP_FILE", "shell.duckdb")
    assert read_profile(Project(root)).output["path"] == "shell.duckdb"


@pytest.mark.parametrize("name", ["vars.yml", "osi/sales.json"])
def test_an_edit_to_vars_or_osi_makes_the_artifacts_stale(root, name):
    project = Project(root)
    before = staleness.scan(project, staleness.watched_paths(project))
    (root / name).parent.mkdir(exist_ok=True)
    (root / name).write_text(json.dumps({}))
    assert staleness.scan(project, staleness.watched_paths(project)).digest != before.digest


def test_a_build_whose_target_is_not_on_record_is_not_taken_for_ours(root):
    assert staleness.ran_for_target(Project(root), {"which": "build"})
    assert not staleness.ran_for_target(Project(root), {"which": "build", "__other__": {}})
    assert not staleness.ran_for_target(Project(root), {"which": "build", "profile": "another"})
    profiles = root / "profiles.yml"
    profiles.write_text(profiles.read_text().replace("target: dev", "target: \"{{ env_var('STAGE', 'dev') }}\""))
    assert not staleness.ran_for_target(Project(root), {"which": "build"})
