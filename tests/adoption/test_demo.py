import json

import pytest

from kpi.adoption.demo import create_demo
from kpi.errors import InputError
from tests.projects import DEMO_PARTS, ROOT, files_under, kpi


def test_a_new_folder_gets_the_whole_demo(tmp_path):
    project = create_demo(tmp_path / "a" / "デモ 1")
    parts = (*DEMO_PARTS, "evals")
    expected = {name: content for name, content in files_under(ROOT, parts).items() if "/." not in name}
    assert files_under(project.root, parts) == expected


def test_an_earlier_demo_keeps_its_edits_and_regains_what_is_missing(tmp_path):
    create_demo(tmp_path)
    (tmp_path / "kpi.yml").write_text("country: US\n")
    (tmp_path / "semantic" / "ads.yml").unlink()
    create_demo(tmp_path)
    assert (tmp_path / "kpi.yml").read_text() == "country: US\n"
    assert (tmp_path / "semantic" / "ads.yml").is_file()


@pytest.mark.parametrize("name", ["notes.txt", "dbt_project.yml"])
def test_a_folder_with_something_else_in_it_is_refused(tmp_path, name):
    (tmp_path / name).write_text("profile: mine\n")
    for taken in (tmp_path, tmp_path / name):
        with pytest.raises(InputError, match="new or empty folder"):
            create_demo(taken)
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_the_command_builds_the_demo_and_finds_the_release(tmp_path, monkeypatch):
    monkeypatch.setenv("DBT_PROFILES_DIR", str(tmp_path))
    monkeypatch.setenv("DBT_TARGET", "prod")
    done = kpi("demo", "here", "--json", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    answer = json.loads(done.stdout)
    assert answer["verdict"] == "localized"
    assert answer["drivers"][0]["segment"] == {"visit__channel": "organic", "category__category_name": "skin_care"}
