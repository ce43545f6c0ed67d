import json

import pytest
from typer.testing import CliRunner

from kpi.cli import build_app
from tests.claude_server import fails, says
from tests.context.collectors.services import Feed, ago

POSTED = ago(days=2)
TITLES = ("Shipped the new checkout after a long chat", "Lunch is at noon", "Raised prices")


@pytest.fixture
def feed():
    with Feed() as running:
        for title in TITLES:
            running.post(title, POSTED)
        yield running


@pytest.fixture
def collect(tmp_path, feed):
    (tmp_path / "dbt_project.yml").write_text("name: shop\nprofile: shop\n")
    (tmp_path / "kpi.yml").write_text(json.dumps({"collect": [feed.source], "claude": {"retries": 0}}))
    (tmp_path / "knowledge").mkdir()
    (tmp_path / "knowledge" / "collect-instructions.md").write_text("Drop anything about food.")

    def run(*flags):
        result = CliRunner().invoke(build_app(["collect"]), ["collect", *flags, "--project-dir", str(tmp_path)])
        return result, "".join(path.read_text() for path in tmp_path.glob("knowledge/memory.md"))

    return run


def judge(request):
    lines = dict(zip(TITLES, ("Released the new checkout", None, "Raised prices by 40%"), strict=True))
    return says(json.dumps({number: lines[item["text"]] for number, item in json.loads(request.told).items()}))


def test_claude_summarises_and_drops_noise_but_cannot_add_facts(claude, collect):
    claude.script(says("Certainly!"), judge)
    result, memory = collect()
    assert "2 added, 1 dropped as noise" in result.stdout
    assert "Drop anything about food." in claude.requests[0].text
    assert "tools" not in claude.requests[0].body
    assert all(
        part in memory for part in ("Released the new checkout", "news.example.com/1", str(POSTED.date()), "Raised")
    )
    assert not any(part in memory for part in ("Lunch", "40%"))


def test_a_failure_loses_no_event(claude, collect):
    claude.script(fails(529))
    result, _ = collect()
    assert "529" in result.stderr
    claude.otherwise = judge
    assert "checkout" in collect()[1]


def test_the_built_in_engine_sends_nothing(claude, collect):
    assert "Lunch" in collect("--engine", "builtin")[1]
    assert not claude.requests
