"""Prompts, the plugin and users' clients rely on the tools' names and inputs.

After a deliberate change, refresh the snapshot with `python -m tests.tools.test_contracts`.
"""

import json
import re
from pathlib import Path

import yaml

from kpi.tools import TOOLS
from kpi.tools.skills import PLAYBOOKS, PLUGIN

SNAPSHOT = Path(__file__).with_name("contracts.json")


def contracts():
    return {
        name: {"description": tool.description, "access": tool.access, "input": tool.schema}
        for name, tool in TOOLS.items()
    }


def test_the_contracts_are_those_of_the_snapshot():
    assert contracts() == json.loads(SNAPSHOT.read_text(encoding="utf-8"))


def test_the_plugin_names_only_tools_skills_and_agents_that_exist():
    parts = {path.parent.name: path for path in PLUGIN.glob("skills/*/SKILL.md")}
    assert set(PLAYBOOKS) < parts.keys()
    parts |= {path.stem: path for path in PLUGIN.glob("agents/*.md")}
    annotations = {"check_with", "cross_check"}
    for name, path in parts.items():
        text = path.read_text(encoding="utf-8")
        assert yaml.safe_load(text.split("---\n")[1])["name"] == name
        assert set(re.findall(r"kpi:([\w-]+)", text)) <= parts.keys()
        assert set(re.findall(r"`([a-z]+_[a-z_]+)`", text)) <= {*TOOLS, "check_answer", *annotations}


def test_the_marketplace_points_to_the_plugin():
    repository = PLUGIN.parents[1]
    (listed,) = json.loads((repository / ".claude-plugin" / "marketplace.json").read_text())["plugins"]
    manifest = json.loads((repository / listed["source"] / ".claude-plugin" / "plugin.json").read_text())
    assert manifest["name"] == listed["name"]


if __name__ == "__main__":
    SNAPSHOT.write_text(json.dumps(contracts(), indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
