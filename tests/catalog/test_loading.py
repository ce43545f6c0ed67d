import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from kpi.catalog import open_catalog
from kpi.errors import KpiError
from kpi.project import Project
from tests.catalog.manifests import manifest, model, names, write
from tests.projects import copy_of, files_under, kpi


def described(root, **options):
    return open_catalog(Project(root, **options)).node("orders").description


def index_of(root):
    return root / ".kpi/catalog/default/index.sqlite"


def test_fresh_artifacts_are_indexed_once_and_dbt_is_not_run(root, parses):
    assert described(root) == "as built"
    written = index_of(root).stat().st_mtime_ns
    assert described(root) == "as built"
    assert index_of(root).stat().st_mtime_ns == written
    assert parses() == []


def test_a_new_manifest_refreshes_the_index(root, parses):
    described(root)
    write(root / "target/manifest.json", manifest(model("orders", description="built again")))
    assert described(root) == "built again"
    assert parses() == []


@pytest.mark.parametrize("was_indexed", [False, True])
@pytest.mark.parametrize("path", ["models/new.sql", "models/a/b.yml", "macros/m.sql", "packages.yml", "profiles.yml"])
def test_an_edit_is_parsed_once_and_the_user_s_target_folder_is_left_alone(root, parses, path, was_indexed):
    if was_indexed:
        described(root)
    before = files_under(root / "target")
    edit(root / path, "# edited")
    assert described(root) == described(root) == "parsed again"
    assert parses() == ["parse -"]
    assert files_under(root / "target") == before


def edit(path, text):
    """The clock that files are stamped by can lag a few milliseconds behind the manifest's."""
    later = write(path, text).stat().st_mtime + 0.05
    os.utime(path, (later, later))


def test_a_deleted_model_is_noticed(root):
    write(root / "models/refunds.sql", "")
    write(root / "target/manifest.json", manifest(model("orders"), model("refunds")))
    described(root)
    (root / "models/refunds.sql").unlink()
    assert names(open_catalog(Project(root)).nodes()) == ["orders"]


def test_a_file_put_back_with_an_old_time_is_noticed(root):
    described(root)
    os.utime(write(root / "models/orders.sql", "restored"), (0, 0))
    assert described(root) == "restored"


@pytest.mark.parametrize("path", ["README.md", "knowledge/memory.md", "models/.orders.sql.swp", "logs/dbt.log"])
def test_other_files_change_nothing(root, parses, path):
    described(root)
    edit(root / path, "text")
    assert described(root) == "as built"
    assert parses() == []


def test_only_a_variable_that_the_project_reads_makes_it_stale(root, parses, monkeypatch):
    edit(root / "models/orders.sql", "{{ env_var('SHOP_SCHEMA') }}")
    described(root)
    monkeypatch.setenv("UNRELATED", "1")
    described(root)
    assert len(parses()) == 1
    monkeypatch.setenv("SHOP_SCHEMA", "other")
    described(root)
    assert len(parses()) == 2


def test_another_target_has_an_index_of_its_own(root, parses):
    assert [described(root, target=each) for each in (None, "prod", None, "prod")] == ["as built", "parsed again"] * 2
    assert parses() == ["parse prod"]


@pytest.mark.parametrize("kept", [0, 300, None], ids=["empty", "cut short", "missing"])
def test_a_bad_manifest_is_parsed_again(root, kept):
    path = root / "target/manifest.json"
    path.unlink() if kept is None else path.write_bytes(path.read_bytes()[:kept])
    assert described(root) == "parsed again"


def test_a_manifest_being_written_leaves_a_good_index_good(root, parses):
    described(root)
    write(root / "target/manifest.json", '{"metadata": {')
    assert described(root) == "as built"
    assert parses() == []


@pytest.mark.parametrize("name", ["index.sqlite", "stamp.json", "last_build.json"])
@pytest.mark.parametrize("content", ["", "rubbish", '{"watched": 1, "failures": {"a": 1}}'])
def test_a_damaged_cache_mends_itself(root, name, content):
    described(root)
    write(index_of(root).with_name(name), content)
    assert open_catalog(Project(root)).describe("orders")["description"] == "as built"


def test_a_moved_project_needs_no_parse(root, parses):
    described(root)
    assert described(root.rename(root.with_name("売上 #1?"))) == "as built"
    assert parses() == []


def test_a_failed_parse_never_answers_from_the_old_index(root):
    described(root)
    edit(root / "models/orders.sql", "broken")
    for _ in range(2):
        with pytest.raises(KpiError, match="Compilation Error in model orders"):
            described(root)
    edit(root / "models/orders.sql", "mended")
    assert described(root) == "mended"


def test_dbt_itself_fails_plainly_and_then_parses_the_mended_project(shop_folder, tmp_path):
    root = copy_of(shop_folder, tmp_path / "shop", warm=False)
    write(root / "models/refunds.sql", "select * from {{ ref('nowhere') }}")
    done = kpi("describe", "refunds", "--json", cwd=root)
    assert (done.returncode, done.stdout) == (1, "")
    assert "nowhere" in done.stderr
    assert "Traceback" not in done.stderr

    write(root / "models/refunds.sql", "select * from {{ ref('orders') }}")
    assert json.loads(kpi("describe", "refunds", "--json", cwd=root).stdout)["parents"] == ["orders"]


@pytest.mark.parametrize("was_indexed", [False, True])
def test_a_read_only_project_is_indexed_in_the_user_s_cache(root, cache, monkeypatch, was_indexed):
    if was_indexed:
        described(root)
    edit(root / "models/orders.sql", "edited")
    before = files_under(root)
    # File modes don't bind root, which CI often runs as.
    monkeypatch.setattr(
        os, "access", lambda path, mode, real=os.access: not str(path).startswith(str(root)) and real(path, mode)
    )
    assert described(root) == "edited"
    assert list(cache.rglob("index.sqlite"))
    assert {
        name: text for name, text in files_under(root).items() if name != ".kpi/.gitignore"
    }.items() <= before.items()


def test_with_no_cache_either_the_index_is_temporary(root, cache):
    write(root / ".kpi", "")
    write(cache, "")
    assert described(root) == "as built"


def test_with_nowhere_to_write_the_fix_is_named(root, monkeypatch):
    monkeypatch.setattr(os, "access", lambda path, mode: False)
    with pytest.raises(KpiError, match="Set XDG_CACHE_HOME"):
        described(root)


def test_commands_run_at_once_share_one_parse(root, parses):
    shutil.rmtree(root / "target")
    write(root / "models/orders.sql", "slow")
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda _: kpi("describe", "orders", "--json", cwd=root), range(3)))
    assert [json.loads(done.stdout)["description"] for done in runs] == ["slow"] * 3
    assert parses() == ["parse -"]


def test_an_open_catalog_outlives_a_refresh(root):
    catalog = open_catalog(Project(root))
    edit(root / "models/orders.sql", "edited")
    assert described(root) == "edited"
    assert catalog.node("orders").description == "as built"


def test_the_warehouse_s_columns_count_until_the_sql_changes(root):
    write(root / "target/catalog.json", {"nodes": {"model.shop.orders": {"columns": {"ID": {"type": "INT"}}}}})
    node = open_catalog(Project(root)).node("orders")
    assert (names(node.columns), node.columns_complete) == (["ID"], True)

    os.utime(root / "target/catalog.json", (1, 1))
    assert not open_catalog(Project(root)).node("orders").columns_complete
