import json

import pytest
from typer.testing import CliRunner

from kpi.cli import build_app
from tests.catalog.manifests import manifest, model, write
from tests.projects import kpi


@pytest.fixture
def run(shop, shop_folder):
    def printed(*words):
        arguments = [*map(str, words), "--project-dir", str(shop_folder)]
        return CliRunner().invoke(build_app(words[:1]), arguments, catch_exceptions=False).stdout

    return printed


def test_search_prints_only_json_from_any_folder(shop_folder, tmp_path):
    done = kpi("search", "売上", "--type", "model", "--json", "--project-dir", shop_folder, cwd=tmp_path)
    assert json.loads(done.stdout)[0].items() >= {"name": "daily", "resource_type": "model"}.items()


@pytest.mark.parametrize(
    ("words", "shown"),
    [
        (["search", "café", "orders"], "grain   order_id (inferred from a primary entity)"),
        (["search", "zzzz"], "Nothing matches."),
        (["describe", "orders"], "customer_id  [PII]"),
        (["describe", "orders", "--limit", 1], "For more, pass --offset 1."),
        (["describe", "AOV"], "Definition      revenue / sales"),
        (["describe", "board"], "Owner           Finance"),
        (
            ["lineage", "orders"],
            "└─ priced  ephemeral model\n   └─ stg_orders  model\n      └─ raw_orders  source  risk",
        ),
        (["lineage", "orders", "--column", "amount"], "stg_orders.price\n  = cents / 100\n  ← raw_orders.cents"),
        (["lineage", "customers", "--join", "orders"], "Fan-out"),
    ],
)
def test_text_and_json(run, words, shown):
    assert shown in run(*words)
    assert isinstance(json.loads(run(*words, "--json")), list if words[0] == "search" else dict)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["describe", "ordres"], "Did you mean orders"),
        (["lineage", "orders", "--column", "a", "--join", "b"], "Pass one of them"),
        (["search", "orders", "--manifest", "missing.json"], "There is no file"),
    ],
)
def test_refused_input_exits_2_with_the_fix(shop_folder, words, message):
    done = kpi(*words, cwd=shop_folder)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


@pytest.mark.parametrize("command", ["search", "describe"])
def test_a_project_s_text_cannot_drive_the_terminal(run, tmp_path, command):
    path = write(tmp_path / "manifest.json", manifest(model("orders", description="a\x1b]0;title\x07b")))
    assert "a]0;titleb" in run(command, "orders", "--manifest", path)
