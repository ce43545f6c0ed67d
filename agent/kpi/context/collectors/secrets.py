"""Keeping tokens out of memory, messages and prompts, also when someone has pasted one into a thread."""

import os
import re
from collections.abc import Iterable

from kpi.context.collectors.collector import Collector

_KNOWN_SHAPES = (
    r"\b(?:xox[a-z]-|xapp-|gh[pousr]_|github_pat_|glpat-|ntn_|secret_|sk-ant-|sk_live_|ATATT|AKIA|AIza)(?=[\w=-]*\d)[\w=-]{16,}",
    r"https://hooks\.slack\.com/\S+",
    r"(?<=[?&])(?i:(?:access_|api_|private_)?token|api_?key|secret|password)=[^&\s]+",
)
_SHORTEST = 6


class Secrets:
    def __init__(self, collectors: Iterable[Collector]) -> None:
        variables = {value for each in collectors for key, value in each if key.endswith("_env") and value}
        values = sorted({os.environ.get(variable, "").strip() for variable in variables}, key=len, reverse=True)
        exact = [re.escape(value) for value in values if len(value) >= _SHORTEST]
        self._pattern = re.compile("|".join((*exact, *_KNOWN_SHAPES)), re.ASCII)

    def hide(self, text: str) -> str:
        return self._pattern.sub("REDACTED", text)
