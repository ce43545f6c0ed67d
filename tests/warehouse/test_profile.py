import pytest

from kpi.errors import InputError, KpiError
from kpi.project import Project
from kpi.warehouse.profile import read_profile

PROFILES = """
shop:
  target: "{{ env_var('SHOP_TARGET', 'dev') }}"
  outputs:
    dev: &dev
      type: duckdb
      path: "{{ env_var('SHOP_FOLDER', 'data') }}/shop.duckdb"
      threads: "{{ env_var('SHOP_THREADS', '4') | as_number }}"
    ci: {<<: *dev, path: ci.duckdb}
    prod: {type: postgres, password: "{{ env_var('SHOP_PASSWORD') }}"}
"""


@pytest.fixture
def read(tmp_path):
    def read(text=PROFILES, target=None):
        (tmp_path / "dbt_project.yml").write_text("name: shop\nprofile: shop\n")
        (tmp_path / "profiles.yml").write_bytes(text.encode())
        return read_profile(Project(tmp_path, target=target))

    return read


def test_variables_are_read_for_the_chosen_target_alone(read, monkeypatch):
    assert read().output == {"type": "duckdb", "path": "data/shop.duckdb", "threads": 4}
    monkeypatch.setenv("SHOP_FOLDER", "{{ 倉庫 }}")
    assert read().output["path"] == "{{ 倉庫 }}/shop.duckdb"


def test_the_flag_comes_before_dbts_variable_and_that_before_the_file(read, monkeypatch):
    monkeypatch.setenv("SHOP_TARGET", "ci")
    assert read().output["path"] == "ci.duckdb"
    monkeypatch.setenv("DBT_TARGET", "dev")
    assert (read().target, read(target="ci").target) == ("dev", "ci")


def test_a_secret_stays_text_and_is_not_shown(read, monkeypatch):
    monkeypatch.setenv("SHOP_PASSWORD", "0123")
    profile = read(target="prod")
    assert profile.output["password"] == "0123"
    assert "0123" not in repr(profile)


def test_a_file_saved_on_windows_reads_the_same(read):
    assert read("\ufeff" + PROFILES.replace("\n", "\r\n")) == read()


@pytest.mark.parametrize(
    ("text", "target", "message"),
    [
        (PROFILES, "prod", "needs the environment variable SHOP_PASSWORD"),
        (PROFILES, "prdo", "Did you mean prod"),
        ("", None, "no profile named 'shop'"),
        ("- shop", None, "no profile named 'shop'"),
        ("shop: {outputs: {default: {path: a}}}", None, "has no `type`"),
        ("shop:\n  password: hunter2: [", None, r"not valid YAML at line 2\.$"),
        ("shop: {target: '{{ oops'}", None, "Can't render the Jinja"),
    ],
    ids=lambda each: str(each)[:20],
)
def test_a_fault_is_named(read, text, target, message):
    with pytest.raises(InputError, match=message):
        read(text, target)


@pytest.mark.parametrize(
    ("output", "message"),
    [
        ({"type": "sqlite"}, "MetricFlow writes no SQL for sqlite"),
        ({"type": "vertica"}, "pip install dbt-vertica"),
        ({"type": "postgres", "host": "127.0.0.1"}, "Can't use the target dev.*required"),
    ],
)
def test_an_adapter_that_can_not_be_used_is_explained(connect, output, message):
    with pytest.raises(KpiError, match=message):
        connect(output).run("select 1")


def test_what_an_adapter_prints_stays_out_of_standard_output(connect, monkeypatch, capsys):
    from dbt.adapters.postgres import PostgresConnectionManager

    def chatter(manager, connection):
        print("Open this address to sign in")
        raise ConnectionError("no answer")

    monkeypatch.setattr(PostgresConnectionManager, "open", chatter)
    output = {"type": "postgres", "host": "127.0.0.1", "port": 1, "user": "u", "pass": "", "dbname": "d", "schema": "s"}
    with pytest.raises(KpiError, match="no answer"):
        connect(output).run("select 1")
    print("{}")
    assert capsys.readouterr() == ("{}\n", "Open this address to sign in\n")
