"""Collection with judgement: Claude turns threads into single lines, and drops noise.

It has no tools, and gives back only text. Dates, links, kinds and areas never pass through it.
"""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from kpi.assistant.claude.prompts import prompt
from kpi.assistant.turns.engines import EngineChoice, choose_engine
from kpi.context.collectors.collector import Item
from kpi.context.collectors.pipeline import Summariser
from kpi.errors import KpiError
from kpi.text.words import fold
from kpi.workspace import Workspace

if TYPE_CHECKING:
    from kpi.assistant.claude.client import Claude

_ATTEMPTS = 2


@contextmanager
def summariser(workspace: Workspace, engine: EngineChoice) -> Iterator[Summariser | None]:
    """A summariser for `kpi collect`, or None when Claude is not to be used."""
    if choose_engine(workspace.project, engine) == "builtin":
        yield None
        return
    from kpi.assistant.claude.client import Claude

    settings = workspace.project.settings.claude
    with Claude(settings, model=settings.summary_model) as claude:
        workspace.progress(f"Summarising with Claude ({claude.model}). Use --engine builtin to send it nothing.")
        yield lambda items, area: _summarise(claude, workspace.knowledge.collecting_instructions(area), items)


def _summarise(claude: "Claude", instructions: str, items: Sequence[Item]) -> list[str | None]:
    system = prompt("summaries") + (f"\n\n# This team's own instructions\n\n{instructions}" if instructions else "")
    numbered = {str(number): item for number, item in enumerate(items, 1)}
    shown = {
        number: {"date": str(each.date), "text": each.text, "more": each.body} for number, each in numbered.items()
    }
    for _ in range(_ATTEMPTS):
        answer = claude.complete(system, json.dumps(shown, ensure_ascii=False))
        try:
            lines = json.loads(answer[answer.index("{") : answer.rindex("}") + 1])
        except (ValueError, RecursionError):
            continue
        return [_checked(lines.get(number, item.text), item) for number, item in numbered.items()]
    raise KpiError("Claude's summaries were not in the form asked for. Check collect-instructions.md, and try again.")


def _checked(line: object, item: Item) -> str | None:
    """Only a plain null drops an item. A line with a figure or a link that the item lacks gives way to its own text."""
    if line is None:
        return None
    if not isinstance(line, str) or not line.strip():
        return item.text
    return line if _facts(line) <= _facts(f"{item.text} {item.body}") else item.text


def _facts(text: str) -> set[str]:
    return {each.rstrip(".,") for each in re.findall(r"https?://[!-~]+|\d+(?:\.\d+)?", fold(text).replace(",", ""))}
