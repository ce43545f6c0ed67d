"""`kpi report`, in a project that has saved diagnoses and no warehouse."""

import json

import pytest

from tests.projects import kpi
from tests.report.reading import text_of
from tests.report.samples import localized

EARLIER, LATER = "20260316-090000-aaaa", "20260317-090000-bbbb"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "dbt_project.yml").write_text("name: shop\nprofile: shop\n")
    (saved := tmp_path / ".kpi" / "diagnoses").mkdir(parents=True)
    for name, language in ((EARLIER, "ja"), (LATER, "en")):
        (saved / f"{name}.json").write_text(localized(language, id=name).model_dump_json(), encoding="utf-8")
    return tmp_path


def test_the_last_diagnosis_is_shown_again(folder):
    assert f"Result {LATER}" in kpi("report", cwd=folder).stdout


def test_an_earlier_one_is_written_in_several_formats_in_its_own_language(folder):
    done = kpi("report", "aaaa", "--out", "a.html", "--out", "a.xlsx", "--json", cwd=folder)
    assert json.loads(done.stdout)["id"] == EARLIER
    assert all(localized("ja").conclusion in text_of(folder / name) for name in ("a.html", "a.xlsx"))


@pytest.mark.parametrize(("words", "said"), [(["cccc"], LATER), (["--out", "a.doc"], ".docx")])
def test_a_wrong_id_or_format_is_refused_before_anything_is_written(folder, words, said):
    done = kpi("report", "--out", "a.html", *words, cwd=folder)
    assert (done.returncode, said in done.stderr, (folder / "a.html").exists()) == (2, True, False)
