"""The plugin's skills. They are the only copy of the method: the loop and the MCP server read them here."""

from functools import cache
from pathlib import Path
from typing import Literal, get_args

Playbook = Literal["acquisition-funnel", "ads", "data-quality", "release-correlation"]
PLAYBOOKS: tuple[str, ...] = get_args(Playbook)

_PACKAGE = Path(__file__).resolve().parents[1]
# The wheel holds the plugin inside the package. In the repository it stands beside it.
PLUGIN = _PACKAGE / "plugin" if (_PACKAGE / "plugin").is_dir() else _PACKAGE.parent / "plugin"


@cache
def skill(name: str) -> str:
    """A skill's text without its front matter."""
    return (PLUGIN / "skills" / name / "SKILL.md").read_text(encoding="utf-8").split("---\n", 2)[2].strip()


def instructions() -> str:
    """The method up to its steps for a why-question. MCP clients cut a server's instructions at 2,048 characters."""
    return skill("method").partition("\n# When asked why")[0].strip()
