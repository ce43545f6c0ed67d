import pytest

from kpi.dbt.output import warnings_in
from kpi.errors import InputError, KpiError
from kpi.project import Project

CLOUD_CLI = '[ "$1" = --version ] && echo "dbt Cloud CLI - 0.40.7 (3aa8c1ef 2025-10-06)"'


def test_the_version_of_a_python_dbt_is_read_without_launching_it(install_dbt, root):
    install_dbt("1.10.23")
    assert Project(root).dbt_version == (1, 10)


@pytest.mark.parametrize(
    ("printed", "version"),
    [
        ("dbt-core 2.0.0-alpha.4", (2, 0)),
        ("dbt-fusion 2.0.0-preview.92", (2, 0)),
        ("Core:\n  - installed: 1.9.4\n  - latest:    1.12.8 - Update available!", (1, 9)),
    ],
)
def test_any_other_dbt_is_asked_once(install_dbt, root, printed, version):
    install_dbt(script=f"echo asked >> launches; echo '{printed}'")
    assert [Project(root).dbt_version, Project(root).dbt_version] == [version, version]
    assert (root / "launches").read_text() == "asked\n"


def test_under_the_cloud_cli_the_version_is_the_manifests(install_dbt, root):
    install_dbt(script=CLOUD_CLI)
    assert Project(root).dbt_version is None
    (root / "target").mkdir()
    (root / "target" / "manifest.json").write_text('{"metadata": {"dbt_version": "1.12.3"}}')
    assert Project(root).dbt_version == (1, 12)


def test_the_cloud_cli_is_explained(install_dbt, root):
    install_dbt(script=CLOUD_CLI)
    with pytest.raises(KpiError, match=r"is the dbt Cloud CLI.*extra for your warehouse"):
        Project(root).run_dbt("parse")
    (root / "profiles.yml").unlink()
    (root / "dbt_project.yml").write_text("name: shop\nprofile: shop\ndbt-cloud: {project-id: 7}\n")
    with pytest.raises(InputError, match=r"Cloud CLI keeps the connection.*write the profile `shop`"):
        Project(root).run_dbt("parse")


@pytest.mark.parametrize("script", [CLOUD_CLI, "echo Could not find adapter type duckdb!; exit 2"])
def test_a_dbt_that_cannot_run_the_project_gives_way_to_the_one_beside_kpi(install_dbt, root, script):
    install_dbt(script=script)
    install_dbt("1.11.0", "echo parsed", beside_kpi=True)
    assert Project(root).run_dbt("parse") == "parsed\n"


def test_a_fault_in_the_project_is_not_tried_again_with_another_dbt(install_dbt, root):
    install_dbt(script="echo '[error] [dbt1013]: bad YAML'; echo ====== Summary ======; seq 40; exit 1")
    install_dbt("1.11.0", "echo parsed", beside_kpi=True)
    with pytest.raises(KpiError, match=r"reports:\n\[error\] \[dbt1013\]: bad YAML$"):
        Project(root).run_dbt("parse")


def test_warnings_are_kept_with_those_on_metrics_first():
    printed = "03:32:56  Running with dbt=1.12.0\n"
    printed += "".join(f"03:32:57  [WARNING]: Unused path {number}\n" for number in range(6))
    printed += "03:33:00  [WARNING][Deprecation]: The metric cvr\nhas no label\n03:33:01  Performance info: x\n"
    found = warnings_in(printed)
    assert found[:2] == ["dbt warns: [Deprecation]: The metric cvr has no label", "dbt warns: Unused path 0"]
    assert found[5:] == ["dbt has 2 more warnings, which `dbt parse` shows."]
    assert warnings_in("===== Warnings =====\n[warning] [dbt1157]: Legacy YAML.\n\n===== Summary =====\nFinished") == [
        "dbt warns: [dbt1157]: Legacy YAML."
    ]
