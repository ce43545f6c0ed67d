import pytest

from kpi.adoption.demo import create_demo
from kpi.errors import InputError
from tests.projects import DEMO_PARTS, ROOT, files_under


def test_a_new_folder_gets_the_whole_demo(tmp_path):
    project = create_demo(tmp_path / "a" / "デモ 1")
    expected = {name: content for name, content in files_under(ROOT, DEMO_PARTS).items() if "/." not in name}
    assert files_under(project.root, DEMO_PARTS) == expected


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
