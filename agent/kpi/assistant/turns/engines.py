"""Which investigator answers."""

import os
from typing import Literal

from kpi.errors import InputError
from kpi.project import Project

Engine = Literal["builtin", "claude"]
EngineChoice = Literal["auto", "builtin", "claude"]


def has_claude(project: Project) -> bool:
    return bool(os.environ.get("ANTHROPIC_API_KEY", "").strip()) or project.settings.claude.provider != "anthropic"


def choose_engine(project: Project, wanted: EngineChoice, *, second_opinion: str | None = None) -> Engine:
    engine: Engine = "claude" if wanted != "builtin" and has_claude(project) else "builtin"
    if engine == "builtin" and second_opinion:
        raise InputError("A second opinion needs Claude. Set ANTHROPIC_API_KEY, and leave out --engine builtin.")
    if engine == "builtin" and wanted == "claude":
        raise InputError(
            "Claude needs a key. Set ANTHROPIC_API_KEY, or `claude.provider` in kpi.yml, or use --engine builtin."
        )
    return engine
