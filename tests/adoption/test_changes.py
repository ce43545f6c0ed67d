import subprocess

import pytest

from kpi.adoption.changes import Change, apply, diff
from kpi.errors import InputError, KpiError
from kpi.project import Project


def test_git_applies_the_diff(tmp_path):
    (tmp_path / "a.yml").write_text("x: 1")
    changes = [Change("a.yml", "x: 1\ny: 売上\n", "x: 1"), Change("new/b.yml", "z: 3\n")]
    subprocess.run(["git", "apply"], input=diff(changes).encode(), cwd=tmp_path, check=True)
    assert [(tmp_path / each.path).read_text("utf-8") for each in changes] == [each.after for each in changes]


def test_a_file_edited_since_the_diff_stops_every_change(tmp_path):
    (tmp_path / "a.yml").write_text("edited")
    with pytest.raises(InputError, match="has changed since"):
        apply(Project(tmp_path), [Change("b.yml", "new"), Change("a.yml", "after", "before")])
    assert not (tmp_path / "b.yml").exists()
    assert (tmp_path / "a.yml").read_text() == "edited"


def test_a_failed_write_undoes_the_earlier_ones(tmp_path):
    (tmp_path / "a.yml").write_text("before")
    changes = [Change("a.yml", "after", "before"), Change("b.yml", "new"), Change("a.yml/c.yml", "under a file")]
    with pytest.raises(KpiError, match="Can't write"):
        apply(Project(tmp_path), changes)
    assert not (tmp_path / "b.yml").exists()
    assert (tmp_path / "a.yml").read_text() == "before"


def test_dbt_parses_afresh_after_a_change(tmp_path):
    (tmp_path / "dbt_project.yml").write_text("name: x\n")
    caches = [tmp_path / folder / "partial_parse.msgpack" for folder in ("target", ".kpi/catalog/default/parsed")]
    for cache in caches:
        cache.parent.mkdir(parents=True)
        cache.touch()
    apply(Project(tmp_path), [Change("models/new.yml", "version: 2\n")])
    assert not any(cache.exists() for cache in caches)
