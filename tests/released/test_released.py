"""The two promises: what the first release offered is still offered, and what it stored still opens.

`stored/` holds files just as that release wrote them in the demo, with `state/` for `.kpi/`. `conversation.json` is
what it printed for the conversation, and `interface.txt` lists its flags, tools and routes. Never regenerate them.
"""

import json
import shutil
from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

from kpi.cli import build_app
from kpi.evaluation.cases import load_cases
from kpi.project import Project
from kpi.tools import TOOLS
from kpi.web.app import create_app
from kpi.workspace import Workspace
from tests.projects import copy_of

HERE = Path(__file__).parent
STORED = HERE / "stored"
(DIAGNOSIS,) = (STORED / "state" / "diagnoses").iterdir()


@pytest.fixture(scope="module")
def folder(demo, tmp_path_factory):
    folder = copy_of(demo, tmp_path_factory.mktemp("released") / "demo", warm=False)
    shutil.copytree(STORED, folder, dirs_exist_ok=True)
    (folder / "state").rename(folder / ".kpi")
    return folder


def printed(folder, *arguments):
    done = CliRunner().invoke(
        build_app(arguments[:1]), [*arguments, "--json", "--project-dir", str(folder)], catch_exceptions=False
    )
    return json.loads(done.stdout)


def lost(old, new, path=""):
    """Where `new` lacks or changes what `old` holds. It may add keys."""
    if isinstance(old, dict) and isinstance(new, dict):
        return [each for key in old for each in lost(old[key], new.get(key, "absent"), f"{path}.{key}")]
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [each for pair in zip(old, new, strict=True) for each in lost(*pair, f"{path}[]")]
    return [] if old == new else [path]


def test_every_flag_tool_and_route_is_still_there():
    commands = typer.main.get_command(build_app()).commands
    offered = {
        f"kpi {name} {flag}" for name, command in commands.items() for each in command.params for flag in each.opts
    }
    offered |= {
        f"tool {name} {field}".strip() for name, tool in TOOLS.items() for field in ("", *tool.takes.model_fields)
    }
    offered |= {
        f"route {method} {path}" for path, each in create_app(None, None).openapi()["paths"].items() for method in each
    }
    assert set((HERE / "interface.txt").read_text().splitlines()) - offered == set()


def test_a_saved_diagnosis_opens_whole_and_is_drawn(folder, tmp_path):
    old = json.loads(DIAGNOSIS.read_bytes())
    assert lost(old, printed(folder, "report", DIAGNOSIS.stem, "--out", str(tmp_path / "old.html"))) == []
    assert "12,726" in (tmp_path / "old.html").read_text(encoding="utf-8")


def test_a_saved_diagnosis_reproduces_until_the_data_changes(folder):
    assert printed(folder, "replay", DIAGNOSIS.stem)["reproduces"]
    old = json.loads(DIAGNOSIS.read_bytes())
    altered = old | {"id": "20261229-000000-0000", "actual": old["actual"] + 1, "expected": old["expected"] + 1}
    (folder / ".kpi" / "diagnoses" / f"{altered['id']}.json").write_text(json.dumps(altered))
    replayed = printed(folder, "replay", altered["id"])
    assert [each["what"] for each in replayed["differences"]] == ["actual"]
    assert "expected" in [each["what"] for each in replayed["revisions"]]


def test_a_conversation_opens_whole_and_goes_on(folder):
    old = json.loads((HERE / "conversation.json").read_bytes())
    name = next(each["conversation"] for each in old if each["type"] == "answer")
    assert lost(old, printed(folder, "conversations", name)) == []
    answer = printed(folder, "ask", "--resume", name, "and the week before?", "--no-save")
    assert "Jan 19–25" in answer["text"]


def test_settings_memory_and_evaluation_cases_are_read(folder):
    with Workspace(Project(folder)) as workspace:
        assert workspace.calendar.country == "JP"
        assert workspace.memory.search("値上げ")[0].text == "値上げ: fee up to ¥2,200"
        assert workspace.memory.faults() == []
        corrections = workspace.knowledge.corrections("cvr", None, workspace.catalog.metric_names())
        assert "Judge cvr with visits" in [each.text for each in corrections]
    assert len(load_cases([STORED / "evals" / "incidents.yml"])) == 12


def test_collecting_and_watching_go_on_from_where_they_were(folder):
    memory = (folder / "knowledge" / "memory.md").read_bytes()
    printed(folder, "collect")
    assert (folder / "knowledge" / "memory.md").read_bytes() == memory
    (folder / "knowledge" / "memory.md").write_text("")
    digest = printed(folder, "watch", "cvr", "--no-save")
    assert ["known_since" in each for each in digest["incidents"]] == [True]
